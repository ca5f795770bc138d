import type * as z from 'zod/mini';
import { opensTest } from '../../alerts/test-alert';
import { deliveryEntry, type Fate, isTimeToGiveUp, retryDelay } from '../../core/delivery';
import { subjectKey } from '../../core/subject';
import { MINUTE } from '../../core/time';
import { stableId } from '../format/ids';
import type { Site } from '../format/presentation';
import { type AwsCalls, type QueuedReceiver, RetryError } from '../receiver';
import type { Addresses, Route } from '../routes';
import type { Notification } from '../sns';
import {
  ALL_DONE,
  type AlertEnvelope,
  AUDIT_GROUP,
  type AuditEnvelope,
  type AuditRecord,
  alertsOf,
  type Enqueue,
  type PostEnvelope,
  type Queued,
  type Remainder,
  type Unreadable,
} from './envelope';
import { KEEP_TESTS_FOR, type TestRoute, testKey } from './findings';

type Log = (message: string, details: Record<string, unknown>) => void;

/** Everything outside the process that the queue's readers use. */
export interface QueuePorts {
  readonly site: Site;
  readonly enqueue: Enqueue;
  readonly deadLetter: Enqueue;
  /** Gives nothing for an item that is absent or damaged. */
  load(key: string): Promise<unknown>;
  save(key: string, value: unknown, expiresAt?: number): Promise<void>;
  record(record: AuditRecord): Promise<void>;
  /** Unless `fresh`, they may come from a short-lived cache. Throws a `RetryError` if they cannot be read. */
  addresses(receiver: QueuedReceiver, fresh: boolean): Promise<Addresses>;
  readonly aws: Pick<AwsCalls, 'publish'>;
  /** To the alert topic. */
  publish(notification: Notification): Promise<void>;
  countUndelivered(amount: number): void;
  readonly log: { readonly warn: Log; readonly error: Log };
  /** When each `delivery-failed` warning was last sent, as far as this process knows. It works without the table. */
  readonly reportedAt: Map<string, number>;
}

/** One of a receiver's message groups, for the length of a batch. */
export interface GroupContext {
  readonly receiver: QueuedReceiver;
  readonly store: GroupStore;
  readonly ports: QueuePorts;
}

/** Keeps a queue message small, and limits how many writes run at once. */
const RECORDS_AT_ONCE = 50;
const WAIT_FOR_TABLE = 10 * MINUTE;

/** One message group's state, timeline entries and dead letters. A failure to store one is logged, and stops no alert. */
export class GroupStore {
  private tableFailed = false;
  private stateUnread = false;

  constructor(
    private readonly ports: QueuePorts,
    readonly group: string,
    private readonly channel: string,
  ) {}

  /** False once a call to the table has failed in this batch. */
  get hasTable(): boolean {
    return !this.tableFailed;
  }

  /** Gives nothing if the table cannot be read. An item that is absent or damaged reads as `empty`. */
  async load<T>(key: string, schema: z.ZodMiniType<T>, empty: T): Promise<T | undefined> {
    let value: unknown;
    const read = await this.useTable(async () => {
      value = await this.ports.load(key);
    });
    return read ? (schema.safeParse(value).data ?? empty) : undefined;
  }

  /** False if it was not saved. Nothing is saved after a failed read, so an item that was not read is never replaced. */
  save(key: string, value: unknown, expiresAt?: number): Promise<boolean> {
    return this.useTable(() => this.ports.save(key, value, expiresAt));
  }

  /** The group's own state. */
  async loadState<T>(schema: z.ZodMiniType<T>, empty: T): Promise<T | undefined> {
    const state = await this.load(`relay#${this.group}`, schema, empty);
    this.stateUnread = state === undefined;
    return state;
  }

  saveState(state: unknown): Promise<boolean> {
    return this.save(`relay#${this.group}`, state);
  }

  /**
   * A message that was received before may have been posted, or may be waiting with a digest. Only the group's state can
   * say, so it waits a while for the table. After that, a repeat is better than silence.
   */
  waitForState(batch: readonly Queued[]): Remainder | undefined {
    const [first] = batch;
    const waits = this.stateUnread && first?.receivedBefore && Date.now() - first.since < WAIT_FOR_TABLE;
    return waits ? { messages: batch, delay: retryDelay(first.since, Date.now()) } : undefined;
  }

