/** The claims and outcomes of automatic rollbacks. Their keys share a prefix, so that IAM can keep the function to them. */

import { randomUUID } from 'node:crypto';
import { ROLLBACK_KEY_PREFIX } from '../core/names';
import { list } from '../core/schema';
import { type Subject, subjectKey } from '../core/subject';
import { DAY } from '../core/time';
import { WATCH_LIFETIME } from '../core/watch';
import type { RequestStatus } from '../rollback/follow';
import { AllowedRollback, withAllowedRollback } from '../rollback/limits';
import { expiryOf, RollbackOutcome, type RollbackRequest } from '../rollback/request';
import { assertReadable, getItem, type Item, internal, putItem, putNextVersion, type Table } from './table';

const MOST_ATTEMPTS = 8;

function claimKey(subject: Subject, { mode, watch }: RollbackRequest): { pk: string; sk: string } {
  return { pk: ROLLBACK_KEY_PREFIX + subjectKey(subject), sk: `${mode}#${watch.id}` };
}

/** A claim outlives its watch, so a rebuilt state cannot roll the same deployment back again. */
function claimItem(subject: Subject, request: RollbackRequest): Item {
  return { ...claimKey(subject, request), ...internal(request.alertAt + WATCH_LIFETIME + DAY) };
}

/** A dry run has claims and limits of its own, so it uses up none that a real rollback needs. */
export class RollbackStore {
  constructor(private readonly table: Table) {}

  /** True for one caller per deployment. The token lets the SDK's retry of a write whose reply was lost succeed. */
  claim(subject: Subject, request: RollbackRequest): Promise<boolean> {
    const token = randomUUID();
    const condition = 'attribute_not_exists(pk) OR claimedBy = :token';
    const item = { ...claimItem(subject, request), claimedBy: token };
    return putItem(this.table, item, { condition, values: { ':token': token } });
  }

  async finish(subject: Subject, request: RollbackRequest, result: RollbackOutcome): Promise<void> {
    await putItem(this.table, { ...claimItem(subject, request), rollbackOutcome: result });
  }

  async progress(subject: Subject, request: RollbackRequest): Promise<RequestStatus> {
    const item = await getItem(this.table, claimKey(subject, request));
    if (!item) return { type: 'unclaimed' };
    return RollbackOutcome.safeParse(item.rollbackOutcome).data ?? { type: 'claimed' };
  }

  /** Counts the request against the limits of its service and of the stack, or says why they refuse it. */
  async countAgainstLimits(subject: Subject, request: RollbackRequest, now: number): Promise<string | undefined> {
    const key = { pk: `${ROLLBACK_KEY_PREFIX}stack`, sk: request.mode };
    const wanted = { subject: subjectKey(subject), watchId: request.watch.id, until: expiryOf(request) };
    for (let attempt = 0; attempt < MOST_ATTEMPTS; attempt += 1) {
      const item = await getItem(this.table, key);
      if (item) assertReadable(item);
      const before = item ? list(AllowedRollback).safeParse(item.turns).data : [];
      if (!before)
        return `The record of recent rollbacks is damaged. Delete the item ${key.pk} ${key.sk} from the table.`;
      const after = withAllowedRollback(before, wanted, now);
      if (typeof after === 'string') return after;
      if (after === before) return undefined;
      const version = typeof item?.version === 'number' ? item.version : 0;
      if (await putNextVersion(this.table, { ...key, ...internal(), turns: after }, version)) return undefined;
    }
    return 'The record of recent rollbacks kept changing.';
  }
}

export type Rollbacks = Pick<RollbackStore, 'claim' | 'finish' | 'progress' | 'countAgainstLimits'>;
