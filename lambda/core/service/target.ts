/** Follows the target: how many tasks are ready, since when it has been full or short, and its progress. */

import { faultOf } from '../causes';
import { known } from '../read';
import { clamp, latest } from '../time';
import type { Service, Task } from './observation';
import type { Levels, ServiceCheck, ServiceWatch } from './state';

/** What this check shows of the target. `unknown` where the reads that would tell have failed. */
export interface TargetView {
  readonly level: 'full' | 'short' | 'unknown';
  /** A newer deployment is in progress, so `level` is that of all revisions together. */
  readonly displaced: boolean;
  /** The target's tasks, where they could be read. */
  readonly tasks?: readonly Task[];
}

export const UNSEEN_TARGET: TargetView = { level: 'unknown', displaced: false };

interface Reading extends Levels {
  readonly desired: number;
  readonly pending: number;
  /** `ready` is a fact of this check, not the last known value. */
  readonly readyKnown: boolean;
  /** When the ready tasks became so, in order. Empty with a health check, for which ECS keeps no time. */
  readonly readyTimes: readonly number[];
  /** The desired count at the last reading, or at success. */
  readonly desiredBefore: number;
  /** When the tasks' own times show that the target reached `desiredBefore`, if it has since that reading. */
  readonly filledAt?: number;
}

export function followTarget(watch: ServiceWatch, service: Service, check: ServiceCheck): TargetView {
  const { target } = watch;
  const { now } = check.clock;
  const allTasks = known(check.observation.tasks);
  const tasks = allTasks?.filter(({ revisionId }) => revisionId === target.revision.id);
  const isPrimary = (service.primary?.id ?? target.revision.id) === target.revision.id;
  const displaced =
    !isPrimary || (check.state.memory?.ongoingSince ?? 0) > (watch.deployment.startedAt ?? watch.completedAt);
  if (isPrimary) target.healthChecked ??= known(check.observation.healthChecked);
  if (tasks?.some(({ healthy }) => healthy !== undefined)) target.healthChecked = true;
  if (showsNoHealthCheck(watch, service, tasks ?? [])) target.healthChecked ??= false;

  const reading = readLevels(watch, service, tasks, allTasks);
  if (!reading) return { level: 'unknown', displaced, tasks };
  const { desired, ready, running, pending, allRevisions, readyKnown } = reading;
  const ownLevel = readyKnown ? (ready >= desired ? 'full' : 'short') : running < desired ? 'short' : 'unknown';
  const level = displaced ? (allRevisions >= desired ? 'full' : 'short') : ownLevel;

  if (readyKnown && !watch.adopted && service.revisions.some(({ id }) => id === target.revision.id)) {
    target.fullAtSuccess ??= wasFullByFirstRead(watch, reading);
  }
  noteFullness(watch, ownLevel, displaced, reading, now);
  if (level === 'full') target.shortfall = undefined;
  if (level === 'short') noteShortfall(watch, reading, displaced, tasks, now);
  target.everRan ||= running > 0 || tasks?.some(({ startedAt }) => startedAt !== undefined);
  target.zeroDesiredSince =
    desired > 0 ? undefined : (target.zeroDesiredSince ?? (target.counts ? now : watch.completedAt));
  target.counts = { desired, ready, running, pending, allRevisions, at: now };
  return { level, displaced, tasks };
}

/**
 * Only the primary's task definition is read. But a deployment cannot succeed before a task has passed its health check,
 * so a displaced target has none if all the tasks that it succeeded with still run and report no health.
 */
function showsNoHealthCheck(
  { deployment, completedAt, result }: ServiceWatch,
  { primary }: Service,
  tasks: readonly Task[],
): boolean {
  const ranAtSuccess = deployment.target?.running ?? 0;
  const stillRun = tasks.filter(({ phase, startedAt = Infinity }) => phase === 'running' && startedAt <= completedAt);
  const isDisplaced = (primary?.createdAt ?? 0) > completedAt;
  return result === 'succeeded' && isDisplaced && ranAtSuccess > 0 && stillRun.length >= ranAtSuccess;
}

function readLevels(
  watch: ServiceWatch,
  service: Service,
  tasks?: readonly Task[],
  allTasks?: readonly Task[],
): Reading | undefined {
  const { target } = watch;
  const inPhase = (phase: Task['phase'], among?: readonly Task[]): Task[] | undefined =>
    among?.filter((task) => task.phase === phase);
  const revision = service.revisions.find(({ id }) => id === target.revision.id);
  const desired = service.desired ?? target.counts?.desired ?? watch.deployment.target?.requested;
  const running =
    revision?.running ?? inPhase('running', tasks)?.length ?? (!revision && service.primary ? 0 : undefined);
  if (desired === undefined || running === undefined) return undefined;

  const { healthChecked } = target;
  const readyTasks = inPhase('running', tasks)?.filter(({ healthy }) => !healthChecked || healthy);
  const ready = healthChecked === false || running === 0 ? running : healthChecked ? readyTasks?.length : undefined;
  const counted = service.revisions.reduce((sum, each) => sum + (each.running ?? 0), 0);
  const desiredBefore = target.counts?.desired ?? watch.deployment.target?.requested ?? desired;
  const timesTell = healthChecked === false && (target.counts || !watch.adopted);
  return {
    desired,
    desiredBefore,
    filledAt: timesTell ? whenFilled(tasks ?? [], desiredBefore, target.counts?.at ?? watch.completedAt) : undefined,
    running,
    pending: revision?.pending ?? inPhase('starting', tasks)?.length ?? 0,
    ready: Math.min(running, ready ?? target.counts?.ready ?? running),
    readyKnown: ready !== undefined,
    allRevisions:
      revision?.running === undefined ? Math.max(counted, inPhase('running', allTasks)?.length ?? 0) : counted,
    readyTimes: healthChecked
      ? []
      : (readyTasks ?? []).flatMap(({ startedAt }) => startedAt ?? []).sort((a, b) => a - b),
  };
}

