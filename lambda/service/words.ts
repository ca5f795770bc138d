/** The parts that every report on a service shares: its counts, and what to do about each cause. */

import type { AwsCommand, Fact, Step } from '../alerts/alert';
import type { Cause } from '../alerts/causes';
import { CAUSES, type Explanation } from '../alerts/causes';
import { known } from '../core/read';
import type { Subject } from '../core/subject';
import { ago, listFacts, moment, revisionLabels, shortName, some } from '../core/words';
import { imagesText } from './images';
import type { LoggingRevision } from './log-commands';
import { readFailureLogs } from './log-commands';
import { deployedId, originText } from './origin';
import { currentOf, phaseOf, wasEarly } from './phase';
import type { DeploymentWatch, LeftoverTask, ServiceContext, WatchedRevision } from './state';

export function nameOf({ taskDefinition, id }: WatchedRevision): string {
  return taskDefinition ? shortName(taskDefinition) : id;
}

export function countFacts(own: DeploymentWatch, { state, observation }: ServiceContext): Fact[] {
  const { target, source, result } = own;
  // A deployment that has been replaced is no longer counted, so its alert shows the revision that the service runs now.
  const shownWatch = phaseOf(own) === 'replaced' ? (currentOf(state) ?? own) : own;
  const current = shownWatch.target;
  // A revision that has never been counted is shown as the service shows it.
  const service = known(observation.subject);
  const shown = service?.revisions.find(({ id }) => id === current.revision.id);
  const { running, pending = 0 } = shown ?? {};
  const desired = service?.desired;
  const counts =
    current.counts ??
    (running !== undefined && desired !== undefined ? { running, ready: running, pending, desired } : undefined);
  const ready = counts && counts.ready !== counts.running ? ` (${counts.ready} healthy)` : '';
  const numbers = counts
    ? `${counts.running} running${ready}, ${counts.pending} pending, ${counts.desired} desired`
    : 'not read';
  const asOf = counts && current === target && phaseOf(own) === 'replaced' ? ', until a newer deployment ended' : '';
  const stopping = source.stopping > 0 ? `, ${source.stopping} stopping` : '';
  const names = some([...new Set(source.revisions.map(nameOf))], 3);
  const labels = revisionLabels(result === 'rolled-back' && current === target);
  const [images, oldImages] = [current.revision.images, source.revisions.at(-1)?.images];

  const origin = deployedId(shownWatch) === current.revision.id ? shownWatch.origin : undefined;
  const failedOrigin = deployedId(own) === target.revision.id ? undefined : own.origin;
  return [
    {
      label: labels.target,
      text: `${nameOf({ ...current.revision, taskDefinition: current.revision.taskDefinition ?? shown?.taskDefinition })}  ${numbers}${asOf}${originText(origin, imagesText(images, oldImages))}`,
    },
    {
      label: labels.source,
      text: names
        ? `${names}  ${source.running} running${stopping}${originText(failedOrigin, imagesText(oldImages, images))}`
        : 'none',
    },
  ];
}

export function loggingOf({ target }: DeploymentWatch): LoggingRevision {
  return { taskDefinition: target.revision.taskDefinition, logs: target.containers?.logs };
}

export function taskFacts(tasks: readonly LeftoverTask[], total: number): Fact[] {
  const statusOf = (task: LeftoverTask): string => {
    if (task.stoppingSince !== undefined) return `stopping since ${moment(task.stoppingSince)}`;
    if (task.protected)
      return task.protectedUntil === undefined ? 'protected' : `protected until ${moment(task.protectedUntil)}`;
    return task.protected === false ? 'running, not protected' : 'running';
  };
  return listFacts(
    'Task',
    tasks.map((task) => `${task.id}  ${statusOf(task)}`),
    total,
  );
}

