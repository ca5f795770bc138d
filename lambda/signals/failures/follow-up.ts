/** Failures after the guard window. Ingest and the judge ask the same question of them. */

import { isOpen, openAlert, toldUntil } from '../../alerts/alert';
import { type TalliedFailure, totalOf } from '../../core/inbox/stop-counts';
import { known } from '../../core/read';
import type { Timing } from '../../core/settings/timing';
import { HOUR } from '../../core/time';
import { exitsCleanly, FAILURE_WINDOW, failureThresholdOf, reportedFailures } from '../../service/counts/failures';
import { desiredOf, isUnusual, unusualCount, within } from '../../service/counts/rate';
import type { Current, Look } from '../../service/look';
import { phaseOf } from '../../service/phase';
import { type DeploymentWatch, type ServiceState, tasksOf } from '../../service/state';
import { TASKS_FAILING } from './alerts';
import type { FailureState, LateFailures } from './state';

const FEWEST_TO_ADD_UP = 3;

/** Failures that are further apart than this are separate incidents. */
const RECURS_WITHIN = 6 * HOUR;

/** Gives the failures that meet the rule as of the last of them, oldest first, or nothing. */
export function failuresThatAlert(
  all: readonly TalliedFailure[],
  watch: DeploymentWatch,
  state: ServiceState,
  timing: Timing,
): readonly TalliedFailure[] | undefined {
  const { alerts, memory } = state;
  const { id, completedAt, guardEndedAt, adopted } = watch;
  const isTold = openAlert(alerts, TASKS_FAILING)?.blames === id;
  if (guardEndedAt === undefined || adopted || isTold || (memory?.ongoingSince ?? 0) > completedAt) return undefined;
  const countsFrom = Math.max(completedAt, toldUntil(alerts, TASKS_FAILING));
  const failures = all
    .filter(({ at }) => at > countsFrom && at <= completedAt + timing.followUpFor)
    .sort((a, b) => a.at - b.at);
  const [first, last] = [failures[0], failures.at(-1)];
  if (!first || !last || last.at <= guardEndedAt) return undefined;

  const desired = desiredOf(watch);
  const burst = within(failures, last.at, FAILURE_WINDOW);
  if (totalOf(burst) >= failureThresholdOf(timing, desired) && isUnusual(burst, watch, state)) return burst;

  // From the first failure to the last there is one pause fewer than there are failures.
  const addsUp = totalOf(failures) >= Math.max(FEWEST_TO_ADD_UP, desired);
  const period = Math.max(FAILURE_WINDOW, last.at - first.at);
  return addsUp && totalOf(failures) - 1 >= unusualCount(period, watch, state) ? failures : undefined;
}

/** How long no task may fail before `tasks-failing` resolves. */
export function quietNeeded(late: LateFailures | undefined, { soak }: Timing): number {
  return Math.max(soak, 2 * (late?.longestPause ?? 0));
}

function longestPauseIn(times: readonly number[]): number {
  return Math.max(0, ...times.slice(1).map((at, index) => at - (times[index] ?? at)));
}

/**
 * Tasks that started together and died together show no pause until their replacements have reached the same age. So
 * the time since the previous alert's last failure counts as one, or else the age at which they all died.
 */
function pauseBefore(
  { firstAt, count }: LateFailures,
  { target, completedAt }: DeploymentWatch,
  lastAlertedAt = 0,
): number {
  const sinceLastAlert = firstAt - lastAlertedAt;
  if (lastAlertedAt > completedAt && sinceLastAlert > 0 && sinceLastAlert <= RECURS_WITHIN) return sinceLastAlert;
  const age = firstAt - completedAt;
  const cause = target.lastFailure?.cause;
  const diesOfAge =
    cause === 'out-of-memory' ? age <= RECURS_WITHIN : (cause === 'crash' || cause === 'health-check') && age <= HOUR;
  return diesOfAge && count >= (target.counts?.desired ?? 0) ? age : 0;
}

function lateFailuresOf(failures: readonly TalliedFailure[], watchId: string): LateFailures {
  const times = failures.map(({ at }) => at);
  const [firstAt, lastAt] = [Math.min(...times), Math.max(...times)];
  return { watchId, count: totalOf(failures), firstAt, lastAt, longestPause: longestPauseIn(times) };
}

function withNewer(late: LateFailures, sources: readonly (readonly TalliedFailure[])[]): LateFailures {
  const newer = sources.map((failures) => failures.filter(({ at }) => at > late.lastAt));
  const times = [late.lastAt, ...newer.flat().map(({ at }) => at)].sort((a, b) => a - b);
  return {
    ...late,
    count: late.count + Math.max(...newer.map(totalOf)),
    lastAt: times.at(-1) ?? late.lastAt,
    longestPause: Math.max(late.longestPause, longestPauseIn(times)),
  };
}

/** A rebuilt state has the alert and not the failures that opened it, whose pauses say how long it must stay quiet. */
function behindOpenAlert(
  sources: readonly (readonly TalliedFailure[])[],
  watch: DeploymentWatch,
  { state, timing }: Look,
): LateFailures | undefined {
  const openedAt = openAlert(state.alerts, TASKS_FAILING)?.openedAt ?? -Infinity;
  const untold = { ...state, alerts: { ...state.alerts, open: [] } };
  const failures = sources
    .map((all) => failuresThatAlert(within(all, openedAt, Infinity), watch, untold, timing))
    .find(Boolean);
  return failures && lateFailuresOf(failures, watch.id);
}

export function nextLateFailures(
  { late, readAt = 0, lastAlertedAt }: FailureState,
  { watch, view }: Current,
  look: Look,
): LateFailures | undefined {
  const { state, observation, timing } = look;
  // The service's own list has what checks read too, and the inbox's has the true count under a flood.
  const reported = reportedFailures(
    known(observation.stops),
    watch.target.revision.id,
    exitsCleanly(state.memory, watch),
  );
  const sources = [reported, tasksOf(state).failures];
  const [alerting] = (view.displaced ? [] : sources)
    .map((failures) => failuresThatAlert(failures, watch, state, timing) ?? [])
    // Old failures do not open an alert when a scale-in lowers the number that they must add up to.
    .filter((failures) => (failures.at(-1)?.at ?? -Infinity) > readAt - FAILURE_WINDOW)
    .sort((a, b) => totalOf(b) - totalOf(a));
  const earlier = late ?? behindOpenAlert(sources, watch, look);
  const open = earlier && withNewer({ ...earlier, ...(alerting && { watchId: watch.id }) }, sources);
  const next = isOpen(state.alerts, TASKS_FAILING) ? open : alerting && lateFailuresOf(alerting, watch.id);
  if (!next || phaseOf(watch) !== 'following' || view.displaced) return next;
  return { ...next, longestPause: Math.max(next.longestPause, pauseBefore(next, watch, lastAlertedAt)) };
}
