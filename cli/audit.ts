/** Reads the audit table. Everything is a Query, and streams. */

import { paginateQuery, type QueryCommandInput } from '@aws-sdk/lib-dynamodb';
import { needsTimeline, withVerdict } from '../lambda/core/inferred-verdict';
import type { LoopState } from '../lambda/core/loop-state';
import { isInForce, type Mute, readMute } from '../lambda/core/mute';
import { INDEX, TTL_ATTRIBUTE } from '../lambda/core/names';
import type { TimelineEntry, WatchRecord } from '../lambda/core/record';
import { parseSubjectKey, type Subject, subjectKey } from '../lambda/core/subject';
import { DAY, iso } from '../lambda/core/time';
import { nameKey, timelinePrefix } from '../lambda/store/audit';
import { decodeLoop } from '../lambda/store/state-item';
import { assertReadable, DamagedItemError, type Item, type Table } from '../lambda/store/table';
import { CliError } from './errors';
import { EXIT } from './exit-codes';
import { collect } from './iterables';
import type { FilterOptions } from './options';
import { teamOf } from './team-filter';

/** When ECS was launched. An adopted deployment can be much older than the stack, but not older than that. */
const EARLIEST = Date.UTC(2015, 3);
const MOST_MONTHS_AT_ONCE = 8;
const STORAGE_ATTRIBUTES = ['pk', 'sk', 'type', 'sequence', 'live', 'month', TTL_ATTRIBUTE];

async function* query({ client, name }: Table, input: Omit<QueryCommandInput, 'TableName'>): AsyncGenerator<Item> {
  try {
    for await (const { Items = [] } of paginateQuery({ client }, { TableName: name, ...input })) {
      for (const item of Items) {
        assertReadable(item);
        yield item;
      }
    }
  } catch (error) {
    if (error instanceof Error && error.name === 'ResourceNotFoundException')
      throw new CliError(`There is no table ${name} in this Region.`);
    throw error;
  }
}

function contentOf<T>(item: Item): T {
  return Object.fromEntries(Object.entries(item).filter(([name]) => !STORAGE_ATTRIBUTES.includes(name))) as T;
}

export function subjectOf({ subjectType, cluster, subject }: WatchRecord): Subject {
  return { type: subjectType, cluster, name: subject };
}

export async function subjectsNamed(table: Table, name: string): Promise<Subject[]> {
  const items = await collect(
    query(table, { KeyConditionExpression: 'pk = :pk', ExpressionAttributeValues: { ':pk': nameKey(name) } }),
  );
  return items.flatMap(({ sk }) => parseSubjectKey(String(sk)) ?? []);
}

function inMonth(table: Table, month: string, since: number, until: number): AsyncGenerator<Item> {
  return query(table, {
    IndexName: INDEX.byMonth.name,
    KeyConditionExpression: '#month = :month AND completedAt BETWEEN :since AND :until',
    ExpressionAttributeNames: { '#month': INDEX.byMonth.partitionKey },
    ExpressionAttributeValues: { ':month': month, ':since': iso(since), ':until': iso(until) },
    ScanIndexForward: false,
  });
}

/** Most months since `EARLIEST` are empty, so after empty ones more are asked for at once. */
async function* inMonths(table: Table, since: number, until: number): AsyncGenerator<Item> {
  const months: AsyncGenerator<Item>[] = [];
  const month = new Date(`${iso(until).slice(0, 7)}-01T00:00Z`);
  for (; iso(month.getTime()).slice(0, 7) >= iso(since).slice(0, 7); month.setUTCMonth(month.getUTCMonth() - 1))
    months.push(inMonth(table, iso(month.getTime()).slice(0, 7), since, until));
  for (let atOnce = 1; months.length > 0; ) {
    const begun = await Promise.all(months.splice(0, atOnce).map(async (rest) => ({ head: await rest.next(), rest })));
    atOnce = begun.every(({ head }) => head.done) ? Math.min(2 * atOnce, MOST_MONTHS_AT_ONCE) : 1;
    for (const { head, rest } of begun) {
      if (!head.done) yield head.value;
      yield* rest;
    }
  }
}

/** The subject of each watch, newest first. */
export async function* watchedSubjects(table: Table): AsyncGenerator<Subject> {
  for await (const item of inMonths(table, EARLIEST, Date.now() + DAY)) yield subjectOf(contentOf<WatchRecord>(item));
}

