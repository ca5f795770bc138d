/** Keeps an address within its receiver's quota. The default address has two groups: its alerts, and the watchdog's own alarms. */

import * as z from 'zod/mini';
import { OWN_ALARMS } from '../../core/names';
import { stableId } from '../format/ids';
import { type Quota, RetryError } from '../receiver';
import { DEFAULT_ROUTE } from '../routes';
import type { GroupContext } from './group-store';

/** When a group's latest posts were tried. The oldest comes first. */
export const TRIES = z.object({ tries: z.optional(z.array(z.number())) });

/**
 * Gives the group's tries with one more, or throws if that would be too many. Every try counts, since one with no answer
 * may have posted. The two groups can each miss one try that the other makes at that moment, so a quota leaves one spare.
 */
export async function withAnotherTry(
  { receiver, store }: GroupContext,
  { most, within }: Quota,
  tries: readonly number[] = [],
): Promise<number[]> {
  const pair = [stableId(DEFAULT_ROUTE), OWN_ALARMS.group].map((name) => `${receiver.name}#${name}`);
  const other = pair.includes(store.group) && pair.find((group) => group !== store.group);
  const theirs = other ? (await store.load(`relay#${other}`, TRIES, {}))?.tries : [];
  const oldest = [...tries, ...(theirs ?? [])].sort((a, b) => a - b).at(-most);
  const after = oldest === undefined ? 0 : oldest + within - Date.now();
  if (after > 0) throw new RetryError({ reason: `${receiver.label} would drop another post so soon.`, after });
  return [...tries, Date.now()].slice(-most);
}
