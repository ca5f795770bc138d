import { PRODUCT } from '../../lambda/core/names';
import type { WatchRecord } from '../../lambda/core/record';
import { SWEEP_ITEM } from '../../lambda/core/sweep-progress';
import { iso } from '../../lambda/core/time';
import { encodeBody, SCHEMA_VERSION } from '../../lambda/store/table';

/** The item that a sweep leaves, for `put` on a still site. */
export function sweepItem(ranAt = Date.now(), sweepEvery?: number) {
  const body = encodeBody({ ranAt, sweepEvery, failures: [] });
  return { pk: PRODUCT, sk: SWEEP_ITEM, type: 'internal', schemaVersion: SCHEMA_VERSION, body };
}

/** The record of a deployment of `prod/NAME` that converged, with no `account` or `region`, as a released stack wrote it. */
export function watchItem(subject: string, time: number, changes: object = {}) {
  const [at, watchId] = [iso(time), `ecs-svc/${time}`];
  return {
    ...{ pk: `service#prod/${subject}`, sk: `watch#${at}#${watchId}`, type: 'watch', schemaVersion: 1 },
    ...{ subjectType: 'service', cluster: 'prod', subject, watchId, month: at.slice(0, 7) },
    ...{ openedAt: at, completedAt: at, closedAt: at, alertsRaised: [], alertsOpen: [] },
    ...{ result: 'succeeded', outcome: 'converged', verdict: 'good', ...changes },
  };
}

/** A record as the commands read it: of a deployment of prod/web that converged. */
export const recordAt = (time: number, changes: Partial<WatchRecord> = {}) =>
  watchItem('web', time, { verdict: undefined, ...changes }) as WatchRecord;
