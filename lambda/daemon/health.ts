/** Follows a daemon's coverage and its mix of revisions. */

import type { Instance } from '../core/instance';
import { known } from '../core/read';
import { HOUR, latest, MINUTE } from '../core/time';
import type { Counts } from '../core/watch';
import { nextFailures } from './failures';
import {
  currentRevision,
  type Daemon,
  type DaemonContext,
  type DaemonMemory,
  type DaemonTask,
  type Gap,
  intendedRevision,
} from './state';

/** A new instance is `ACTIVE` before a non-critical daemon has started on it. */
const BOOT_TIME = 3 * MINUTE;
/** On an instance younger than this, a task that had run would still be visible. Covers the boot and a sweep at the default period. */
const NEW_INSTANCE = 10 * MINUTE;
/** How long a new daemon is taken to be in its first rollout, where the rollouts cannot be listed. */
const FIRST_ROLLOUT = 6 * HOUR;

/** Updates the memory with what this check shows of the daemon's tasks, failures, coverage and mix. */
export function withHealth(previous: DaemonMemory, daemon: Daemon, context: DaemonContext): DaemonMemory {
  const { observation } = context;
  const { now } = context.clock;
  const instances = known(observation.instances);
  const tasks = known(observation.tasks);
  const running = daemon.revisions.map((revision) => ({ arn: revision.arn, running: revision.running }));
  // An update can make the daemon critical, and failures before that made ECS replace no instance.
  const notCritical = currentRevision({ ...previous, running })?.critical === false;
  const memory: DaemonMemory = {
    ...previous,
    running,
    failures: nextFailures(daemon, previous.failures, tasks ?? [], context),
    failuresCountFrom: notCritical ? now : previous.failuresCountFrom,
  };
  const sawRollouts = known(observation.history) !== undefined;
  // Without the list of rollouts, a mix may only be a rollout in progress.
  const mixedSince = (leaving: number): number | undefined =>
    sawRollouts ? nextMixedSince(memory, leaving, now) : memory.mixedSince;
  if (!instances || !tasks) return { ...memory, mixedSince: mixedSince(memory.leaving ?? 0) };

  const due = instancesToCover(daemon, memory, instances, tasks);
  const covered = new Set(tasks.filter(({ phase }) => phase === 'running').map(({ instance }) => instance));
  const uncovered = due.filter(({ id }) => !covered.has(id));
  const leaving = countLeaving(memory, instances, tasks);
  return {
    ...memory,
    gaps: nextGaps(memory, uncovered, tasks, !sawRollouts && looksLikeRollout(daemon, memory, now), now),
    counts: countsOf(memory, due.length, due.length - uncovered.length, tasks),
    leaving,
    mixedSince: mixedSince(leaving),
  };
}

/** For when rollouts cannot be listed: the daemon is new, or has a revision that no listed rollout led to. */
function looksLikeRollout({ revisions, createdAt = 0 }: Daemon, memory: DaemonMemory, now: number): boolean {
  const isNew = memory.seen.length === 0 && now - createdAt < FIRST_ROLLOUT;
  return isNew || revisions.some(({ arn }) => arn !== intendedRevision(memory));
}

/** The active instances of the daemon's capacity providers. */
function instancesToCover(
  daemon: Daemon,
  memory: DaemonMemory,
  instances: readonly Instance[],
  tasks: readonly DaemonTask[],
): Instance[] {
  const hosts = new Set(tasks.map(({ instance }) => instance));
  const providers = [
    daemon.revisions.find(({ arn }) => arn === intendedRevision(memory))?.providers ?? [],
    daemon.revisions.flatMap((revision) => revision.providers),
    instances.flatMap(({ id, provider }) => (provider && hosts.has(id) ? [provider] : [])),
  ].find((names) => names.length > 0);
  return instances.filter(
    ({ id, active, provider }) => active && (provider ? providers?.includes(provider) : hosts.has(id)),
  );
}

