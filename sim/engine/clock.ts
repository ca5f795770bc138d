import { setImmediate } from 'node:timers/promises';
import type { Scheduler } from '../contracts';

interface Timer {
  readonly time: number;
  readonly order: number;
  readonly action: () => void;
}

/**
 * Virtual time. One action runs at a time, and all that it sets off, real I/O included, settles before the next. The
 * order of events therefore never depends on the machine.
 */
export class Clock implements Scheduler {
  /** Sorted so that the next one due is last. */
  private readonly timers: Timer[] = [];
  private held: Promise<unknown>[] = [];
  private scheduled = 0;
  private running = false;

  constructor(private time: number) {}

  now(): number {
    return this.time;
  }

  at(time: number, action: () => void): () => void {
    if (Number.isNaN(time)) throw new RangeError('Cannot schedule an action at NaN');
    const timer = { time: Math.max(time, this.time), order: this.scheduled++, action };
    this.timers.splice(this.positionOf(timer), 0, timer);
    return () => {
      const position = this.positionOf(timer);
      if (this.timers[position] === timer) this.timers.splice(position, 1);
    };
  }

  after(delay: number, action: () => void): () => void {
    return this.at(this.time + delay, action);
  }

  sleep(delay: number): Promise<void> {
    return new Promise((resolve) => this.after(delay, resolve));
  }

  /** Keeps time still until real work ends. The work must not wait for virtual time. */
  hold(work: Promise<unknown>): void {
    this.held.push(work);
  }

  async runUntil(time: number): Promise<void> {
    if (this.running) throw new Error('The engine is already running: await runUntil before calling it again');
    if (!(time >= this.time)) throw new RangeError(`Cannot run until ${time}: it is already ${this.time}`);
    this.running = true;
    try {
      await this.settle();
      for (let next = this.timers.at(-1); next && next.time <= time; next = this.timers.at(-1)) {
        this.timers.pop();
        this.time = next.time;
        next.action();
        await this.settle();
      }
      this.time = time;
    } finally {
      this.running = false;
    }
  }

  clear(): void {
    this.timers.length = 0;
  }

  private async settle(): Promise<void> {
    do {
      const held = this.held;
      this.held = [];
      if (held.length > 0) await Promise.all(held);
      // An immediate runs only once every pending promise and next-tick callback has.
      await setImmediate();
    } while (this.held.length > 0);
  }

  private positionOf({ time, order }: Timer): number {
    let low = 0;
    let high = this.timers.length;
    while (low < high) {
      const middle = (low + high) >>> 1;
      const other = this.timers[middle] as Timer;
      if (other.time > time || (other.time === time && other.order > order)) low = middle + 1;
      else high = middle;
    }
    return low;
  }
}
