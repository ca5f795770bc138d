import type { Read, ReadFailure } from '../core/read';
import { SECOND } from '../core/time';
import { clip } from '../core/words';
import { asError, type Bucket, namedError, SHARE_OF_BUCKET } from './call';
import { type Action, CALLS, type Input, type Output, type Port } from './port';

/** A call to AWS failed. */
export class ReadError extends Error {
  override readonly name = 'ReadError';
  readonly failure: ReadFailure;
  readonly code: string;

  constructor(action: string, cause: unknown, isThrottling = false) {
    const { name, message } = asError(cause);
    super(`${action} failed with ${name}: ${message}`, { cause });
    this.code = isThrottling ? 'Throttling' : name;
    const reason = /AccessDenied|Unauthorized|AuthorizationError/i.test(this.code)
      ? 'denied'
      : /Throttl|TooManyRequests|LimitExceeded/i.test(this.code)
        ? 'throttled'
        : 'other';
    this.failure = { action, reason, error: clip(`${name}: ${message}`, 500) };
  }
}

type ItemOf<List> = List extends readonly (infer Item)[] ? Item : never;

const CALLS_AT_ONCE = 4;
/** A second's worth of calls can start at once, so only a large look is slowed. */
const BURST = SECOND;

export function chunk<T>(items: readonly T[], size: number): T[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, index) =>
    items.slice(index * size, (index + 1) * size),
  );
}

interface ReaderOptions {
  /** No call starts after this time, and one that is under way then fails. */
  readonly deadline?: number;
  /** Lowers the pace in each bucket, for work that should leave the rest of the share to the checks. */
  readonly callsASecond?: number;
  /** `arn:PARTITION:ecs:REGION:ACCOUNT:`, for the daemon calls, which take only full ARNs. */
  readonly arnPrefix?: string;
  /** Books a time for a call to CloudWatch Logs in the stack's shared line. Gives nothing if none is free until after `by`. */
  bookLogRead?(length: number, by: number): Promise<number | undefined>;
}

/** Makes the calls of one look: paces them by rate limit, counts them, and names the action in each failure. */
export class Reader {
  /** `spentUntil` is when the bucket's calls would have ended, had they been evenly spaced. */
  readonly #used = new Map<Bucket, { calls: number; spentUntil: number }>();

  constructor(
    private readonly port: Port,
    private readonly options: ReaderOptions = {},
  ) {}

  now(): number {
    return this.port.now();
  }

  get arnPrefix(): string {
    if (this.options.arnPrefix === undefined) throw new Error('This read needs a Reader that was given an arnPrefix.');
    return this.options.arnPrefix;
  }

  /** How many milliseconds of the watchdog's share the calls so far have used, in the bucket where that is most. Logs have their own line. */
  get cost(): number {
    const costs = [...this.#used]
      .filter(([bucket]) => bucket !== 'logs')
      .map(([bucket, { calls }]) => (calls * SECOND) / SHARE_OF_BUCKET[bucket]);
    return Math.ceil(Math.max(0, ...costs));
  }

  async call<A extends Action>(action: A, input: Input<A>): Promise<Output<A>> {
    const { deadline = Infinity, callsASecond = Infinity } = this.options;
    const { bucket, isThrottling } = CALLS[action];
    const now = this.now();
    const used = this.#used.get(bucket) ?? { calls: 0, spentUntil: now };
    const spentUntil = Math.max(used.spentUntil, now) + SECOND / Math.min(SHARE_OF_BUCKET[bucket], callsASecond);
    const dueAt = Math.max(now, Math.floor(spentUntil - BURST));
    if (dueAt >= deadline) throw new ReadError(action, 'The check ran out of time before this call.');
    this.#used.set(bucket, { calls: used.calls + 1, spentUntil });
    const bookedAt = bucket === 'logs' ? await this.#bookLogRead(used.calls) : undefined;
    const wait = (bookedAt ?? dueAt) - this.now();
    if (wait > 0) await this.port.sleep(wait);
    try {
      return await this.port.call(action, input, deadline);
    } catch (error) {
      throw new ReadError(action, error, isThrottling?.(asError(error)));
    }
  }

  /** A look waits only briefly for its first log read, since its other signals wait too, and longer once it has begun. */
  async #bookLogRead(callsMade: number): Promise<number | undefined> {
    const { bookLogRead } = this.options;
    if (!bookLogRead) return undefined;
    const by = this.now() + (callsMade === 0 ? BURST : 4 * BURST);
    const at = await bookLogRead(SECOND / SHARE_OF_BUCKET.logs, by).catch(() => undefined);
    if (at !== undefined) return at;
    throw new ReadError('logs:FilterLogEvents', namedError('Throttled', 'Other services are reading their logs.'));
  }

