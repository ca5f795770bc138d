/** The requests that clients send through one listener rule or Service Connect port. Any minute, past or present, is computed when it is asked for. */

import { createHash } from 'node:crypto';
import { type Duration, millis } from '../duration';
import type { Context } from './context';
import type { ConnectPort } from './service-connect';
import type { TargetGroup } from './target-group';

const MINUTE = millis('1m');
const DAY = millis('1d');
const BUSIEST_TIME_OF_DAY = millis('15h');

/** Shares are of all requests, from 0 to 1. */
export interface TrafficLevels {
  readonly perMinute: number;
  /** The share that a target answers with 5xx. */
  readonly errors: number;
  /** The share that a target answers with 4xx. */
  readonly clientErrors: number;
  /** The share that hang until the balancer or the proxy answers 504. */
  readonly hangs: number;
  /** The share whose clients leave before any answer. */
  readonly hangUps: number;
  /** The mean. */
  readonly latencyMs: number;
  /** The 90th percentile as a multiple of the mean. */
  readonly tail: number;
}

export interface TrafficSpec extends Partial<TrafficLevels> {
  /** How far the rate rises by day and falls by night, as a share of `perMinute`. @default 0 */
  readonly dailySwing?: number;
  /** How far a minute's rate and latency stray, as a share. @default 0.05 */
  readonly jitter?: number;
  /** Single minutes with other levels, which come at random, once in `every` on average. */
  readonly bursts?: Partial<TrafficLevels> & { readonly every: Duration };
  /** How long ago the first request came. @default 20d */
  readonly since?: Duration;
  /** Which of a service's groups, and after them its Service Connect ports, it enters by, counted from 0. @default 0 */
  readonly entrance?: number;
  /** The service that calls a Service Connect port, as `cluster/name`. @default prod/caller */
  readonly caller?: string;
}

/** Where the listener sends requests from `at` on. With no group, it has no target to choose and answers 503. */
export interface Route {
  readonly at: number;
  readonly group?: TargetGroup | ConnectPort;
}

/** What became of the requests in a part of a minute. */
export interface Served {
  readonly group?: TargetGroup | ConnectPort;
  readonly requests: number;
  readonly errors: number;
  readonly clientErrors: number;
  readonly successes: number;
  /** Those that the balancer, or the caller's proxy, answered with a 5xx of its own. */
  readonly balancerErrors: number;
  readonly meanMs: number;
  readonly p90Ms: number;
}

interface Change {
  readonly from: number;
  readonly until: number;
  readonly levels: Partial<TrafficLevels>;
  readonly anyImage?: boolean;
}

interface ChangeOptions {
  readonly ago?: Duration;
  readonly for?: Duration;
  /** The cause is outside the service, so going back to an earlier image does not end it. */
  readonly anyImage?: boolean;
}

const USUAL: TrafficLevels = {
  perMinute: 900,
  errors: 0.001,
  clientErrors: 0.02,
  hangs: 0,
  hangUps: 0,
  latencyMs: 100,
  tail: 1.8,
};

/** Numbers from 0 to 1 that depend on the seed and the minute alone, so that every read of a minute agrees. */
export function drawsOf(seed: number, minute: number): () => number {
  let count = 0;
  return () => {
    let mixed = Math.imul(seed ^ (minute / MINUTE), 0x9e3779b1) + Math.imul(++count, 0x7f4a7c15);
    mixed = Math.imul(mixed ^ (mixed >>> 16), 0x85ebca6b);
    mixed = Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35);
    return ((mixed ^ (mixed >>> 16)) >>> 0) / 2 ** 32;
  };
}

export function dailyFactor(swing: number, minute: number): number {
  return 1 + swing * Math.cos((2 * Math.PI * (minute - BUSIEST_TIME_OF_DAY)) / DAY);
}

/** The traffic of a service or a group, and the verbs with which a story acts on it. */
export class Traffic {
  private readonly changes: Change[] = [];
  private readonly beganAt: number;
  private readonly seed: number;
  /** Each metric of a minute asks for it anew. It holds until a change or a route is added. */
  private known = { changesAndRoutes: 0, minutes: new Map<number, readonly Served[]>() };

