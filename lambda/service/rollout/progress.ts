/** When a deployment in progress last moved, and by when it must move again. */

import { failed, known } from '../../core/read';
import type { Timing } from '../../core/settings/timing';
import { earliest, latest } from '../../core/time';
import type { Counts } from '../../core/watch';
import { newestEvent } from '../counts/explanations';
import { nextFailures } from '../counts/failures';
import { joinGroup, type TargetFault } from '../counts/target-health';
import { highest, isActive, lowest, runningSpans, wantedSpans } from '../counts/task-times';
import type { OngoingDeployment, Service, TargetHealth, Task } from '../observation';
import { episodeOf } from '../phase';
import type { Progress, ServiceContext, ServiceMemory } from '../state';
import { deploymentInProgress, type InProgress, isOverlong, limitOf } from './in-progress';
import { nextRanBefore } from './ran-before';

/** What one check shows of a deployment in progress. */
export interface RolloutReading {
  readonly deployment: InProgress;
  /** Absent where ECS has no record of it. */
  readonly record?: OngoingDeployment;
  readonly service: Service;
  readonly healthChecked: boolean;
  /** The tasks of the revision that the service is moving to, and those of all others. */
  readonly own: readonly Task[];
  readonly others: readonly Task[];
  readonly ready: readonly Task[];
  /** The running tasks that a load balancer does not count as healthy, by id. */
  readonly faults: ReadonlyMap<string, TargetFault>;
  readonly protectedIds: readonly string[];
  readonly counts: Counts;
}

/** What one check shows of whether a deployment is in progress. `unknown` where the reads that would tell have failed. */
export interface RolloutView {
  readonly inProgress: InProgress | 'none' | 'unknown';
  readonly rolloutReading?: RolloutReading;
}

export function viewRollout(context: ServiceContext): RolloutView {
  const { state, observation, clock } = context;
  const service = known(observation.subject);
  if (!service || !state.memory || failed(observation.history)) return { inProgress: 'unknown' };
  const deployment = deploymentInProgress(service, known(observation.history)?.listed ?? [], state.memory, clock.now);
  return { inProgress: deployment ?? 'none', rolloutReading: deployment && readRollout(deployment, service, context) };
}

/** Nothing where a read that would tell is missing. */
function readRollout(
  deployment: InProgress,
  service: Service,
  { observation }: ServiceContext,
): RolloutReading | undefined {
  const [record, tasks, grants] = [known(observation.ongoing), known(observation.tasks), known(observation.protection)];
  const roles = known(observation.containers);
  const { desired } = service;
  if (!tasks || !grants || !roles || desired === undefined) return undefined;
  if (deployment.arn && !record) return undefined;
  const own = tasks.filter(({ revisionId }) => revisionId === deployment.revision.id);
  const others = tasks.filter(({ revisionId }) => revisionId !== deployment.revision.id);
  const healthChecked = own.some(({ healthy }) => healthy !== undefined) || roles.healthChecked;
  const running = own.filter(({ phase }) => phase === 'running');
  const faults = balancerFaults(running, others, known(observation.targetHealth));
  const ready = running.filter(({ id, healthy }) => (!healthChecked || healthy) && !faults.has(id));
  const counts = {
    desired,
    targetReady: ready.length,
    targetRunning: running.length,
    targetPending: own.filter(({ phase }) => phase === 'starting').length,
    sourceRunning: others.filter(isActive).length,
    sourceStopping: others.filter(({ phase }) => phase === 'stopping').length,
  };
  const protectedIds = grants.map(({ taskId }) => taskId);
  return { deployment, record, service, healthChecked, own, others, ready, faults, protectedIds, counts };
}

/** The old and new revisions can use different groups, so a group counts for one only where it holds a task of it. */
function balancerFaults(
  own: readonly Task[],
  others: readonly Task[],
  health?: TargetHealth,
): Map<string, TargetFault> {
  if (!health) return new Map();
  const sides = [own, others.filter(({ phase }) => phase === 'running')];
  const joins = health.groups.flatMap((use) => sides.map((tasks) => joinGroup(use, tasks, health)));
  return new Map(joins.flatMap(({ joined, faults }) => (joined.size > 0 ? [...faults] : [])));
}

/** The new revision has what ECS asks of it, so only the old one's tasks are left to stop. */
export function isCleaningUp({ record, service, counts }: RolloutReading): boolean {
  const needed = Math.ceil((counts.desired * (service.criteria?.healthyPercent ?? 100)) / 100);
  return record?.stage === 'CLEAN_UP' || counts.targetReady >= needed;
}

function isWaiting({ deployment, record, counts }: RolloutReading): boolean {
  if (record?.waits) return true;
  if (record?.stage !== undefined || deployment.rollingBack || counts.targetReady < counts.desired) return false;
  // With no stage to go by, a full target is taken to be baking. A rolling deployment bakes only for its alarms.
  return !record || record.shiftsTraffic || (record.bakes && counts.sourceRunning === 0);
}

