/** A service that has no task during a rollout. */

import { type Finding, isOpen, noticeOf, type Report } from '../../alerts/alert';
import { known } from '../../core/read';
import { MINUTE } from '../../core/time';
import { count, lasting, moment } from '../../core/words';
import { UNEXPLAINED } from '../../service/counts/explanations';
import { DOWN_AFTER } from '../../service/counts/fullness';
import { firstGap, runningSpans } from '../../service/counts/task-times';
import { readFailureLogs } from '../../service/log-commands';
import type { Current, Look } from '../../service/look';
import { nextProgress, working } from '../../service/rollout/progress';
import { howItGoes, rolloutFacts, rolloutLogging } from '../../service/rollout/words';
import { windowAt, windowsOf } from '../../service/windows';
import { countFacts, describeService, describeServiceOf, howItEnded, remedy } from '../../service/words';
import { explainStuck } from '../rollout/stuck-report';
import { ROLLOUT_OUTAGE, STALL } from './alerts';

const SHORTEST_OUTAGE = MINUTE;

/** When a service that has had no ready task since `downSince` counts as down. */
export function downAt(downSince: number | undefined, { state, timing, rollout }: Look): number | undefined {
  if (downSince === undefined) return undefined;
  const isChosen = rollout && downSince < (windowAt(windowsOf(state), downSince)?.gapUntil ?? 0);
  return downSince + (isChosen ? timing.stallAfter : DOWN_AFTER);
}

/** The `stall` of a rollout, which also follows an open one for as long as no ended deployment does. */
export function rolloutStall(look: Look): Finding {
  const { state, observation, clock, rollout, rolloutReading: reading } = look;
  const downSince = rollout?.downSince;
  const service = known(observation.subject);
  const running = service?.revisions.reduce((sum, each) => sum + (each.running ?? 0), 0);
  const [serving, desired] = [reading ? working(reading) : rollout ? undefined : running, service?.desired];
  const isOver = isOpen(state.alerts, STALL) && serving !== undefined && desired !== undefined && serving >= desired;
  const dueAt = downAt(downSince, look);
  const blamed = downSince === undefined ? undefined : windowAt(windowsOf(state), downSince);
  return {
    alert: STALL,
    severity: 'critical',
    holds: reading !== undefined && dueAt !== undefined && clock.reachedAlertDeadline(dueAt),
    blames: blamed ? [blamed.id] : [],
    ...(isOver && whenOver(desired)),
    report(): Report {
      const progress = reading && nextProgress(undefined, reading, clock.now);
      const explanation = progress ? explainStuck(progress, reading) : UNEXPLAINED;
      const outage = downSince ? [`No task of any revision has been ready for ${lasting(clock.now - downSince)}.`] : [];
      return {
        headline: downSince ? 'is down during its deployment' : 'is short of tasks after an outage in its deployment',
        summary: [...outage, howItGoes(look)],
        facts: rolloutFacts(look, reading),
        ...explanation,
        steps: [
          remedy(explanation.cause, describeServiceOf(state.subject, 'deployments')),
          ...readFailureLogs(rolloutLogging(look), explanation.cause, progress?.lastFailure),
        ],
      };
    },
  };
}

function whenOver(desired: number): Pick<Finding, 'cleared' | 'clearedHeadline'> {
  const tasks = count(desired, 'task');
  return {
    cleared: `All revisions together have the desired ${tasks}.`,
    clearedHeadline: `is back at ${tasks}, counting all revisions`,
  };
}

/** Judged at success, from the tasks' own times, which also show a gap between two checks. */
export function rolloutOutage({ watch, isNew }: Current, look: Look): Finding[] {
  const { id, result, adopted, completedAt, deployment, raised } = watch;
  const window = windowsOf(look.state).find((each) => each.id === id);
  const tasks = known(look.observation.tasks);
  if (!isNew || !tasks || !window || result !== 'succeeded' || adopted || deployment.controller) return [];
  const isChosen = window.gapUntil !== undefined || window.wasScaledToZero || deployment.target?.requested === 0;
  const gap = isChosen ? undefined : firstGap(runningSpans(tasks), window.from - 1, completedAt, SHORTEST_OUTAGE);
  if (!gap || raised.length > 0 || look.alertingSince !== undefined) return [];
  const report = (): Report => ({
    headline: `had no task for ${lasting(gap.until - gap.from)} of its rollout`,
    summary: [
      `${howItEnded(watch, look.clock.now)}, but no task of any revision ran from ${moment(gap.from)} to ${moment(gap.until)}.`,
    ],
    facts: countFacts(watch, look),
    ...UNEXPLAINED,
    steps: [
      { text: 'See why the old tasks stopped before the new ones ran.', commands: [describeService(watch, look)] },
    ],
  });
  return [noticeOf(ROLLOUT_OUTAGE, watch, report)];
}