  /** Writes a timeline entry for each alert. What the table does not take is queued, to be tried again. */
  async record(envelope: PostEnvelope, fate: Fate): Promise<void> {
    const { channel, group } = this;
    const all = alertsOf(envelope).map((alert, index) => ({
      id: stableId(group, envelope.id, index),
      subject: alert.subject,
      entry: deliveryEntry(alert, { channel, fate, route: envelope.route?.name }, Date.now()),
    }));
    for (let start = 0; start < all.length; start += RECORDS_AT_ONCE) {
      const records = all.slice(start, start + RECORDS_AT_ONCE);
      if (!(await this.write(records))) await this.postpone(records, stableId(group, envelope.id, fate, start));
    }
  }

  /** Moves a post to its route's group. Copies that differ in `variant` are not taken for repeats. */
  forward(envelope: PostEnvelope, route: Route, variant: readonly string[] = []): Promise<void> {
    const id = stableId(envelope.id, route.addressId ?? '', ...variant);
    return this.ports.enqueue(`${this.channel}#${stableId(route.name)}`, { ...envelope, id, route });
  }

  /** For `test-alert`. Like `noteTestFailure`, it does nothing for a real alert. */
  noteTestRoute(envelope: AlertEnvelope, route: Route, addresses: Addresses): Promise<void> {
    const { team } = envelope.message;
    const note: TestRoute = { route: route.addressId && route.name, hasOwn: team !== undefined && addresses.has(team) };
    return this.noteTests('route', envelope, note);
  }

  async noteTestFailure(envelope: PostEnvelope, error: unknown): Promise<void> {
    if (error instanceof RetryError) await this.noteTests('failure', envelope, { reason: error.message });
  }

  private async noteTests(part: 'route' | 'failure', envelope: PostEnvelope, value: object): Promise<void> {
    for (const { alertId } of alertsOf(envelope).filter(opensTest))
      await this.save(testKey(part, this.channel, alertId), value, Date.now() + KEEP_TESTS_FOR);
  }

  /** The metric is counted first, because the alarm must fire even if nothing else can be reached. */
  async giveUp(envelope: PostEnvelope | Unreadable, reason: string): Promise<void> {
    const alerts = 'unreadable' in envelope ? [] : alertsOf(envelope);
    this.ports.countUndelivered(Math.max(1, alerts.length));
    this.ports.log.error('Gave up on a chat message', {
      destination: this.channel,
      route: envelope.route?.name,
      reason,
      alerts: alerts.length,
      alertId: alerts[0]?.alertId,
      subject: alerts[0] && subjectKey(alerts[0].subject),
    });
    try {
      await this.ports.deadLetter(this.group, { ...envelope, since: undefined });
    } catch (error) {
      this.ports.log.error('The chat dead-letter queue did not take it', { error });
    }
    if ('unreadable' in envelope) return;
    await this.noteTests('failure', envelope, { reason });
    await this.record(envelope, 'undelivered');
  }

  /** Writes the timeline entries that waited in the `audit` group. */
  async catchUp(batch: readonly Queued<AuditEnvelope>[]): Promise<Remainder> {
    for (const [index, { envelope, since }] of batch.entries()) {
      const { id, records, wake } = envelope;
      if (isTimeToGiveUp(since, Date.now())) this.lose(records);
      else if (!(await this.write(records)))
        return { messages: batch.slice(index), delay: retryDelay(since, Date.now()) };
      else if (wake) await this.ports.enqueue(wake, { id, digest: [] });
    }
    return ALL_DONE;
  }

  private write(records: readonly AuditRecord[]): Promise<boolean> {
    return this.useTable(() => Promise.all(records.map((record) => this.ports.record(record))));
  }

  private async postpone(records: readonly AuditRecord[], id: string): Promise<void> {
    try {
      await this.ports.enqueue(AUDIT_GROUP, { id, records, wake: this.stateUnread ? this.group : undefined });
    } catch (error) {
      this.lose(records, error);
    }
  }

  private lose(records: readonly AuditRecord[], error?: unknown): void {
    this.ports.countUndelivered(records.length);
    this.ports.log.error('Gave up on timeline entries', { lost: records.map(({ entry }) => entry), error });
  }

  /** After one failure the table is left alone for the rest of the batch: a call that hangs takes 18 seconds to fail. */
  private async useTable(call: () => Promise<unknown>): Promise<boolean> {
    if (this.tableFailed) return false;
    try {
      await call();
      return true;
    } catch (error) {
      this.tableFailed = true;
      this.ports.log.warn('The table could not be used', { destination: this.channel, error });
      return false;
    }
  }
}
