/** The guard window: the time in which the target's troubles are the deployment's. */

import { SECOND_LOOK } from '../cadence';
import { failed, known } from '../read';
import { type Clock, HOUR } from '../time';
import type { Alarm } from './observation';
import type { ServiceCheck, ServiceWatch } from './state';
import type { TargetView } from './target';

export const ALARM_WINDOW = 6 * HOUR;

export function isGuarding({ guardEndedAt, supersededAt, result }: ServiceWatch): boolean {
  return guardEndedAt === undefined && supersededAt === undefined && result !== 'failed';
}

/** The target has been full, with no failure, for `soak`. */
export function hasSoaked({ target }: ServiceWatch, view: TargetView, soak: number, clock: Clock): boolean {
  const { full, lastFailure } = target;
  if (!full || view.level !== 'full' || !view.tasks) return false;
  return clock.reached(Math.max(full.since + soak, (lastFailure?.at ?? 0) + soak, full.seenAt + SECOND_LOOK));
}

/** Ends the window after a clean soak, and at the latest an hour after the target was first full. */
export function followGuard(watch: ServiceWatch, view: TargetView, { observation, timing, clock }: ServiceCheck): void {
  const { firstFullAt } = watch.target;
  if (watch.guardEndedAt !== undefined || firstFullAt === undefined) return;
  const limit = firstFullAt + Math.max(HOUR, timing.soak);
  if (watch.supersededAt !== undefined) {
    if (limit <= watch.supersededAt) watch.guardEndedAt = limit;
  } else if (clock.reached(limit)) {
    watch.guardEndedAt = limit;
  } else if (!failed(observation.alarms) && hasSoaked(watch, view, timing.soak, clock)) {
    watch.guardEndedAt = clock.now;
  }
}

export function watchesAlarms(watch: ServiceWatch, now: number): boolean {
  const inWindow = isGuarding(watch) && !watch.adopted && now <= watch.completedAt + ALARM_WINDOW;
  const unsettled = watch.alarmsUnread || watch.alerts.open.some(({ kind }) => kind === 'alarm-in-gap');
  return watch.deployment.alarmNames.length > 0 && (inWindow || (unsettled && watch.supersededAt === undefined));
}

/** Sorts the deployment's firing alarms into those that began after it started and those that ECS therefore ignored. */
export function followAlarms(watch: ServiceWatch, { observation }: ServiceCheck): boolean {
  const alarms = known(observation.alarms);
  if (!alarms) return false;
  const { deployment, completedAt, result } = watch;
  const startedAt = deployment.startedAt ?? completedAt;
  const firing = alarms.filter(({ name, firing }) => firing && deployment.alarmNames.includes(name));
  const countsFrom = Math.max(
    result === 'rolled-back' ? completedAt : startedAt,
    watch.alerts.endedAt['alarm-in-gap'] ?? 0,
  );
  const isNew = ({ name, since }: Alarm): boolean =>
    since === undefined ? !deployment.triggeredAlarms.includes(name) : since > countsFrom;
  watch.firing = firing.filter(isNew).slice(0, 10);
  if (firing.some(({ since }) => since !== undefined && since < startedAt)) watch.alarmsIgnored = true;
  return true;
}
