import * as z from 'zod/mini';
import { TestRequest } from '../alerts/test-alert';
import { RollbackState } from '../rollback/request';
import { newestOfEachKind } from './inbox/inbox';
import { EMPTY_OUTBOX, Outbox, retryAt } from './outbox';
import { Slot } from './pacing';
import { counter, list, maybe, maybeText, maybeTime, text, texts, time } from './schema';
import type { Subject } from './subject';
import { earliest, MINUTE } from './time';
import { isFollowed, newState, type SubjectState, type Trigger } from './watch';

/** All of a loop but its subject's state, whose schema depends on the type of subject. */
export const LoopFields = z.object({
  /** Each write is conditional on it. 0 before the first. */
  version: z.int().check(z.gte(1)),
  /** The one execution that may judge. Absent while no loop runs. */
  owner: maybeText,
  /** When the owner means to check next. */
  dueAt: maybeTime,
  /** Since when the loop has been waiting for its first look. Absent once it has had it. */
  firstLookDueSince: maybeTime,
  /** When an alert may open. From then on the loop goes before routine looks. */
  urgentAt: maybeTime,
  /** The place in line that it holds for its next look. */
  slot: maybe(Slot),
  /** How many milliseconds of the rate limits the last look used, which sizes the next one's slot. */
  lookCost: maybe(counter),
  /** The sequence of the last note in the subject's inbox that a look has answered. */
  inboxReadUpTo: maybeTime,
  /** The alarms whose events are sent to its inbox. */
  alarmsFollowed: maybe(texts),
  /** The ids of the latest writes, by which the store recognises one whose reply was lost. */
  commits: maybe(texts),
  /** Who is draining the outbox. A new owner waits for them, so that a displaced one's messages are not sent twice. */
  delivering: maybe(z.object({ by: text, until: time })),
  outbox: Outbox,
  rollback: maybe(RollbackState),
  /** Test alerts that the next check is to send. */
  tests: maybe(list(TestRequest)),
});

/** The one item that a subject's loop reads and writes. */
export interface LoopState extends Readonly<z.infer<typeof LoopFields>> {
  readonly state: SubjectState;
}

/** A loop that is this late for its check is taken to have died. */
export const OVERDUE_AFTER = 5 * MINUTE;

export function isOverdue({ owner, dueAt = 0 }: LoopState, now: number): boolean {
  return owner !== undefined && dueAt <= now - OVERDUE_AFTER;
}

export function newLoopState(subject: Subject): LoopState {
  return { version: 0, state: newState(subject), outbox: EMPTY_OUTBOX };
}

/** A loop that has only its outbox left reads nothing from ECS. */
export function hasWork({ state }: LoopState): boolean {
  return isFollowed(state) || state.triggers.length > 0;
}

/** The loop ends only when no look is due and the outbox is empty. */
export function scheduled(loop: LoopState, nextLookAt: number | undefined, now: number): LoopState {
  const dueAt = earliest([nextLookAt, retryAt(loop.outbox, now)]);
  return { ...loop, dueAt, owner: dueAt === undefined ? undefined : loop.owner };
}

export function addTriggers(triggers: readonly Trigger[], added: readonly Trigger[]): Trigger[] {
  const isRepeat = (trigger: Trigger): boolean =>
    triggers.some(({ event }) => JSON.stringify(event) === JSON.stringify(trigger.event));
  return newestOfEachKind([...triggers, ...added.filter((trigger) => !isRepeat(trigger))], ({ event }) => event?.says);
}

/** Makes an execution the subject's owner. The one that it displaces ends at its next check. */
export function takeOver(loop: LoopState, owner: string, trigger: Trigger | undefined, now: number): LoopState {
  return {
    ...loop,
    owner,
    dueAt: now,
    firstLookDueSince: loop.firstLookDueSince ?? (trigger && now),
    state: { ...loop.state, triggers: addTriggers(loop.state.triggers, trigger ? [trigger] : []) },
  };
}

export function requestTest(loop: LoopState, owner: string, request: TestRequest, now: number): LoopState {
  return { ...loop, owner, dueAt: now, tests: [...(loop.tests ?? []).filter(({ id }) => id !== request.id), request] };
}