  constructor(
    private readonly context: Context,
    /** The group whose balancer it comes through, or the port that it is sent to. */
    readonly entrance: TargetGroup | ConnectPort,
    private readonly routes: readonly Route[],
    private readonly spec: TrafficSpec,
  ) {
    this.beganAt = context.now() - millis(spec.since ?? '20d');
    this.seed = createHash('sha256').update(entrance.arn).digest().readInt32BE();
  }

  get home(): TargetGroup {
    if ('balancer' in this.entrance) return this.entrance;
    throw new Error(`${this.entrance.name} is a Service Connect port, not a target group`);
  }

  get caller(): string {
    return this.spec.caller ?? 'prod/caller';
  }

  /** From now on, or from `ago`, for ever or for a while. A later change overrides an earlier one. */
  change(levels: Partial<TrafficLevels>, when: ChangeOptions = {}): void {
    const from = this.context.now() - millis(when.ago ?? '0s');
    this.changes.push({ from, until: from + millis(when.for ?? 'forever'), levels, anyImage: when.anyImage });
  }

  /** Ends every change. */
  recover(): void {
    this.change({ ...USUAL, ...this.spec });
  }

  /** Ends the changes made since `moment`, as the return of the image that ran until then does. */
  returnToBefore(moment: number): void {
    const from = this.context.now();
    const kept = this.changes.filter((change) => change.until > from && (change.from < moment || change.anyImage));
    this.recover();
    this.changes.push(...kept.map((change) => ({ ...change, from })));
  }

  reaches({ entrances }: { readonly entrances: readonly (readonly Route[])[] }): boolean {
    return entrances.includes(this.routes);
  }

  /** One entry for each part of the minute between two changes. */
  servedIn(minute: number): readonly Served[] {
    const changesAndRoutes = this.changes.length + this.routes.length;
    if (changesAndRoutes !== this.known.changesAndRoutes) this.known = { changesAndRoutes, minutes: new Map() };
    const served = this.known.minutes.get(minute) ?? this.partsOf(minute);
    this.known.minutes.set(minute, served);
    return served;
  }

  private partsOf(minute: number): Served[] {
    const end = minute + MINUTE;
    const moments = [this.beganAt];
    for (const { at } of this.routes) moments.push(at);
    for (const { from, until } of this.changes) moments.push(from, until);
    const starts = [minute, ...moments.filter((at) => at > minute && at < end).sort((a, b) => a - b)];
    return starts
      .filter((from) => from >= this.beganAt)
      .map((from, index, all) => this.serve(minute, from, all[index + 1] ?? end));
  }

  private serve(minute: number, from: number, until: number): Served {
    const { dailySwing = 0, jitter = 0.05, bursts } = this.spec;
    const draw = drawsOf(this.seed, minute);
    const levels: TrafficLevels = Object.assign({}, USUAL, this.spec);
    if (bursts && draw() < MINUTE / millis(bursts.every)) Object.assign(levels, bursts);
    for (const change of this.changes) {
      if (change.from <= from && from < change.until) Object.assign(levels, change.levels);
    }
    const stray = (): number => 1 + jitter * (2 * draw() - 1);
    const whole = (expected: number): number => Math.floor(expected + draw());
    const daily = dailyFactor(dailySwing, minute);
    const requests = whole((levels.perMinute * daily * stray() * (until - from)) / MINUTE);
    const group = this.routes.findLast(({ at }) => at <= from)?.group;
    let left = requests;
    const take = (share: number): number => {
      const count = Math.min(left, whole(requests * share));
      left -= count;
      return count;
    };
    const balancerErrors = take(group ? levels.hangs : 1);
    take(levels.hangUps * stray());
    const [errors, clientErrors] = [take(levels.errors), take(levels.clientErrors)];
    const meanMs = levels.latencyMs * stray();
    const p90Ms = meanMs * levels.tail;
    return { group, requests, errors, clientErrors, successes: left, balancerErrors, meanMs, p90Ms };
  }
}
