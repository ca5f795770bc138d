/** What keeps each source task: protection, its own stopping, or nothing. */

import { failed, known } from '../read';
import type { Protection, Task } from './observation';
import type { LeftoverTask, ServiceCheck, ServiceWatch, SourceTrack } from './state';

const MOST_NAMED = 10;
const MOST_TIMED = 20;

/** Tasks that were protected when last read count as protected until a read says otherwise. */
export function keepProtection(source: SourceTrack, now: number): void {
  if (source.protectedCount > 0) source.protectedAt = now;
}

/** Keeps each running task's cleanup clock, and gives the one that started first. */
export function followProtection(
  watch: ServiceWatch,
  active: readonly Task[],
  stopping: readonly Task[],
  { observation, clock }: ServiceCheck,
): number | undefined {
  const { source } = watch;
  const grants = known(observation.protection);
  const protections = new Map(grants?.map((grant) => [grant.taskId, grant]));
  const unread = failed(observation.protection) || (active.length > 0 && !grants);
  source.sample = sampleOf(source, active, stopping, unread ? undefined : protections, clock.now);
  if (unread) {
    keepProtection(source, clock.now);
    return undefined;
  }
  const free = active.filter(({ id }) => !protections.has(id));
  const clocks = free
    .map(({ id }) => [id, source.unprotected[id] ?? source.protectedAt ?? 0] as const)
    .sort((a, b) => a[1] - b[1]);
  source.unprotected = Object.fromEntries(clocks.slice(0, MOST_TIMED));
  source.protectedCount = active.length - free.length;
  keepProtection(source, clock.now);
  // An adopted watch did not see what came before it, so its clock starts when it opened.
  return (
    clocks[0] &&
    Math.max(
      clocks[0][1],
      source.shrankAt ?? 0,
      source.waitedUntil ?? 0,
      watch.adopted ? watch.openedAt : watch.completedAt,
    )
  );
}

/** The tasks that are likeliest to be the trouble come first: long stopping, then idle, then protected. */
function sampleOf(
  source: SourceTrack,
  active: readonly Task[],
  stopping: readonly Task[],
  protections: Map<string, Protection> | undefined,
  now: number,
): LeftoverTask[] {
  const before = (id: string): LeftoverTask | undefined => source.sample.find((task) => task.id === id);
  const leaving = stopping
    .map(({ id, stoppingAt }) => ({ id, stoppingSince: stoppingAt ?? before(id)?.stoppingSince ?? now }))
    .sort((a, b) => a.stoppingSince - b.stoppingSince);
  const staying = active.map(({ id }): LeftoverTask => {
    if (!protections) return before(id) ?? { id };
    return { id, protected: protections.has(id), protectedUntil: protections.get(id)?.expiresAt };
  });
  staying.sort((a, b) => Number(a.protected ?? false) - Number(b.protected ?? false));
  const room = Math.max(MOST_NAMED / 2, MOST_NAMED - staying.length);
  return [...leaving.slice(0, room), ...staying].slice(0, MOST_NAMED);
}
