/** What Deliver leaves in the table for `doctor` and `test-alert`, which may not read a secret. None of it holds an address. */

import * as z from 'zod/mini';
import { texts } from '../../core/schema';
import { DAY } from '../../core/time';
import { stableId } from '../format/ids';

/** What was wrong with a receiver's secret when it was last read. */
export const SECRET_FINDINGS = z.object({ problems: texts, notes: texts });
export type SecretFindings = z.infer<typeof SECRET_FINDINGS>;

/** Where a test alert was sent. `hasOwn` says whether its team has an address of its own. */
export const TEST_ROUTE = z.object({ route: z.optional(z.string()), hasOwn: z.boolean() });
export type TestRoute = z.infer<typeof TEST_ROUTE>;

/** Why a test alert's latest attempt failed. */
export const TEST_FAILURE = z.object({ reason: z.string() });

export const KEEP_TESTS_FOR = 2 * DAY;

export function secretKey(receiver: string): string {
  return `secret#${receiver}`;
}

export function testKey(part: 'route' | 'failure', receiver: string, alertId: string): string {
  return `test-${part}#${receiver}#${stableId(alertId)}`;
}
