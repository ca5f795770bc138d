/** Follows a deployment's old tasks: how many remain, what keeps them, and since when they are gone. */

import { failed, known } from '../../core/read';
import { isDeleted } from '../../core/rules';
import { clamp, earliest, latest } from '../../core/time';
import { STOPPED_TASKS_SHOWN_FOR } from '../counts/task-times';
import { hasTasks, memoryOf } from '../discovery/history';
import type { Protection, Service, Task } from '../observation';
import { deploymentsOf, withDeployment } from '../phase';
import type {
  DeploymentWatch,
  LeftoverTask,
  ServiceContext,
  ServiceState,
  SourceTrack,
  WatchedRevision,
} from '../state';
import { claimLeftovers } from './claims';

/** What this check shows of the source. */
export interface SourceView {
  readonly status: 'gone' | 'remains' | 'unknown';
  /** When the longest-stopping task began to stop. */
  readonly stoppingSince?: number;
  /** Since when some task has been neither protected nor stopping, with the source no smaller. */
  readonly idleSince?: number;
}

/** Follows the old tasks of every open deployment. The oldest goes first, since a task belongs to the one that first left it. */
export function withOldTasks(
  service: Service | undefined,
  context: ServiceContext,
): { readonly state: ServiceState; readonly sources: ReadonlyMap<string, SourceView> } {
  let { state } = context;
  const sources = new Map<string, SourceView>();
  if (!service) return { state, sources };
  for (const watch of deploymentsOf(state).filter((each) => !isDeleted(service, each.serviceCreatedAt))) {
    if (watch.result === 'failed') {
      // A failed deployment owns no old tasks. It keeps their count for its alert to show.
      const others = service.revisions.filter(({ id }) => id !== watch.target.revision.id);
      const running = others.reduce((sum, each) => sum + (each.running ?? 0), 0);
      state = withDeployment(state, { ...watch, source: { ...watch.source, running } });
      continue;
    }
    const memory = memoryOf(state, context.clock.now);
    const { revisions, claimed } = claimLeftovers(watch, memory.claimed, service, { ...context, state });
    const { track, view } = nextSource(watch, revisions, service, context);
    state = withDeployment({ ...state, memory: { ...memory, claimed } }, { ...watch, source: track });
    sources.set(watch.id, view);
  }
  return { state, sources };
}

/** `revisions` are those that make up the source at this check. */
function nextSource(
  watch: DeploymentWatch,
  revisions: readonly WatchedRevision[],
  service: Service,
  context: ServiceContext,
): { readonly track: SourceTrack; readonly view: SourceView } {
  const previous = watch.source;
  const { now } = context.clock;
  const isOwn = (id: string | undefined): boolean => revisions.some((revision) => revision.id === id);
  const shown = service.revisions.filter(({ id }) => isOwn(id));
  const tasks = known(context.observation.tasks)?.filter(({ revisionId }) => isOwn(revisionId));
  const active = tasks?.filter(({ phase }) => phase === 'running' || phase === 'starting') ?? [];
  const stopping = tasks?.filter(({ phase }) => phase === 'stopping');
  const counted = shown.reduce((sum, each) => sum + (each.running ?? 0) + (each.pending ?? 0), 0);
  const size = { running: Math.max(counted, active.length), stopping: stopping?.length ?? previous.stopping };
  const status = size.running + (stopping?.length ?? 0) > 0 ? 'remains' : tasks || previous.gone ? 'gone' : 'unknown';
  const waiting = shown.some((each) => each.activeSet && hasTasks(each));
  const track: SourceTrack = {
    ...previous,
    ...size,
    ...nextGone(watch, status, tasks ?? [], now),
    revisions,
    shrankAt: nextShrankAt(previous, size, tasks ?? [], now),
    waiting: waiting || undefined,
    waitedUntil: previous.waiting || waiting ? now : previous.waitedUntil,
  };
  if (!stopping) return { track, view: { status } };

  const { track: protection, unprotectedSince } = nextProtection(previous, active, stopping, context);
  const isIdle = !waiting && unprotectedSince !== undefined;
  return {
    track: { ...track, ...protection, seenAt: now },
    view: {
      status,

      idleSince: isIdle ? latest([unprotectedSince, track.shrankAt, track.waitedUntil]) : undefined,
      stoppingSince: earliest(protection.sample.map(({ stoppingSince }) => stoppingSince)),
    },
  };
}

