/** Follows a daemon's coverage and its mix of revisions. */

import type { Instance } from '../instance';
import { known } from '../read';
import { latest, MINUTE } from '../time';
import { noteFailures } from './failures';
import { currentRevision, type Daemon, type DaemonCheck, type DaemonMemory, type DaemonTask, expected } from './state';

/** A new instance is `ACTIVE` before a non-critical daemon has started on it. */
const BOOT_TIME = 3 * MINUTE;
/** On an instance younger than this, a task that had run would still be visible. Covers the boot and a sweep. */
const NEW_INSTANCE = 10 * MINUTE;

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

export function hasGap({ gaps }: DaemonMemory): boolean {
  return gaps.some(({ excused }) => !excused);
}
