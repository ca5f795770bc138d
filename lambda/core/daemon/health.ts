/** Follows a daemon's coverage, its mix of revisions and its failed starts. */

import { type Cause, causeOfFault, describeStop, faultOf } from '../causes';
import type { Instance } from '../instance';
import { known } from '../read';
import { type Clock, latest, MINUTE } from '../time';
import type { Daemon, DaemonCheck, DaemonFailure, DaemonMemory, DaemonRevision, DaemonTask } from './state';

/** A new instance is `ACTIVE` before a non-critical daemon has started on it. */
const BOOT_TIME = 3 * MINUTE;
/** On an instance younger than this, a task that had run would still be visible. Covers the boot and a sweep. */
const NEW_INSTANCE = 10 * MINUTE;
/** A task that dies this soon has not really started. */
const START_TIME = 3 * MINUTE;
const FAILURES = { instances: 3, within: 30 * MINUTE, kept: 20 };

/** The revision that every instance should end up with. */
function expected(memory: DaemonMemory): string | undefined {
  return memory.expectedRevision ?? [...memory.running].sort((a, b) => b.running - a.running)[0]?.arn;
}

export function currentRevision(memory: DaemonMemory): DaemonRevision | undefined {
  return memory.revisions[expected(memory) ?? ''];
}

export function followHealth(daemon: Daemon, memory: DaemonMemory, check: DaemonCheck): void {
  const instances = known(check.observation.instances);
  const tasks = known(check.observation.tasks);
  memory.running = daemon.revisions.map(({ arn, running }) => ({ arn, running }));
  noteFailures(daemon, memory, tasks ?? [], check);
  // An update can make the daemon critical, and what failed before that cost no instance.
  if (currentRevision(memory)?.critical === false) memory.failuresCountFrom = check.clock.now;
  // Without the rollouts there is no telling a fault from one in progress.
  if (!known(check.observation.history)) return;
  if (instances && tasks) {
    followCoverage(daemon, memory, instances, tasks, check.clock.now);
    memory.leaving = countLeaving(memory, instances, tasks);
  }
  followMix(memory, check.clock.now);
}

