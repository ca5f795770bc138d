/** Check's part in automatic rollback. */

import type { LoopState } from '../core/loop-state';
import { rehearse } from '../rollback/automatic';
import type { RequestStatus } from '../rollback/follow';
import type { RollbackRequest } from '../rollback/request';
import type { CheckRuntime } from './runtime';
import { logger } from './telemetry';

const UNREAD: RequestStatus = { type: 'unread' };

/** A failed read must not hold up the check's alerts. */
export async function readRequestStatus(
  { rollbacks }: CheckRuntime,
  { state, rollback }: LoopState,
): Promise<RequestStatus> {
  if (!rollback?.pending) return UNREAD;
  return rollbacks.progress(state.subject, rollback.pending).catch((error: unknown) => {
    logger.warn("A rollback's outcome could not be read", { error });
    return UNREAD;
  });
}

/** Tries once, and not through the outbox, which can deliver a day late. A lost request expires, which is then reported. */
export async function sendRequest(
  runtime: CheckRuntime,
  committed: LoopState,
  { mode }: RollbackRequest,
  deadline: number,
): Promise<void> {
  try {
    await (mode === 'on' ? runtime.requestRollback(committed.state.subject) : rehearse(runtime, committed, deadline));
  } catch (error) {
    logger.error('A request for a rollback may have been lost', { error });
  }
}
