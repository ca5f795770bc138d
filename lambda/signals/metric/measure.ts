/** What a comparison must know of a metric: its minutes, its past, and the ways in which it can be bad. */

import * as z from 'zod/mini';
import { time } from '../../core/schema';
import { DAY, MINUTE } from '../../core/time';

export interface Minute {
  /** When it began. */
  readonly at: number;
}

export const Period = z.object({ from: time, until: time });
export type Period = z.infer<typeof Period>;

/** How far around this time yesterday a level counts as normal. */
export const AROUND_YESTERDAY = 30 * MINUTE;

/** What a baseline is made for. */
export interface Past {
  readonly startedAt: number;
  readonly now: number;
  /** Trouble that had an alert does not make the service's normal. */
  readonly alerted?: readonly Period[];
}

export interface Grade {
  readonly severity: 'warning' | 'critical';
  /** For the alert's words. */
  readonly details?: readonly string[];
}

/** One way in which a metric can be bad. */
export interface Rule<M extends Minute> {
  readonly cause: string;
  /** How many bad minutes in a row it takes. */
  readonly minutes: number;
  /** How much of it a warm-up excuses: `briefly` is a run of under 10 minutes. */
  readonly warmUpExcuses: 'never' | 'briefly' | 'always';
  /** A minute that does not tell neither extends a run nor ends it. Left out, all tell. */
  tells?(minute: M): boolean;
  isBad(minute: M): boolean;
  /** Whether enough of a bad minute has arrived for it to count before it is complete. Left out, none does. */
  countsEarly?(minute: M): boolean;
  /** Whether a run that is too short is worth waiting for. */
  isSuspect?(run: readonly M[]): boolean;
  isEnough?(run: readonly M[], unexcused: readonly M[]): boolean;
  /** Whether the minutes before a run were nearly as bad, so that it began with them. */
  isAlike?(earlier: readonly M[], run: readonly M[]): boolean;
  /** Left out, none of the recent minutes may be bad. `isAlerting` says that this cause has regressed. */
  isNormal?(recent: readonly M[], isAlerting: boolean): boolean;
  /** From the run's last minutes. */
  grade(last: readonly M[]): Grade;
}

export interface Measure<M extends Minute, Baseline, Figures> {
  /** CloudWatch has no point for a minute in which nothing happened. */
  idle(at: number): M;
  /** A minute that has arrived in part, scaled to the size of the last complete one, for people to read. */
  scaledLike?(partial: M, complete: M): M;
  /** How much the minutes have to judge by, and the least that will do. */
  volumeOf(minutes: readonly M[]): number;
  readonly leastVolume: number;
  /** With no baseline, nothing regresses. */
  baselineOf(series: readonly M[], past: Past): Baseline | undefined;
  /** The gravest first. */
  rulesOf(baseline: Baseline, now: number): Rule<M>[];
  /** The cause that a whole guard window shows, where its minutes are too thin to make a run. */
  addsUpTo?(minutes: readonly M[], baseline: Baseline): string | undefined;
  /** For a signal of work: how much of it these minutes did well. `leastVolume` of it proves a deployment. */
  workOf?(minutes: readonly M[], baseline: Baseline): number;
  /** Whether all of the new revision's minutes together, good or bad, show it doing its usual share of the work. */
  keepsUp?(minutes: readonly M[], baseline: Baseline): boolean;
  /** Why minutes that are no regression still keep a deployment from being good. */
  doubtOf?(minutes: readonly M[], baseline: Baseline): string | undefined;
  /** Whether the minutes, taken together, show more failed work than is normal. */
  isWorse?(minutes: readonly M[], baseline: Baseline): boolean;
  figuresOf(minutes: readonly M[], baseline: Baseline | undefined): Figures;
}

/** Every minute that begins from `from` and before `to`. */
export function everyMinute<M extends Minute>(
  series: readonly M[],
  from: number,
  to: number,
  idle: (at: number) => M,
): M[] {
  const byTime = new Map(series.map((minute) => [minute.at, minute]));
  const first = Math.ceil(from / MINUTE) * MINUTE;
  return Array.from({ length: Math.max(0, Math.ceil((to - first) / MINUTE)) }, (_, index) => {
    const at = first + index * MINUTE;
    return byTime.get(at) ?? idle(at);
  });
}

export const COMPARISON_RESULTS = ['regressed', 'normal', 'too-thin'] as const;

/** The minutes that a baseline is made from. */
export function dayBefore<M extends Minute>(
  series: readonly M[],
  { startedAt, alerted = [] }: Past,
  idle: (at: number) => M,
): M[] {
  return everyMinute(series, startedAt - DAY - AROUND_YESTERDAY, startedAt - MINUTE + 1, idle).filter(
    ({ at }) => !alerted.some(({ from, until }) => at + MINUTE > from && at < until),
  );
}
