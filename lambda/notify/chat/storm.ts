/** How much one lane is told, so that a storm does not bury the people who read it. */

import { MINUTE, SECOND } from '../../core/time';
import { type DigestEntry, digestLines } from './digest';

export interface Lane {
  /** When its latest single alerts were posted. */
  singles: number[];
  lastPostAt: number;
  /** Alerts that wait for the next digest. */
  held: DigestEntry[];
  heldSince: number;
  /** When a failure to reach it was last reported. */
  reportedAt: number;
}

/** With a digest a minute, that keeps any 10 minutes under 30 messages. */
const SINGLES = { most: 16, within: 10 * MINUTE };
const DIGEST_EVERY = MINUTE;
/** Keeps what is held far under DynamoDB's item limit. */
const MOST_HELD = 1000;
/** Slack takes about one message a second. */
export const POST_SPACING = 1.1 * SECOND;

export function newLane(): Lane {
  return { singles: [], lastPostAt: 0, held: [], heldSince: 0, reportedAt: 0 };
}

/** Nothing overtakes what is held. */
export function mayPostSingly(lane: Lane, now: number): boolean {
  return lane.held.length === 0 && lane.singles.filter((at) => at > now - SINGLES.within).length < SINGLES.most;
}

export function noteSingle(lane: Lane, now: number): void {
  lane.singles = [...lane.singles, now].slice(-SINGLES.most);
}

export function hasRoomFor(lane: Lane, entries: readonly DigestEntry[], room: number): boolean {
  const all = [...lane.held, ...entries];
  return lane.held.length === 0 || (all.length <= MOST_HELD && digestLines(all).join('\n').length <= room);
}

export function hold(lane: Lane, entries: readonly DigestEntry[], now: number): void {
  if (lane.held.length === 0) lane.heldSince = now;
  lane.held.push(...entries);
}

export function digestDueAt({ held, heldSince }: Lane): number | undefined {
  return held.length > 0 ? heldSince + DIGEST_EVERY : undefined;
}
