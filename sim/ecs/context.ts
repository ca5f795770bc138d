import type { Surroundings } from '../contracts';
import type { Assumptions } from './assumptions';
import type { Faults } from './faults';

/** What every part of the model shares: one account in one Region. */
export class Context {
  constructor(
    private readonly surroundings: Surroundings,
    readonly assumptions: Assumptions,
    readonly faults: Faults,
  ) {}

  now(): number {
    return this.surroundings.scheduler.now();
  }

  /** Returns a canceller. An endless delay schedules nothing. */
  after(delay: number, action: () => void): () => void {
    return Number.isFinite(delay) ? this.surroundings.scheduler.at(this.now() + delay, action) : () => {};
  }

  arn(resource: string): string {
    const { partition, region, account } = this.surroundings.location;
    return `arn:${partition}:ecs:${region}:${account}:${resource}`;
  }

  digits(length: number, radix: number): string {
    return Array.from({ length }, () => Math.floor(this.surroundings.random() * radix).toString(radix)).join('');
  }

  uuid(): string {
    return [8, 4, 4, 4, 12].map((length) => this.digits(length, 16)).join('-');
  }

  emit(detailType: string, resources: string[], detail: Record<string, unknown>): void {
    const { account, region } = this.surroundings.location;
    const time = new Date(this.now()).toISOString().replace(/\.\d+/, '');
    const envelope = { version: '0', id: this.uuid(), source: 'aws.ecs', account, time, region };
    for (const delay of this.faults.eventDelays) {
      this.after(delay, () =>
        this.surroundings.emit({ ...envelope, 'detail-type': detailType, resources, detail: structuredClone(detail) }),
      );
    }
  }
}
