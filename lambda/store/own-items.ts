import type { ZodMiniType } from 'zod/mini';
import { PRODUCT } from '../core/names';
import { faultIn } from '../core/schema';
import {
  assertReadable,
  bodyOf,
  DamagedItemError,
  encodeBody,
  getItem,
  internal,
  orDamage,
  putItem,
  type Table,
} from './table';

/** What the sweep and Deliver remember between invocations. Each item has one writer at a time. */
export class OwnItems {
  constructor(
    private readonly table: Table,
    private readonly onDamage: (error: DamagedItemError) => void,
  ) {}

  /** A damaged item counts as absent, so the next save replaces it. Without a schema, any JSON is sound. */
  async load<T = unknown>(sk: string, schema?: ZodMiniType<T>): Promise<T | undefined> {
    const item = await getItem(this.table, { pk: PRODUCT, sk });
    if (!item) return undefined;
    assertReadable(item);
    const found = orDamage(() => {
      const body = bodyOf(item);
      const fault = schema && faultIn(schema, body);
      return fault ? new DamagedItemError(item, fault) : (body as T);
    });
    if (!(found instanceof DamagedItemError)) return found;
    this.onDamage(found);
    return undefined;
  }

  async save(sk: string, value: unknown, expiresAt?: number): Promise<void> {
    await putItem(this.table, { pk: PRODUCT, sk, ...internal(expiresAt), body: encodeBody(value) });
  }
}
