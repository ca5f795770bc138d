/** The alerts about a daemon's health: when each opens, and when it resolves. */

import { type AlertDefinition, type Finding, openAlert } from '../alerts/alert';
import { HOST_ALERT } from '../cluster/report';
import { known } from '../core/read';
import { lasting } from '../core/words';
import { TASKS_FAILING } from '../signals/failures/alerts';
import { hasStartedCleanlyFor, keepsReplacingInstances } from './failures';
import { runsSeveralRevisions, unexcusedGaps } from './health';
import { failingReport, gapReport, mixedReport } from './reports';
import type { DaemonContext, DaemonMemory, DaemonWatch } from './state';

export const DAEMON_GAP: AlertDefinition = {
  kind: 'daemon-gap',
  ...HOST_ALERT,
  cleared: 'is back on the instances that lacked it',
  advice:
    'Applications on these instances run without what the daemon provides. Drain a few instances; for many, fix the cause and roll out a new revision.',
};

export const DAEMON_MIXED: AlertDefinition = {
  kind: 'daemon-mixed',
  ...HOST_ALERT,
  cleared: 'is back to one revision',
  advice: 'Roll out the revision that you want everywhere. An update that changes nothing starts no rollout.',
};

type HealthFinding = Omit<Finding, 'blames'>;

/** One problem gets one alert, however many watches are open. It stays with the watch that raised it, else goes to the newest. */
export function healthFindings(
  memory: DaemonMemory,
  watches: readonly DaemonWatch[],
  context: DaemonContext,
): Finding[] {
  return [tasksFailing, daemonGap, daemonMixed].flatMap((rule) => {
    const finding = rule(memory, context);
    const raisedBy = openAlert(context.state.alerts, finding.alert)?.watchId;
    const watch = watches.find(({ id }) => id === raisedBy) ?? watches.at(-1);
    return watch ? [{ ...finding, watch, blames: [watch.id] }] : [];
  });
}

export function hasStoppedFailing(memory: DaemonMemory, { observation, timing, clock }: DaemonContext): boolean {
  return known(observation.tasks) !== undefined && hasStartedCleanlyFor(memory, timing.soak, clock);
}

function tasksFailing(memory: DaemonMemory, context: DaemonContext): HealthFinding {
  return {
    alert: TASKS_FAILING,
    severity: 'critical',
    holds: known(context.observation.subject) !== undefined && keepsReplacingInstances(memory, context),
    cleared: hasStoppedFailing(memory, context)
      ? `No start has failed for ${lasting(context.timing.soak)}.`
      : undefined,
    clearedHeadline: 'has stopped failing to start',
    report: () => failingReport(memory, context),
  };
}

function daemonGap(memory: DaemonMemory, context: DaemonContext): HealthFinding {
  const { observation, timing, clock } = context;
  const sawAll = [observation.instances, observation.tasks].every((read) => read?.ok);
  const overdue = clock.overdue(unexcusedGaps(memory), ({ since }) => since + timing.stallAfter);
  return {
    alert: DAEMON_GAP,
    severity: 'warning',
    holds: sawAll && overdue.length > 0,
    cleared:
      sawAll && memory.gaps.length === 0
        ? 'Every active instance runs the daemon, or is new and still starting it.'
        : undefined,
    report: () => gapReport(memory, context),
  };
}

function daemonMixed(memory: DaemonMemory, context: DaemonContext): HealthFinding {
  const { observation, timing, clock } = context;
  const { mixedSince } = memory;
  return {
    alert: DAEMON_MIXED,
    severity: 'warning',
    holds:
      known(observation.history) !== undefined &&
      mixedSince !== undefined &&
      clock.reachedAlertDeadline(mixedSince + timing.stallAfter),
    cleared: known(observation.subject) && !runsSeveralRevisions(memory) ? 'One revision runs.' : undefined,
    report: () => mixedReport(memory, context),
  };
}
