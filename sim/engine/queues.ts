import { createHash } from 'node:crypto';
import { AwsError, type Permission, type ServiceModel } from '../contracts';
import type { Account } from './account';
import type { Resource } from './stack';
import type { Json, QueueMessage } from './types';
import { UnsupportedError } from './unsupported';

interface QueueProperties {
  readonly FifoQueue?: boolean;
  readonly ContentBasedDeduplication?: boolean;
  readonly MaximumMessageSize?: number;
}

interface SendMessage {
  readonly MessageBody?: string;
  readonly MessageGroupId?: string;
  readonly MessageDeduplicationId?: string;
  readonly MessageAttributes?: Record<string, { StringValue: string }>;
}

const MAX_MESSAGE_BYTES = 1024 * 1024;
const DEDUPLICATION_INTERVAL = 5 * 60_000;
const FORBIDDEN_CHARACTER = /[^\t\n\r\u0020-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;

/** SQS, as far as `SendMessage`. Messages stay in their queue. */
export class Queues implements ServiceModel {
  readonly messages: QueueMessage[] = [];
  private readonly queues: Resource<QueueProperties>[];
  private readonly deduplicated = new Map<string, QueueMessage>();

  constructor(private readonly account: Account) {
    this.queues = account.stack.resources('AWS::SQS::Queue');
  }

  permissionsFor(operation: string, input: Json): Permission[] {
    if (operation !== 'SendMessage') throw new UnsupportedError(`SQS's ${operation}`);
    return [{ action: 'sqs:SendMessage', resource: this.queueOf(input).arn }];
  }

  handle(_: string, input: Json): object {
    const { logicalId, properties } = this.queueOf(input);
    const { MessageBody: body, MessageGroupId, MessageDeduplicationId, MessageAttributes = {} } = input as SendMessage;
    if (!body) throw new AwsError('MissingParameter', 'The request must contain the parameter MessageBody.');
    if (FORBIDDEN_CHARACTER.test(body)) throw new AwsError('InvalidMessageContents', 'Invalid characters found.');
    if (Buffer.byteLength(body) > (properties.MaximumMessageSize ?? MAX_MESSAGE_BYTES)) {
      throw new AwsError('InvalidParameterValue', 'The message is too long.');
    }
    const digest = createHash('md5').update(body).digest('hex');
    const deduplicationId = MessageDeduplicationId ?? (properties.ContentBasedDeduplication ? digest : undefined);
    if (properties.FifoQueue && !(MessageGroupId && deduplicationId)) {
      throw new AwsError('MissingParameter', 'A FIFO queue needs a MessageGroupId and a MessageDeduplicationId.');
    }

    const at = this.account.clock.now();
    const key = `${logicalId}/${deduplicationId}`;
    let message = this.deduplicated.get(key);
    if (!message || at - message.at >= DEDUPLICATION_INTERVAL) {
      const attributes = Object.fromEntries(
        Object.entries(MessageAttributes).map(([name, { StringValue }]) => [name, StringValue]),
      );
      message = {
        at,
        queue: logicalId,
        messageId: this.account.random.uuid(),
        body,
        attributes,
        groupId: MessageGroupId,
      };
      this.messages.push(message);
      if (properties.FifoQueue) this.deduplicated.set(key, message);
    }
    return { MessageId: message.messageId, MD5OfMessageBody: digest };
  }

  /** Other services name a queue by its ARN. */
  private queueOf({ QueueUrl }: Json): Resource<QueueProperties> {
    const queue = this.queues.find(({ ref, arn }) => ref === QueueUrl || arn === QueueUrl);
    if (!queue) throw new Error(`The stack has no queue ${QueueUrl}`);
    return queue;
  }
}