/** "The deployment succeeded early 12 minutes ago (90% rule)". */
export function howItEnded(watch: DeploymentWatch, now: number): string {
  const when = ago(now - watch.completedAt);
  if (watch.result === 'rolled-back') return `The rollback ended ${when}`;
  if (watch.deployment.controller) return `The task set was first seen PRIMARY ${when}`;
  if (!wasEarly(watch)) return `The deployment ${watch.result} ${when}`;
  const { healthyPercent = 100, cleanup } = watch.deployment.criteria ?? {};
  const rules = [
    healthyPercent < 100 ? `${healthyPercent}% rule` : '',
    cleanup === 'DEFERRED' ? 'DEFERRED cleanup' : '',
  ].filter(Boolean);
  return `The deployment succeeded early ${when}${rules.length > 0 ? ` (${rules.join(', ')})` : ''}`;
}

export function describeService({ deployment }: DeploymentWatch, { state }: ServiceContext): AwsCommand {
  return describeServiceOf(state.subject, deployment.controller ? 'taskSets' : 'deployments');
}

export function describeServiceOf({ cluster, name }: Subject, revisions: 'taskSets' | 'deployments'): AwsCommand {
  return [
    'ecs',
    'describe-services',
    '--cluster',
    cluster,
    '--services',
    name,
    '--query',
    `services[0].[${revisions},events[:10]]`,
  ];
}

export function describeAlarms(names: readonly string[]): AwsCommand {
  return [
    'cloudwatch',
    'describe-alarms',
    '--alarm-names',
    ...names,
    '--alarm-types',
    'MetricAlarm',
    'CompositeAlarm',
    'LogAlarm',
  ];
}

export function describeTasks({ cluster }: Subject, ids: readonly string[]): AwsCommand {
  return ['ecs', 'describe-tasks', '--cluster', cluster, '--tasks', ...ids];
}

export function remedy(cause: Cause, command: AwsCommand): Step {
  return { text: CAUSES[cause].remedy, commands: [command] };
}

export function releaseTasks({ cluster }: Subject, tasks: readonly LeftoverTask[]): Step[] {
  const ids = tasks.filter((task) => task.protected !== false && task.stoppingSince === undefined).map(({ id }) => id);
  const command: AwsCommand = [
    'ecs',
    'update-task-protection',
    '--cluster',
    cluster,
    '--tasks',
    ...ids,
    '--no-protection-enabled',
  ];
  return ids.length > 0 ? [{ text: 'If their work is done, release the protected tasks:', commands: [command] }] : [];
}

export function after({ result }: DeploymentWatch): string {
  return result === 'rolled-back' ? 'after its rollback' : 'after its deployment succeeded';
}

export function noRollback({
  deployment: { breakerStatus, alarmStatus, alarmNames },
  alarmsIgnored,
}: DeploymentWatch): string {
  const ignored = alarmsIgnored ? ' Its alarms never protected it: one was already firing when it started.' : '';
  const statuses = [breakerStatus, alarmStatus];
  if (statuses.includes('MONITORING_COMPLETE')) {
    return `ECS will not roll it back: its circuit breaker and alarms stopped at success (MONITORING_COMPLETE).${ignored}`;
  }
  const neverOn = alarmNames.length === 0 && statuses.includes('DISABLED') && !statuses.includes('TRIGGERED');
  return `ECS will not roll it back: ${neverOn ? 'its circuit breaker and alarms were never on' : 'the deployment has ended'}.${ignored}`;
}

export function firstSteps(explanation: Explanation, watch: DeploymentWatch, context: ServiceContext): Step[] {
  const { lastFailure, failureBeforeSuccess } = watch.target;
  return [
    lookAtCause(explanation, watch, context),
    ...readFailureLogs(loggingOf(watch), explanation.cause, lastFailure ?? failureBeforeSuccess),
  ];
}

function lookAtCause({ cause }: Explanation, watch: DeploymentWatch, context: ServiceContext): Step {
  const { lastFailure, notReady } = watch.target;
  if (notReady && (cause === notReady.cause || cause === 'slow-start')) {
    const { group, task } = notReady;
    const describeTargets = group && (['elbv2', 'describe-target-health', '--target-group-arn', group] as const);
    return remedy(cause, describeTargets || describeTasks(context.state.subject, [task]));
  }
  return remedy(
    cause,
    lastFailure?.cause === cause
      ? describeTasks(context.state.subject, [lastFailure.task])
      : describeService(watch, context),
  );
}
