/** What `deployment-stuck` says. */

import { openAlert, type Report } from '../../alerts/alert';
import type { Explanation } from '../../alerts/causes';
import { Cause } from '../../alerts/causes';
import { count, lasting, moment } from '../../core/words';
import { explainShortfall, whyNotReady } from '../../service/counts/explanations';
import { readFailureLogs } from '../../service/log-commands';
import type { Look } from '../../service/look';
import { heldBy, isCleaningUp, type RolloutReading, working } from '../../service/rollout/progress';
import { rolloutFacts, rolloutLogging, stopDeployment } from '../../service/rollout/words';
import type { Episode, Progress, ServiceContext } from '../../service/state';
import { describeServiceOf, describeTasks, nameOf, releaseTasks, remedy } from '../../service/words';
import { DEPLOYMENT_STUCK } from './alerts';

const MOST_NAMED = 10;

export function hasUnderHalfWorking(reading: RolloutReading): boolean {
  return working(reading) < reading.counts.desired / 2;
}

export function explainStuck(progress: Progress, reading: RolloutReading): Explanation {
  const { record, counts, protectedIds } = reading;
  if (record?.runningHook) {
    const evidence = 'A lifecycle hook has not finished:';
    return { cause: 'hook', evidence, quotes: [record.runningHook] };
  }
  const cause = heldBy(reading);
  if (cause === 'task-protection')
    return { cause, evidence: `ECS is waiting for ${count(protectedIds.length, 'protected task')}.`, quotes: [] };
  if (cause)
    return { cause, evidence: `ECS is waiting for ${count(counts.sourceStopping, 'task')} to stop.`, quotes: [] };
  const { lastFailure, lastEvent, progressAt } = progress;
  const notReady = whyNotReady(reading.own, reading.faults);
  // A failure from before the last progress did not stop the deployment, so it gives way to later evidence.
  const hasLater = notReady !== undefined || (lastEvent?.at ?? 0) >= progressAt;
  const isOvertaken = hasLater && (lastFailure?.at ?? 0) < progressAt;
  const { desired, targetReady: ready, targetRunning: running, targetPending: pending } = counts;
  return explainShortfall({
    lastFailure: isOvertaken ? undefined : lastFailure,
    lastEvent,
    notReady,
    counts: { desired, ready, running, pending, allRevisions: running + counts.sourceRunning, at: progress.lookedAt },
  });
}

function whatEcsWillDo({ deployment, record }: RolloutReading): string[] {
  if (deployment.rollingBack) return ['The deployment failed, and ECS cannot finish going back to the old revision.'];
  return record?.breakerOff ? ['Its circuit breaker is off, so ECS will keep trying.'] : [];
}

export function stuckReport(progress: Progress, reading: RolloutReading, context: Look): Report {
  const { state, clock } = context;
  const { deployment, record, counts, protectedIds } = reading;
  const explanation = explainStuck(progress, reading);
  const { lastFailure, progressAt, waiting } = progress;
  const what = deployment.rollingBack ? 'rollback' : 'deployment';
  const began = (deployment.rollingBack ? record?.rollbackBeganAt : undefined) ?? deployment.startedAt;
  const stage = record?.stage ? `, now at the stage ${record.stage}` : '';
  const moved = waiting
    ? 'It is waiting by design.'
    : `It has made no progress for ${lasting(clock.now - progressAt)}.`;
  const look =
    lastFailure?.cause === explanation.cause
      ? describeTasks(state.subject, [lastFailure.task])
      : describeServiceOf(state.subject, 'deployments');
  const blockers = explanation.cause === 'task-protection' ? protectedIds.slice(0, MOST_NAMED) : [];
  return {
    headline: `has a ${what} stuck at ${counts.targetReady} of ${count(counts.desired, 'task')}`,
    summary: [
      `The ${what} ${deployment.rollingBack ? 'to' : 'of'} ${nameOf(deployment.revision)} has been in progress for ${lasting(clock.now - began)}${stage}. ${moved}`,
      ...(hasUnderHalfWorking(reading)
        ? [`All revisions together have ${working(reading)} of ${counts.desired}: under half.`]
        : []),
      ...whatEcsWillDo(reading),
    ],
    facts: rolloutFacts(context, reading),
    ...explanation,
    steps: [
      remedy(explanation.cause, look),
      ...readFailureLogs(rolloutLogging(context), explanation.cause, lastFailure),
      ...releaseTasks(
        state.subject,
        blockers.map((id) => ({ id, protected: true })),
      ),
      ...(isCleaningUp(reading) && !record?.runningHook && !deployment.rollingBack ? [] : stopDeployment(context)),
    ],
  };
}

/** For a check that has no reading of the deployment: it has ended, or the reads have failed. */
export function unreadReport({ revision, startedAt = 0 }: Episode, context: ServiceContext): Report {
  const cause = Cause.safeParse(openAlert(context.state.alerts, DEPLOYMENT_STUCK)?.cause).data ?? 'unknown';
  return {
    headline: 'has a deployment stuck',
    summary: [`The deployment of ${nameOf(revision)}, begun at ${moment(startedAt)}, was found stuck.`],
    facts: rolloutFacts(context),
    cause,
    evidence: 'Its progress could not be read at this check.',
    quotes: [],
    steps: [remedy(cause, describeServiceOf(context.state.subject, 'deployments'))],
  };
}