/** ECS keeps no time for the start of a stage, so one that may have followed a long wait counts from the first look. */
function firstProgressAt({ deployment, record, own }: RolloutReading, now: number): number {
  if (deployment.rollingBack) return record?.rollbackBeganAt ?? now;
  if (!record?.mayHaveWaited) return deployment.startedAt;
  return (record.stage === 'SCALE_UP' ? earliest(own.map(({ createdAt }) => createdAt)) : undefined) ?? now;
}

/** Progress is a new high in ready tasks, a new low in the old revisions' tasks, or a new stage. */
export function nextProgress(stored: Progress | undefined, reading: RolloutReading, now: number): Progress {
  const { deployment, record, own, others, healthChecked } = reading;
  const { startedAt, revision } = deployment;
  const previous = stored?.revisionId === revision.id && stored.lookedAt >= startedAt ? stored : undefined;
  const began = deployment.rollingBack ? (record?.rollbackBeganAt ?? startedAt) : startedAt;
  const since = previous?.lookedAt ?? began;
  // Tasks that have stopped count too, or each turn of a crash loop could pass for a new high.
  const wereReady = own.filter(({ healthy, phase }) => phase !== 'running' && (!healthChecked || healthy));
  const high = highest(runningSpans([...reading.ready, ...wereReady]), since, now);
  const low = lowest(wantedSpans(others), since, now);
  const moves = previous
    ? [
        previous.progressAt,
        high.level > previous.mostReady ? (high.at ?? now) : undefined,
        low.level < previous.fewestOld ? (low.at ?? now) : undefined,
        record?.stage === previous.stage && !previous.waiting ? undefined : now,
      ]
    : [firstProgressAt(reading, now), high.at, low.at];
  const waiting = isWaiting(reading);
  const event = newestEvent(reading.service.events, others, began, began, now);
  const kept = { failures: [], lastFailure: previous?.lastFailure };
  return {
    revisionId: revision.id,
    lookedAt: now,
    progressAt: (waiting ? undefined : latest(moves)) ?? now,
    mostReady: Math.max(high.level, previous?.mostReady ?? 0),
    fewestOld: Math.min(low.level, previous?.fewestOld ?? Infinity),
    stage: record?.stage,
    waiting: waiting || undefined,
    heldAt: heldBy(reading) ? now : previous?.heldAt,
    lastFailure: nextFailures(kept, own, began, now).lastFailure,
    lastEvent: event ?? previous?.lastEvent,
  };
}

/** What a `BLOCKING` cleanup is rightly waiting for. */
export function heldBy(reading: RolloutReading): 'task-protection' | 'still-stopping' | undefined {
  const { protectedIds, counts } = reading;
  if (!isCleaningUp(reading)) return undefined;
  if (protectedIds.length > 0) return 'task-protection';
  return counts.sourceStopping > 0 && counts.sourceRunning === 0 ? 'still-stopping' : undefined;
}

/** When the deployment counts as stuck unless it moves. */
export function stuckAt({ progressAt, heldAt = 0 }: Progress, reading: RolloutReading, timing: Timing): number {
  const held = heldBy(reading);
  if (!held) return Math.max(progressAt, heldAt) + limitOf(reading.deployment, timing);
  const stopping = reading.others.filter(({ phase }) => phase === 'stopping');
  const stoppingSince = earliest(stopping.map(({ stoppingAt = progressAt }) => stoppingAt)) ?? Infinity;
  const protectedLimit = held === 'task-protection' ? progressAt + timing.protectedStallAfter : Infinity;
  return Math.min(stoppingSince + timing.stoppingStallAfter, protectedLimit);
}

/** The memory with the progress of a deployment that is overlong, or that replaces one that was stuck. */
export function withProgress(memory: ServiceMemory, context: ServiceContext & RolloutView): ServiceMemory {
  const { state, clock, timing, inProgress: deployment, rolloutReading: reading } = context;
  const isWatched = episodeOf(state, 'rolling-out') !== undefined;

  if (deployment === 'unknown') return memory;
  if (deployment === 'none') return isWatched ? memory : { ...memory, progress: undefined };
  clock.wakeAt(deployment.startedAt + limitOf(deployment, timing));
  if (!isWatched && !isOverlong(deployment, memory, timing, clock.now)) return { ...memory, progress: undefined };

  if (!reading) return memory;
  return {
    ...memory,
    progress: nextProgress(memory.progress, reading, clock.now),
    ranBefore: nextRanBefore(memory, deployment.startedAt, [...reading.own, ...reading.others]),
  };
}

/** Tasks of all revisions that can do the service's work. */
export function working({ ready, others, faults }: RolloutReading): number {
  return (
    ready.length +
    others.filter(({ id, phase, healthy }) => phase === 'running' && healthy !== false && !faults.has(id)).length
  );
}
