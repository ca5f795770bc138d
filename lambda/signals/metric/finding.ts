/** The alert of a metric's signal: whether it holds, whom it blames, how it ends and what it says. */

import { type Finding, type OpenAlert, openAlert } from '../../alerts/alert';
import { known } from '../../core/read';
import { MINUTE } from '../../core/time';
import { count, moment } from '../../core/words';
import { endOfUnresolved } from '../../service/endings';
import type { Look } from '../../service/look';
import { howItGoes, rolloutFacts } from '../../service/rollout/words';
import { windowsOf } from '../../service/windows';
import { countFacts, howItEnded } from '../../service/words';
import { COMPLETE_AFTER, type Comparison, haveRecovered, RECOVERY_MINUTES } from './compare';
import { figureFacts } from './figures';
import type { Metric } from './metric';
import { stageOf } from './read';
import type { Regression } from './runs';
import type { MetricState } from './state';

/** The service has nothing to measure. */
export function isGone({ parts, locatedFor }: MetricState, { state }: Look): boolean {
  return parts?.length === 0 && locatedFor === (stageOf(state) ?? locatedFor);
}

/** `alerting` is the index of the part that had the regression before this check. */
export function findingOf(
  metric: Metric,
  state: MetricState,
  compared: readonly Comparison[],
  look: Look,
  alerting = 0,
): Finding {
  const { name, alert } = metric;
  const { regression, parts, readAt, badSince } = state;
  const open = openAlert(look.state.alerts, alert);
  const hasRecovered = haveRecovered(compared, alerting);
  const isIdle = known(look.observation.subject)?.desired === 0;
  const beganInTime = (regression?.from ?? 0) < (windowsOf(look.state).at(-1)?.until ?? Infinity);
  const holds = compared.some(({ regressions }) => regressions.length > 0) && !isIdle && (beganInTime || !!open);
  const isRecovering = readAt !== undefined && badSince === undefined && !(holds && regression?.isThin);
  const hasEnded = isRecovering && (regression?.until ?? Infinity) + COMPLETE_AFTER <= readAt;
  const endOf = (unresolved: OpenAlert): Partial<Finding> => {
    if (isGone(state, look)) return { ...metric.whenGone, abandoned: true };
    return hasRecovered
      ? { cleared: `Its ${name} has been back in its normal range for ${RECOVERY_MINUTES} minutes.` }
      : endOfUnresolved(name, unresolved, look, metric.neverNormal);
  };
  return {
    alert,
    severity: regression?.severity ?? 'warning',
    holds,
    blames: regression?.blames ? [regression.blames] : [],
    onset: regression && regression.from + MINUTE - 1,
    part: regression?.index,
    goingBack: regression?.isThin ? 'offered' : undefined,
    isRecovering,
    ...(open && endOf(open)),
    report() {
      const found = { regression, hasEnded, ...parts?.[regression?.index ?? 0] };
      const table = figureFacts(metric, found, hasRecovered ? compared[alerting]?.latest : undefined);
      const report = metric.report(found, look);
      const counts = look.current && !look.rollout ? countFacts(look.current.watch, look) : rolloutFacts(look);
      return { ...report, summary: [...standing(regression, look), ...report.summary], facts: [...table, ...counts] };
    },
  };
}

/** Where the newest deployment stands, and what it has to do with the trouble. */
function standing(regression: Regression | undefined, look: Look): string[] {
  const { state, current, rollout, clock } = look;
  const newest = windowsOf(state).at(-1);
  if (regression && regression.blames !== newest?.id) {
    const when = regression.from < (newest?.from ?? 0) ? 'before the deployment started' : 'after the guard window';
    const whose = regression.blames ? 'under an earlier one' : 'so no deployment is blamed';
    return [`This began at ${moment(regression.from)}, ${when}, ${whose}.`];
  }
  if (rollout || !current) return [howItGoes(look)];
  const { ready = 0, desired = 0 } = current.watch.target.counts ?? {};
  const tasks =
    ready > 0 && ready >= desired ? ` It has ${count(ready, 'healthy task')}, so ECS sees nothing wrong.` : '';
  return [`${howItEnded(current.watch, clock.now)}, and ECS will no longer roll it back.${tasks}`];
}
