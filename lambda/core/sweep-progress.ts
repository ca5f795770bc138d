/** Where the sweep has got to, and when it starts a loop again for a subject whose earlier starts led to nothing. */

import * as z from 'zod/mini';
import type { LoopState } from './loop-state';
import { counter, list, maybe, maybeFlag, maybeNumber, maybeText, text, texts, time } from './schema';
import { sweepLookBack } from './settings/timing';
import { HOUR, MINUTE } from './time';

/** One or more starts of a subject's loop, all for the same reason. */
export const Start = z.object({
  reason: text,
  firstAt: time,
  lastAt: time,
  count: counter,
  /** When a sweep last found that the reason still held. */
  wantedAt: time,
});
export type Start = z.infer<typeof Start>;

const LONGEST_WAIT = HOUR;
/** Sweeps do not reach a subject at exactly even times. */
const TOLERANCE = MINUTE;
const STUCK_AFTER = 3;
/** Keeps the sweep's item far under DynamoDB's limit. */
const MOST_REMEMBERED = 3000;

/** The wait is half the time for which the starts have been failing, so a short outage costs a short delay. */
export function isStartDue({ firstAt, lastAt }: Start, now: number): boolean {
  return now + TOLERANCE >= lastAt + Math.min((lastAt - firstAt) / 2, LONGEST_WAIT);
}

export function isStuck({ count }: Start): boolean {
  return count >= STUCK_AFTER;
}

export function withStart(earlier: Start | undefined, reason: string, now: number): Start {
  return { reason, firstAt: earlier?.firstAt ?? now, lastAt: now, count: (earlier?.count ?? 0) + 1, wantedAt: now };
}

/** A start moves `dueAt` and leaves a trigger with no event, which the first successful look takes away. */
export function hasLookedSince({ dueAt = 0, state }: LoopState, time: number): boolean {
  return dueAt > time && !state.triggers.some(({ event, receivedAt }) => !event && receivedAt >= time);
}

/** Forgets the starts that worked, and any with a time ahead, which would hold a subject back until then. */
export function startsToKeep(starts: Iterable<[string, Start]>, now: number, sweepEvery?: number): [string, Start][] {
  return [...starts]
    .filter(([, { wantedAt, lastAt }]) => now - wantedAt < sweepLookBack(sweepEvery) && lastAt <= now + TOLERANCE)
    .sort(([, a], [, b]) => b.count - a.count)
    .slice(0, MOST_REMEMBERED);
}

export const SWEEP_ITEM = 'sweep';

/** A place among one kind of subject in one cluster. */
export const SweepCursor = z.object({
  /** Of the page. */
  token: maybeText,
  /** The last name on the page that has been swept. */
  after: maybeText,
});
export type SweepCursor = z.infer<typeof SweepCursor>;

export const SweepPosition = z.extend(SweepCursor, {
  cluster: text,
  /** Which kind of subject: services, daemons, then instances. */
  step: counter,
  /** The cluster's calls hang, so it goes after the other clusters. */
  slow: maybeFlag,
});
export type SweepPosition = z.infer<typeof SweepPosition>;

export const SweepProgress = z.object({
  ranAt: time,
  /** The setting, by which the command line tells whether the sweep is late. */
  sweepEvery: maybeNumber,
  /** The first cluster that the run had no time to begin. */
  position: maybe(SweepPosition),
  /** The clusters that it began and had no time to finish. */
  unfinished: maybe(list(SweepPosition)),
  /** As last listed, for a run that cannot list them. */
  clusters: maybe(texts),
  /** A few of the things that the run could not read. */
  failures: texts,
  /** The loops that it has started lately, by subject key. */
  starts: maybe(z.record(text, Start)),
  /** A few of the subjects whose starts keep leading to nothing. */
  stuck: maybe(texts),
});
export type SweepProgress = z.infer<typeof SweepProgress>;

/**
 * Every cluster once, each from where it was left: first the unfinished ones that are not slow, then the rest by name,
 * from the first that the last run did not begin and round to it again.
 */
export function sweepOrder(clusters: readonly string[], before: SweepProgress | undefined): SweepPosition[] {
  const { position, unfinished = [] } = before ?? {};
  const left = new Map([...(position ? [position] : []), ...unfinished].map((each) => [each.cluster, each]));
  const rank = ({ cluster, slow }: SweepPosition): number => {
    if (!slow && unfinished.some((each) => each.cluster === cluster)) return 0;
    return cluster >= (position?.cluster ?? '') ? 1 : 2;
  };
  return [...clusters]
    .sort()
    .map((cluster) => left.get(cluster) ?? { cluster, step: 0 })
    .sort((a, b) => rank(a) - rank(b));
}