function passes(watch: WatchRecord, { cluster, team, outcome, result, early, alerted }: FilterOptions): boolean {
  const isOutcome = !outcome || (watch.outcome ?? 'open') === outcome;
  return (
    (!cluster || watch.cluster === cluster) &&
    (!team || teamOf(watch) === team) &&
    isOutcome &&
    (!result || watch.result === result) &&
    (!early || watch.early === true) &&
    (!alerted || watch.alertsRaised?.length > 0)
  );
}

export function matches(watch: WatchRecord, filter: FilterOptions): boolean {
  return passes(watch, filter) && (!filter.verdict || watch.verdict === filter.verdict);
}

async function withInferredVerdict(table: Table, record: WatchRecord): Promise<WatchRecord> {
  const entries = needsTimeline(record) ? await collect(timeline(table, subjectOf(record), record.watchId)) : [];
  return withVerdict(record, entries);
}

/** Newest first. `onRead` is given each record that is read, whether or not it passes. */
export async function* watches(
  table: Table,
  subject: Subject | undefined,
  filter: FilterOptions = {},
  onRead?: (record: WatchRecord) => void,
): AsyncGenerator<WatchRecord> {
  if ((filter.since ?? 0) > (filter.until ?? Infinity))
    throw new CliError('--since is later than --until.', EXIT.usage);
  const since = Math.max(EARLIEST, filter.since ?? 0);
  const until = Math.min(Date.now() + DAY, filter.until ?? Infinity);
  if (since > until) return;
  const items = subject
    ? query(table, {
        KeyConditionExpression: 'pk = :pk AND sk BETWEEN :since AND :until',
        ExpressionAttributeValues: {
          ':pk': subjectKey(subject),
          ':since': `watch#${iso(since)}`,
          ':until': `watch#${iso(until)}$`,
        },
        ScanIndexForward: false,
      })
    : inMonths(table, since, until);
  for await (const item of items) {
    const record = contentOf<WatchRecord>(item);
    onRead?.(record);
    if (!passes(record, filter)) continue;
    const watch = await withInferredVerdict(table, record);
    if (matches(watch, filter)) yield watch;
  }
}

/** Oldest first. With no watch, the entries about the subject itself. */
export async function* timeline(
  table: Table,
  subject: Subject,
  watchId: string | undefined,
): AsyncGenerator<TimelineEntry> {
  const values = { ':pk': subjectKey(subject), ':prefix': timelinePrefix(watchId) };
  const items = query(table, {
    KeyConditionExpression: 'pk = :pk AND begins_with(sk, :prefix)',
    ExpressionAttributeValues: values,
  });
  for await (const item of items) yield contentOf<TimelineEntry>(item);
}

function live(table: Table, kind: 'watch' | 'loop' | 'mute'): Promise<Item[]> {
  return collect(
    query(table, {
      IndexName: INDEX.live.name,
      KeyConditionExpression: 'live = :kind',
      ExpressionAttributeValues: { ':kind': kind },
    }),
  );
}

export async function openWatches(table: Table): Promise<WatchRecord[]> {
  return (await live(table, 'watch')).map((item) => withVerdict(contentOf<WatchRecord>(item)));
}

export async function mutesInForce(table: Table): Promise<{ subject: Subject; mute: Mute & { until: number } }[]> {
  return (await live(table, 'mute')).flatMap((item) => {
    const subject = parseSubjectKey(String(item.pk));
    const mute = readMute(item.mute, Date.now());
    return subject && isInForce(mute, Date.now()) ? [{ subject, mute }] : [];
  });
}

/** A watch's timeline, led by the mute that was already in force when it opened. */
export async function timelineWithMute(table: Table, watch: WatchRecord): Promise<TimelineEntry[]> {
  const [own, ofSubject] = await Promise.all(
    [watch.watchId, undefined].map((watchId) => collect(timeline(table, subjectOf(watch), watchId))),
  );
  const last = ofSubject?.findLast(({ entry, at }) => ['muted', 'unmuted'].includes(entry) && at < watch.openedAt);
  const isMissing =
    last?.until && last.until > watch.openedAt && !own?.some(({ entry, at }) => entry === 'muted' && at === last.at);
  return [...(isMissing ? [last] : []), ...(own ?? [])];
}

export interface RunningLoops {
  readonly loops: readonly LoopState[];
  /** What is wrong with each state item that could not be read. */
  readonly damaged: readonly string[];
}

export async function runningLoops(table: Table): Promise<RunningLoops> {
  const loops: LoopState[] = [];
  const damaged: string[] = [];
  for (const item of await live(table, 'loop')) {
    try {
      loops.push(decodeLoop(item));
    } catch (error) {
      if (!(error instanceof DamagedItemError)) throw error;
      damaged.push(error.message);
    }
  }
  return { loops, damaged };
}
