/** Posts one route's alerts: in order, once, at the receiver's rate, and as digests in a storm. */

import * as z from 'zod/mini';
import { type Answer, isTimeToGiveUp } from '../../core/delivery';
import { MINUTE, SECOND } from '../../core/time';
import { sleep } from '../../sleep';
import { type DigestEntry, digestLines } from '../format/digest';
import { stableId } from '../format/ids';
import { lateLines, withLateness } from '../format/presentation';
import { type Quota, RetryError } from '../receiver';
import { addressOf, DEFAULT_ROUTE, originalAddress, Route } from '../routes';
import { ALL_DONE, alertsOf, type PostEnvelope, type Queued, QueuedEntry, type Remainder } from './envelope';
import { backOff, reportFailure } from './failures';
import type { GroupContext } from './group-store';
import { isStalePage, lostAddress } from './incidents';
import { TRIES, withAnotherTry } from './quota';

const RELAY_STATE = z.object({
  /** Alerts that wait for the next digest. */
  held: z.array(QueuedEntry),
  heldSince: z.number(),
  /** When the latest single alerts were posted. */
  singles: z.array(z.number()),
  /** Where the held alerts are going. */
  route: z.optional(Route),
  /** When delivery of the oldest held alert began. */
  since: z.optional(z.number()),
  lastPostAt: z.number(),
  ...TRIES.shape,

  /** Envelopes that were posted or are held, and queue messages that were given up. */
  handled: z.array(z.string()),
});
type RelayState = z.infer<typeof RELAY_STATE>;

/** With a digest a minute, that keeps any 10 minutes under 30 messages. */
const SINGLES = { most: 16, within: 10 * MINUTE };
const DIGEST_EVERY = MINUTE;
/** Keeps what is held far under DynamoDB's item limit. */
const MOST_HELD = 1000;
/** How long a digest that is due waits for a backlog to be taken in. */
const BACKLOG_GRACE = 30 * SECOND;
const MOST_HANDLED = 100;

/** While alerts are held for a digest, later ones join them, so that the order is kept. */
function mayPostSingly({ held, singles }: RelayState, now: number): boolean {
  return held.length === 0 && singles.filter((at) => at > now - SINGLES.within).length < SINGLES.most;
}

function fitsDigest(entries: readonly DigestEntry[], room: number): boolean {
  return entries.length <= MOST_HELD && digestLines(entries).join('\n').length <= room;
}

export class Relay {
  private readonly state: RelayState = { singles: [], held: [], heldSince: 0, lastPostAt: 0, handled: [] };

  constructor(private readonly context: GroupContext) {}

  async run(batch: readonly Queued[]): Promise<Remainder> {
    const { state } = this;
    const { store } = this.context;
    // Without its state, the route may have been posted to just now.
    Object.assign(state, (await store.loadState(RELAY_STATE, state)) ?? { lastPostAt: Date.now() });
    const last = batch.at(-1);
    const waiting = store.waitForState(batch);
    if (waiting || !last) return waiting ?? ALL_DONE;

    const tookNew = batch.some((queued) => !this.isHandled(queued));
    // The first message whose alert may be held only in memory. If the state cannot be saved, it must come again.
    let unsettled = 0;
    let current = last;
    try {
      for (current of batch) {
        if (!this.isHandled(current)) await this.take(current);
        if (state.held.length === 0) unsettled = batch.indexOf(current) + 1;
      }
      return await this.scheduleDigest(last, tookNew);
    } catch (error) {
      const delay = await backOff(this.context, error, current);
      const index = batch.indexOf(current);
      const from = (await store.saveState(state)) ? index : Math.min(index, unsettled);
      return { messages: batch.slice(from), delay };
    }
  }

  /**
   * A FIFO queue has no timers. So while a digest is pending, the batch's last message stays on the queue to bring the
   * function back.
   */
  private async scheduleDigest(last: Queued, tookNew: boolean): Promise<Remainder> {
    if (this.state.held.length === 0) return ALL_DONE;
    const dueAt = this.state.heldSince + DIGEST_EVERY;
    const canWait = Date.now() < dueAt + (tookNew ? BACKLOG_GRACE : 0);
    // Alerts that the table has not taken would be lost with their messages, so their digest goes at once.
    if (canWait && (await this.context.store.saveState(this.state)))
      return { messages: [last], delay: tookNew ? 0 : dueAt - Date.now() };
    await this.flush(last.envelope);
    return ALL_DONE;
  }

  private isHandled({ envelope, messageId }: Queued): boolean {
    return this.state.handled.includes(envelope.id) || this.state.handled.includes(messageId);
  }

