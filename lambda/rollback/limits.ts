/** How often a stack may roll back. */

import * as z from 'zod/mini';
import { text, time } from '../core/schema';
import { HOUR, MINUTE } from '../core/time';
import { lasting } from '../core/words';

const ONCE_PER_SERVICE_IN = 6 * HOUR;
const MOST_PER_STACK = 3;
const STACK_WINDOW = 10 * MINUTE;

/** A rollback that was allowed. It counts regardless of its outcome, since a call that seems to fail may have been taken. */
export const AllowedRollback = z.object({
  subject: text,
  watchId: text,
  /** The latest time at which its call can have been made. */
  until: time,
});
export type AllowedRollback = z.infer<typeof AllowedRollback>;

/** The list to store, with `wanted` added, or the reason for refusing it. Repeating a request that was allowed is safe. */
export function withAllowedRollback(
  allowed: readonly AllowedRollback[],
  wanted: AllowedRollback,
  now: number,
): readonly AllowedRollback[] | string {
  const recent = allowed.filter(({ until }) => until + ONCE_PER_SERVICE_IN > now);
  const own = recent.find(({ subject }) => subject === wanted.subject);
  if (own?.watchId === wanted.watchId) return allowed;
  if (own) return `The service has had its one automatic rollback in ${lasting(ONCE_PER_SERVICE_IN)}.`;
  if (recent.filter(({ until }) => until + STACK_WINDOW > now).length >= MOST_PER_STACK)
    return `${MOST_PER_STACK} other services have had an automatic rollback within ${lasting(STACK_WINDOW)}. So many failures point to a cause outside the deployments.`;
  return [...recent, wanted];
}
