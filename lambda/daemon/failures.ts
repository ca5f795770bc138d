/** A daemon's failed tasks, and when they mean that ECS keeps replacing instances. */

import type { Cause } from '../alerts/causes';
import { causeOfFault, describeStop, faultOf } from '../alerts/explain';
import { type Clock, MINUTE } from '../core/time';
import {
  currentRevision,
  type Daemon,
  type DaemonContext,
  type DaemonFailure,
  type DaemonMemory,
  type DaemonTask,
} from './state';

/** A task that dies this soon has not really started. */
const START_TIME = 3 * MINUTE;
const FAILURES = { instances: 3, within: 30 * MINUTE, kept: 20 };

function causeOfStart(reason: string): Cause {
  return causeOfFault(reason) ?? (/insufficient/i.test(reason) ? 'placement' : 'task-start');
}

/** A task that could not even be created leaves nothing to read, so here ECS's event is itself the evidence. */
export function nextFailures(
  daemon: Daemon,
  previous: readonly DaemonFailure[],
  tasks: readonly DaemonTask[],
  { state, clock }: DaemonContext,
): DaemonFailure[] {
  const reported = state.triggers.flatMap(({ event }): DaemonFailure[] => {
    if (event?.says !== 'start-impaired') return [];
    const { at, instance = `unnamed-${at}`, taskDefinition, reason } = event;
    const quotes = reason ? [reason] : [];
    return [{ instance, at, taskDefinition, cause: causeOfStart(reason ?? ''), quotes, atStart: true }];
  });
  const read = tasks.flatMap((task): DaemonFailure[] => {
    const { id, instance = id, taskDefinition, stop, startedAt, stoppingAt, stoppedAt } = task;
    const cause = stop && faultOf(stop);
    const at = stoppingAt ?? stoppedAt ?? previous.find((each) => each.instance === instance)?.at ?? clock.now;
    const atStart = at - (startedAt ?? at) < START_TIME;
    return cause ? [{ instance, at, taskDefinition, cause, quotes: describeStop(stop), atStart }] : [];
  });
  const oldestFirst = (a: DaemonFailure, b: DaemonFailure): number => a.at - b.at;
  const byInstance = new Map(
    [...previous, ...reported, ...read].sort(oldestFirst).map((failure) => [failure.instance, failure]),
  );
  // A deleted daemon's name can be used again, and its stopped tasks are still listed under it.
  return [...byInstance.values()]
    .filter(({ at }) => at >= (daemon.createdAt ?? 0))
    .sort(oldestFirst)
    .slice(-FAILURES.kept);
}

/** Whether the task belonged to a non-critical revision. The daemon may have turned critical before the failure is read. */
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

/** ECS replaces an instance on which a critical daemon does not start, and goes on replacing each new one that fails. */
export function keepsReplacingInstances(memory: DaemonMemory, { timing, clock }: DaemonContext): boolean {
  const enough = failedStarts(memory, clock.now).length >= FAILURES.instances;
  return enough && currentRevision(memory)?.critical === true && !hasStartedCleanlyFor(memory, timing.soak, clock);
}
