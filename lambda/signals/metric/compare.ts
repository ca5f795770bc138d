/** Compares a metric's minutes since a deployment started with its past. A regression is a run of minutes beyond a limit. */

import { MINUTE } from '../../core/time';
import { type COMPARISON_RESULTS, everyMinute, type Measure, type Minute, type Rule } from './measure';
import { byTelling, findRuns, fromItsOnset, type Occasion, type Regression, type Runs, runsOf, windowOf } from './runs';

/** From a minute's start until CloudWatch has all of it. */
export const COMPLETE_AFTER = 3 * MINUTE;
export const RECOVERY_MINUTES = 5;

export interface Comparison<Figures = unknown> extends Runs<Figures> {
  /** These three are of the newest deployment that has ended: of its complete minutes after the warm-up. */
  readonly result: (typeof COMPARISON_RESULTS)[number];
  readonly after: Figures;
  readonly volume: number;
  /** Enough work was done within the limits, by mostly new tasks. */
  readonly hasPassed?: boolean;
  /** There was too little work to pass by, and all of it was done well. */
  readonly isSparse?: boolean;
  readonly doubt?: string;
  /** The last minutes are worse than its normal, whether or not they make a run. */
  readonly isWorse?: boolean;
  /** Of the last complete minutes. */
  readonly latest: Figures;

  /** The last minutes are back in the normal range. */
  readonly hasRecovered: boolean;
}

/** The last five minutes, and as many more as it takes to have enough to judge by. */
function recentOf<M extends Minute>(complete: readonly M[], measure: Measure<M, unknown, unknown>): M[] | undefined {
  for (let length = RECOVERY_MINUTES; length <= complete.length; length++) {
    if (measure.volumeOf(complete.slice(-length)) >= measure.leastVolume) return complete.slice(-length);
  }
  return undefined;
}

export function compare<M extends Minute, Baseline, Figures>(
  measure: Measure<M, Baseline, Figures>,
  baseline: Baseline | undefined,
  series: readonly M[],
  occasion: Occasion,
): Comparison<Figures> {
  const { windows, now, from, alerting, unwatched, soakEndsAt = Infinity, mostlyNewSince = Infinity } = occasion;
  const figuresOf = (minutes: readonly M[]): Figures => measure.figuresOf(minutes, baseline);
  const isComplete = ({ at }: M): boolean => at + COMPLETE_AFTER <= now;
  const isInGap = ({ at }: M): boolean => windows.some(({ from, gapUntil = 0 }) => at + MINUTE > from && at < gapUntil);
  const isWatched = ({ at }: M): boolean => !unwatched || at < unwatched.from || at >= unwatched.until;
  const all = everyMinute(series, from, now, measure.idle).filter((minute) => isWatched(minute) && !isInGap(minute));
  const complete = all.filter(isComplete);
  const { id, endedAt = Infinity, warmAt = Infinity } = windows.findLast((each) => each.endedAt !== undefined) ?? {};
  const sinceSuccess = complete.filter(({ at }) => at >= endedAt);
  const warm = sinceSuccess.filter(({ at }) => at >= warmAt);
  const judged = warm.length > 0 ? warm : sinceSuccess;
  const shown = {
    after: figuresOf(judged),
    volume: measure.volumeOf(judged),
    latest: figuresOf(complete.slice(-RECOVERY_MINUTES)),
  };
  if (!baseline) return { ...shown, result: 'too-thin', regressions: [], hasRecovered: false };

  const rules = measure.rulesOf(baseline, now);
  const runs = findRuns(measure, rules, { complete, all }, figuresOf, occasion);
  const guarded = runs.regressions.length > 0 ? [] : all.filter(({ at }) => at >= endedAt && at < soakEndsAt);
  const summed = guarded.filter(isComplete);
  const cause = now >= soakEndsAt ? measure.addsUpTo?.(summed, baseline) : undefined;
  const mayAddUp =
    now >= soakEndsAt && !cause && summed.length < guarded.length && measure.addsUpTo?.(guarded, baseline);
  const rule = rules.find((each) => each.cause === cause);
  const ledUp = rule && fromItsOnset(summed, complete, rule, measure)[0]?.at;
  const began = Math.min(endedAt, runs.badSince ?? Infinity, ledUp ?? Infinity);
  const sum = {
    from: began,
    until: (summed.at(-1)?.at ?? began) + MINUTE,
    blames: windowOf({ at: began }, windows)?.id,
  };
  const regressions: readonly Regression<Figures>[] = cause
    ? [{ ...sum, cause, severity: 'warning', isThin: true, figures: figuresOf(summed) }]
    : runs.regressions;

  const recent = recentOf(complete, measure);
  const causes = [alerting, ...regressions].map((each) => each?.cause);
  const isNormal = (rule: Rule<M>, minutes: readonly M[]): boolean =>
    rule.isNormal?.(minutes, causes.includes(rule.cause)) ?? runsOf(minutes, rule).flat().length === 0;
  const isWithinLimits = (minute: M): boolean => rules.every((rule) => runsOf([minute], rule).flat().length === 0);
  const own = all.filter(({ at }) => at >= mostlyNewSince);
  const workDone = measure.workOf?.(own.filter(isWithinLimits), baseline) ?? 0;
  const hasRegressed = regressions.some(({ blames, until }) => blames === id || until > warmAt);
  return {
    ...shown,
    result: hasRegressed ? 'regressed' : shown.volume < measure.leastVolume ? 'too-thin' : 'normal',
    hasPassed: workDone >= measure.leastVolume && (measure.keepsUp?.(own, baseline) ?? true),
    isSparse: workDone > 0 && workDone < measure.leastVolume && workDone >= measure.volumeOf(sinceSuccess),
    doubt: measure.doubtOf?.(judged, baseline),
    isWorse: measure.isWorse?.(recent ?? judged, baseline),
    regressions,
    badSince: runs.badSince,
    suspectedSince: mayAddUp ? began : runs.suspectedSince,
    hasRecovered:
      recent !== undefined &&
      !regressions.some(({ until }) => until > (recent.at(-1)?.at ?? 0) + MINUTE) &&
      rules.every((rule) => isNormal(rule, recent)),
  };
}

/** Of a service's several comparisons: the one with the most telling regression, or else the busiest. */
export function mostTelling<T extends Comparison>(compared: readonly T[]): T | undefined {
  return [...compared].sort((a, b) => byTelling(a.regressions[0], b.regressions[0]) || b.volume - a.volume)[0];
}

/** Whether the comparison at the index that has the alert, and any other that has regressed, is back in its normal range. */
export function haveRecovered(all: readonly Comparison[], alerting = 0): boolean {
  const involved = all.filter(({ regressions }, index) => regressions.length > 0 || index === alerting);
  return all.length > 0 && (involved.length > 0 ? involved : all).every(({ hasRecovered }) => hasRecovered);
}
