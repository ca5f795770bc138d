/** What the alert says of a service whose traffic is worse than before its deployment. */

import type { Report } from '../../alerts/alert';
import { type AlertDefinition, causeNamed } from '../../alerts/alert';
import { lasting, moment } from '../../core/words';
import { readLogs } from '../../service/log-commands';
import type { Look } from '../../service/look';
import { rolloutLogging } from '../../service/rollout/words';
import { describeServiceOf, loggingOf } from '../../service/words';
import { TASKS_FAILING } from '../failures/alerts';
import type { Found } from '../metric/metric';
import { type MetricQuery, metricStatistics } from '../metric/query';
import type { Baseline } from './baseline';
import { connectQuery, type Entrance, nameOfEntrance, queryOf } from './entrances';
import type { TrafficFigures } from './minutes';
import { regressionHeadline } from './words';

export const TRAFFIC_REGRESSION: AlertDefinition = {
  kind: 'traffic-regression',
  about: 'subject',
  verdict: 'bad',
  goingBack: 'automatic',
  silencedBy: [TASKS_FAILING],
  remindEvery: 'by-severity',
  ownCauses: {
    errors: { remedy: 'See when the errors began.', goingBack: 'automatic' },
    rejected: {
      remedy: 'See which requests are turned away: a changed route, key or permission does this.',
      goingBack: 'offered',
    },
    latency: { remedy: 'Find what the new revision waits for, and see when it became slow.', goingBack: 'offered' },
    'no-traffic': {
      remedy: "Check that the listener's rules, or the callers' Service Connect settings, still lead to it.",
      goingBack: 'never',
    },
  },
  cleared: 'is back to its normal traffic',
  advice: 'If the new revision is at fault, go back. If the change was meant, tag the service watchdog:traffic=false.',
};

const METRICS: Readonly<Record<string, readonly [name: string, statistic?: string]>> = {
  errors: ['HTTPCode_Target_5XX_Count'],
  unanswered: ['HTTPCode_ELB_5XX_Count'],
  rejected: ['HTTPCode_Target_4XX_Count'],
  latency: ['TargetResponseTime', 'p90'],
  'no-traffic': ['RequestCount'],
};

export function trafficReport(
  { regression, part: entrance, baseline, hasEnded }: Found<Entrance, Baseline, TrafficFigures>,
  look: Look,
): Omit<Report, 'facts'> {
  const {
    state,
    current,
    rollout,
    clock: { now },
  } = look;
  const logging = current && !rollout ? loggingOf(current.watch) : rolloutLogging(look);
  const isUnanswered = regression?.details?.includes('unanswered');
  const cause = regression?.cause ?? 'errors';

  const describe = describeServiceOf(state.subject, current?.watch.deployment.controller ? 'taskSets' : 'deployments');
  const { connect } = entrance ?? {};
  const where = entrance
    ? `The ${connect ? 'Service Connect name' : 'target group'} ${nameOfEntrance(entrance)}`
    : 'Its target group';
  const side = cause === 'no-traffic' ? 'under' : 'over';
  const how = isUnanswered ? ' Most failed requests got no answer: they hung or were reset.' : '';
  const [metered, series] = [entrance?.groups[0], METRICS[isUnanswered ? 'unanswered' : cause]];
  const ofConnect = (name: string): MetricQuery =>
    cause === 'latency'
      ? connectQuery(name, 'TargetResponseTime', 'Average')
      : connectQuery(name, cause === 'no-traffic' ? 'HTTPCode_Target_2XX_Count' : (series?.[0] ?? ''));
  const query = connect ? ofConnect(connect.name) : metered && series && queryOf(metered, ...series);
  const command = query && metricStatistics(query, now, regression?.from);
  return {
    headline: regression
      ? regressionHeadline(regression, baseline?.before, hasEnded)
      : 'has had worse traffic since its deployment',
    summary: [],
    cause,
    evidence: regression
      ? `${where} was ${side} the limit ${regression.isThin ? 'over' : 'for'} ${lasting(regression.until - regression.from)} from ${moment(regression.from)}.${how}`
      : '',
    quotes: [],
    steps: [
      { text: causeNamed(TRAFFIC_REGRESSION, cause).remedy, commands: [command ?? describe] },
      ...(cause === 'no-traffic' ? [] : readLogs(logging, { at: regression?.from ?? now })),
    ],
  };
}
