/** Keeps a damaged state item aside, and gathers what is left of its subject. */

import { createHash } from 'node:crypto';
import { inspect } from 'node:util';
import { PRODUCT } from '../core/names';
import { Outbox } from '../core/outbox';
import { TimelineEntry, WatchRecord } from '../core/record';
import { ifValid, list } from '../core/schema';
import { parseSubjectKey, type Subject, subjectKey } from '../core/subject';
import { iso } from '../core/time';
import { type SubjectState, Trigger } from '../core/watch';
import { timelinePrefix } from './audit';
import type { Remains } from './rebuild';
import { FURTHEST_AHEAD, faultInState, hasTimeAhead, upgradedBody } from './state-item';
import {
  DamagedItemError,
  type Item,
  isObject,
  orDamage,
  putItem,
  queryAll,
  SCHEMA_VERSION,
  type Table,
} from './table';

/** The same for the same item, so a repair that is tried many times leaves one copy. */
function digestOf(item: Item): string {
  const whole = inspect(item, { sorted: true, depth: null, maxArrayLength: null, maxStringLength: null });
  return createHash('sha256').update(whole).digest('hex').slice(0, 16);
}

/** The item is nested, which keeps the copy out of every index. All copies share a partition, for `status` to query. */
export async function keepAside(table: Table, item: Item, fault: string, now: number): Promise<void> {
  await putItem(table, {
    pk: PRODUCT,
    sk: `damaged#${item.pk}#${digestOf(item)}`,
    type: 'damaged',
    schemaVersion: SCHEMA_VERSION,
    subjectKey: item.pk,
    keptAt: iso(now),
    fault,
    item,
  });
}

/** The subjects whose state was kept aside after `time`. */
export async function repairsSince(table: Table, time: number): Promise<Subject[]> {
  const copies = await queryAll(table, {
    KeyConditionExpression: 'pk = :pk AND begins_with(sk, :prefix)',
    FilterExpression: 'keptAt > :time',
    ProjectionExpression: 'subjectKey',
    ExpressionAttributeValues: { ':pk': PRODUCT, ':prefix': 'damaged#', ':time': iso(time) },
  });
  return copies.flatMap(({ subjectKey }) => parseSubjectKey(String(subjectKey)) ?? []);
}

/** A `blind` alert is on the timeline of the watch that was newest at the time, which may have closed since. */
const NEWEST_TIMELINES = 3;

/** Empty if the body cannot be decoded, or belongs to another subject. */
function usableBody(item: Item): Item {
  const body = orDamage(() => upgradedBody(item));
  if (body instanceof DamagedItemError) return {};
  const named = isObject(body.state) && body.state.subject;
  return isObject(named) && `${named.type}#${named.cluster}/${named.name}` !== item.pk ? {} : body;
}

function soundParts(item: Item, now: number): Pick<Remains, 'owner' | 'state' | 'triggers' | 'outbox'> {
  const body = usableBody(item);
  const state = faultInState(body.state, item.pk) ? undefined : (body.state as SubjectState);
  const stored = ifValid(list(Trigger), isObject(body.state) && body.state.triggers) ?? [];
  return {
    owner: [body.owner, item.owner].find((owner): owner is string => typeof owner === 'string'),
    state: state && !hasTimeAhead(state, now) ? state : undefined,
    triggers: stored.filter(({ receivedAt }) => receivedAt <= now + FURTHEST_AHEAD),
    outbox: ifValid(Outbox, body.outbox),
  };
}

export async function readRemains(table: Table, subject: Subject, damaged: Item, now: number): Promise<Remains> {
  const under = (prefix: string): Promise<Item[]> =>
    queryAll(table, {
      KeyConditionExpression: 'pk = :pk AND begins_with(sk, :prefix)',
      ExpressionAttributeValues: { ':pk': subjectKey(subject), ':prefix': prefix },
      ConsistentRead: true,
    });
  const sequenceOf = ({ sequence }: Item): number => (Number.isSafeInteger(sequence) ? Number(sequence) : 0);

  const records = (await under('watch#')).flatMap((item) => ifValid(WatchRecord, item) ?? []);
  const wanted = records.filter(({ outcome }, index) => !outcome || index >= records.length - NEWEST_TIMELINES);
  const watchIds = [undefined, ...wanted.map(({ watchId }) => watchId)];
  const entryItems = (await Promise.all(watchIds.map((id) => under(timelinePrefix(id))))).flat();
  return {
    subject,
    ...soundParts(damaged, now),
    records,
    entries: entryItems
      .sort((a, b) => sequenceOf(a) - sequenceOf(b))
      .flatMap((item) => ifValid(TimelineEntry, item) ?? []),
  };
}
