/** Writes the items that people query: a subject's records and timelines. */

import { type Answer, DELIVERED } from '../core/delivery';
import type { Effect } from '../core/effects';
import type { Caller } from '../core/inbox/inbox';
import { TTL_ATTRIBUTE } from '../core/names';
import type { Channel } from '../core/outbox';
import { type TimelineEntry, WatchRecord } from '../core/record';
import { ifValid } from '../core/schema';
import { type Subject, subjectKey } from '../core/subject';
import { DAY, iso, MINUTE, SECOND } from '../core/time';
import { deployedIdOf } from '../core/verdict';
import { type Item, putItem, queryAll, SCHEMA_VERSION, type Table, updateItem } from './table';

export function timelinePrefix(watchId: string | undefined): string {
  return `timeline#${watchId ?? 'subject'}#`;
}

export function nameKey(name: string): string {
  return `name#${name}`;
}

export class AuditChannel implements Channel {
  readonly name = 'audit';

  constructor(
    private readonly table: Table,
    private readonly subject: Subject,
    private readonly retention?: number,
    private readonly place?: Pick<WatchRecord, 'account' | 'region'>,
  ) {}

  accepts(effect: Effect): boolean {
    return effect.type === 'milestone' ? effect.milestone === 'opened' : effect.type !== 'message';
  }

  async deliver(effect: Effect, sequence: number): Promise<Answer> {
    if (effect.type === 'record') await this.put(this.watchItem(effect.record), sequence);
    if (effect.type === 'milestone') await this.put(this.nameItem(), sequence);
    if (effect.type === 'timeline')
      await this.put(this.timelineItem(effect.entry, String(sequence).padStart(9, '0')), sequence);
    return DELIVERED;
  }

  /** For an entry that did not come through the outbox, and so has an id in place of a sequence number. */
  addEntry(entry: TimelineEntry, id: string): Promise<void> {
    return this.put(this.timelineItem(entry, id), 0);
  }

  private async put(item: Item, sequence: number): Promise<void> {
    const whole = { pk: subjectKey(this.subject), schemaVersion: SCHEMA_VERSION, sequence, ...item };
    await putItem(this.table, whole, {
      // A write that is repeated or overtaken must not put an older record over a newer one.
      condition: 'attribute_not_exists(pk) OR (#sequence < :sequence AND schemaVersion <= :version)',
      values: { ':sequence': sequence, ':version': SCHEMA_VERSION },
    });
  }

  /** Lets a person find the subject by its name alone, without a Scan. */
  private nameItem(): Item {
    return { pk: nameKey(this.subject.name), sk: subjectKey(this.subject), type: 'name' };
  }

  private watchItem(record: WatchRecord): Item {
    return {
      sk: `watch#${record.completedAt}#${record.watchId}`,
      type: 'watch',
      ...record,
      account: this.place?.account,
      region: this.place?.region,
      month: record.completedAt.slice(0, 7),
      live: record.outcome ? undefined : 'watch',
      [TTL_ATTRIBUTE]: record.closedAt && this.expiry(record.closedAt, 0),
    };
  }

  private timelineItem(entry: TimelineEntry, suffix: string): Item {
    return {
      sk: `${timelinePrefix(entry.watchId)}${entry.at}#${suffix}`,
      type: 'timeline',
      ...entry,
      // A watch can stay open for 30 days, and its timeline must not go before it does.
      [TTL_ATTRIBUTE]: this.expiry(entry.at, 30 * DAY),
    };
  }

  private expiry(from: string, margin: number): number | undefined {
    return this.retention && Math.ceil((Math.max(Date.parse(from), Date.now()) + this.retention + margin) / SECOND);
  }
}

/** Whether the item is the record of the caller's deployment, and does not name that caller yet. */
export function lacksCaller(item: Item, { deploymentId, by }: Caller): boolean {
  const record = ifValid(WatchRecord, item);
  return record !== undefined && deployedIdOf(record) === deploymentId && record.deployedBy !== by;
}

/** Changes records in place, for subjects whose loop may have ended. */
export class RecordStore {
  constructor(private readonly table: Table) {}

  async nameCaller(subject: Subject, caller: Caller): Promise<void> {
    const items = await queryAll(this.table, {
      KeyConditionExpression: 'pk = :pk AND sk BETWEEN :from AND :to',
      ExpressionAttributeValues: {
        ':pk': subjectKey(subject),
        ':from': `watch#${iso(caller.at - MINUTE)}`,
        ':to': 'watch#~',
      },
      ConsistentRead: true,
    });
    for (const { pk, sk } of items.filter((item) => lacksCaller(item, caller))) {
      const key = { pk, sk };
      await updateItem(this.table, key, {
        update: caller.by ? 'SET deployedBy = :by' : 'REMOVE deployedBy',
        condition: 'schemaVersion <= :version',
        values: { ':version': SCHEMA_VERSION, ...(caller.by && { ':by': caller.by }) },
      });
    }
  }
}
