import { types } from 'node:util';
import type * as Scaling from '@aws-sdk/client-application-auto-scaling';
import type * as CloudWatch from '@aws-sdk/client-cloudwatch';
import type * as Logs from '@aws-sdk/client-cloudwatch-logs';
import type * as Ecs from '@aws-sdk/client-ecs';
import type * as Elb from '@aws-sdk/client-elastic-load-balancing-v2';
import type * as Sqs from '@aws-sdk/client-sqs';

/** The SDK's packages, by their prefixes in IAM. */
type Sdk = {
  ecs: typeof Ecs;
  cloudwatch: typeof CloudWatch;
  elasticloadbalancing: typeof Elb;
  logs: typeof Logs;
  sqs: typeof Sqs;
  'application-autoscaling': typeof Scaling;
};

/** The SDK's class for an action: `ListTasksCommand` for `ecs:ListTasks`. */
export type CommandClass<A> = A extends `${infer Prefix extends keyof Sdk}:${infer Name}`
  ? Sdk[Prefix][`${Name}Command` & keyof Sdk[Prefix]]
  : never;
export type Input<A> = CommandClass<A> extends { prototype: { input: infer I extends object } } ? I : never;
export type Output<A> =
  CommandClass<A> extends {
    prototype: { resolveMiddleware(...args: never): (args: never) => Promise<{ output: infer O }> };
  }
    ? Omit<O, '$metadata'>
    : never;

/** An allow-list of a reply's fields, which the compiler holds to the SDK's types. A list can also have a filter. */
type Fields<T> = T extends Date
  ? 'time'
  : T extends string
    ? 'string'
    : T extends number
      ? 'number'
      : T extends boolean
        ? 'boolean'
        : T extends readonly (infer Item)[]
          ? readonly [fields: Fields<Item>, isKept?: (item: Item, index: number) => boolean]
          : { readonly [Name in keyof T]?: Fields<NonNullable<T[Name]>> };

/**
 * Copies the listed fields of a value and no others, and turns the times of a value that came from JSON back into dates.
 * Throws where a field has another type than is listed.
 */
export function keepFields(value: unknown, fields: unknown, path: string): unknown {
  if (value === undefined || value === null) return undefined;
  if (fields === 'time') {
    const time = typeof value === 'string' || types.isDate(value) ? new Date(value) : undefined;
    if (time && !Number.isNaN(time.getTime())) return time;
    throw new TypeError(`${path} is not a time`);
  }
  if (typeof fields === 'string') {
    if (typeof value === fields) return value;
    throw new TypeError(`${path} is not a ${fields}`);
  }
  if (Array.isArray(fields)) {
    if (!Array.isArray(value)) throw new TypeError(`${path} is not a list`);
    const [itemFields, isKept = (): boolean => true] = fields;
    return value.flatMap((item) => keepFields(item, itemFields, `${path}[]`) ?? []).filter(isKept);
  }
  if (typeof value !== 'object' || Array.isArray(value)) throw new TypeError(`${path} is not an object`);
  const kept = Object.entries(fields as object).map(([name, each]) => [
    name,
    keepFields(Reflect.get(value, name), each, `${path}.${name}`),
  ]);
  return Object.fromEntries(kept.filter(([, each]) => each !== undefined));
}

/**
 * The calls a second that the watchdog allows itself, for each of AWS's rate limits. Every caller in the account and
 * Region draws on the same limits: ECS refills 20 a second (80 for task protection), Elastic Load
 * Balancing 10, CloudWatch 9, and CloudWatch Logs 5 in some Regions.
 */
export const SHARE_OF_BUCKET = {
  tasksAndInstances: 14,
  services: 10,
  deployments: 12,
  revisions: 12,
  protection: 56,
  taskDefinitions: 12,
  clusters: 10,
  capacityProviders: 10,
  alarms: 4.7,
  metrics: 25,
  loadBalancing: 5,
  logs: 2,
  queues: 25,
} as const;

export type Bucket = keyof typeof SHARE_OF_BUCKET;

/** What is declared of one AWS call. */
interface Call<A> {
  /** The rate limit that it draws on. */
  readonly bucket: Bucket;
  /** Its resource types in the Service Authorization Reference. A call with none is allowed on `*`. */
  readonly resources: readonly string[];
  /** Actions that IAM may also require for it, on the same resources. */
  readonly alsoNeeds?: readonly string[];
  /** The fields of its reply that a recording keeps: those that are read, and none that can hold a secret. */
  readonly recorded: Fields<Output<A>>;
  /** What a recording keeps instead of fields that are read but can hold a secret. */
  standIn?(reply: Output<A>): object;
  /** Recognises throttling that AWS reports under another error's name. */
  isThrottling?(error: Error): boolean;
  /** The list in its request that `Reader.batches` splits, and how long AWS lets it be. */
  readonly batch?: { readonly of: keyof Input<A>; readonly size: number };
}

export function declareCalls<A extends string>(calls: { [Name in A]: Call<Name> }): typeof calls {
  return calls;
}

/** An error with a name of its own, as AWS's errors have. */
export function namedError(name: string, message: string): Error {
  return Object.assign(new Error(message), { name });
}

export function asError(thrown: unknown): Error {
  return thrown instanceof Error ? thrown : new Error(String(thrown));
}

/** The SDK has no timeout of its own, and a call that hangs must fail long before its function does. */
export const CLIENT_CONFIG = {
  requestHandler: { connectionTimeout: 2000, requestTimeout: 6000, throwOnRequestTimeout: true },
} as const;