/** `uncovered` are the instances that should run the daemon and do not. */
function nextGaps(
  memory: DaemonMemory,
  uncovered: readonly Instance[],
  tasks: readonly DaemonTask[],
  unlistedRollout: boolean,
  now: number,
): Gap[] {
  const before = new Map(memory.gaps.map((gap) => [gap.id, gap]));
  const lastRolloutEnd = memory.seen.at(-1)?.endedAt;
  return uncovered.flatMap(({ id, ec2Id, registeredAt }) => {
    const diedAt = latest(
      tasks.filter(({ instance }) => instance === id).map(({ stoppingAt, stoppedAt }) => stoppingAt ?? stoppedAt),
    );
    const age = now - (registeredAt ?? 0);
    if (diedAt === undefined && age < BOOT_TIME) return [];
    const uncoveredSince = diedAt ?? (age < NEW_INSTANCE ? now - age : now);
    const last = before.get(id);
    const awaitsRollout =
      memory.ongoingSince === undefined
        ? unlistedRollout && last?.excused !== false
        : (registeredAt ?? 0) < memory.ongoingSince;
    // A rollout can take hours to reach an instance. That explains a missing daemon, but not one that failed there.
    const excused = awaitsRollout && !memory.failures.some(({ instance }) => instance === id);
    // The time for which a rollout excused the instance does not count against it.
    const since =
      last?.excused && !excused ? now : (last?.since ?? Math.min(now, latest([uncoveredSince, lastRolloutEnd]) ?? now));
    return [{ id, ec2Id, since, excused }];
  });
}

function countsOf(memory: DaemonMemory, desired: number, ready: number, tasks: readonly DaemonTask[]): Counts {
  const total = memory.running.reduce((sum, { running }) => sum + running, 0);
  const onTarget = memory.running.find(({ arn }) => arn === intendedRevision(memory))?.running ?? 0;
  return {
    desired,
    targetReady: Math.min(ready, onTarget),
    targetRunning: onTarget,
    targetPending: tasks.filter(({ phase }) => phase === 'starting').length,
    sourceRunning: total - onTarget,
    sourceStopping: 0,
  };
}

export function runsSeveralRevisions({ running }: DaemonMemory): boolean {
  return running.filter((revision) => revision.running > 0).length > 1;
}

function oldRevisions(memory: DaemonMemory): DaemonMemory['running'] {
  return memory.running.filter(({ arn, running }) => arn !== intendedRevision(memory) && running > 0);
}

/** The tasks of old revisions that run on instances which are no longer active. */
function countLeaving(memory: DaemonMemory, instances: readonly Instance[], tasks: readonly DaemonTask[]): number {
  const active = new Set(instances.filter((instance) => instance.active).map(({ id }) => id));
  const old = oldRevisions(memory).map(({ arn = '' }) => memory.revisions[arn]?.taskDefinition);
  const mayBeOld = ({ taskDefinition }: DaemonTask): boolean =>
    old.some((each) => !each || !taskDefinition || each === taskDefinition);
  return tasks
    .filter(mayBeOld)
    .filter(({ phase, instance }) => phase === 'running' && instance && !active.has(instance)).length;
}

/** An old revision that runs only on draining instances does not count as a mix. */
function nextMixedSince(memory: DaemonMemory, leaving: number, now: number): number | undefined {
  const old = oldRevisions(memory).reduce((sum, { running }) => sum + running, 0);
  const mixed = runsSeveralRevisions(memory) && memory.ongoingSince === undefined && old > leaving;
  return mixed ? (memory.mixedSince ?? now) : undefined;
}

export function unexcusedGaps({ gaps }: DaemonMemory): Gap[] {
  return gaps.filter(({ excused }) => !excused);
}

export function hasNoGapOrMix(memory: DaemonMemory): boolean {
  return unexcusedGaps(memory).length === 0 && memory.mixedSince === undefined;
}
