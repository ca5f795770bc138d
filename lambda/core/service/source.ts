/** Follows the source: how many of its tasks remain, and since when it is gone. */

import { known } from '../read';
import { clamp, earliest, HOUR, latest } from '../time';
import { hasTasks } from './history';
import { claimLeftovers } from './leftovers';
import type { Service, Task } from './observation';
import { followProtection } from './protection';
import type { ServiceCheck, ServiceMemory, ServiceWatch } from './state';

/** What this check shows of the source. */
export interface SourceView {
  readonly status: 'gone' | 'remains' | 'unknown';
  /** When the longest-stopping task began to stop. */
  readonly stoppingSince?: number;
  /** Since when some task has been neither protected nor stopping, with the source no smaller. */
  readonly idleSince?: number;
}

export const UNSEEN_SOURCE: SourceView = { status: 'unknown' };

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
  // Under `EXTERNAL` a set joins the source only when it is deleted, which can be long after success.
  const joined = source.gone === true && running > 0;
  source.shrankAt = latest([source.shrankAt, lastStopAt, joined || (shrank && !timesTell) ? now : undefined]);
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
