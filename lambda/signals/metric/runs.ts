/** Finds the runs of bad minutes that count: when each began, and whether a warm-up excuses it. */

import * as z from 'zod/mini';
import { maybe, maybeFlag, maybeText, text, texts } from '../../core/schema';
import { earliest, MINUTE } from '../../core/time';
import type { Window } from '../../service/state';
import { windowAt } from '../../service/windows';
import type { Measure, Minute, Rule } from './measure';
import { Period } from './measure';

const MOST_TAKEN_TOGETHER = 10;

const BRIEF = 10 * MINUTE;

export const Run = z.extend(Period, {
  cause: text,
  severity: z.enum(['warning', 'critical']),
  /** For the alert's words. */
  details: maybe(texts),
  /** The id of the window that holds its onset. With none it is a warning. */
  blames: maybeText,
  /** It is the sum of a guard window, and no run. */
  isThin: maybeFlag,
});

export interface Regression<Figures = unknown> extends z.infer<typeof Run> {
  /** Of its last few minutes. */
  readonly figures: Figures;
}

export interface Runs<Figures> {
  /** Each rule's last, the most telling first. */
  readonly regressions: readonly Regression<Figures>[];
  /** The start of a run that is still going on, confirmed or not. The newest, partial minutes count for this. */
  readonly badSince?: number;
  /** The same of the causes that are not confirmed. */
  readonly suspectedSince?: number;
}

export interface Occasion {
  /** Those of the service's deployments, oldest first. */
  readonly windows: readonly Window[];
  /** The start of the deployment that the baseline was made for. A run that was over by then is none. */
  readonly since: number;
  /** When the series was read. */
  readonly now: number;
  /** Earlier minutes have had their alert, or were not read. */
  readonly from: number;
  /** These minutes are left out. */
  readonly unwatched?: Period;
  readonly soakEndsAt?: number;
  readonly mostlyNewSince?: number;
  /** What is measured may not be the service's. */
  readonly isGuess?: boolean;
  /** That of the open alert. */
  readonly alerting?: Regression;
}

/** The runs of bad minutes. The last is the one still going on, and may be empty. */
export function runsOf<M extends Minute>(minutes: readonly M[], { tells, isBad }: Rule<M>): M[][] {
  const runs: M[][] = [[]];
  for (const minute of tells ? minutes.filter(tells) : minutes) {
    if (isBad(minute)) runs.at(-1)?.push(minute);
    else runs.push([]);
  }
  return runs;
}

/** The run with the minutes before it that were nearly as bad. Thin minutes are taken together. */
export function fromItsOnset<M extends Minute>(
  run: readonly M[],
  minutes: readonly M[],
  rule: Rule<M>,
  measure: Measure<M, unknown, unknown>,
): readonly M[] {
  const before = minutes.filter((minute) => minute.at < (run[0]?.at ?? 0) && (rule.tells?.(minute) ?? true));
  let start = before.length;
  while (start > 0) {
    let length = 1;
    while (
      length < Math.min(start, MOST_TAKEN_TOGETHER) &&
      measure.volumeOf(before.slice(start - length, start)) < measure.leastVolume
    )
      length++;
    if (!rule.isAlike?.(before.slice(start - length, start), run)) break;
    start -= length;
  }
  return [...before.slice(start), ...run];
}

function isWarmingUp({ at }: Minute, windows: readonly Window[]): boolean {
  return windows.some(({ from, warmAt, until }) => at + MINUTE > from && at < (warmAt ?? until ?? Infinity));
}

/** The minutes of a run that count against it. Trouble from before gets the time that a fix needs, and warm-ups do not chain. */
function unexcused<M extends Minute>(run: readonly M[], { warmUpExcuses }: Rule<M>, { windows, since }: Occasion): M[] {
  const inside = run.filter(({ at }) => at + MINUTE > since);
  const [first, last] = [inside[0], inside.at(-1)];
  if (!first || !last) return [];
  const isLasting = last.at + MINUTE - first.at >= BRIEF;
  const isChained = windowOf(first, windows) !== windowOf(last, windows);
  const counts =
    warmUpExcuses === 'always' ? isLasting && isChained : isLasting || (warmUpExcuses === 'never' && first === run[0]);
  return counts ? inside : inside.filter((minute) => !isWarmingUp(minute, windows));
}

