/** Whether an alert that has just opened calls for an automatic rollback. What needs fresh reads is in `last-look.ts`. */

import { type AlertDefinition, canCure, causeNamed } from '../alerts/alert';
import type { Trouble } from '../alerts/lifecycle';
import type { Tags } from '../core/names';
import { isSubjectMuted, type Policy } from '../core/policy';
import { OPT_IN_TAG } from '../core/settings/runtime';
import { Clock } from '../core/time';
import { isInWindow, newestOf } from '../service/phase';
import type { DeploymentWatch, ServiceState } from '../service/state';
import { historyOf, lastWell, nameToChoose, passedOverText, whyNotOneStep } from './history';
import type { RollbackGrounds, RollbackState } from './request';

interface Decision {
  readonly grounds: RollbackGrounds;
  /** Absent where a rollback is to be requested. */
  readonly whyNot?: string;
}

interface DecisionFacts {
  /** The service's state after one check. */
  readonly after: ServiceState;
  /** The problems that this check was the first to find. */
  readonly troubles: readonly Trouble[];
  readonly rollback: RollbackState;
  readonly policy: Policy;
  readonly now: number;
}

/** Undefined if there is nothing to do or to say. A deployment that was declined once can still get a request later. */
export function decideRollback(facts: DecisionFacts): Decision | undefined {
  const { after, troubles, rollback, policy } = facts;
  const watch = newestOf(after);
  if (!policy.rollback || !watch) return undefined;
  const decisions = troubles.flatMap((trouble) => decideOn(trouble, watch, facts) ?? []);
  return (
    decisions.find(({ whyNot }) => whyNot === undefined) ??
    decisions.find(({ grounds }) => !rollback.declined.includes(grounds.watch.id))
  );
}

/** `watch` is that of the newest deployment that has ended. */
function decideOn(trouble: Trouble, watch: DeploymentWatch, facts: DecisionFacts): Decision | undefined {
  const { after, rollback, now } = facts;
  const { memory } = after;
  const { id, serial } = trouble.watch ?? {};
  if (trouble.alert.goingBack !== 'automatic' || !id || !serial || rollback.requested.includes(id)) return undefined;
  const [blamed] = trouble.blames;
  // Before success, rolling back is up to ECS. And an earlier deployment's trouble may be what this one has fixed.
  const isInherited = blamed && blamed !== memory?.rollout?.id && trouble.goingBack !== 'never';
  // A revert is the fix for the earlier trouble, whose last minutes are still being read.
  const isBlamed = blamed === watch.id || (isInherited && !watch.revertOf);
  if (!isBlamed) return undefined;

  const history = memory ? historyOf(memory) : [];
  const choice = lastWell(history, watch.target.revision.id);
  const newer = memory?.rollout && 'A newer deployment has started, which may be a fix.';
  const noCure = whyNoCure(trouble);
  const isOffered = choice.to && watch.result === 'succeeded' && !noCure && !newer;
  const { target, deployment, completedAt } = watch;
  return {
    grounds: {
      watch: { id, serial },
      revisionId: target.revision.id,
      taskDefinition: target.revision.taskDefinition,
      startedAt: deployment.startedAt ?? completedAt,
      kind: trouble.alert.kind,
      cause: trouble.cause,
      alertAt: trouble.openSince ?? now,
      wayBack: isOffered ? nameToChoose(choice.to, history) : undefined,
      passedOver: isOffered && choice.passedOver.length > 0 ? choice.passedOver.map(passedOverText) : undefined,
    },
    whyNot:
      newer ??
      whyNotThisDeployment(watch) ??
      noCure ??
      whyNotThisAlert(trouble, watch, facts) ??
      whyNotNow(facts, trouble.alert) ??
      whyNotOneStep(choice),
  };
}

function whyNoCure({ alert, cause, goingBack }: Trouble): string | undefined {
  if (goingBack === 'never') return 'Going back would not cure it this time.';
  return canCure(alert, cause) ? undefined : `The cause is ${cause}, which going back does not cure.`;
}

function whyNotThisAlert(trouble: Trouble, watch: DeploymentWatch, facts: DecisionFacts): string | undefined {
  const { alert, cause, blames, openSince, goingBack, onset } = trouble;
  const { memory } = facts.after;
  if (openSince !== undefined) return 'The alert was already open for an earlier deployment.';
  if (blames[0] !== watch.id) return 'The trouble began under an earlier deployment.';
  const ranFrom = memory?.pastRevisions?.find(({ watchId }) => watchId === watch.id)?.ranFrom;
  if (onset !== undefined && onset < (ranFrom ?? watch.completedAt))
    return "The trouble began before this deployment's first task ran.";
  if (goingBack) return 'The evidence is too thin to act on.';
  const starters = Object.keys(alert.ownCauses).filter((name) => causeNamed(alert, name).goingBack === 'automatic');
  return causeNamed(alert, cause).goingBack === 'offered'
    ? `The cause is ${cause}. For ${alert.kind}, only ${starters.join(' and ')} start a rollback.`
    : undefined;
}

function whyNotThisDeployment(watch: DeploymentWatch): string | undefined {
  if (watch.result !== 'succeeded') return 'ECS has already rolled this deployment back, or failed it.';
  if (watch.revertOf) return 'This deployment was itself a return to an earlier revision.';

  // The check that ends the guard window counts as inside it, if no part of the window went unobserved.
  const isEnding =
    watch.guardEndedAt !== undefined &&
    watch.guardEndedAt === watch.target.counts?.at &&
    watch.unseenUntil === undefined &&
    !watch.adopted;
  if (!isInWindow(watch) && !isEnding) return "The deployment's guard window has ended.";
  return undefined;
}

function whyNotNow({ after, rollback, policy, now }: DecisionFacts, { kind }: AlertDefinition): string | undefined {
  if (policy.severities[kind] === 'off') return `The ${kind} alert is set to off for this service.`;
  if (rollback.pending) return "An earlier deployment's rollback is still under way.";
  return whyNotAllowed(after.tags, policy, now);
}

/** The service must be tagged for rollback, and not be muted. */
export function whyNotAllowed(tags: Tags | undefined, policy: Policy, now: number): string | undefined {
  const { key, value } = OPT_IN_TAG;
  if (isSubjectMuted(policy, new Clock(now))) return 'The service is muted.';
  return tags?.[key] === value ? undefined : `The service is not tagged exactly ${key}=${value}, as IAM requires.`;
}