  /** The replies of every page. */
  async pages<A extends Action>(action: A, input: Input<A>): Promise<Output<A>[]> {
    const tokenName = action.startsWith('ecs:') ? 'nextToken' : 'NextToken';
    const replies: Output<A>[] = [];
    let token: unknown;
    do {
      const reply = await this.call(action, token ? { ...input, [tokenName]: token } : input);
      replies.push(reply);
      token = Reflect.get(reply, tokenName);
    } while (token);
    return replies;
  }

  /** The items under `field` on every page of one of ECS's listings. */
  async list<A extends Action, F extends keyof Output<A>>(
    action: A,
    input: Input<A>,
    field: F,
  ): Promise<NonNullable<Output<A>[F]>> {
    const replies = await this.pages(action, { ...input, maxResults: 100 });
    return replies.flatMap((reply) => reply[field] ?? []) as NonNullable<Output<A>[F]>;
  }

  /** The items under `field` in every batch's reply. An item that lacks its `id` gets the one asked for at its position. */
  describe<A extends Action, F extends keyof Output<A>>(
    action: A,
    input: Input<A>,
    field: F,
    id?: keyof ItemOf<Output<A>[F]>,
  ): Promise<ItemOf<Output<A>[F]>[]> {
    return this.batches(action, input, (reply, asked) => {
      const items = (reply[field] ?? []) as (ItemOf<Output<A>[F]> & object)[];
      return id ? items.map((item, index) => ({ ...item, [id]: item[id] ?? asked[index] })) : items;
    });
  }

  /** Splits the request as the call declares. Makes no call for an empty list, which AWS refuses or takes to mean everything. */
  async batches<A extends Action, R>(
    action: A,
    input: Input<A>,
    itemsOf: (reply: Output<A>, batch: string[]) => R[],
  ): Promise<R[]> {
    const { batch } = CALLS[action];
    if (!batch) throw new Error(`${action} declares no batch.`);
    const items: R[] = [];
    for (const round of chunk(chunk(Reflect.get(input, batch.of) as string[], batch.size), CALLS_AT_ONCE)) {
      const read = round.map(async (ids) => itemsOf(await this.call(action, { ...input, [batch.of]: ids }), ids));
      items.push(...(await Promise.all(read)).flat());
    }
    return items;
  }
}

/** Turns a failed call into a failed read. Any other error is a bug, and is thrown. */
export async function attempt<T>(reading: Promise<T>): Promise<Read<T>> {
  try {
    return { ok: true, value: await reading };
  } catch (error) {
    if (error instanceof ReadError) return { ok: false, failure: error.failure };
    throw error;
  }
}

/** For a read that the judge can do without, whose failure raises no `blind`. */
export async function attemptOptional<T>(reading: Promise<T>): Promise<Read<T>> {
  const read = await attempt(reading);
  return read.ok ? read : { ...read, optional: true };
}

/** For `.catch`: an error of AWS whose name matches is an answer, not a failure. */
export function ifCode<T>(code: RegExp, answer: T): (error: unknown) => T {
  return (error) => {
    if (error instanceof ReadError && code.test(error.code)) return answer;
    throw error;
  };
}

export function ifNotFound<T>(answer: T): (error: unknown) => T {
  return ifCode(/NotFound/, answer);
}

/** As `ifNotFound`, and also where the Region does not have the feature. */
export function ifAbsent<T>(answer: T): (error: unknown) => T {
  return ifCode(/NotFound|UnsupportedFeature|UnknownOperation/, answer);
}
