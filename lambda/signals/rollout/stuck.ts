/** When a deployment in progress is stuck, and when that is over. */

import type { Finding } from '../../alerts/alert';
import { isOpen, listedOn, openAlert } from '../../alerts/alert';
import { known } from '../../core/read';
import { MINUTE } from '../../core/time';
import { READS_CATCH_UP_WITHIN } from '../../service/discovery/history';
import type { Look } from '../../service/look';
import { currentOf, episodeOf, phaseOf } from '../../service/phase';
import { isCleaningUp, type RolloutReading, stuckAt } from '../../service/rollout/progress';
import type { Progress } from '../../service/state';
import { type Episode, tasksOf } from '../../service/state';
import { CLEANUP_STALL } from '../cleanup/alerts';
import { STALL } from '../stall/alerts';
import { DEPLOYMENT_STUCK } from './alerts';
import { explainStuck, hasUnderHalfWorking, stuckReport, unreadReport } from './stuck-report';

/** The deployment as this check has read it, and whether it is past its limit. */
function judged(context: Look): { progress: Progress; reading: RolloutReading; isStuck: boolean } | undefined {
  const { state, clock, timing } = context;
  const progress = state.memory?.progress;
  const reading = progress?.lookedAt === clock.now ? context.rolloutReading : undefined;
  if (!progress || !reading) return undefined;
  return { progress, reading, isStuck: clock.reachedAlertDeadline(stuckAt(progress, reading, timing)) };
}

/** An open alert already tells of the same shortfall or the same old tasks, or is about to at this check. */
function isToldAlready(progress: Progress, reading: RolloutReading, { state, clock, timing }: Look): boolean {
  const { cause } = explainStuck(progress, reading);
  if (isCleaningUp(reading)) return openAlert(state.alerts, CLEANUP_STALL)?.cause === cause;
  const stall = openAlert(state.alerts, STALL);
  if (stall) return stall.cause === cause || [stall.cause, cause].includes('unknown');
  const watch = currentOf(state);
  const isQuiet = watch && phaseOf(watch) === 'guarding' && listedOn(state.alerts, watch).length === 0;
  return !!isQuiet && (tasksOf(state).shortfall?.progressAt ?? Infinity) + timing.stallAfter <= clock.now;
}

type End = Pick<Finding, 'cleared' | 'clearedHeadline'>;

const ENDED = {
  succeeded: {
    cleared: 'The deployment has succeeded, and its own watch follows the service.',
    clearedHeadline: 'has finished its deployment',
  },
  'rolled-back': {
    cleared: 'The rollback has ended, and its own watch follows the service.',
    clearedHeadline: 'has finished rolling back',
  },
  failed: {
    cleared: 'The deployment has failed, and its own watch follows the service.',
    clearedHeadline: 'had its stuck deployment end in failure',
  },
} as const;

/** A deployment that is replaced has not ended for this purpose, since the one that replaces it can be stuck too. */
function endOf({ startedAt = 0, openedAt }: Episode, context: Look): End | undefined {
  const { state, observation, clock } = context;
  // The deployment that this one replaced can have ended a moment after this one began.
  const after = Math.max(startedAt + MINUTE, openedAt - READS_CATCH_UP_WITHIN);
  const since = state.memory?.seen.filter(({ endedAt }) => endedAt > after) ?? [];
  const result = since.findLast((each) => each.result)?.result;
  if (result) return ENDED[result];
  if (context.inProgress !== 'none') return undefined;
  // The record of a replaced deployment can show as stopped before any read shows the newer one.
  const stoppedAt = since.at(-1)?.endedAt ?? state.memory?.progress?.lookedAt ?? 0;
  const isOver = known(observation.history) && clock.reached(stoppedAt + READS_CATCH_UP_WITHIN);
  return isOver ? { cleared: 'The deployment was stopped, and no other is in progress.' } : undefined;
}

export function deploymentStuck(context: Look): Finding[] {
  const episode = episodeOf(context.state, 'rolling-out');
  const end = episode && !known(context.observation.subject)?.deleted ? endOf(episode, context) : undefined;
  const found = end ? undefined : judged(context);
  const unjudged = { alert: DEPLOYMENT_STUCK, severity: 'warning', holds: false, blames: [] } as const;
  if (!found) return episode ? [{ ...unjudged, ...end, report: () => unreadReport(episode, context) }] : [];
  const { progress, reading, isStuck } = found;
  const isCritical = isStuck && (reading.deployment.rollingBack || hasUnderHalfWorking(reading));
  return [
    {
      ...unjudged,
      severity: isCritical ? 'critical' : 'warning',
      holds: isStuck && (isOpen(context.state.alerts, DEPLOYMENT_STUCK) || !isToldAlready(progress, reading, context)),
      report: () => stuckReport(progress, reading, context),
    },
  ];
}
