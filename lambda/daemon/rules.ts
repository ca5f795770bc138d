/** The rules for a Managed Daemon. */

import { isOpen } from '../alerts/alert';
import { SECOND_LOOK, whileOpen } from '../core/cadence';
import { withNames } from '../core/instance';
import { known } from '../core/read';
import type { RecordDetails } from '../core/record';
import { type Assessment, isDeleted, type SubjectRules, type WatchStatus } from '../core/rules';
import { supersededAt } from '../core/seen-deployments';
import { isoIfKnown } from '../core/time';
import { shortName } from '../core/words';
import { TASKS_FAILING } from '../signals/failures/alerts';
import { deploymentFailed } from '../signals/rollout/alerts';
import { discover } from './discover';
import { hasStartedCleanlyFor } from './failures';
import { hasStoppedFailing, healthFindings } from './findings';
import { hasNoGapOrMix, unexcusedGaps } from './health';
import { rolloutFailedReport } from './reports';
import {
  currentRevision,
  type DaemonContext,
  type DaemonMemory,
  type DaemonObservation,
  type DaemonWatch,
  memoryOf,
} from './state';

export const daemonRules: SubjectRules<DaemonWatch, DaemonMemory, DaemonObservation> = {
  discover,
  assess,
  cadence: whileOpen,
  record,
};

function assess(context: DaemonContext): Assessment<DaemonWatch, DaemonMemory> {
  const { state, observation, timing, clock } = context;
  const daemon = known(observation.subject);
  const wasRead = daemon !== undefined && Object.keys(state.failingReads).length === 0;
  const isGone = (watch: DaemonWatch): boolean => !!daemon && isDeleted(daemon, watch.daemonCreatedAt);
  const remembered = memoryOf(state, clock.now);
  const watches = state.watches.map((watch) => ({
    ...watch,
    supersededAt: watch.supersededAt ?? supersededAt(watch, remembered),
    revision:
      watch.revision ??
      (watch.rollout ? remembered.revisions[watch.rollout.targetArn ?? ''] : currentRevision(remembered)),
    ...(wasRead && !isGone(watch) && nextCoverage(watch, remembered, clock.now)),
  }));
  const live = watches.filter((watch) => !isGone(watch));
  const failingEnds = isOpen(state.alerts, TASKS_FAILING) && hasStoppedFailing(remembered, context);
  const memory = failingEnds ? { ...remembered, failuresCountFrom: clock.now } : remembered;

  const statusOf = (watch: DaemonWatch): WatchStatus => {
    const { clean, rollout, result } = watch;
    // A rollout's guard window is its soak.
    const guardEnded =
      wasRead &&
      !isGone(watch) &&
      !!clean &&
      clock.reached(Math.max(clean.since + timing.soak, clean.seenAt + SECOND_LOOK)) &&
      hasStartedCleanlyFor(memory, timing.soak, clock);
    return {
      isDeleted: isGone(watch),
      closesAs: guardEnded ? 'converged' : undefined,
      counts: isGone(watch) ? undefined : memory.counts,
      verdictFacts: rollout && { result, guardEnded, superseded: watch.supersededAt !== undefined },
    };
  };
  if (live.length === 0) return { state: { ...state, watches }, findings: [], statusOf };
  const failed = live.map((watch) => deploymentFailed(watch, () => rolloutFailedReport(watch, memory, context)));
  return {
    state: { ...state, watches, memory },
    findings: [...failed, ...healthFindings(memory, live, context)],
    statusOf,
  };
}

function nextCoverage(
  watch: DaemonWatch,
  memory: DaemonMemory,
  now: number,
): Pick<DaemonWatch, 'clean' | 'wholeAt' | 'named'> {
  const isClean = hasNoGapOrMix(memory);
  const since = now === watch.openedAt ? watch.completedAt : now;
  const completed = watch.result !== undefined && watch.result !== 'failed';
  return {
    clean: isClean ? (watch.clean ?? { since, seenAt: now }) : undefined,
    wholeAt: watch.wholeAt ?? (isClean && completed ? since : undefined),
    named: withNames(watch.named, unexcusedGaps(memory)),
  };
}

function record({ rollout, result, revision, wholeAt, named }: DaemonWatch): RecordDetails {
  const shared = { critical: revision?.critical, instances: named.length > 0 ? named : undefined };
  if (!rollout) return shared;
  const { arn, status, targetArn, sourceArns, breakerStatus, alarmStatus, alarmNames } = rollout;
  return {
    deploymentId: arn,
    result,
    rolloutStatus: status,
    statusReason: rollout.reasons[0],
    early: false,
    startedAt: isoIfKnown(rollout.startedAt),
    targetReachedAt: isoIfKnown(wholeAt),
    monitors: { circuitBreaker: breakerStatus, alarms: alarmStatus, alarmNames },
    target:
      targetArn === undefined
        ? undefined
        : { id: shortName(targetArn), revisionArn: targetArn, taskDefinition: revision?.taskDefinition },
    sources: sourceArns.map((revisionArn) => ({ id: shortName(revisionArn), revisionArn })),
    ...shared,
  };
}
