import * as z from 'zod/mini';
import type { AlarmFiring } from '../core/inbox/concerns';
import { PRODUCT, TTL_ATTRIBUTE } from '../core/names';
import { parseSubjectKey, type Subject, subjectKey } from '../core/subject';
import { DAY, iso, SECOND } from '../core/time';
import { type Condition, getItem, SCHEMA_VERSION, type Table, updateItem } from './table';

/** Long enough that the alarms of a service that is deployed now and then are known before its first look. */
const KEPT_FOR = 30 * DAY;
const SURVEY_EVERY = 30 * SECOND;

const SURVEY = { pk: PRODUCT, sk: 'alarm-survey' };
const SET_INTERNAL = 'SET #type = :type, schemaVersion = :version';
const INTERNAL = { ':type': 'internal', ':version': SCHEMA_VERSION };

const Followers = z.object({ followers: z.set(z.string()) });
const LastFiring = z.object({ firedAt: z.number(), reason: z.string(), evaluatedFrom: z.nullish(z.number()) });

/**
 * An alarm's event names no service, so each alarm has an item with the services that follow it and its last firing. Either
 * write returns the other's value, so a firing reaches a follower whichever of the two comes first.
 */
export class AlarmFollowers {
  constructor(private readonly table: Table) {}

  /** Adds followers, and gives the alarm's last firing. */
  async follow(alarm: string, subjects: readonly Subject[]): Promise<AlarmFiring | undefined> {
    const values = { ':subjects': new Set(subjects.map(subjectKey)) };
    const last = LastFiring.safeParse(await this.update(alarm, ' ADD followers :subjects', { values })).data;
    if (!last) return undefined;
    const { firedAt: at, evaluatedFrom, reason } = last;
    return { alarm, at, evaluatedFrom: evaluatedFrom ?? undefined, reason: reason || undefined };
  }

  /** Gives the alarm's followers. Events come in any order, and an older firing does not replace a newer one. */
  async noteFiring({ alarm, at, evaluatedFrom, reason = '' }: AlarmFiring): Promise<Subject[]> {
    const written = await this.update(alarm, ', firedAt = :at, evaluatedFrom = :from, reason = :reason', {
      condition: 'NOT attribute_type(firedAt, :number) OR firedAt <= :at',
      values: { ':at': at, ':from': evaluatedFrom ?? null, ':reason': reason, ':number': 'N' },
    });
    const item = written ?? (await getItem(this.table, keyOf(alarm)));
    return [...(Followers.safeParse(item).data?.followers ?? [])].flatMap((key) => parseSubjectKey(key) ?? []);
  }

  /** Lets one caller at a time survey services for their alarms, and gives the position that the survey has reached. */
  async beginSurvey(): Promise<string | undefined> {
    const now = Date.now();
    const before = await updateItem(this.table, SURVEY, {
      update: `${SET_INTERNAL}, beganAt = :now`,
      condition: 'NOT (beganAt BETWEEN :from AND :to)',
      values: { ...INTERNAL, ':now': now, ':from': now - SURVEY_EVERY, ':to': now + SURVEY_EVERY },
      returns: 'ALL_OLD',
    });
    const position = String(before?.position);
    // A position begins with its time, so one that is missing or damaged sorts after the present.
    return before && (position < iso(now) ? position : '');
  }

  async noteSurveyed(position: string): Promise<void> {
    await updateItem(this.table, SURVEY, { update: 'SET #position = :position', values: { ':position': position } });
  }

  /** `more` continues the expression, which renews the item's expiry. */
  private update(alarm: string, more: string, { condition, values }: Condition): Promise<unknown> {
    return updateItem(this.table, keyOf(alarm), {
      update: `${SET_INTERNAL}, ${TTL_ATTRIBUTE} = :expiry${more}`,
      condition,
      values: { ...INTERNAL, ':expiry': Math.ceil((Date.now() + KEPT_FOR) / SECOND), ...values },
      returns: 'ALL_NEW',
    });
  }
}

function keyOf(alarm: string): { pk: string; sk: string } {
  return { pk: `alarm#${alarm}`, sk: 'followers' };
}
