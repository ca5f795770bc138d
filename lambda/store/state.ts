import { randomBytes } from 'node:crypto';
import { BatchGetCommand } from '@aws-sdk/lib-dynamodb';
import { type LoopState, newLoopState } from '../core/loop-state';
import { type Subject, subjectKey } from '../core/subject';
import { sleep } from '../sleep';
import { keepAside, readRemains } from './damaged-items';
import { rebuildLoop } from './rebuild';
import { decodeLoop, encodeLoop, impossibleValue } from './state-item';
import {
  type Condition,
  DamagedItemError,
  getItem,
  type Item,
  orDamage,
  putItem,
  STATE_SORT_KEY,
  type Table,
  untilWritten,
} from './table';

/** More than the writes that others can make while the SDK retries one. */
const COMMITS_KEPT = 8;

function keyOf(subject: Subject): Item {
  return { pk: subjectKey(subject), sk: STATE_SORT_KEY };
}

/** Reads a state without ever writing. Throws `DamagedItemError` where `StateStore` would repair. */
export async function readState(table: Table, subject: Subject): Promise<LoopState> {
  const item = await getItem(table, keyOf(subject));
  return item ? decodeLoop(item) : newLoopState(subject);
}

function loopOrDamage(item: Item): LoopState | DamagedItemError {
  const loop = orDamage(() => decodeLoop(item));
  const fault = loop instanceof DamagedItemError ? undefined : impossibleValue(loop, Date.now());
  return fault ? new DamagedItemError(item, fault) : loop;
}

/** Each subject's one state item. A damaged one is kept aside and rebuilt as it is read, and `onRepair` is told. */
export class StateStore {
  constructor(
    private readonly table: Table,
    private readonly onRepair: (damage: DamagedItemError) => void,
  ) {}

  load(subject: Subject): Promise<LoopState> {
    return untilWritten(`The damaged state of ${subjectKey(subject)}`, async () => {
      const item = await getItem(this.table, keyOf(subject));
      if (!item) return newLoopState(subject);
      const found = loopOrDamage(item);
      return found instanceof DamagedItemError ? this.repair(subject, item, found) : found;
    });
  }

  /** Reads up to 100 states at once. An item that cannot be used fails only the look-up of its own subject. */
  async loadMany(subjects: readonly Subject[]): Promise<(subject: Subject) => Promise<LoopState>> {
    const items = await this.batchGet(subjects);
    return async (subject) => {
      const item = items.get(subjectKey(subject));
      const found = item ? loopOrDamage(item) : newLoopState(subject);
      // The batch is eventually consistent, so a repair starts from a read of its own.
      return found instanceof DamagedItemError ? this.load(subject) : found;
    };
  }

  /** Gives the state as stored, or nothing if someone else has written since it was read. */
  save(loop: LoopState): Promise<LoopState | undefined> {
    const condition = 'attribute_not_exists(pk) OR version = :read';
    return this.commit({ ...loop, version: loop.version + 1 }, { condition, values: { ':read': loop.version } });
  }

  /** For a change that is right whatever the state is. `read` is a state that the caller has, and saves the first read. */
  update(subject: Subject, change: (loop: LoopState) => LoopState, read?: LoopState): Promise<LoopState> {
    return untilWritten(`The state of ${subjectKey(subject)}`, async (isFirst) =>
      this.save(change(isFirst && read ? read : await this.load(subject))),
    );
  }

  /**
   * A write can succeed and its reply be lost. The SDK's retry then fails the condition, or fails in the same way, so
   * after any failure the item is asked whether it has this write's id.
   */
  private async commit(next: LoopState, condition: Condition): Promise<LoopState | undefined> {
    const id = randomBytes(6).toString('base64url');
    const loop = { ...next, commits: [...(next.commits ?? []), id].slice(-COMMITS_KEPT) };
    const wasStored = async (): Promise<boolean> => {
      const item = await getItem(this.table, keyOf(loop.state.subject));
      return Array.isArray(item?.commits) && item.commits.includes(id);
    };
    const held = await putItem(this.table, encodeLoop(loop), condition).catch(async (error: unknown) => {
      if (await wasStored().catch(() => false)) return true;
      throw error;
    });
    return held || (await wasStored()) ? loop : undefined;
  }

  /** Gives nothing if someone else has replaced the item first. */
  private async repair(subject: Subject, item: Item, damage: DamagedItemError): Promise<LoopState | undefined> {
    const now = Date.now();
    const rebuilt = rebuildLoop(await readRemains(this.table, subject, item, now), damage.fault, now);
    await keepAside(this.table, item, damage.fault, now);
    // The time is above any count of writes, so nobody who read the item before it was damaged can still commit.
    const version = Math.floor(now);
    const unchanged: Condition =
      item.version === undefined
        ? { condition: 'attribute_not_exists(version)' }
        : { condition: 'version = :read', values: { ':read': item.version } };
    const loop = await this.commit({ ...rebuilt, version }, unchanged);
    if (loop) this.onRepair(damage);
    return loop;
  }

  private async batchGet(subjects: readonly Subject[]): Promise<Map<unknown, Item>> {
    const { name, client } = this.table;
    const items = new Map<unknown, Item>();
    let Keys = subjects.map(keyOf);
    for (let attempt = 0; Keys.length > 0; attempt += 1) {
      if (attempt > 6) throw new Error(`DynamoDB keeps leaving ${Keys.length} states unread.`);
      if (attempt > 0) await sleep(50 * 2 ** attempt);
      const { Responses, UnprocessedKeys } = await client.send(
        new BatchGetCommand({ RequestItems: { [name]: { Keys } } }),
      );
      for (const item of Responses?.[name] ?? []) items.set(item.pk, item);
      Keys = UnprocessedKeys?.[name]?.Keys ?? [];
    }
    return items;
  }
}
