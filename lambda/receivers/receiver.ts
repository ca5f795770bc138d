import type { PutEventsRequestEntry, PutEventsResponse } from '@aws-sdk/client-eventbridge';
import type { PublishInput } from '@aws-sdk/client-sns';
import type { AlertMessage, Severity } from '../alerts/alert';
import type { Answer, Retry } from '../core/delivery';
import type { Effect } from '../core/effects';
import type { Channel } from '../core/outbox';
import type { ReceiverRule } from '../core/settings/runtime';
import type { DigestEntry } from './format/digest';
import type { OwnAlarm } from './format/own-alarm';
import type { Site } from './format/presentation';

/** The props and context keys that configure a receiver. The construct reads and checks them from this. */
interface ReceiverSettings {
  /** Its key in the `minSeverity` that the stack gives to the functions. */
  readonly key: string;
  /** The setting that turns it on, which names its secret if it has one. Without this, it is always on. */
  readonly enabledBy?: string;
  readonly minSeverity: `${string}MinSeverity`;
  readonly defaultMinSeverity: Severity;
}

/** The construct imports the receivers too, so they are handed these calls and import no SDK client. */
export interface AwsCalls {
  publish(input: PublishInput): Promise<unknown>;
  putEvent(entry: PutEventsRequestEntry): Promise<PutEventsResponse>;
}

/** One kind of place that alerts go to. Routing, order, retries and giving up are not its concern. */
interface Receiver extends Pick<ReceiverRule, 'name' | 'joinsEnds' | 'takesAbandoned'> {
  readonly settings: ReceiverSettings;
}

/** An AWS service with one address and no rate to keep under. Check sends to it from the outbox. */
export interface DirectReceiver<Payload = unknown> extends Receiver, Pick<Channel, 'isRemote'> {
  readonly type: 'direct';
  /** Undefined if this stack must not send to the receiver. */
  address(environment: Readonly<Record<string, string | undefined>>, site: Site): string | undefined;
  render(message: AlertMessage, site: Site, now: number): Payload;
  /** Present if the receiver is also told when a watch opens, reaches its target and closes. */
  renderMilestone?(effect: Extract<Effect, { type: 'milestone' }>, site: Site): Payload;
  /** Makes one attempt. An error that it throws counts as `retry`. */
  send(payload: Payload, address: string, aws: AwsCalls): Promise<Answer>;
}

/** A place where people read. Its alerts wait on the queue, and Deliver sends them. */
export interface QueuedReceiver<Payload = unknown> extends Receiver {
  readonly type: 'queued';
  /** The receiver's name in a sentence. */
  readonly label: string;
  /** Deliver's environment variable that names its secret or, if it has none, holds its one address. */
  readonly variable: string;
  readonly secret?: AddressKind;
  /** The least time between two posts to one address, in milliseconds. */
  readonly spacing: number;
  /** The most posts that one address may get in a period, where the receiver drops the rest without saying so. */
  readonly quota?: Quota;
  /** An alert opens an incident, which only the address that opened it can resolve. */
  readonly opensIncidents?: true;
  render(message: AlertMessage, site: Site): Payload;
  /** Without this, the receiver does not get the watchdog's own alarms. */
  renderAlarm?(alarm: OwnAlarm, site: Site): Payload;
  /** Without this, every alert is sent singly, even in a storm. */
  readonly digest?: {
    /** How many characters of alerts one digest can hold. */
    readonly room: number;
    /** `notes` go before the alerts. */
    render(entries: readonly DigestEntry[], notes: readonly string[], site: Site): Payload;
  };
  /** Makes one attempt. An error that it throws counts as `retry`. */
  send(payload: Payload, address: string, aws: Pick<AwsCalls, 'publish'>): Promise<Answer>;
}

/** The answer `retry` as an exception. */
export class RetryError extends Error {
  override readonly name = 'RetryError';
  readonly answer: Retry;

  constructor(answer: Omit<Retry, 'outcome'>) {
    super(answer.reason);
    this.answer = { ...answer, outcome: 'retry' };
  }
}

export interface Quota {
  readonly most: number;
  /** In milliseconds. */
  readonly within: number;
}

/** `wrong` finishes a sentence about a key of the secret, such as "is not an https URL". It never quotes the value. */
export type AddressReading = { readonly address: string } | { readonly wrong: string };

/** What counts as an address in a receiver's secret. */
export interface AddressKind {
  /** What the construct's errors say the secret holds, such as "the webhook". */
  readonly holds: string;
  /** An address could pass for a secret's name, so the construct refuses a name that looks like a routing key. */
  readonly isBareKey?: boolean;
  /** Such as "webhook". */
  readonly noun: string;
  /** The keys besides `default` that can hold the default, tested in lower case with only letters and digits left. */
  readonly defaultNames: RegExp;
  /** Keys, spelled in the same way, that name no team but qualify the addresses beside and below them. */
  readonly options?: readonly string[];
  read(text: string, options: Readonly<Record<string, string>>): AddressReading;
}