  private async take({ envelope, messageId, since }: Queued): Promise<void> {
    const { state } = this;
    const { receiver, store } = this.context;
    const alerts = alertsOf(envelope);
    // An empty digest only wakes the group.
    if (alerts.length === 0) return this.noteHandled(envelope.id);
    if (receiver.opensIncidents && (await isStalePage(this.context, envelope))) return this.noteHandled(messageId);
    // Without the table, a quota is kept by long pauses between posts, so the batch goes as one digest.
    const isUncounted = receiver.quota !== undefined && !store.hasTable;
    const singly = !receiver.digest || ('message' in envelope && !isUncounted && mayPostSingly(state, Date.now()));
    if (singly || isTimeToGiveUp(since, Date.now())) {
      const posted = await this.post(envelope, since);
      if (posted) state.singles = [...state.singles, Date.now()].slice(-SINGLES.most);
      // What was given up is noted by its queue id alone, so that it is posted when someone redrives it.
      this.noteHandled(posted ? envelope.id : messageId);
      await store.saveState(state);
      return;
    }
    const joins =
      state.route?.addressId === envelope.route?.addressId &&
      fitsDigest([...state.held, ...alerts], receiver.digest.room);
    if (!joins && state.held.length > 0) await this.flush();
    if (state.held.length === 0) {
      state.since = since;
      state.heldSince = Date.now();
    }
    state.held.push(...alerts);
    state.route = envelope.route;
    this.noteHandled(envelope.id);
  }

  private noteHandled(id: string): void {
    this.state.handled = [...this.state.handled, id].slice(-MOST_HANDLED);
  }

  /** Posts the held alerts. If they are just those of `last`, that message is posted in full instead of a digest. */
  private async flush(last?: PostEnvelope): Promise<void> {
    const { held, heldSince, route, since = heldSince } = this.state;
    const id = stableId(heldSince, JSON.stringify(held));
    const isLast = last && JSON.stringify(alertsOf(last)) === JSON.stringify(held);
    await this.post(isLast ? { ...last, id } : { id, route, digest: held }, since);
    this.state.held = [];
    await this.context.store.saveState(this.state);
  }

  /** True if it was posted, and false if it was given up. Throws if it is to be tried again. */
  private async post(envelope: PostEnvelope, since: number): Promise<boolean> {
    const { receiver, store, ports } = this.context;
    if (isTimeToGiveUp(since, Date.now())) {
      await store.giveUp(envelope, 'It could not be posted for 24 hours.');
      return false;
    }
    const payload =
      'message' in envelope
        ? receiver.render(withLateness(envelope.message, Date.now()), ports.site)
        : receiver.digest?.render(envelope.digest, lateLines(since, Date.now()), ports.site);
    const lost = receiver.opensIncidents && (await lostAddress(this.context, envelope));
    // An end whose address is lost is still sent, because the alert too may have gone to the replacement.
    const sent = await this.send(payload, envelope.route ?? { name: DEFAULT_ROUTE });
    const answer = lost && sent.outcome !== 'retry' ? lost : sent;
    switch (answer.outcome) {
      case 'delivered':
        await store.record(envelope, 'delivered');
        return true;
      case 'refused':
        await store.giveUp(envelope, answer.reason);
        await reportFailure(this.context, answer, envelope);
        return false;
      case 'retry':
        throw new RetryError(answer);
    }
  }

  private async send(payload: unknown, route: Route): Promise<Answer> {
    const { receiver, ports } = this.context;
    const current = async (): Promise<string | undefined> => addressOf(route, await ports.addresses(receiver, true));
    // The router may have read a newer secret than the one that is cached here.
    const address = originalAddress(route, await ports.addresses(receiver, false)) ?? (await current());
    if (address === undefined)
      return { outcome: 'refused', reason: 'The secret has no valid default, and nothing for this team.' };
    const answer = await this.sendPaced(payload, address);
    // The address may have been revoked because the secret was rotated.
    const rotated = answer.outcome === 'refused' ? await current() : undefined;
    return rotated === undefined || rotated === address ? answer : this.sendPaced(payload, rotated);
  }

  private async sendPaced(payload: unknown, address: string): Promise<Answer> {
    const { receiver, ports } = this.context;
    const wait = Math.min(receiver.spacing, this.state.lastPostAt + receiver.spacing - Date.now());
    if (wait > 0) await sleep(wait);
    if (receiver.quota) await this.spendQuota(receiver.quota);
    try {
      return await receiver.send(payload, address, ports.aws);
    } finally {
      this.state.lastPostAt = Date.now();
    }
  }

  /** A try is counted first, in case the function dies. */
  private async spendQuota(quota: Quota): Promise<void> {
    this.state.tries = await withAnotherTry(this.context, quota, this.state.tries);
    // Tries that cannot be counted keep within the quota by being evenly spaced.
    if (!(await this.context.store.saveState(this.state))) await sleep(quota.within / quota.most);
  }
}
