import { EMPTY_OUTBOX, type Outbox } from './outbox';
import type { Subject } from './subject';
import type { TestRequest } from './test-alert';
import { type Nudge, newState, type SubjectState } from './watch';

/** The one item that a subject's loop reads and writes. */
export interface LoopState {
  /** Each write is conditional on it. 0 before the first. */
  readonly version: number;
  /** The one execution that may judge. Absent while no loop runs. */
  readonly owner?: string;
  /** When the owner means to check next. */
  readonly dueAt?: number;
  /** Who is draining the outbox. A new owner waits for them, so that a displaced one's messages are not sent twice. */
  readonly delivering?: { readonly by: string; readonly until: number };
  readonly state: SubjectState;
  readonly outbox: Outbox;
  /** Test alerts that the next check is to send. */
  readonly tests?: readonly TestRequest[];
}

export function newLoopState(subject: Subject): LoopState {
  return { version: 0, state: newState(subject), outbox: EMPTY_OUTBOX };
}

const MOST_NUDGES = 10;

/** Makes an execution the subject's owner. The one that it displaces ends at its next check. */
export function takeOver(loop: LoopState, owner: string, nudge: Nudge): LoopState {
  const isRepeat = loop.state.nudges.some(({ event }) => JSON.stringify(event) === JSON.stringify(nudge.event));
  const nudges = isRepeat ? loop.state.nudges : [...loop.state.nudges, nudge].slice(-MOST_NUDGES);
  return { ...loop, owner, dueAt: nudge.receivedAt, state: { ...loop.state, nudges } };
}

export function requestTest(loop: LoopState, owner: string, request: TestRequest, now: number): LoopState {
  return { ...loop, owner, dueAt: now, tests: [...(loop.tests ?? []).filter(({ id }) => id !== request.id), request] };
}