function nextShrankAt(
  previous: SourceTrack,
  { running, stopping }: Pick<SourceTrack, 'running' | 'stopping'>,
  tasks: readonly Task[],
  now: number,
): number | undefined {
  const lastStopAt = latest(tasks.flatMap(({ stoppingAt, stoppedAt }) => [stoppingAt, stoppedAt]));
  const shrank = running < previous.running || running + stopping < previous.running + previous.stopping;
  const timesTell = lastStopAt !== undefined && lastStopAt >= (previous.seenAt ?? 0);
  // Under `EXTERNAL` a set joins the source only when it is deleted, which can be long after success.
  const joined = previous.gone === true && running > 0;
  return latest([previous.shrankAt, lastStopAt, joined || (shrank && !timesTell) ? now : undefined]);
}

/** What changes of the source's being gone. */
function nextGone(
  { source, completedAt, adopted }: DeploymentWatch,
  status: SourceView['status'],
  tasks: readonly Task[],
  now: number,
): Pick<SourceTrack, 'gone' | 'goneAt' | 'goneAtSuccess'> {
  if (status === 'remains') return { gone: false, goneAt: undefined, goneAtSuccess: source.goneAtSuccess ?? false };
  if (status === 'unknown' || source.gone) return {};
  const stoppedAt = latest(tasks.map((task) => task.stoppedAt));
  const seenRemaining = source.gone === false;
  const goneAtSuccess = source.goneAtSuccess ?? (stoppedAt ?? completedAt) <= completedAt;
  const unseen = !seenRemaining && (adopted || (!goneAtSuccess && now - completedAt > STOPPED_TASKS_SHOWN_FOR));
  const fallback = goneAtSuccess && !seenRemaining ? completedAt : now;
  const goneAt = stoppedAt === undefined && unseen ? undefined : clamp(stoppedAt ?? fallback, completedAt, now);
  return { gone: true, goneAt, goneAtSuccess };
}

export const MOST_NAMED = 10;
const MOST_TIMED = 20;

type ProtectionTrack = Pick<SourceTrack, 'sample' | 'unprotected' | 'protectedCount'>;

/** `unprotectedSince` is the first check that saw the task which has been unprotected longest without protection. */
function nextProtection(
  previous: SourceTrack,
  active: readonly Task[],
  stopping: readonly Task[],
  { observation, clock: { now } }: ServiceContext,
): { readonly track: ProtectionTrack; readonly unprotectedSince?: number } {
  const grants = known(observation.protection);
  if (failed(observation.protection) || (active.length > 0 && !grants)) {
    const { unprotected, protectedCount } = previous;
    const sample = sampleOf(previous, active, stopping, undefined, now);
    return { track: { sample, unprotected, protectedCount } };
  }
  const protections = new Map(grants?.map((grant) => [grant.taskId, grant]));
  const unprotected = active
    .filter(({ id }) => !protections.has(id))
    .map(({ id }) => [id, previous.unprotected[id] ?? now] as const)
    .sort((a, b) => a[1] - b[1]);
  const protectedCount = active.length - unprotected.length;
  return {
    track: {
      sample: sampleOf(previous, active, stopping, protections, now),
      unprotected: Object.fromEntries(unprotected.slice(0, MOST_TIMED)),
      protectedCount,
    },
    unprotectedSince: unprotected[0]?.[1],
  };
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
