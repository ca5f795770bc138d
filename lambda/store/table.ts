import { gunzipSync, gzipSync } from 'node:zlib';
import { DynamoDBClient, type DynamoDBClientConfig } from '@aws-sdk/client-dynamodb';
import {
  DynamoDBDocumentClient,
  GetCommand,
  PutCommand,
  paginateQuery,
  type QueryCommandInput,
  UpdateCommand,
} from '@aws-sdk/lib-dynamodb';
import { TTL_ATTRIBUTE } from '../core/names';
import { SECOND } from '../core/time';

/** The format of state items. Raise it, and add a migration, with any change that an earlier release would misread. */
export const STATE_VERSION = 3;
/** The format of all other items, which only gain fields. */
export const SCHEMA_VERSION = 1;

export const STATE_SORT_KEY = 'state';

export type Item = Record<string, unknown>;

export function isObject(value: unknown): value is Item {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

export interface Table {
  readonly name: string;
  readonly client: DynamoDBDocumentClient;
}

export function openTable(name: string, config: DynamoDBClientConfig): Table {
  return {
    name,
    client: DynamoDBDocumentClient.from(new DynamoDBClient(config), {
      marshallOptions: { removeUndefinedValues: true },
    }),
  };
}

/** An item was written by a later release. It is left as it is. */
export class NewerSchemaError extends Error {
  override readonly name = 'NewerSchemaError';

  constructor(key: string, version: number, newestKnown: number) {
    super(
      `${key} has format version ${version}, and this release reads up to ${newestKnown}. Use the newer ecs-watchdog; the item is untouched.`,
    );
  }
}

/** An item is not what any release would have written. */
export class DamagedItemError extends Error {
  override readonly name = 'DamagedItemError';

  constructor(
    { pk, sk }: Item,
    readonly fault: string,
  ) {
    super(`${pk} ${sk} is damaged (${fault}).`);
  }
}

/** Returns a `DamagedItemError` instead of throwing it. */
export function orDamage<T>(read: () => T): T | DamagedItemError {
  try {
    return read();
  } catch (error) {
    if (error instanceof DamagedItemError) return error;
    throw error;
  }
}

export function assertReadable(item: Item): void {
  const newestKnown = item.sk === STATE_SORT_KEY ? STATE_VERSION : SCHEMA_VERSION;
  const version = Number(item.schemaVersion);
  if (version > newestKnown) throw new NewerSchemaError(`${item.pk} ${item.sk}`, version, newestKnown);
}

export async function queryAll({ client, name }: Table, input: Omit<QueryCommandInput, 'TableName'>): Promise<Item[]> {
  const items: Item[] = [];
  for await (const { Items = [] } of paginateQuery({ client }, { TableName: name, ...input })) items.push(...Items);
  return items;
}

export async function getItem({ client, name }: Table, Key: Item): Promise<Item | undefined> {
  return (await client.send(new GetCommand({ TableName: name, Key, ConsistentRead: true }))).Item;
}

function unlessConditionFailed(error: unknown): undefined {
  if (error instanceof Error && error.name === 'ConditionalCheckFailedException') return undefined;
  throw error;
}

/** In the expressions, `#name` is the attribute `name`, for the words that DynamoDB reserves. `:name` is one of the `values`. */
export interface Condition {
  readonly condition?: string;
  readonly values?: Item;
}

interface Update extends Condition {
  readonly update: string;
  readonly returns?: 'ALL_NEW' | 'ALL_OLD';
}

/** DynamoDB refuses an empty map of names. */
function expressionsOf({ condition, values, update }: Partial<Update>): object {
  const names = `${condition} ${update}`.match(/#\w+/g)?.map((name) => [name, name.slice(1)]);
  return {
    ConditionExpression: condition,
    ExpressionAttributeNames: names && Object.fromEntries(names),
    ExpressionAttributeValues: values,
  };
}

/** Tells whether the condition held. */
export function putItem({ client, name }: Table, Item: Item, condition: Condition = {}): Promise<boolean> {
  const write = new PutCommand({ TableName: name, Item, ...expressionsOf(condition) });
  return client.send(write).catch(unlessConditionFailed).then(Boolean);
}

/** Writes the next `version`, unless someone has since `read`. An item without a sound version counts as version 0. */
export function putNextVersion(table: Table, item: Item, read: number): Promise<boolean> {
  const condition = 'NOT attribute_type(version, :number) OR version = :read';
  return putItem(table, { ...item, version: read + 1 }, { condition, values: { ':read': read, ':number': 'N' } });
}

/** Gives the attributes that `returns` asks for, or nothing if the condition failed. */
export function updateItem({ client, name }: Table, Key: Item, change: Update): Promise<Item | undefined> {
  const input = { TableName: name, Key, UpdateExpression: change.update, ReturnValues: change.returns };
  const write = new UpdateCommand({ ...input, ...expressionsOf(change) });
  return client.send(write).then(({ Attributes = {} }) => Attributes, unlessConditionFailed);
}

const MOST_ATTEMPTS = 12;

/** Repeats a read and its conditional write. `attempt` gives nothing when someone else wrote in between. */
export async function untilWritten<T>(what: string, attempt: (isFirst: boolean) => Promise<T | undefined>): Promise<T> {
  for (let count = 0; count < MOST_ATTEMPTS; count += 1) {
    const written = await attempt(count === 0);
    if (written) return written;
  }
  throw new Error(`${what} kept changing while it was being updated.`);
}

/** The attributes of an item that only the watchdog reads. */
export function internal(expiresAt?: number): Item {
  return {
    type: 'internal',
    schemaVersion: SCHEMA_VERSION,
    [TTL_ATTRIBUTE]: expiresAt && Math.ceil(expiresAt / SECOND),
  };
}

const COMPRESS_ABOVE = 1000;

/** DynamoDB bills a write by the kilobyte, and refuses an item of over 400 KB. */
export function encodeBody(value: unknown): string | Uint8Array {
  const json = JSON.stringify(value);
  return json.length > COMPRESS_ABOVE ? gzipSync(json) : json;
}

export function bodyOf(item: Item): unknown {
  const { body } = item;
  try {
    return JSON.parse(typeof body === 'string' ? body : gunzipSync(body as Uint8Array).toString());
  } catch {
    throw new DamagedItemError(item, 'its body is neither JSON nor gzipped JSON');
  }
}
