import type * as z from 'zod/mini';
import { OWN_ALARMS } from '../../core/names';
import { ifValid, parseJson } from '../../core/schema';
import type { QueuedReceiver } from '../receiver';
import {
  ALL_DONE,
  AUDIT_GROUP,
  AuditEnvelope,
  PostEnvelope,
  type Queued,
  type QueueMessage,
  type Remainder,
} from './envelope';
import { GroupStore, type QueuePorts } from './group-store';
import { RECORD_SUFFIX } from './incidents';
import { fanOutAlarms, postAlarms } from './own-alarms';
import { Relay } from './relay';
import { routeBatch } from './router';

/** Gives one message group's part of a batch to the code that reads that kind of group. `envelope.ts` lists them. */
export async function takeGroup(
  group: string,
  messages: readonly QueueMessage[],
  receivers: readonly QueuedReceiver[],
  ports: QueuePorts,
): Promise<Remainder> {
  const [channel = group, route] = group.split('#');
  const receiver = receivers.find(({ name }) => name === channel);
  if (group === OWN_ALARMS.group) return fanOutAlarms(messages, receivers, ports);

  const store = new GroupStore(ports, group, channel);
  if (route === OWN_ALARMS.group) return postAlarms(messages, receiver, store, ports);
  if (group === AUDIT_GROUP) return store.catchUp(await readEnvelopes(messages, AuditEnvelope, store));
  const batch = await readEnvelopes(messages, PostEnvelope, store);
  if (!receiver) {
    for (const { envelope } of batch) await store.giveUp(envelope, `The stack has no receiver named ${channel}.`);
    return ALL_DONE;
  }
  const context = { receiver, store, ports };
  const isRouted = route !== undefined && !group.endsWith(RECORD_SUFFIX);
  return isRouted ? new Relay(context).run(batch) : routeBatch(context, batch);
}

/** A body that the schema refuses is dead-lettered. */
async function readEnvelopes<E extends { since?: number }>(
  messages: readonly QueueMessage[],
  schema: z.ZodMiniType<E>,
  store: GroupStore,
): Promise<Queued<E>[]> {
  const batch: Queued<E>[] = [];
  for (const message of messages) {
    const envelope = ifValid(schema, parseJson(message.body));
    if (envelope) batch.push({ ...message, envelope, since: envelope.since ?? message.sentAt });
    else await store.giveUp({ id: message.messageId, unreadable: message.body }, 'It is not an alert.');
  }
  return batch;
}
