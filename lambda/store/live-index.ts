import { INDEX } from '../core/names';
import { parseSubjectKey, type Subject } from '../core/subject';
import { iso } from '../core/time';
import { FURTHEST_AHEAD } from './state-item';
import { type Item, queryAll, type Table } from './table';

function keysOfLive(table: Table, live: 'loop' | 'watch', filter?: string, values?: Item): Promise<Item[]> {
  return queryAll(table, {
    IndexName: INDEX.live.name,
    KeyConditionExpression: 'live = :live',
    FilterExpression: filter,
    ProjectionExpression: 'pk, firstLookDueSince',
    ExpressionAttributeValues: { ':live': live, ...values },
  });
}

/** The loops that should have checked before `time`, and those whose `dueAt` is missing or cannot be true. */
export async function loopsDueBefore(table: Table, time: number): Promise<Subject[]> {
  const values = { ':time': iso(time), ':furthest': iso(time + FURTHEST_AHEAD) };
  const items = await keysOfLive(table, 'loop', 'NOT (dueAt BETWEEN :time AND :furthest)', values);
  return items.flatMap(({ pk }) => parseSubjectKey(String(pk)) ?? []);
}

export interface WaitingLoop {
  readonly subject: Subject;
  /** Sorts the loops by when they began to wait. */
  readonly position: string;
}

export async function loopsAwaitingFirstLook(table: Table): Promise<WaitingLoop[]> {
  const items = await keysOfLive(table, 'loop', 'firstLookDueSince BETWEEN :zero AND :furthest', {
    ':zero': 0,
    ':furthest': Date.now() + FURTHEST_AHEAD,
  });
  return items
    .flatMap(({ pk, firstLookDueSince }) => {
      const subject = parseSubjectKey(String(pk));
      return subject ? [{ subject, position: `${iso(Number(firstLookDueSince))} ${pk}` }] : [];
    })
    .sort((a, b) => (a.position < b.position ? -1 : 1));
}

export async function countOpenWatches(table: Table): Promise<number> {
  return (await keysOfLive(table, 'watch')).length;
}
