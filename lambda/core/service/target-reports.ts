/** What the alerts about a deployment and its target say. */

import type { Report, Step } from '../alert';
import type { Explanation } from '../causes';
import { MOST_FAILURES } from '../settings/timing';
import { ago, count, lasting, moment, some } from '../words';
import {
  countFacts,
  describeService,
  describeTasks,
  goBack,
  howItEnded,
  nameOf,
  releaseTasks,
  remedy,
  taskFacts,
} from './advice';
import { explainFailure, explainShortfall, FAILURE_WINDOW, UNEXPLAINED } from './evidence';
import type { ServiceCheck, ServiceWatch } from './state';

function level({ target: { counts } }: ServiceWatch): string {
  return `${counts?.ready ?? 0} of ${count(counts?.desired ?? 0, 'task')}`;
}

function after({ result }: ServiceWatch): string {
  return result === 'rolled-back' ? 'after its rollback' : 'after its deployment succeeded';
}

function noRollback({ deployment: { breakerStatus, alarmStatus, alarmNames }, alarmsIgnored }: ServiceWatch): string {
  const ignored = alarmsIgnored ? ' Its alarms never protected it: one was already firing when it started.' : '';
  const statuses = [breakerStatus, alarmStatus];
  if (statuses.includes('MONITORING_COMPLETE')) {
    return `ECS will not roll it back: its circuit breaker and alarms stopped at success (MONITORING_COMPLETE).${ignored}`;
  }
  const neverOn = alarmNames.length === 0 && statuses.includes('DISABLED') && !statuses.includes('TRIGGERED');
  return `ECS will not roll it back: ${neverOn ? 'its circuit breaker and alarms were never on' : 'the deployment has ended'}.${ignored}`;
}

function firstStep({ cause }: Explanation, watch: ServiceWatch, check: ServiceCheck): Step {
  const { lastFailure } = watch.target;
  return remedy(
    cause,
    lastFailure?.cause === cause
      ? describeTasks(check.state.subject, [lastFailure.task])
      : describeService(watch, check),
  );
}

export function gapReport(watch: ServiceWatch, check: ServiceCheck): Report {
  const explanation = explainShortfall(watch.target);
  return {
    headline: `is at ${level(watch)} with no rollback behind it`,
    summary: [`${howItEnded(watch, check.clock.now)} and the target has not yet been full.`, noRollback(watch)],
    facts: countFacts(watch, check),
    ...explanation,
    steps: [
      {
        text: `Nothing yet: an alert follows if no task is added for ${lasting(check.timing.stallAfter)}. To look now:`,
        commands: [describeService(watch, check)],
      },
    ],
  };
}

export function stallReport(watch: ServiceWatch, check: ServiceCheck): Report {
  const { now } = check.clock;
  const explanation = explainShortfall(watch.target);
  const { counts, shortfall } = watch.target;
  // A protected leftover of any deployment can hold the port or the room that the target needs.
  const sources = check.state.watches.map(({ source }) => source);
  const blockers = sources.flatMap(({ sample }) => sample.filter((task) => task.protected)).slice(0, 10);
  const underHalf = counts && counts.allRevisions < counts.desired / 2;
  return {
    headline: `stalled at ${level(watch)} ${after(watch)}`,
    summary: [
      `${howItEnded(watch, now)} and no task has been added for ${lasting(now - (shortfall?.progressAt ?? now))}.`,
      ...(underHalf ? [`All revisions together run ${counts.allRevisions} of ${counts.desired}: under half.`] : []),
      noRollback(watch),
    ],
    facts: [
      ...countFacts(watch, check),
      ...taskFacts(
        blockers,
        sources.reduce((sum, each) => sum + each.protectedCount, 0),
      ),
    ],
    ...explanation,
    steps: [
      firstStep(explanation, watch, check),
      ...releaseTasks(check.state.subject, blockers),
      // The revision is not at fault, and another deployment would only need more room.
      ...(explanation.cause === 'daemon-rollout' ? [] : goBack(watch, check)),
    ],
  };
}

export function failingReport(watch: ServiceWatch, check: ServiceCheck, failures: number): Report {
  const explanation = explainFailure(watch.target) ?? UNEXPLAINED;
  const failed = `${failures >= MOST_FAILURES ? 'At least ' : ''}${count(failures, 'task')} failed in the last ${lasting(FAILURE_WINDOW)}`;
  return {
    headline: `has tasks failing ${after(watch)}`,
    summary: [`${howItEnded(watch, check.clock.now)}. ${failed}, whatever the counts show.`, noRollback(watch)],
    facts: countFacts(watch, check),
    ...explanation,
    steps: [firstStep(explanation, watch, check), ...goBack(watch, check)],
  };
}

export function alarmReport(watch: ServiceWatch, check: ServiceCheck): Report {
  const names = watch.firing.map(({ name }) => name);
  const types = ['--alarm-types', 'MetricAlarm', 'CompositeAlarm', 'LogAlarm'];
  return {
    headline: `has a rollback alarm firing ${after(watch)}`,
    summary: [
      `${howItEnded(watch, check.clock.now)}, and ${some(names, 3)} would have rolled it back.`,
      noRollback(watch),
    ],
    facts: countFacts(watch, check),
    cause: 'alarm',
    evidence: `${count(names.length, 'alarm')} in ALARM:`,
    quotes: watch.firing
      .slice(0, 5)
      .map(
        ({ name, since, reason }) => `${name}${since ? ` since ${moment(since)}` : ''}${reason ? `: ${reason}` : ''}`,
      ),
    steps: [
      remedy('alarm', ['cloudwatch', 'describe-alarms', '--alarm-names', ...names, ...types]),
      ...goBack(watch, check),
    ],
  };
}

export function deploymentFailedReport(watch: ServiceWatch, check: ServiceCheck): Report {
  const { result, deployment, source, target, failure = UNEXPLAINED } = watch;
  const rolledBack = result === 'rolled-back';
  const attempted = rolledBack ? source.revisions.find(({ id }) => id === deployment.failedId) : target.revision;
  const what = attempted ? `The deployment of ${nameOf(attempted)}` : 'A deployment';
  const ended = ago(check.clock.now - watch.completedAt);
  const tripped =
    deployment.breakerStatus === 'TRIGGERED'
      ? 'tripped the circuit breaker'
      : failure.cause === 'alarm'
        ? 'tripped an alarm'
        : 'failed';
  const fate = rolledBack
    ? `ECS rolled back to ${nameOf(target.revision)}, ending ${ended}.`
    : `It ended ${ended}. ${whyNotRolledBack(watch)}`;
  return {
    headline: rolledBack ? 'had its deployment rolled back' : 'had its deployment fail, and was not rolled back',
    summary: [`${what} ${tripped}.`, fate],
    facts: countFacts(watch, check),
    ...failure,
    steps: [
      remedy(failure.cause, describeService(watch, check)),
      { text: 'Then deploy a revision that mends it.', commands: [] },
    ],
  };
}

function whyNotRolledBack({ deployment }: ServiceWatch): string {
  if (deployment.rollbackFailed) return 'ECS tried to roll back, and that failed too.';
  const first = deployment.arn !== undefined && deployment.sources.length === 0;
  return first
    ? 'There is no earlier deployment to roll back to.'
    : 'ECS stopped it without rolling back, so the revisions stay as they are.';
}
