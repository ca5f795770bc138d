import type { Inbox } from '../core/inbox/inbox';
import { hasNews } from '../core/inbox/wake';
import type { LoopState } from '../core/loop-state';
import { METRIC } from '../core/names';
import { BACKLOG_AFTER, comeBackAt, laneOf, type Slot, USUAL_COST } from '../core/pacing';
import { SECOND } from '../core/time';
import type { Runtime } from './runtime';
import { measure } from './telemetry';

export type TurnResult =
  | { readonly type: 'go'; readonly backlog: number }
  | { readonly type: 'wait'; readonly slot: Slot; readonly until: number };

/** A Wait state counts in whole seconds. The function sleeps through the rest, which keeps looks evenly spaced. */
const LONGEST_SLEEP = 2 * SECOND;
/** Two seconds of newcomers, all asleep, would fill a new account's Lambda concurrency of 10 and shut out Ingest. */
const LONGEST_FIRST_SLEEP = SECOND;

/** Returns once it is the subject's turn to look, or says until when it must wait. */
export async function takeTurn(
  { pacer, port }: Pick<Runtime, 'pacer' | 'port'>,
  loop: LoopState,
  inbox: Inbox,
): Promise<TurnResult> {
  const lane = laneOf({ ...loop, woken: hasNews(loop, inbox) }, port.now());
  const { slot, backlog } = await pacer.book(lane, loop.lookCost ?? USUAL_COST, loop.slot);
  if (backlog > BACKLOG_AFTER) measure(METRIC.backlog, Math.round(backlog / SECOND), 'Seconds');
  const wait = slot.at - port.now();
  if (wait > (loop.slot ? LONGEST_SLEEP : LONGEST_FIRST_SLEEP))
    return { type: 'wait', slot, until: comeBackAt({ ...slot, at: slot.at - SECOND }, loop.urgentAt, port.now()) };
  if (wait > 0) await port.sleep(wait);
  return { type: 'go', backlog };
}
