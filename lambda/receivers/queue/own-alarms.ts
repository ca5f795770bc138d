/**
 * Sends the watchdog's own alarms to each receiver's default address. Nothing here needs the table, which may be what is
 * broken. A failure is only logged: a count or a dead letter would raise an alarm, whose message would fail in turn.
 */

import * as z from 'zod/mini';
import { type Answer, isTimeToGiveUp, retryDelay } from '../../core/delivery';
import { OWN_ALARMS } from '../../core/names';
import { parseJson } from '../../core/schema';
import { MINUTE } from '../../core/time';
import { sleep } from '../../sleep';
import { OWN_ALARM, type OwnAlarm, readOwnAlarm } from '../format/own-alarm';
import { type QueuedReceiver, RetryError } from '../receiver';
import { DEFAULT_ROUTE } from '../routes';
import { ALL_DONE, type QueueMessage, type Remainder } from './envelope';
import type { GroupContext, GroupStore, QueuePorts } from './group-store';
import { TRIES, withAnotherTry } from './quota';

const ENVELOPE = z.object({ alarm: OWN_ALARM });

/** How long a message about the queue's own age may wait. Any longer, and the alarm's `OK` could raise it again. */
const QUEUE_AGE_ALARM_WAITS = 10 * MINUTE;

/** Copies EventBridge's events to a message group for each receiver, so that none waits for another. */
export async function fanOutAlarms(
  messages: readonly QueueMessage[],
  receivers: readonly QueuedReceiver[],
  ports: QueuePorts,
): Promise<Remainder> {
  for (const { body, messageId } of messages) {
    const alarm = readOwnAlarm(parseJson(body));
    if (!alarm) {
      ports.log.error("A message that is no alarm's event was dropped", { messageId });
      continue;
    }
    for (const { name } of receivers.filter(({ renderAlarm }) => renderAlarm))
      await ports.enqueue(`${name}#${OWN_ALARMS.group}`, { id: alarm.eventId, alarm });
  }
  return ALL_DONE;
}

/** Takes a batch of one receiver's group. `receiver` is absent if an upgrade has removed it. */
export async function postAlarms(
  messages: readonly QueueMessage[],
  receiver: QueuedReceiver | undefined,
  store: GroupStore,
  ports: QueuePorts,
): Promise<Remainder> {
  for (const [index, { body, sentAt }] of messages.entries()) {
    const alarm = ENVELOPE.safeParse(parseJson(body)).data?.alarm;
    if (!alarm || !receiver) continue;
    const answer = await post(alarm, { receiver, store, ports }).catch(retryAfterError);
    if (answer.outcome === 'delivered') continue;
    const details = { destination: receiver.name, alarm: alarm.alarm, reason: answer.reason };
    const delay = answer.outcome === 'retry' ? nextTry(alarm, sentAt, answer.after) : undefined;
    if (delay !== undefined) {
      ports.log.warn('Delivery failed and will be tried again', details);
      return { messages: messages.slice(index), delay };
    }
    ports.log.error("Gave up on one of the watchdog's own alarms", details);
  }
  return ALL_DONE;
}

async function post(alarm: OwnAlarm, context: GroupContext): Promise<Answer> {
  const { receiver, store, ports } = context;
  const address = (await ports.addresses(receiver, true)).get(DEFAULT_ROUTE);
  if (address === undefined) return { outcome: 'refused', reason: 'The secret has no valid default.' };
  await sleep(receiver.spacing);
  if (receiver.quota) {
    const counted = await store.loadState(TRIES, {});
    await store.saveState({ tries: await withAnotherTry(context, receiver.quota, counted?.tries) });
  }
  return receiver.send(receiver.renderAlarm?.(alarm, ports.site), address, ports.aws);
}

function retryAfterError(error: unknown): Answer {
  const answer = error instanceof RetryError ? error.answer : { reason: error instanceof Error ? error.name : 'Error' };
  return { ...answer, outcome: 'retry' };
}

/** The wait before the next try, or nothing if it is time to give up. */
function nextTry({ alarm }: OwnAlarm, since: number, asked: number | undefined): number | undefined {
  const now = Date.now();
  const delay = retryDelay(since, now, asked);
  const isOver =
    alarm === OWN_ALARMS.queueAge ? now + delay - since > QUEUE_AGE_ALARM_WAITS : isTimeToGiveUp(since, now);
  return isOver ? undefined : delay;
}
