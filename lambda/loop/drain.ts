import { METRIC } from '../core/names';
import { type Channel, giveUp, type Outbox, type Receipt, settle } from '../core/outbox';
import { logger, measure } from './telemetry';

/** Stops at the channel's first failure, so that the order holds. */
async function drainChannel(channel: Channel, { items }: Outbox, deadline: number): Promise<Receipt[]> {
  const receipts: Receipt[] = [];
  for (const { sequence, effect } of items.filter(({ pending }) => pending.includes(channel.name))) {
    if (Date.now() > deadline) break;
    try {
      await channel.deliver(effect, sequence);
    } catch (error) {
      logger.warn('Delivery failed and will be tried again', { channel: channel.name, sequence, error });
      break;
    }
    receipts.push({ sequence, channel: channel.name, delivered: true });
  }
  return receipts;
}

/** Delivers what it can by the deadline, and gives what is left. */
export async function drain(outbox: Outbox, channels: readonly Channel[], deadline: number): Promise<Outbox> {
  const round = async (from: Outbox, through: readonly Channel[]): Promise<Outbox> =>
    settle(
      from,
      (await Promise.all(through.map((channel) => drainChannel(channel, from, deadline)))).flat(),
      Date.now(),
    );
  // The audit trail goes last: a page does not wait for it, and it can then record the deliveries too.
  const sent = await round(
    outbox,
    channels.filter(({ name }) => name !== 'audit'),
  );
  const rest = await round(
    sent,
    channels.filter(({ name }) => name === 'audit'),
  );

  const lost = giveUp(rest, Date.now());
  if (lost.length > 0) {
    logger.error('Gave up on deliveries', { lost });
    measure(METRIC.undelivered, lost.length);
  }
  return settle(rest, lost, Date.now());
}
