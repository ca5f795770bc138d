/** Which events concern a service's loop. The rest are dropped. */

import { isOpen } from '../../alerts/alert';
import { onlyAwaitsStarts } from '../../service/counts/shortfall';
import { deploymentsOf, phaseOf } from '../../service/phase';
import { asServiceState, type DeploymentWatch, tasksOf } from '../../service/state';
import { watchedAlarms } from '../../signals/alarms/window';
import { TASKS_FAILING } from '../../signals/failures/alerts';
import { sweepDelay } from '../settings/timing';
import { earliest, MINUTE } from '../time';
import type { SubjectState } from '../watch';

/** When an alarm last went into `ALARM`. */
export interface AlarmFiring {
  readonly alarm: string;
  readonly evaluatedFrom?: number;
  readonly at: number;
  readonly reason?: string;
}

/** When the earliest deployment ended that has no watch yet. An event's time has no fraction, and can follow the end. */
function awaitedSince({ triggers }: SubjectState): number | undefined {
  return earliest(
    triggers.map(({ event, receivedAt, sweepEvery }) => {
      if (!event) return receivedAt - sweepDelay(sweepEvery);
      return event.says === 'completed' ? event.at - MINUTE : undefined;
    }),
  );
}

function guarded(state: SubjectState): DeploymentWatch | undefined {
  const service = asServiceState(state);
  return service && deploymentsOf(service).findLast((watch) => phaseOf(watch) === 'guarding');
}

/** Once `tasks-failing` is open, one more stop needs no check. */
export function concernsStoppedTask(state: SubjectState, revisionId: string | undefined): boolean {
  const id = guarded(state)?.target.revision.id;
  const isFollowed = id !== undefined && (revisionId ?? id) === id && !isOpen(state.alerts, TASKS_FAILING);
  return isFollowed || awaitedSince(state) !== undefined;
}

/** A placement failure matters only to a revision that is polled slowly: one that is full, or only waits for tasks to start. */
export function concernsPlacement(state: SubjectState): boolean {
  const [service, target] = [asServiceState(state), guarded(state)?.target];
  return !!service && !!target && (target.full !== undefined || onlyAwaitsStarts(target, tasksOf(service).shortfall));
}

export function concernsAlarm(state: SubjectState, { alarm, at }: AlarmFiring, now: number): boolean {
  const service = asServiceState(state);
  const hasEnded = service && deploymentsOf(service).some(({ completedAt }) => at > completedAt);
  const isFollowed = !!hasEnded && alarmsToFollow(state, now).includes(alarm);
  return isFollowed || at > (awaitedSince(state) ?? Infinity);
}

/** The alarms whose events must reach the subject's inbox. */
export function alarmsToFollow(state: SubjectState, now: number): string[] {
  const service = asServiceState(state);
  return (service && watchedAlarms(service, now)) ?? [];
}
