/**
 * Who looks when. ECS's and CloudWatch's rate limits are shared with the user's pipelines and with ECS's own rollbacks, so
 * all loops take their turns in one line. An urgent look goes to the front of it, and pushes every routine look back.
 */

import * as z from 'zod/mini';
import { number, time } from './schema';
import { HOUR, MINUTE, SECOND } from './time';
import type { SubjectState } from './watch';

export const Lane = z.enum(['urgent', 'routine']);
export type Lane = z.infer<typeof Lane>;

/** A booked time for one look. */
export const Slot = z.object({
  lane: Lane,
  at: time,
  bookedAt: time,
  /** The line's `pushed` when `at` was last worked out. */
  pushed: number,
  /** The line's `openedAt`. A slot of an earlier line is void. */
  line: time,
});
export type Slot = z.infer<typeof Slot>;

export const Line = z.object({
  /** When it was last found empty or damaged, and begun afresh. */
  openedAt: number,
  /** When the last slot of either lane ends, and when the last urgent one does. */
  freeAt: number,
  urgentFreeAt: number,
  /** The length of all the urgent slots since it was opened. */
  pushed: number,
  /** When a slot was last taken up, to within `USE_NOTED_EVERY`. */
  usedAt: number,
});
export type Line = z.infer<typeof Line>;

/** The slot of a look whose cost is not known yet: a service with a few tasks and a rollback alarm. */
export const USUAL_COST = 215;
/** A look goes on at most this long after its slot. Otherwise, after an outage, every loop would use its own at once. */
const SLOT_LASTS = 4 * SECOND;
export const USE_NOTED_EVERY = 20 * SECOND;
/** A line that is longer than this raises the `backlog` alarm. */
export const BACKLOG_AFTER = 5 * MINUTE;

/** A waiting loop reads the line again this often, so that it learns when a damaged line has been healed. */
const LONGEST_WAIT: Readonly<Record<Lane, number>> = { urgent: MINUTE, routine: 5 * MINUTE };
/** A routine look that has waited this long becomes urgent. */
const LONGEST_ROUTINE_WAIT = 20 * MINUTE;
/** About 100,000 usual looks, or 10,000 of services that are ten times as costly. */
const LONGEST_LINE = 6 * HOUR;
/** A look that can wait joins the urgent lane only while it is shorter than this, so it delays no new alert by more. */
const CROWDED_AFTER = 5 * SECOND;
/** Longer than any look. If no slot has been used for this long, no loop holds the slots at the front. */
const LONGEST_STANDSTILL = 2 * MINUTE;

export function isDamaged({ freeAt, urgentFreeAt, usedAt }: Line, now: number): boolean {
  const isStuck = freeAt > now + LONGEST_STANDSTILL && Math.abs(now - usedAt) > LONGEST_STANDSTILL;
  return isStuck || freeAt > now + LONGEST_LINE || urgentFreeAt > freeAt;
}

/** The slot as it stands now, or nothing if it is void or has been missed. */
export function followSlot(slot: Slot, line: Line, now: number): Slot | undefined {
  const at = slot.lane === 'routine' ? slot.at + line.pushed - slot.pushed : slot.at;
  return slot.line === line.openedAt && at + SLOT_LASTS >= now ? { ...slot, at, pushed: line.pushed } : undefined;
}

function hasOpenAlert({ alerts }: SubjectState): boolean {
  return alerts.open.length > 0;
}

/** What decides a subject's lane. */
interface LaneFacts {
  readonly state: SubjectState;
  /** The inbox holds an event that no look has answered. */
  readonly woken: boolean;
  /** When an alert may open. */
  readonly urgentAt?: number;
  readonly slot?: Slot;
}

/** Whether the look expects nothing new: it is routine, polls an open alert, or is urgent only for having waited long. */
export function canWait({ state, woken, urgentAt = Infinity, slot }: LaneFacts, now: number): boolean {
  const hasFailed = state.triggers.some(({ event }) => event?.says === 'failed');
  return !(woken || hasFailed || slot?.lane === 'urgent' || urgentAt <= now);
}

export function isCrowded({ urgentFreeAt }: Line, now: number): boolean {
  return urgentFreeAt > now + CROWDED_AFTER;
}

export function laneOf(facts: LaneFacts, now: number): Lane {
  const hasWaitedLong = (facts.slot?.bookedAt ?? now) + LONGEST_ROUTINE_WAIT <= now;
  return !canWait(facts, now) || hasWaitedLong || hasOpenAlert(facts.state) ? 'urgent' : 'routine';
}

/** When a loop that waits comes back: for its slot, to change lanes, or to ask again for a slot that it did not get. */
export function comeBackAt(slot: Slot | undefined, urgentAt: number | undefined, now: number): number {
  if (!slot) return Math.min(now + LONGEST_WAIT.urgent, urgentAt ?? Infinity);
  if (slot.lane === 'urgent') return Math.min(slot.at, now + LONGEST_WAIT.urgent);
  const agesAt = slot.bookedAt + LONGEST_ROUTINE_WAIT;
  return Math.min(slot.at, now + LONGEST_WAIT.routine, urgentAt ?? Infinity, agesAt > now ? agesAt : Infinity);
}

/**
 * Subjects with open alerts are always urgent, and a few hundred of them would fill the lane. So under a backlog they are
 * polled less often, which leaves it to what is new.
 */
export function underBacklog(
  { state, urgentAt = Infinity }: Pick<LaneFacts, 'state' | 'urgentAt'>,
  dueAt: number,
  backlog: number,
  now: number,
): number {
  return hasOpenAlert(state) ? Math.max(dueAt, Math.min(urgentAt, now + Math.min(backlog, BACKLOG_AFTER))) : dueAt;
}
