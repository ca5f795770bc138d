/** A comparison's figures, as the record keeps them and as alerts and the command line show them. */

import type { Fact } from '../../alerts/alert';
import type { WatchRecord } from '../../core/record';
import { capitalized, lasting, moment } from '../../core/words';
import type { DeploymentWatch } from '../../service/state';
import type { SignalSummary } from '../signal';
import { type Comparison, mostTelling } from './compare';
import type { Period } from './measure';
import type { Found, Metric, PartReading, Recorded } from './metric';
import type { MetricState } from './state';

export type Compared = PartReading & Comparison & { readonly index: number };

/** The record shows the part that regressed, or else the busiest. Its figures stand once the guard window has ended. */
export function nextRecorded(
  metric: Metric,
  { recordedIndex }: MetricState,
  compared: readonly Compared[],
  read: Period,
  watch: DeploymentWatch,
): { readonly index: number; readonly value: Recorded } | undefined {
  const previous = watch.notes[metric.name]?.recorded as Recorded | undefined;
  const hadRegressed = previous?.result === 'regressed';
  const shown = compared[hadRegressed ? (recordedIndex ?? 0) : -1] ?? mostTelling(compared);
  if (!shown) return undefined;
  const { index, result, baseline } = shown;
  const regression = result === 'regressed' ? shown.regressions[0] : undefined;
  const earlier = index === recordedIndex ? previous : undefined;
  const isSettled = watch.guardEndedAt !== undefined || (hadRegressed && !regression);
  const before = baseline && metric.beforeOf(baseline);
  const figures =
    earlier && isSettled
      ? earlier
      : { result, cause: regression?.cause, before, after: regression?.figures ?? shown.after };
  return { index, value: { ...figures, ...metric.extras?.(shown, watch, read, earlier) } };
}

/** The lines keep their columns in a fixed-width font. */
export function tableLine(headings: readonly string[], cells: readonly string[]): string {
  return cells
    .map((cell, index) => cell.padEnd(headings[index]?.length ?? 0))
    .join('   ')
    .trimEnd();
}

/** Ends a headline. */
export function whenOf({ regression, hasEnded }: Found): string {
  if (!regression) return '';
  const { from, until, blames } = regression;
  if (hasEnded) return ` for ${lasting(until - from)}, until ${moment(until)}`;
  return blames ? ' since its deployment' : '';
}

/** `recovered` takes the place of the regression's figures. */
export function figureFacts(metric: Metric, { regression, baseline, hasEnded }: Found, recovered?: unknown): Fact[] {
  if (!baseline || !regression) return [];
  const before = metric.beforeOf(baseline);
  const line = (label: string, cells: readonly string[]): Fact => ({
    label,
    text: tableLine(metric.headings, cells),
  });
  return [
    line(capitalized(metric.name), metric.headings),
    ...(before ? [line('Before', metric.cellsOf(before))] : []),
    line(hasEnded && !recovered ? 'Then' : 'Now', metric.cellsOf(recovered ?? regression.figures)),
    ...(metric.limitCellsOf ? [line('Limit', metric.limitCellsOf(baseline, regression))] : []),
  ];
}

/** Absent where the metric was not to be compared, or has not been read yet. */
export function summaryOf(metric: Metric, record: WatchRecord): SignalSummary | undefined {
  const label = capitalized(metric.name);
  const recorded = Reflect.get(record, metric.name) as Recorded | undefined;
  const isUnchecked = record.unchecked?.includes(metric.name);
  const { reads = 'its metrics' } = metric;
  if (!recorded) return isUnchecked ? { label, text: `Unchecked: ${reads} could not be read.` } : undefined;
  const { result, before, after } = recorded;
  const rows = [
    ...(before ? [['Before', ...metric.cellsOf(before)]] : []),
    [result === 'regressed' ? 'Regression' : 'After', ...metric.cellsOf(after)],
  ];
  const caveat = isUnchecked ? ' The last read failed, so later minutes went unchecked.' : '';
  const warning =
    result === 'too-thin'
      ? `Its ${metric.name} was too thin to judge, so it says nothing of the deployment.`
      : undefined;
  return { label, text: `${metric.describe(recorded)}${caveat}`, warning, table: { headings: metric.headings, rows } };
}

/** Stands for no work at all, so that any work is a rise. */
const LEAST_RATE = 0.05;

/** How many times as much work there is as before the deployment. */
export function timesAsBusy(
  { beforeOf, rateOf, usualRateOf }: Metric,
  { baseline, after, latest }: Comparison & { readonly baseline?: unknown },
): number {
  const before = baseline && beforeOf(baseline);
  const usual = before ? (usualRateOf?.(baseline) ?? rateOf?.(before)) : undefined;
  return rateOf ? Math.max(rateOf(after), rateOf(latest)) / Math.max(LEAST_RATE, usual ?? 0) : 0;
}
