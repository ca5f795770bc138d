/** Empties the queue in front of the chat receivers and the pager. */

import { randomUUID } from 'node:crypto';
import { SecretsProvider } from '@aws-lambda-powertools/parameters/secrets';
import { PublishCommand, SNSClient } from '@aws-sdk/client-sns';
import { ChangeMessageVisibilityCommand, DeleteMessageCommand, SQSClient } from '@aws-sdk/client-sqs';
import type { SQSBatchResponse, SQSEvent, SQSRecord } from 'aws-lambda';
import { CLIENT_CONFIG } from '../aws/call';
import { groupBy } from '../core/group-by';
import { ENV, METRIC } from '../core/names';
import { SECOND } from '../core/time';
import { ownItems } from '../loop/clients';
import { required, runtimeSettings, site } from '../loop/environment';
import { instrumented, logger, measure } from '../loop/telemetry';
import { QUEUED_RECEIVERS } from '../receivers';
import { type QueueMessage, sendEnvelope } from '../receivers/queue/envelope';
import { takeGroup } from '../receivers/queue/group';
import type { QueuePorts } from '../receivers/queue/group-store';
import type { QueuedReceiver } from '../receivers/receiver';
import { type Addresses, DEFAULT_ROUTE } from '../receivers/routes';
import { readAddresses } from '../receivers/secret/read';
import { publish, publishInput } from '../receivers/sns';
import { AuditChannel } from '../store/audit';
import { openTable } from '../store/table';

const sqs = new SQSClient(CLIENT_CONFIG);
const sns = new SNSClient(CLIENT_CONFIG);
const table = openTable(required(ENV.table), CLIENT_CONFIG);
const items = ownItems(table);
const { retention } = runtimeSettings();
const home = site();

/** The construct sets a receiver's variable only where that receiver is configured. */
const receivers = QUEUED_RECEIVERS.filter(({ variable }) => process.env[variable]);
/** One for each receiver, which caches its secret. */
const providers = new Map<string, SecretsProvider>();

async function addresses({ variable, secret: kind }: QueuedReceiver, forceFetch: boolean): Promise<Addresses> {
  const value = required(variable);
  if (!kind) return new Map([[DEFAULT_ROUTE, value]]);
  // Secrets Manager answers only for secrets of the Region that is called. A name has no colon.
  const [, , , region = home.region, account = home.account] = value.split(':');
  const provider = providers.get(variable) ?? new SecretsProvider({ clientConfig: { ...CLIENT_CONFIG, region } });
  providers.set(variable, provider);
  const owner = account === home.account ? undefined : account;
  return readAddresses(provider.get<string>(value, { maxAge: 60, forceFetch }), kind, owner);
}

const aws: QueuePorts['aws'] = { publish: (input) => sns.send(new PublishCommand(input)) };

const ports: QueuePorts = {
  site: home,
  aws,
  addresses,
  enqueue: (group, envelope) => sendEnvelope(sqs, required(ENV.chatQueue), group, envelope),
  // With its own id, SQS would drop a message that is redriven and refused again within 5 minutes.
  deadLetter: (group, envelope) => sendEnvelope(sqs, required(ENV.chatDeadLetters), group, envelope, randomUUID()),
  load: (key) => items.load(key),
  save: (key, value, expiresAt) => items.save(key, value, expiresAt),
  record: ({ id, subject, entry }) => new AuditChannel(table, subject, retention).addEntry(entry, id),
  async publish(notification) {
    const answer = await publish(aws, { TopicArn: required(ENV.topic), ...publishInput(notification, home) });
    if (answer.outcome !== 'delivered') throw new Error(answer.reason);
  },
  countUndelivered: (amount) => measure(METRIC.undelivered, amount),
  log: logger,
  reportedAt: new Map(),
};

function messageOf({ messageId, receiptHandle, body, attributes }: SQSRecord): QueueMessage {
  const receivedBefore = Number(attributes.ApproximateReceiveCount) > 1;
  return { messageId, receiptHandle, body, sentAt: Number(attributes.SentTimestamp), receivedBefore };
}

/** A batch can mix message groups, and none may wait for another. */
export function handler({ Records }: SQSEvent): Promise<SQSBatchResponse> {
  return instrumented(async () => {
    const groups = [...groupBy(Records, ({ attributes }) => attributes.MessageGroupId ?? '')];
    const kept = await Promise.all(
      groups.map(([group, records]) => deliverGroup(group, records.map(messageOf), groups.length > 1)),
    );
    return { batchItemFailures: kept.flat().map((itemIdentifier) => ({ itemIdentifier })) };
  });
}

/** Gives the ids of the messages that stay on the queue. It does not throw, or the other groups would be repeated. */
async function deliverGroup(group: string, messages: readonly QueueMessage[], isMixed: boolean): Promise<string[]> {
  const QueueUrl = required(ENV.chatQueue);
  let kept = messages.map(({ messageId }) => messageId);
  try {
    const rest = await takeGroup(group, messages, receivers, ports);
    kept = rest.messages.map(({ messageId }) => messageId);
    // Lambda deletes only when the slowest group is done, and until then SQS holds back this group's next messages.
    const done = isMixed ? messages.filter(({ messageId }) => !kept.includes(messageId)) : [];
    for (const { receiptHandle } of done)
      await sqs.send(new DeleteMessageCommand({ QueueUrl, ReceiptHandle: receiptHandle }));
    const VisibilityTimeout = Math.max(0, Math.ceil(rest.delay / SECOND));
    // Last first: the group stays blocked until its first message shows, so nothing can overtake.
    for (const { receiptHandle } of rest.messages.toReversed())
      await sqs.send(new ChangeMessageVisibilityCommand({ QueueUrl, ReceiptHandle: receiptHandle, VisibilityTimeout }));
  } catch (error) {
    logger.warn("What is left of a group comes again after the queue's visibility timeout", { group, error });
  }
  return kept;
}
