/** The shape of `backtest --json`. */

import { iso, isoIfKnown } from '../../lambda/core/time';
import type { Comparison } from '../../lambda/signals/metric/compare';
import type { Regression } from '../../lambda/signals/metric/runs';
import type { SignalSummary } from '../../lambda/signals/signal';
import { type Baseline, type Limits, limitsOf } from '../../lambda/signals/traffic/baseline';
import { type Entrance, nameOfEntrance } from '../../lambda/signals/traffic/entrances';
import type { TrafficFigures } from '../../lambda/signals/traffic/minutes';
import { regressionHeadline } from '../../lambda/signals/traffic/words';
import type { PastDeployment } from './history';
import type { LogAnswer } from './logs';
import type { Played } from './play';

export interface AlertAnswer extends Pick<Regression, 'cause' | 'severity'> {
  readonly beganAt: string;
  readonly openedAt: string;
  /** A warning can rise to critical later. */
  readonly criticalAt?: string;
  readonly resolvedAt?: string;
  /** An earlier deployment opened it, so this one would not have alerted again. */
  readonly inherited: boolean;
  /** The trouble began in this deployment's rollout or guard window. */
  readonly blamed: boolean;
  /** It ended at `resolvedAt` because the change had become the service's normal. */
  readonly abandoned?: boolean;
}

export interface DeploymentAnswer extends Pick<Played, 'window'> {
  readonly service: string;
  readonly deploymentId?: string;
  readonly deploymentArn?: string;
  readonly taskDefinition?: string;
  readonly startedAt: string;
  readonly completedAt: string;
  readonly result: Comparison['result'] | 'no-balancer' | 'scaled-to-zero';
  readonly targetGroup?: string;
  /** `targetGroup` is a name in Service Connect. */
  readonly serviceConnect?: true;
  readonly before?: TrafficFigures;
  readonly after?: TrafficFigures;
  readonly limits?: Limits;
  readonly alert?: AlertAnswer & { readonly headline: string };
}

/** What one signal makes of one deployment. */
export interface Judged extends Pick<SignalSummary, 'table'> {
  readonly deployment: PastDeployment;
  readonly result: Comparison['result'];
  readonly cause?: string;
  readonly window?: Played['window'];
  /** What was measured, and why. */
  readonly part?: string;
  readonly before?: unknown;
  readonly after?: unknown;
  readonly alert?: AlertAnswer;
}

/** One that is `unread` is about the whole service. */
export interface SignalAnswer extends Omit<Judged, 'deployment' | 'result'> {
  readonly service: string;
  readonly signal: string;
  readonly result: Judged['result'] | 'unread';
  readonly detail?: string;
  readonly deploymentId?: string;
  readonly taskDefinition?: string;
  readonly completedAt?: string;
}

export interface Skipped {
  readonly service: string;
  readonly reason: 'no-balancer' | 'task-sets' | 'switched-off' | 'no-deployments' | 'denied' | 'read-failed';
  readonly detail: string;
}

export interface Answer {
  readonly region: string;
  readonly since: string;
  readonly until: string;
  readonly deployments: readonly DeploymentAnswer[];
  readonly skipped: readonly Skipped[];
  /** These two are also of the services whose traffic was skipped. The other fields are about traffic alone. */
  readonly logs: readonly LogAnswer[];
  readonly signals: readonly SignalAnswer[];
  /** `pages` counts the alerts that opened, of any severity. */
  readonly summary: Readonly<Record<'services' | 'deployments' | 'pages' | 'regressed' | 'normal' | 'tooThin', number>>;
}

export function alertAnswer({ id, deployment, alert, regression }: Played): AlertAnswer | undefined {
  return (
    alert &&
    regression && {
      cause: regression.cause,
      severity: regression.severity,
      beganAt: iso(regression.from),
      openedAt: iso(alert.openedAt),
      criticalAt: isoIfKnown(alert.criticalAt),
      resolvedAt: isoIfKnown(alert.resolvedAt),
      inherited: alert.openedBy !== deployment,
      blamed: regression.blames === id,
      abandoned: alert.isAbandoned || undefined,
    }
  );
}

export function deploymentAnswer(
  service: string,
  played: Played<Entrance, Baseline, TrafficFigures>,
): DeploymentAnswer {
  const { deployment, compared, regression, window } = played;
  const alert = alertAnswer(played);
  const { part: entrance, baseline, result = 'too-thin' } = compared ?? {};
  return {
    service,
    deploymentId: deployment.id,
    deploymentArn: deployment.arn,
    taskDefinition: deployment.taskDefinition,
    startedAt: iso(deployment.startedAt),
    completedAt: iso(deployment.succeededAt),
    result: deployment.entrances.length === 0 ? 'no-balancer' : deployment.scaledToZero ? 'scaled-to-zero' : result,
    window,
    targetGroup: entrance && nameOfEntrance(entrance),
    serviceConnect: entrance?.connect && true,
    before: baseline?.before,
    after: regression?.figures ?? compared?.after,
    limits:
      baseline &&
      limitsOf(baseline, regression?.details?.includes('lasting'), regression?.from ?? deployment.succeededAt),
    alert: alert && regression && { ...alert, headline: regressionHeadline(regression, baseline?.before) },
  };
}

export function summaryOf(deployments: readonly DeploymentAnswer[]): Answer['summary'] {
  const withResult = (wanted: Comparison['result']): number =>
    deployments.filter(({ result }) => result === wanted).length;
  return {
    services: new Set(deployments.map(({ service }) => service)).size,
    deployments: deployments.length,
    pages: deployments.filter(({ alert }) => alert && !alert.inherited).length,
    regressed: withResult('regressed'),
    normal: withResult('normal'),
    tooThin: withResult('too-thin'),
  };
}
