/** A service that is short of tasks, or down. */

import { type Finding, isOpen, noticeOf } from '../../alerts/alert';
import { count, moment } from '../../core/words';
import { isScalingOut } from '../../service/counts/fullness';
import { isUnderHalf } from '../../service/counts/levels';
import { stallsAt } from '../../service/counts/shortfall';
import { whySteady } from '../../service/counts/track';
import type { Current, Look } from '../../service/look';
import { type DeploymentWatch, tasksOf } from '../../service/state';
import { windowAt, windowsOf } from '../../service/windows';
import type { Signal } from '../signal';
import { ROLLOUT_OUTAGE, STALL, UNPROTECTED_GAP } from './alerts';
import { backAt, gapReport, stallReport } from './report';
import { downAt, rolloutOutage, rolloutStall } from './rollout';

export const stallSignal: Signal<never, never> = {
  name: 'stall',
  alerts: [STALL, UNPROTECTED_GAP, ROLLOUT_OUTAGE],
  judge(_state, _reading, look) {
    const { current } = look;
    const ofRollout = rolloutStall(look);
    if (!current) return { findings: [ofRollout] };
    const shortfall = ofRollout.holds ? ofRollout : stall(current, look);
    return { findings: [shortfall, unprotectedGap(current, look), ...rolloutOutage(current, look)] };
  },
};

/** The deployment whose window holds the onset. What an earlier one left is the current one's after a whole `stallAfter`. */
function blamedFor(onset: number | undefined, { id, completedAt }: DeploymentWatch, look: Look): string {
  const { state, timing, clock } = look;
  const window = onset === undefined ? undefined : windowAt(windowsOf(state), onset);
  const blamed = window?.id ?? tasksOf(state).shortfall?.watchId ?? id;
  const isEarlier = blamed !== id && (window?.from ?? 0) < completedAt;
  return isEarlier && clock.reached(completedAt + timing.stallAfter) ? id : blamed;
}

function stall(current: Current, look: Look): Finding {
  const { watch, view } = current;
  const { target, guardEndedAt } = watch;
  const { state, timing, clock } = look;
  const isShort = view.level === 'short';
  // One that fell due in the window is the deployment's, even if reads failed until after it.
  const isDue = (at: number | undefined): boolean =>
    isShort && at !== undefined && at <= (guardEndedAt ?? at) && clock.reachedAlertDeadline(at);
  const isDown = isDue(downAt(target.downSince, look));
  const onset = isDown ? target.downSince : tasksOf(state).shortfall?.since;
  const blamed = blamedFor(onset, watch, look);
  const origin =
    onset !== undefined && onset < watch.completedAt && blamed !== watch.id && !isOpen(state.alerts, STALL)
      ? [
          `The service has been short since ${moment(onset)}, before this deployment ended, and the deployment has not fixed that.`,
        ]
      : [];
  return {
    alert: STALL,
    severity: isDown || (isShort && isUnderHalf(target) && !isScalingOut(target)) ? 'critical' : 'warning',
    holds: isDown || isDue(stallsAt(target, tasksOf(state).shortfall, timing.stallAfter)),
    blames: [blamed],
    onset,
    cleared: whyOver(current, look),
    clearedHeadline: backAt(watch, view.displaced),
    isRecovering: target.full !== undefined,
    // In a scale-out the revision is not at fault, and another deployment would only need more room.
    goingBack: isScalingOut(target) ? 'never' : undefined,
    report() {
      const report = stallReport(watch, look);
      return { ...report, summary: [...origin, ...report.summary] };
    },
  };
}

function whyOver({ watch, view }: Current, look: Look): string | undefined {
  if (!isOpen(look.state.alerts, STALL)) return undefined;
  if (watch.result === 'failed' || (view.displaced && !view.isFullAlone)) return whySteady(look);
  const whole = view.displaced
    ? 'A newer deployment is in progress, and all revisions together run'
    : 'The service is full, at';
  return view.level === 'full'
    ? `${whole} the desired ${count(watch.target.counts?.desired ?? 0, 'task')}.`
    : undefined;
}

function unprotectedGap({ watch, view }: Current, look: Look): Finding {
  // A task set never had ECS's monitors behind it, so there is no gap to tell of.
  const neverFull = !watch.deployment.controller && watch.target.firstFullAt === undefined && view.level === 'short';
  return {
    ...noticeOf(UNPROTECTED_GAP, watch, () => gapReport(watch, look)),
    severity: 'info',
    holds:
      !watch.adopted &&
      !view.displaced &&
      neverFull &&
      look.clock.reachedAlertDeadline(watch.completedAt + look.timing.gapNoticeAfter),
    blames: [blamedFor(tasksOf(look.state).shortfall?.since, watch, look)],
  };
}
