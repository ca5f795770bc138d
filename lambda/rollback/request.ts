/** What the loop and the Rollback function tell each other, through the table. */

import * as z from 'zod/mini';
import { counter, maybe, maybeFlag, maybeText, text, texts, time } from '../core/schema';
import { ACTS_WITHIN } from '../core/settings/runtime';

/** The alert that led to a decision, and the deployment that it blames. */
export const RollbackGrounds = z.object({
  watch: z.object({ id: text, serial: counter }),
  revisionId: text,
  taskDefinition: maybeText,
  startedAt: time,
  kind: text,
  cause: text,
  alertAt: time,
  /** What `rollback --to` would take, where a person could still go back. */
  wayBack: maybeText,
  /** A sentence for each revision that the way back passes over. */
  passedOver: maybe(texts),
});
export type RollbackGrounds = z.infer<typeof RollbackGrounds>;

export const RollbackRequest = z.extend(RollbackGrounds, { mode: z.enum(['dry-run', 'on']) });
export type RollbackRequest = z.infer<typeof RollbackRequest>;

export function expiryOf({ alertAt }: RollbackGrounds): number {
  return alertAt + ACTS_WITHIN;
}

/** The task definition that a plan goes back to. */
const Destination = z.object({
  taskDefinition: text,
  isCopy: z.boolean(),
  isPinned: maybeFlag,
  alsoDiffers: texts,
});
export type Destination = z.infer<typeof Destination>;

export const RollbackOutcome = z.union([
  z.object({ type: z.literal('rehearsed'), to: Destination }),
  z.object({ type: z.literal('sent'), to: Destination, deployed: text }),
  // `registered` is the ARN of a copy that was made before the attempt ended.
  z.object({ type: z.enum(['declined', 'failed', 'unknown']), why: text, registered: maybeText }),
]);
export type RollbackOutcome = z.infer<typeof RollbackOutcome>;

/** A service's part in automatic rollback, kept beside its watches because a watch can close before the outcome is reported. */
export const RollbackState = z.object({
  /** The request whose outcome has not been reported yet. */
  pending: maybe(RollbackRequest),
  /** The latest watches that had a request, and those that were told why they had none. */
  requested: texts,
  declined: texts,
});
export type RollbackState = z.infer<typeof RollbackState>;
