/** When a metric is read. Each read costs money, and no event tells of a bad one. */

import { CADENCE } from '../../core/cadence';
import { type Clock, HOUR, MINUTE, SECOND } from '../../core/time';
import type { DeploymentWatch } from '../../service/state';
import { nextInSoak } from '../read-times';
import type { Period } from './measure';
import type { MetricState } from './state';

/** From a deployment's start. Before this, CloudWatch has too few complete minutes for a run. */
export const FIRST_READ_AFTER = 5 * MINUTE;
const ARRIVING_FOR = 15 * SECOND;
const READ_EVERY = 2.5 * MINUTE;
/** The longest that a suspicion, or a read that fails, keeps the guard window open. */
export const PATIENCE = 5 * MINUTE;

/** The minutes that tell how a service is now. They hold the longest run that a rule needs. */
const PRESENT = 20 * MINUTE;

/** A deployment that is found late is judged by its soak and by the present. This is the time between the two. */
export function unwatchedOf({ target, completedAt, openedAt }: DeploymentWatch, soak: number): Period | undefined {
  // By then the tasks' times may be those of replacements.
  const fullAt = Math.min(target.firstFullAt ?? completedAt, completedAt + HOUR);
  const period = { from: fullAt + soak + PATIENCE, until: openedAt - PRESENT };
  return period.from < period.until ? period : undefined;
}

type Schedule = Pick<MetricState, 'readAt' | 'dueAt' | 'denied' | 'suspectedSince'>;

export interface Moments {
  /** When the first deployment that the baseline serves started, and when the newest started or ended. */
  readonly since: number;
  readonly changedAt: number;
  /** How often a rollout is read. Absent once it has ended. */
  readonly rolloutPace?: number;
  /** Infinite while the revision is short, and after the guard window. */
  readonly soakEndsAt: number;
  /** This check's read, good or not. */
  readonly triedAt?: number;
  readonly isAlerting: boolean;
}

export function nextReadAt({ readAt, dueAt, denied, suspectedSince }: Schedule, moments: Moments): number {
  const { since, changedAt, rolloutPace, soakEndsAt, triedAt, isAlerting } = moments;
  if (triedAt === undefined) {
    const isLastReadOwed = !denied && (readAt ?? 0) < soakEndsAt;
    return Math.min(dueAt ?? since + FIRST_READ_AFTER, isLastReadOwed ? soakEndsAt : Infinity);
  }
  if (denied) return triedAt + CADENCE.patient;
  if (triedAt !== readAt) return triedAt + CADENCE.afterFailedRead;
  const isLongAlert = isAlerting && triedAt > changedAt + HOUR;
  if (isLongAlert) return triedAt + CADENCE.patient;
  // On each whole minute one more becomes complete, and another begins to arrive.
  if (suspectedSince !== undefined) return triedAt - ((triedAt - ARRIVING_FOR) % MINUTE) + MINUTE;
  const left = soakEndsAt - triedAt;
  if (left <= 0 || left === Infinity) return triedAt + (rolloutPace ?? READ_EVERY);
  return nextInSoak(triedAt, soakEndsAt, isAlerting ? READ_EVERY : undefined);
}

/** The metric has not been read since the soak ended, or a run of bad minutes that began in the soak is unconfirmed. */
export function holdsGuardWindow(schedule: Schedule, { soakEndsAt }: Moments, clock: Clock): boolean {
  const { dueAt, denied, readAt = 0, suspectedSince = Infinity } = schedule;
  if (dueAt === undefined || denied || clock.now < soakEndsAt) return false;
  const isSuspected = suspectedSince < soakEndsAt;
  return (readAt < soakEndsAt || isSuspected) && !clock.reached(soakEndsAt + PATIENCE);
}
