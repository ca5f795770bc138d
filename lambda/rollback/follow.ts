/** One check's part in automatic rollback: it reports the outcome of the last request, and decides on a new one. */

import type { Trouble } from '../alerts/lifecycle';
import type { Effect } from '../core/effects';
import { type JudgeSettings, policyOf } from '../core/policy';
import { SECOND } from '../core/time';
import type { SubjectState } from '../core/watch';
import type { ServiceMemory, ServiceState } from '../service/state';
import { decideRollback } from './decide';
import { noticeEffects } from './notice';
import { expiryOf, type RollbackOutcome, type RollbackRequest, type RollbackState } from './request';

/** Long enough for a call that starts just before the expiry to time out, and for its outcome to be stored. */
const OUTCOME_DUE_AFTER_EXPIRY = 30 * SECOND;
const POLL_EVERY = 15 * SECOND;
const WATCHES_KEPT = 10;

/** What the table holds of a request. */
export type RequestStatus = RollbackOutcome | { readonly type: 'unclaimed' | 'claimed' | 'unread' };

interface RollbackCheck {
  readonly after: ServiceState;
  readonly troubles: readonly Trouble[];
  readonly rollback: RollbackState | undefined;
  /** The status of the pending request. */
  readonly progress: RequestStatus;
  readonly settings: JudgeSettings;
  readonly now: number;
}

export interface FollowedRollback {
  readonly rollback?: RollbackState;
  readonly effects: readonly Effect[];
  /** To be sent once the state that holds it has been committed. */
  readonly request?: RollbackRequest;
  readonly nextLookAt?: number;
}

export function followRollback(check: RollbackCheck): FollowedRollback {
  const { after, troubles, progress, settings, now } = check;
  const { rollback: mode = 'off' } = settings;
  const policy = policyOf(after, settings);
  const tell = (request: RollbackRequest, outcome: RollbackOutcome): Effect[] =>
    noticeEffects(after.subject, request, outcome, policy, now);

  const { pending, requested = [], declined = [] } = check.rollback ?? {};
  const outcome = pending && outcomeOf(pending, progress, now);
  const effects = pending && outcome ? tell(pending, outcome) : [];
  const rollback = { pending: outcome ? undefined : pending, requested, declined };
  const nextLookAt = rollback.pending && now + POLL_EVERY;

  const decision = decideRollback({ after, troubles, rollback, policy, now });
  if (mode === 'off' || !decision) return { rollback: check.rollback && rollback, effects, nextLookAt };
  const request = { ...decision.grounds, mode };
  const including = (ids: readonly string[]): string[] => [...ids, request.watch.id].slice(-WATCHES_KEPT);
  if (decision.whyNot !== undefined) {
    return {
      rollback: { ...rollback, declined: including(declined) },
      effects: [...effects, ...tell(request, { type: 'declined', why: decision.whyNot })],
      nextLookAt,
    };
  }
  return {
    rollback: { pending: request, requested: including(requested), declined },
    effects,
    request,
    nextLookAt: now + POLL_EVERY,
  };
}

/** Remembers which task definition a rollback copied. The copy has a new revision number, so no read shows that it is a revert. */
export function withCopyNoted(state: SubjectState, progress: RequestStatus): SubjectState {
  if (progress.type !== 'sent' || !progress.to.isCopy || !state.memory) return state;
  const lastCopy = { taskDefinition: progress.deployed, of: progress.to.taskDefinition };
  return { ...state, memory: { ...(state.memory as ServiceMemory), lastCopy } };
}

function outcomeOf(request: RollbackRequest, progress: RequestStatus, now: number): RollbackOutcome | undefined {
  if ('why' in progress || 'to' in progress) return progress;
  if (now < expiryOf(request) + OUTCOME_DUE_AFTER_EXPIRY) return undefined;
  // No call is made without a claim, or after the expiry.
  if (progress.type === 'unclaimed' || request.mode === 'dry-run')
    return { type: 'failed', why: 'The request expired before it could be carried out.' };
  return { type: 'unknown', why: 'The outcome is unknown: the Rollback function left none that could be read.' };
}
