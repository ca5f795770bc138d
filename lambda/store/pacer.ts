import { PRODUCT } from '../core/names';
import { followSlot, isCrowded, isDamaged, type Lane, Line, type Slot, USE_NOTED_EVERY } from '../core/pacing';
import { MINUTE } from '../core/time';
import { getItem, type Item, internal, putItem, type Table, updateItem } from './table';

const LINE = { pk: PRODUCT, sk: 'pace' };
const LOG_LINE = { pk: PRODUCT, sk: 'pace-logs' };

interface Booking {
  /** Absent if the look can wait, held no slot, and found the urgent lane crowded. */
  readonly slot?: Slot;
  /** How long a routine look that came now would wait. */
  readonly backlog: number;
}

/** Hands out time slots from one item, since jitter alone does not keep a thousand loops under a shared rate limit. */
export class Pacer {
  constructor(private readonly table: Table) {}

  /**
   * Keeps the slot that a loop holds, if it is in this lane and still good. Otherwise books one of this length. A look that
   * can wait stays out of a crowded urgent lane.
   */
  async book(wanted: Lane, length: number, held?: Slot, canWait = false): Promise<Booking> {
    const line = await this.read();
    const now = Date.now();
    if (!line || isDamaged(line, now) || (line.freeAt <= now && !held)) {
      const opened = await this.open(wanted, length, line, now);
      return opened ?? this.join(wanted, length, undefined);
    }
    const staysOut = canWait && wanted === 'urgent' && isCrowded(line, now);
    if (staysOut && !held) return { backlog: line.freeAt - now };
    const lane = staysOut ? 'routine' : wanted;
    const kept = held?.lane === lane ? followSlot(held, line, now) : undefined;
    const booking = kept ? { slot: kept, backlog: line.freeAt - now } : await this.join(lane, length, line);
    if (booking.slot.at < now + USE_NOTED_EVERY && line.usedAt < now - USE_NOTED_EVERY)
      await this.update('SET usedAt = :now', { ':now': now });
    return booking;
  }

  /** Log reads have a line of their own, so that no look waits behind them. Gives nothing if it reaches past `by`. */
  async bookLogRead(length: number, by: number): Promise<number | undefined> {
    const now = Date.now();
    // A line that is empty or damaged begins afresh.
    const isIdle = { condition: 'NOT (freeAt BETWEEN :now AND :most)', values: { ':now': now, ':most': now + MINUTE } };
    if (await putItem(this.table, { ...LOG_LINE, ...internal(), freeAt: now + length }, isIdle)) return now;
    const line = await updateItem(this.table, LOG_LINE, {
      update: 'ADD freeAt :length',
      condition: 'freeAt <= :by',
      values: { ':length': length, ':by': by },
      returns: 'ALL_OLD',
    });
    return line && Number(line.freeAt);
  }

  private async read(): Promise<Line | undefined> {
    return Line.safeParse(await getItem(this.table, LINE)).data;
  }

  /** Begins a line with this look at its front. Gives nothing if another loop has just done so. */
  private async open(lane: Lane, length: number, before: Line | undefined, now: number): Promise<Booking | undefined> {
    const freeAt = now + length;
    const urgentFreeAt = lane === 'urgent' ? freeAt : now;
    const line: Line = { openedAt: now, freeAt, urgentFreeAt, pushed: 0, usedAt: now };
    const isUnreadable = Object.keys(line).map((name) => `NOT (${name} BETWEEN :least AND :most)`);
    const unchanged = before
      ? { condition: 'freeAt = :freeAt', values: { ':freeAt': before.freeAt } }
      : { condition: isUnreadable.join(' OR '), values: { ':least': 0, ':most': Number.MAX_SAFE_INTEGER } };
    const isOpened = await putItem(this.table, { ...LINE, ...internal(), ...line }, unchanged);
    return isOpened ? { slot: { lane, at: now, bookedAt: now, pushed: 0, line: now }, backlog: 0 } : undefined;
  }

  /** `seen` is the line as just read, which spares a write that is sure to fail its condition. */
  private async join(lane: Lane, length: number, seen: Line | undefined): Promise<Required<Booking>> {
    const now = Date.now();
    const end = lane === 'urgent' ? 'urgentFreeAt' : 'freeAt';
    const pushes = lane === 'urgent' ? ', freeAt :length, pushed :length' : '';
    const mayBeFree = (name: 'freeAt' | 'urgentFreeAt'): boolean => (seen?.[name] ?? 0) < now;
    // An end that lies in the past is brought up to now first, so that adding to it books a time that is still to come.
    for (const name of new Set(['freeAt', end] as const))
      if (mayBeFree(name)) await this.update(`SET ${name} = :now`, { ':now': now }, `${name} < :now`);
    const line = Line.parse(await this.update(`ADD ${end} :length${pushes}`, { ':length': length }));
    return {
      slot: { lane, at: line[end] - length, bookedAt: now, pushed: line.pushed, line: line.openedAt },
      backlog: line.freeAt - length - now,
    };
  }

  private update(update: string, values: Item, condition?: string): Promise<Item | undefined> {
    return updateItem(this.table, LINE, { update, condition, values, returns: 'ALL_NEW' });
  }
}
