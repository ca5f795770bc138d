/**
 * What is on the chat queue. A FIFO queue gives each message group its own order and one reader at a time.
 *
 * | Group | Holds |
 * |---|---|
 * | `slack` | A receiver's alerts, until they are routed |
 * | `slack#1f3a…` | One route's alerts, until they are posted |
 * | `pagerduty#record` | The routes that a pager's alerts took, until the table has them, and the ends that need them |
 * | `own-alarms` | EventBridge's events for the watchdog's own alarms, which are no envelopes |
 * | `slack#own-alarms` | Those alarms, until one receiver has them |
 * | `audit` | Timeline entries that the table did not take |
 *
 * Messages outlive an upgrade, so a field that is added must be optional.
 */

import { SendMessageCommand, type SQSClient } from '@aws-sdk/client-sqs';
import * as z from 'zod/mini';
import type { AlertMessage } from '../../alerts/alert';
import type { TimelineEntry } from '../../core/record';
import { list, maybe, maybeNumber, maybeText, text } from '../../core/schema';
import type { Subject } from '../../core/subject';
import { type DigestEntry, entryOf } from '../format/digest';
import { stableId } from '../format/ids';
import type { OwnAlarm } from '../format/own-alarm';
import { Route } from '../routes';

export const AUDIT_GROUP = 'audit';

/** Checks only the given fields of a `T`, so that what another release queued is still delivered. */
function having<T>(fields: Record<string, z.ZodMiniType>): z.ZodMiniType<T> {
  const schema = z.object(fields);
  return z.custom<T>((value) => schema.safeParse(value).success);
}

const Header = z.object({
  /** Tells a repeat from a new message. */
  id: text,
  /** When delivery began. A dead letter has none, so a redrive gives it a new day. */
  since: maybeNumber,
  team: maybeText,
  route: maybe(Route),
});

const subject = having<Subject>({ type: text, cluster: text, name: text });
export const QueuedEntry = having<DigestEntry>({ alertId: text, subject });

const AlertEnvelope = z.extend(Header, {
  message: having<AlertMessage>({ alertId: text, subject, report: z.object({}) }),
});
export type AlertEnvelope = z.infer<typeof AlertEnvelope>;

export const PostEnvelope = z.union([AlertEnvelope, z.extend(Header, { digest: list(QueuedEntry) })]);
export type PostEnvelope = z.infer<typeof PostEnvelope>;

/** `id` makes the entry's key unique, and the same if it is written again. */
const AuditRecord = z.object({ id: text, subject, entry: having<TimelineEntry>({ at: text }) });
export type AuditRecord = z.infer<typeof AuditRecord>;

export const AuditEnvelope = z.extend(Header, {
  records: list(AuditRecord),
  /** A group whose state could not be read. It may hold a digest, so it is woken when the table is back. */
  wake: maybeText,
});
export type AuditEnvelope = z.infer<typeof AuditEnvelope>;

/** A body that was no envelope, as the dead-letter queue keeps it. */
export type Unreadable = z.infer<typeof Header> & { readonly unreadable: string };

type Envelope = PostEnvelope | AuditEnvelope | Unreadable | { readonly id: string; readonly alarm: OwnAlarm };

export type Enqueue = (group: string, envelope: Envelope) => Promise<void>;

export interface QueueMessage {
  readonly messageId: string;
  readonly receiptHandle: string;
  readonly body: string;
  readonly sentAt: number;
  readonly receivedBefore: boolean;
}

/** A message whose body has been read. */
export type Queued<E = PostEnvelope> = QueueMessage & { readonly since: number; readonly envelope: E };

/** The last messages of a batch, which stay on the queue and come again after `delay`. */
export interface Remainder {
  readonly messages: readonly QueueMessage[];
  readonly delay: number;
}

export const ALL_DONE: Remainder = { messages: [], delay: 0 };

export function alertsOf(post: PostEnvelope): readonly DigestEntry[] {
  if (!('message' in post)) return post.digest;
  const entry = entryOf(post.message);
  return [entry, ...(post.message.alsoEnds ?? []).map((other) => ({ ...entry, ...other }))];
}

export async function sendEnvelope(
  client: SQSClient,
  queueUrl: string,
  group: string,
  envelope: Envelope,
  deduplicationId: string = envelope.id,
): Promise<void> {
  await client.send(
    new SendMessageCommand({
      QueueUrl: queueUrl,
      // SQS refuses these two characters, which `JSON.stringify` leaves as they are.
      MessageBody: JSON.stringify(envelope).replace(/[\ufffe\uffff]/g, '\ufffd'),
      MessageGroupId: group,
      MessageDeduplicationId: stableId(group, deduplicationId),
    }),
  );
}