/** A task that went on to fail is left out, or a crash loop would fill the target between any two checks. */
function whenFilled(tasks: readonly Task[], desired: number, after: number): number | undefined {
  const changes = tasks.flatMap(({ startedAt, stoppingAt, stoppedAt, stop }) => {
    const endedAt = stoppingAt ?? stoppedAt;
    if (startedAt === undefined || (stop && (endedAt === undefined || faultOf(stop)))) return [];
    return [{ at: startedAt, by: 1 }, ...(endedAt === undefined ? [] : [{ at: endedAt, by: -1 }])];
  });
  let running = 0;
  for (const { at, by } of changes.sort((a, b) => a.at - b.at || a.by - b.by)) {
    running += by;
    if (by > 0 && at > after && running >= desired) return at;
  }
  return undefined;
}

function wasFullByFirstRead({ deployment, completedAt, target }: ServiceWatch, reading: Reading): boolean {
  const { running, requested = reading.desired } = deployment.target ?? {};
  if (!target.healthChecked && running !== undefined) return running >= requested;
  return reading.ready >= requested && (reading.readyTimes[requested - 1] ?? completedAt) <= completedAt;
}

function noteFullness(
  watch: ServiceWatch,
  ownLevel: TargetView['level'],
  displaced: boolean,
  reading: Reading,
  now: number,
): void {
  const { target } = watch;
  if (target.fullAtSuccess && !watch.adopted) target.firstFullAt ??= watch.completedAt;
  // ECS keeps no time for a scale-out, which may have come before the target filled.
  if (reading.filledAt !== undefined && reading.desired <= reading.desiredBefore)
    target.firstFullAt ??= Math.min(reading.filledAt, now);
  if (ownLevel === 'full') {
    const since = target.full?.since ?? becameFullAt(watch, reading, now);
    target.firstFullAt ??= since;
    target.full ??= { since, seenAt: now };
    target.lastSeenFullAt = now;
  }
  if (ownLevel === 'short' || displaced) target.full = undefined;
}

/** From the tasks' own times where they tell, so that slow polling does not distort the record. */
function becameFullAt(watch: ServiceWatch, { desired, desiredBefore, readyTimes }: Reading, now: number): number {
  const { counts, fullAtSuccess, lastSeenFullAt, shortfall } = watch.target;
  if (!counts && watch.adopted) return now;
  const filledAt = desired < desiredBefore ? undefined : readyTimes[desired - 1];
  const unbroken = fullAtSuccess && !shortfall && !watch.adopted;
  return clamp(filledAt ?? (unbroken ? watch.completedAt : now), lastSeenFullAt ?? watch.completedAt, now);
}

/** Progress is more tasks than at any time since the shortfall began. */
function noteShortfall(
  watch: ServiceWatch,
  reading: Reading,
  displaced: boolean,
  tasks: readonly Task[] | undefined,
  now: number,
): void {
  const { target } = watch;
  // The target filled between two readings, so this is another shortfall.
  const isNew = !displaced && reading.filledAt !== undefined;
  if (isNew) target.shortfall = undefined;
  // Readings that could not tell how many tasks were ready do not move the shortfall's start.
  const unbroken = !target.counts || (!displaced && !watch.alerts.raised.includes('stall'));
  const shortSinceSuccess = !isNew && !watch.adopted && target.firstFullAt === undefined && unbroken;
  const since = shortSinceSuccess ? watch.completedAt : becameShortAt(watch, reading, tasks, now);
  target.shortfall ??= {
    since,
    progressAt: since,
    best: shortSinceSuccess ? levelsAtSuccess(watch, reading) : levelsOf(reading),
  };

  const { shortfall } = target;
  const measure = displaced ? 'allRevisions' : reading.readyKnown ? 'ready' : 'running';
  if (reading[measure] > shortfall.best[measure]) {
    const gainedAt = measure === 'ready' ? reading.readyTimes.at(-1) : undefined;
    shortfall.progressAt = clamp(gainedAt ?? now, shortfall.progressAt, now);
  }
  const best = (of: keyof Levels): number => Math.max(shortfall.best[of], reading[of]);
  shortfall.best = {
    ready: reading.readyKnown ? best('ready') : shortfall.best.ready,
    running: best('running'),
    allRevisions: best('allRevisions'),
  };
}

function levelsOf({ ready, running, allRevisions }: Levels): Levels {
  return { ready, running, allRevisions };
}

/** ECS freezes only the running count. With a health check, what was ready at success is what the percentage asked for. */
function levelsAtSuccess({ deployment, target }: ServiceWatch, reading: Reading): Levels {
  const { running = 0, requested = reading.desired } = deployment.target ?? {};
  const demanded = Math.ceil((requested * (deployment.criteria?.healthyPercent ?? 100)) / 100);
  return {
    ready: target.healthChecked === false ? running : Math.min(demanded, running || demanded),
    running,
    allRevisions: running,
  };
}

function becameShortAt(
  { target, completedAt, adopted }: ServiceWatch,
  { desired, desiredBefore }: Reading,
  tasks: readonly Task[] | undefined,
  now: number,
): number {
  if (adopted || desired > desiredBefore) return now;
  const lastLossAt = latest((tasks ?? []).map(({ stoppingAt }) => stoppingAt));
  return lastLossAt !== undefined && lastLossAt >= (target.counts?.at ?? completedAt) ? Math.min(lastLossAt, now) : now;
}
