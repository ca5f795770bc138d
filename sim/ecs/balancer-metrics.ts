/** The metrics of `AWS/ApplicationELB`. A minute in which nothing was counted has no point. */

import { millis } from '../duration';
import type { Account } from './account';
import type { Served } from './traffic';

/** A minute's counts arrive bit by bit between these times from its start. */
const FIRST_SEEN_AFTER = millis('1m');
const COMPLETE_AFTER = millis('3m');

export type Statistics = Partial<Record<'Sum' | 'Maximum' | 'Average' | 'p90', number>>;

/** A request counts only if the balancer could choose a target for it. */
const COUNTS: Readonly<Record<string, (served: Served) => number>> = {
  RequestCount: ({ group, requests }) => (group ? requests : 0),
  HTTPCode_Target_2XX_Count: ({ successes }) => successes,
  HTTPCode_Target_4XX_Count: ({ clientErrors }) => clientErrors,
  HTTPCode_Target_5XX_Count: ({ errors }) => errors,
  HTTPCode_ELB_5XX_Count: ({ balancerErrors }) => balancerErrors,
};

export const answered = ({ successes, clientErrors, errors }: Served): number => successes + clientErrors + errors;

export function total(parts: readonly Served[], count: (served: Served) => number): number {
  return parts.reduce((sum, part) => sum + count(part), 0);
}

/** In seconds, of the requests that a target answered. The slowest part that has a tenth of them gives the percentile. */
function responseTime(parts: readonly Served[]): Statistics | undefined {
  const count = total(parts, answered);
  if (count === 0) return undefined;
  const p90Ms = Math.max(...parts.filter((part) => answered(part) >= count / 10).map((part) => part.p90Ms));
  return { Average: total(parts, (part) => answered(part) * part.meanMs) / count / 1000, p90: p90Ms / 1000 };
}

export function shareArrived({ context }: Account, minute: number): number {
  return Math.min(1, (context.now() - minute - FIRST_SEEN_AFTER) / (COMPLETE_AFTER - FIRST_SEEN_AFTER));
}

/** Gives each minute of one metric. */
export function balancerStatistics(
  account: Account,
  name: string,
  { LoadBalancer, TargetGroup, ...others }: Readonly<Record<string, string>>,
): (minute: number) => Statistics | undefined {
  const exists = Object.keys(others).length === 0 && !(TargetGroup && name === 'HTTPCode_ELB_5XX_Count');
  if (!exists || !LoadBalancer?.startsWith('app/')) return () => undefined;
  const traffics = account.allTraffic.filter(
    ({ entrance }) => 'balancer' in entrance && entrance.balancer === LoadBalancer,
  );
  const groups = new Set<Served['group']>(account.targetGroups.filter(({ arn }) => arn.endsWith(`:${TargetGroup}`)));
  return (minute) => {
    const arrived = shareArrived(account, minute);
    if (arrived <= 0) return undefined;
    const parts: Served[] = [];
    for (const traffic of traffics) {
      for (const part of traffic.servedIn(minute)) if (!TargetGroup || groups.has(part.group)) parts.push(part);
    }
    if (name === 'TargetResponseTime') return responseTime(parts);
    const Sum = Math.floor(arrived * total(parts, COUNTS[name] ?? (() => 0)));
    return Sum > 0 ? { Sum } : undefined;
  };
}