export function windowOf({ at }: Minute, windows: readonly Window[]): Window | undefined {
  return windowAt(windows, at, at + MINUTE - 1);
}

/** Newest first, and then the gravest, and then one that has a deployment to blame. */
export function byTelling(a: Regression | undefined, b: Regression | undefined): number {
  const weightOf = (each: Regression | undefined): number =>
    2 * Number(each?.severity === 'critical') + Number(each?.blames !== undefined);
  return (b?.until ?? 0) - (a?.until ?? 0) || weightOf(b) - weightOf(a);
}

/** What the rules find in the minutes that are sure, and what they suspect in all of them. */
export function findRuns<M extends Minute, Figures>(
  measure: Measure<M, unknown, unknown>,
  rules: readonly Rule<M>[],
  { complete, all }: Record<'complete' | 'all', readonly M[]>,
  figuresOf: (minutes: readonly M[]) => Figures,
  occasion: Occasion,
): Runs<Figures> {
  const { windows, alerting, from } = occasion;
  const found = rules.map((rule) => {
    const isConfirmed = (run: readonly M[]): boolean => {
      if (run.length < rule.minutes) return false;
      const counted = unexcused(fromItsOnset(run, complete, rule, measure), rule, occasion).filter((minute) =>
        run.includes(minute),
      );
      return counted.length > 0 && (rule.isEnough?.(run, counted) ?? true);
    };
    const arriving = all.slice(complete.length);
    const unsure = arriving.findIndex((minute) => !(rule.countsEarly?.(minute) && rule.isBad(minute)));
    const runs = runsOf([...complete, ...(unsure < 0 ? arriving : arriving.slice(0, unsure))], rule);
    const run = runs.findLast(isConfirmed) ?? [];
    const [first, last] = [fromItsOnset(run, complete, rule, measure)[0], run.at(-1)];
    const going = [runs.at(-1) ?? [], runsOf(all, rule).at(-1) ?? []].filter(
      (each) =>
        (rule.isSuspect?.(each) ?? true) &&
        (rule.warmUpExcuses !== 'always' || unexcused(each, rule, occasion).length > 0),
    );
    const badSince = earliest(going.map((each) => each[0]?.at));
    if (!first || !last) return { cause: rule.cause, badSince };
    // A run that is older than the minutes that were read keeps its onset.
    const isCut =
      first === complete.find((minute) => rule.tells?.(minute) ?? true) &&
      alerting?.cause === rule.cause &&
      alerting.from < from;
    const onset = isCut
      ? { from: alerting.from, blames: alerting.blames }
      : { from: first.at, blames: windowOf(first, windows)?.id };
    const whole = complete.at(-1);
    const shown = run
      .slice(-rule.minutes)
      .map((minute) => (whole && minute.at > whole.at && measure.scaledLike?.(minute, whole)) || minute);
    const { severity, details } = rule.grade(shown);
    const regression: Regression<Figures> = {
      ...onset,
      cause: rule.cause,
      until: last.at + MINUTE,
      severity: onset.blames && !occasion.isGuess ? severity : 'warning',
      details,
      figures: figuresOf(shown),
    };
    return { cause: rule.cause, regression, badSince, isGoingOn: run === runs.at(-1) };
  });
  const suspected = found.filter(({ cause }) => !found.some((other) => other.cause === cause && other.isGoingOn));
  return {
    regressions: found.flatMap(({ regression }) => regression ?? []).sort(byTelling),
    badSince: earliest(found.map(({ badSince }) => badSince)),
    suspectedSince: earliest(suspected.map(({ badSince }) => badSince)),
  };
}
