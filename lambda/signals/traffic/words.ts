/** Traffic figures as alerts and the command line print them. */

import { figure } from '../../core/words';
import { whenOf } from '../metric/figures';
import type { Regression } from '../metric/runs';
import type { Limits } from './baseline';
import type { TrafficFigures } from './minutes';
import type { TrafficRecord } from './record';

export function percent(value: number): string {
  return `${value.toFixed(1)}%`;
}

export function milliseconds(value: number | undefined): string {
  return value === undefined || !Number.isFinite(value) ? '-' : `${figure(value)} ms`;
}

export const TRAFFIC_HEADINGS: readonly string[] = ['requests/min', 'failing', 'mean latency', 'p90 latency'];

export function trafficCells({ requestsPerMinute, failingPercent, meanMs, p90Ms }: TrafficFigures): string[] {
  const failing = requestsPerMinute > 0 ? percent(failingPercent) : '-';
  return [figure(requestsPerMinute), failing, milliseconds(meanMs), milliseconds(p90Ms)];
}

export function limitCells({ requests, failingPercent, meanMs, p90Ms }: Limits): string[] {
  const fewest = requests > 0 ? `under ${figure(requests)}` : '-';
  return [fewest, failingPercent > 100 ? '-' : percent(failingPercent), milliseconds(meanMs), milliseconds(p90Ms)];
}

/** Follows the service's name. */
export function regressionHeadline(
  regression: Regression<TrafficFigures>,
  before: TrafficFigures | undefined,
  hasEnded = false,
): string {
  const [present, past, rest] = symptomOf(regression, before);
  return `${hasEnded ? past : present} ${rest}${whenOf({ regression, hasEnded })}`;
}

function symptomOf(
  { cause, figures }: Regression<TrafficFigures>,
  before: TrafficFigures | undefined,
): [present: string, past: string, rest: string] {
  if (cause === 'errors') return ['is failing', 'failed', `${figure(figures.failingPercent)}% of requests`];
  if (cause === 'rejected')
    return ['answers', 'answered', `${figure(figures.rejectedPercent ?? 0)}% of requests with 4xx`];
  if (cause === 'no-traffic') return ['gets', 'got', `${figures.requestsPerMinute > 0 ? 'almost ' : ''}no requests`];
  const times = Math.max(
    ...(['meanMs', 'p90Ms'] as const).map((name) => (figures[name] ?? 0) / (before?.[name] || Infinity)),
  );
  return ['takes', 'took', `${figure(times)} times as long to answer`];
}

const REGRESSIONS: Readonly<Record<string, string>> = {
  errors: 'More requests failed than before the deployment',
  rejected: 'More requests were answered with 4xx than before the deployment',
  latency: 'Requests took longer than before the deployment',
  'no-traffic': 'Requests stopped coming after the deployment',
};

export function resultInWords({ result, cause, before }: TrafficRecord): string {
  if (result === 'regressed') return REGRESSIONS[cause ?? ''] ?? 'Worse than before the deployment';
  if (result === 'too-thin') return 'Too thin to judge: too few requests';
  return before ? 'Within its normal range' : 'Within the limits for a service with no past';
}
