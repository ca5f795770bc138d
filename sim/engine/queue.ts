import { AwsError } from '../contracts';
import type { Account } from './account';
import type { Resource } from './stack';
import type { QueueMessage } from './types';

export interface QueueProperties {
  readonly FifoQueue?: boolean;
  readonly ContentBasedDeduplication?: boolean;
  readonly DeduplicationScope?: 'queue' | 'messageGroup';
  readonly MaximumMessageSize?: number;
  readonly MessageRetentionPeriod?: number;
  readonly VisibilityTimeout?: number;
  readonly RedrivePolicy?: { readonly deadLetterTargetArn: string; readonly maxReceiveCount: number };
}

export interface Stored {
  readonly message: QueueMessage;
  readonly deduplicationId: string | undefined;
  receiveCount: number;
  firstReceivedAt?: number;
  /** Until then it is in flight. */
  visibleAt: number;
  receiptHandle?: string;
}

const FOUR_DAYS = 345_600;
const LONGEST_VISIBILITY = 43_200;

/** The messages of one queue, in the order in which they were sent. */
export class Queue {
  /** Called whenever a message may have become available. */
  onAvailable?: () => void;
  private stored: Stored[] = [];

  constructor(
    readonly resource: Resource<QueueProperties>,
    private readonly account: Account,
    private readonly queueNamed: (arn: string) => Queue,
  ) {}

  get messages(): QueueMessage[] {
    return this.stored.map(({ message }) => message);
  }

  /** Seconds. */
  get visibilityTimeout(): number {
    return this.resource.properties.VisibilityTimeout ?? 30;
  }

  add(message: Omit<QueueMessage, 'queue'>, deduplicationId: string | undefined): void {
    const queue = this.resource.logicalId;
    this.stored.push({ message: { ...message, queue }, deduplicationId, receiveCount: 0, visibleAt: 0 });
    this.onAvailable?.();
  }

  /** As FIFO does: all it can of one group before the next, and nothing of a group that has a message in flight. */
  receive(most: number): Stored[] {
    const now = this.account.clock.now();
    const { MessageRetentionPeriod = FOUR_DAYS, RedrivePolicy } = this.resource.properties;
    this.stored = this.stored.filter(({ message }) => now - message.at < MessageRetentionPeriod * 1000);
    const groups = new Map<string | undefined, Stored[]>();
    for (const each of this.stored)
      groups.set(each.message.groupId, [...(groups.get(each.message.groupId) ?? []), each]);
    const available = [...groups.values()].filter((group) => group.every(({ visibleAt }) => visibleAt <= now)).flat();

    const batch: Stored[] = [];
    for (const each of available) {
      if (batch.length === most) break;
      if (RedrivePolicy && each.receiveCount >= RedrivePolicy.maxReceiveCount) {
        this.stored.splice(this.stored.indexOf(each), 1);
        this.queueNamed(RedrivePolicy.deadLetterTargetArn).add(each.message, each.message.messageId);
        continue;
      }
      each.receiveCount++;
      each.firstReceivedAt ??= now;
      each.receiptHandle = this.account.random.uuid();
      this.hide(each, this.visibilityTimeout);
      batch.push({ ...each });
    }
    return batch;
  }

  /** The handle of an earlier receipt deletes nothing. */
  delete(receiptHandle: string | undefined): void {
    this.stored = this.stored.filter((each) => !receiptHandle || each.receiptHandle !== receiptHandle);
    this.onAvailable?.();
  }

  changeVisibility(receiptHandle: string | undefined, seconds: number): void {
    if (!Number.isInteger(seconds) || seconds < 0 || seconds > LONGEST_VISIBILITY) {
      throw new AwsError('InvalidParameterValue', `VisibilityTimeout must be from 0 to ${LONGEST_VISIBILITY}.`);
    }
    const found = this.stored.find((each) => receiptHandle && each.receiptHandle === receiptHandle);
    if (!found) throw new AwsError('ReceiptHandleIsInvalid', 'The receipt handle is not valid.');
    if (found.visibleAt <= this.account.clock.now()) {
      throw new AwsError('MessageNotInflight', 'The message is not in flight.');
    }
    this.hide(found, seconds);
  }

  private hide(stored: Stored, seconds: number): void {
    const { clock } = this.account;
    stored.visibleAt = clock.now() + seconds * 1000;
    clock.at(stored.visibleAt, () => this.onAvailable?.());
  }
}