function followCoverage(
  daemon: Daemon,
  memory: DaemonMemory,
  instances: readonly Instance[],
  tasks: readonly DaemonTask[],
  now: number,
): void {
  const hosts = new Set(tasks.map(({ instance }) => instance));
  const covered = new Set(tasks.filter(({ phase }) => phase === 'running').map(({ instance }) => instance));
  const providers = [
    daemon.revisions.find(({ arn }) => arn === expected(memory))?.providers ?? [],
    daemon.revisions.flatMap((revision) => revision.providers),
    instances.flatMap(({ id, provider }) => (provider && hosts.has(id) ? [provider] : [])),
  ].find((names) => names.length > 0);
  const due = instances.filter(
    ({ id, active, provider }) => active && (provider ? providers?.includes(provider) : hosts.has(id)),
  );

  const before = new Map(memory.gaps.map((gap) => [gap.id, gap]));
  const lastRolloutEnd = memory.seen.at(-1)?.endedAt;
  memory.gaps = due.flatMap(({ id, ec2Id, registeredAt }) => {
    if (covered.has(id)) return [];
    const diedAt = latest(
      tasks.filter(({ instance }) => instance === id).map(({ stoppingAt, stoppedAt }) => stoppingAt ?? stoppedAt),
    );
    const age = now - (registeredAt ?? 0);
    if (diedAt === undefined && age < BOOT_TIME) return [];
    const bareSince = diedAt ?? (age < NEW_INSTANCE ? now - age : now);
    const awaitsRollout = memory.ongoingSince !== undefined && (registeredAt ?? 0) < memory.ongoingSince;
    // A rollout can take hours, and is not why a daemon has failed.
    const excused = awaitsRollout && !memory.failures.some(({ instance }) => instance === id);
    const last = before.get(id);
    // The time for which a rollout excused the instance does not count against it.
    const since =
      last?.excused && !excused ? now : (last?.since ?? Math.min(now, latest([bareSince, lastRolloutEnd]) ?? now));
    return [{ id, ec2Id, since, excused }];
  });
  const ready = due.filter(({ id }) => covered.has(id)).length;
  const total = memory.running.reduce((sum, { running }) => sum + running, 0);
  const onTarget = memory.running.find(({ arn }) => arn === expected(memory))?.running ?? 0;
  memory.counts = {
    desired: due.length,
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
  return memory.running.filter(({ arn, running }) => arn !== expected(memory) && running > 0);
}

function countLeaving(memory: DaemonMemory, instances: readonly Instance[], tasks: readonly DaemonTask[]): number {
  const active = new Set(instances.filter((instance) => instance.active).map(({ id }) => id));
  const old = oldRevisions(memory).map(({ arn = '' }) => memory.revisions[arn]?.taskDefinition);
  const mayBeOld = ({ taskDefinition }: DaemonTask): boolean =>
    old.some((each) => !each || !taskDefinition || each === taskDefinition);
  return tasks
    .filter(mayBeOld)
    .filter(({ phase, instance }) => phase === 'running' && instance && !active.has(instance)).length;
}

/** An old revision that lasts only on draining instances is on its way out. */
function followMix(memory: DaemonMemory, now: number): void {
  const old = oldRevisions(memory).reduce((sum, { running }) => sum + running, 0);
  const mixed = runsSeveralRevisions(memory) && memory.ongoingSince === undefined && old > (memory.leaving ?? 0);
  memory.mixedSince = mixed ? (memory.mixedSince ?? now) : undefined;
}

function causeOfStart(reason: string): Cause {
  return causeOfFault(reason) ?? (/RESOURCE:|insufficient/i.test(reason) ? 'placement' : 'task-start');
}

/** A task that could not even be created leaves nothing to read, so here ECS's event is itself the evidence. */
function noteFailures(
  daemon: Daemon,
  memory: DaemonMemory,
  tasks: readonly DaemonTask[],
  { state, clock }: DaemonCheck,
): void {
  const reported = state.nudges.flatMap(({ event }): DaemonFailure[] => {
    if (event?.says !== 'start-impaired') return [];
    const { at, instance = `unnamed-${at}`, taskDefinition, reason } = event;
    return [
      {
        instance,
        at,
        taskDefinition,
        cause: causeOfStart(reason ?? ''),
        quotes: reason ? [reason] : [],
        atStart: true,
      },
    ];
  });
  const read = tasks.flatMap((task): DaemonFailure[] => {
    const { id, instance = id, taskDefinition, stop, startedAt, stoppingAt, stoppedAt } = task;
    const cause = stop && faultOf(stop);
    const at = stoppingAt ?? stoppedAt ?? memory.failures.find((each) => each.instance === instance)?.at ?? clock.now;
    return cause
      ? [
          {
            instance,
            at,
            taskDefinition,
            cause,
            quotes: describeStop(stop),
            atStart: at - (startedAt ?? at) < START_TIME,
          },
        ]
      : [];
  });
  const oldestFirst = (a: DaemonFailure, b: DaemonFailure): number => a.at - b.at;
  const byInstance = new Map(
    [...memory.failures, ...reported, ...read].sort(oldestFirst).map((failure) => [failure.instance, failure]),
  );
  // A deleted daemon's name can be used again, and its stopped tasks are still listed under it.
  memory.failures = [...byInstance.values()]
    .filter(({ at }) => at >= (daemon.createdAt ?? 0))
    .sort(oldestFirst)
    .slice(-FAILURES.kept);
}

/** The daemon may be critical by the time that the failure of a revision that was not is first read. */
function wasNotCritical({ taskDefinition }: DaemonFailure, { revisions }: DaemonMemory): boolean {
  const candidates = Object.values(revisions).filter(
    (each) => taskDefinition && each.taskDefinition === taskDefinition,
  );
  return candidates.length > 0 && candidates.every(({ critical }) => !critical);
}

export function failedStarts(memory: DaemonMemory, now: number): DaemonFailure[] {
  const from = Math.max(memory.failuresCountFrom ?? 0, now - FAILURES.within);
  return memory.failures.filter((failure) => failure.atStart && failure.at > from && !wasNotCritical(failure, memory));
}

export function hasStartedCleanlyFor(memory: DaemonMemory, soak: number, clock: Clock): boolean {
  return clock.reached((memory.failures.findLast(({ atStart }) => atStart)?.at ?? -Infinity) + soak);
}

/** ECS replaces an instance on which a critical daemon does not start, and then the replacement. */
export function keepsReplacingInstances(memory: DaemonMemory, { timing, clock }: DaemonCheck): boolean {
  const enough = failedStarts(memory, clock.now).length >= FAILURES.instances;
  return enough && currentRevision(memory)?.critical === true && !hasStartedCleanlyFor(memory, timing.soak, clock);
}

export function hasGap({ gaps }: DaemonMemory): boolean {
  return gaps.some(({ excused }) => !excused);
}
