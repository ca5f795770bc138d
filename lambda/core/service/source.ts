/** Follows the source: whose leftover tasks are whose, how many remain, and what keeps them. */

import { failed, known } from '../read';
import { clamp, earliest, HOUR, latest } from '../time';
import { hasTasks } from './history';
import type { Protection, Service, Task } from './observation';
import type { LeftoverTask, ServiceCheck, ServiceMemory, ServiceWatch, SourceTrack } from './state';

/** What this check shows of the source. */
export interface SourceView {
  readonly status: 'gone' | 'remains' | 'unknown';
  /** When the longest-stopping task began to stop. */
  readonly stoppingSince?: number;
  /** Since when some task has been neither protected nor stopping, with the source no smaller. */
  readonly idleSince?: number;
}

export const UNSEEN_SOURCE: SourceView = { status: 'unknown' };

const MOST_NAMED = 10;
const MOST_TIMED = 20;
const MOST_CLAIMED = 200;
/** How long ECS shows a stopped task. */
const TASK_MEMORY = HOUR;

export function followSource(
  watch: ServiceWatch,
  service: Service,
  check: ServiceCheck,
  memory: ServiceMemory,
): SourceView {
  const { source } = watch;
  const { now } = check.clock;
  const allTasks = known(check.observation.tasks);
  claimLeftovers(watch, service, allTasks ?? [], check, memory);
  const isOwn = (id: string | undefined): boolean => source.revisions.some((revision) => revision.id === id);
  const tasks = allTasks?.filter(({ revisionId }) => isOwn(revisionId));
  const active = tasks?.filter(({ phase }) => phase === 'running' || phase === 'starting') ?? [];
  const stopping = tasks?.filter(({ phase }) => phase === 'stopping');
  const counted = service.revisions
    .filter(({ id }) => isOwn(id))
    .reduce((sum, each) => sum + (each.running ?? 0) + (each.pending ?? 0), 0);

  const running = Math.max(counted, active.length);
  const stoppingCount = stopping?.length ?? source.stopping;
  const lastStopAt = latest((tasks ?? []).flatMap(({ stoppingAt, stoppedAt }) => [stoppingAt, stoppedAt]));
  const shrank = running < source.running || running + stoppingCount < source.running + source.stopping;
  const timesTell = lastStopAt !== undefined && lastStopAt >= (source.seenAt ?? 0);
  source.shrankAt = latest([source.shrankAt, lastStopAt, shrank && !timesTell ? now : undefined]);
  const waiting = service.revisions.some((each) => each.activeSet && isOwn(each.id) && hasTasks(each));
  if (source.waiting || waiting) source.waitedUntil = now;
  source.waiting = waiting || undefined;
  source.running = running;
  source.stopping = stoppingCount;

  const status = running + (stopping?.length ?? 0) > 0 ? 'remains' : tasks || source.gone ? 'gone' : 'unknown';
  noteGone(watch, status, tasks, now);
  if (!tasks || !stopping) return { status };
  source.seenAt = now;
  const idleSince = followProtection(watch, active, stopping, check);
  return {
    status,
    idleSince: source.waiting ? undefined : idleSince,
    stoppingSince: earliest(source.sample.map(({ stoppingSince }) => stoppingSince)),
  };
}

/** A revision that was there before the deployment ended is its source, unless an older watch left it first. */
function claimLeftovers(
  watch: ServiceWatch,
  service: Service,
  tasks: readonly Task[],
  { state }: ServiceCheck,
  memory: ServiceMemory,
): void {
  const { source, target, completedAt } = watch;
  const others = state.watches.filter((other) => other !== watch && other.result !== 'failed');
  const isTakenBack = (id: string): boolean =>
    others.some((other) => other.completedAt > completedAt && other.target.revision.id === id);
  const isOlderWatchs = (id: string): boolean =>
    others.some(
      (other) => other.completedAt < completedAt && other.source.revisions.some((revision) => revision.id === id),
    );
  const isActiveSet = (id: string): boolean =>
    service.revisions.some((revision) => revision.id === id && revision.activeSet);
  const isPermanent = (id: string): boolean => service.controller === 'EXTERNAL' && isActiveSet(id);
  source.revisions = source.revisions.filter(({ id }) => !isTakenBack(id) && !isOlderWatchs(id) && !isPermanent(id));

  const live = tasks.filter(({ phase }) => phase !== 'stopped');
  const present = new Set([
    ...service.revisions.filter(hasTasks).map(({ id }) => id),
    ...live.flatMap(({ revisionId }) => revisionId ?? []),
  ]);
  const isCurrent = watch.supersededAt === undefined && service.primary?.id === target.revision.id;
  for (const id of present) {
    const isOwn = source.revisions.some((revision) => revision.id === id);
    if (!isOwn) {
      if (
        id === target.revision.id ||
        id === service.primary?.id ||
        memory.claimed.includes(id) ||
        isActiveSet(id) ||
        isTakenBack(id) ||
        isOlderWatchs(id)
      )
        continue;
      const bornAt =
        service.revisions.find((revision) => revision.id === id)?.createdAt ??
        earliest(live.filter(({ revisionId }) => revisionId === id).map(({ createdAt }) => createdAt));
      if (bornAt === undefined ? !isCurrent : bornAt >= completedAt) continue;
      source.revisions.push({ id });
    }
    if (!memory.claimed.includes(id)) memory.claimed = [...memory.claimed, id].slice(-MOST_CLAIMED);
  }
}

/** Forgets the claims on revisions that have no task left, or that run the service again. */
export function releaseClaims(memory: ServiceMemory, service: Service, tasks: readonly Task[]): void {
  const hasLiveTask = (id: string): boolean =>
    service.revisions.some((revision) => revision.id === id && hasTasks(revision)) ||
    tasks.some(({ revisionId, phase }) => revisionId === id && phase !== 'stopped');
  memory.claimed = memory.claimed.filter((id) => id !== service.primary?.id && hasLiveTask(id));
}

function noteGone(
  { source, completedAt, adopted }: ServiceWatch,
  status: SourceView['status'],
  tasks: readonly Task[] | undefined,
  now: number,
): void {
  if (status === 'remains') {
    source.gone = false;
    source.goneAt = undefined;
    source.goneAtSuccess ??= false;
  }
  if (status !== 'gone' || source.gone) return;
  const stoppedAt = latest((tasks ?? []).map((task) => task.stoppedAt));
  const seenRemaining = source.gone === false;
  source.gone = true;
  source.goneAtSuccess ??= (stoppedAt ?? completedAt) <= completedAt;
  const unseen = !seenRemaining && (adopted || (!source.goneAtSuccess && now - completedAt > TASK_MEMORY));
  const fallback = source.goneAtSuccess && !seenRemaining ? completedAt : now;
  source.goneAt = stoppedAt === undefined && unseen ? undefined : clamp(stoppedAt ?? fallback, completedAt, now);
}

/** Keeps each running task's cleanup clock, and gives the one that started first. */
function followProtection(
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
    if (source.protectedCount > 0) source.protectedAt = clock.now;
    return undefined;
  }
  const free = active.filter(({ id }) => !protections.has(id));
  const clocks = free
    .map(({ id }) => [id, source.unprotected[id] ?? source.protectedAt ?? 0] as const)
    .sort((a, b) => a[1] - b[1]);
  source.unprotected = Object.fromEntries(clocks.slice(0, MOST_TIMED));
  source.protectedCount = active.length - free.length;
  if (source.protectedCount > 0) source.protectedAt = clock.now;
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
