/** What the alerts about a daemon say. */

import type { Fact, Report, Step } from '../alerts/alert';
import type { Explanation } from '../alerts/causes';
import { explainAlarm, explainByReasons, LOGGED_CAUSES } from '../alerts/explain';
import { drainStep } from '../cluster/report';
import { instanceName, MOST_INSTANCES_NAMED } from '../core/instance';
import { ago, count, lasting, listFacts, moment, shortName } from '../core/words';
import { failedStarts } from './failures';
import { currentRevision, type DaemonContext, type DaemonFailure, type DaemonMemory, type DaemonWatch } from './state';

function revisionFacts({ running, revisions, counts, gaps }: DaemonMemory): Fact[] {
  const lines = running.slice(0, 5).map(({ arn = 'unknown', running: tasks }) => {
    const { taskDefinition = arn, critical } = revisions[arn] ?? {};
    return `${shortName(taskDefinition)}  ${tasks} running${critical === undefined ? '' : critical ? ', critical' : ', not critical'}`;
  });
  const coverage = counts
    ? [{ label: 'Coverage', text: `${counts.desired - gaps.length} of ${count(counts.desired, 'active instance')}` }]
    : [];
  return [...coverage, ...listFacts('Revision', lines, running.length)];
}

function explain(failure: DaemonFailure | undefined): Explanation {
  if (!failure) return { cause: 'unknown', evidence: 'ECS shows no failed daemon task that explains it.', quotes: [] };
  return {
    cause: failure.cause,
    evidence: `The last failure was on ${failure.instance}, at ${moment(failure.at)}:`,
    quotes: failure.quotes,
  };
}

function describeStep({ arn = '' }: DaemonMemory, { state: { subject } }: DaemonContext): Step {
  return {
    text: 'Look at the daemon and its stopped tasks:',
    commands: [
      ['ecs', 'describe-daemon', '--daemon-arn', arn],
      ['ecs', 'list-tasks', '--cluster', subject.cluster, '--daemon-name', subject.name, '--desired-status', 'STOPPED'],
    ],
  };
}

/** A daemon's task definition is not read, so this says where to look. */
function logsStep(memory: DaemonMemory): Step[] {
  const taskDefinition = currentRevision(memory)?.taskDefinition;
  if (!taskDefinition || !memory.failures.some(({ cause }) => LOGGED_CAUSES.includes(cause))) return [];
  const query = 'daemonTaskDefinition.containerDefinitions[].[name,logConfiguration]';
  const describe = ['ecs', 'describe-daemon-task-definition', '--daemon-task-definition', taskDefinition] as const;
  return [{ text: 'See where its containers log to:', commands: [[...describe, '--query', query]] }];
}

/** An update that leaves out `critical` sets it back to true. */
function redeployStep(memory: DaemonMemory): Step {
  const keep =
    currentRevision(memory)?.critical === false ? ' Pass --no-critical again, or the daemon turns critical.' : '';
  return {
    text: `Register a new task definition revision and roll it out with update-daemon, which replaces the instances.${keep}`,
    commands: [],
  };
}

export function gapReport(memory: DaemonMemory, context: DaemonContext): Report {
  const { gaps, failures } = memory;
  const shown = [...gaps].sort((a, b) => a.since - b.since).slice(0, MOST_INSTANCES_NAMED);
  const lines = shown.map((gap) => `${instanceName(gap)}  without it for ${lasting(context.clock.now - gap.since)}`);
  return {
    headline: `is missing from ${count(gaps.length, 'instance')}`,
    summary: [
      'ECS does not restart a daemon task that has stopped, and sends no event. Only a new revision or a new instance brings it back.',
    ],
    facts: [...revisionFacts(memory), ...listFacts('Instance', lines, gaps.length)],
    ...explain(failures.findLast(({ instance }) => gaps.some(({ id }) => id === instance))),
    steps: [
      describeStep(memory, context),
      ...logsStep(memory),
      ...drainStep(
        'Drain these instances, so that new ones take their place:',
        context.state.subject.cluster,
        shown.map(({ id }) => id),
      ),
      redeployStep(memory),
    ],
  };
}

export function mixedReport(memory: DaemonMemory, context: DaemonContext): Report {
  const { now } = context.clock;
  const reasons = context.state.watches.findLast(({ rollout }) => rollout)?.rollout?.reasons ?? [];
  return {
    headline: `runs ${count(memory.running.filter(({ running }) => running > 0).length, 'revision')} at once`,
    summary: [
      `No rollout has been in progress for at least ${lasting(now - (memory.mixedSince ?? now))}, so ECS will leave them mixed.`,
    ],
    facts: revisionFacts(memory),
    cause: 'unknown',
    evidence: reasons.length > 0 ? 'Of the last rollout, ECS says:' : 'A rollout was probably stopped.',
    quotes: reasons,
    steps: [describeStep(memory, context), redeployStep(memory)],
  };
}

export function failingReport(memory: DaemonMemory, context: DaemonContext): Report {
  const instances = failedStarts(memory, context.clock.now).map(({ instance }) => instance);
  return {
    headline: 'keeps failing to start, so ECS keeps replacing instances',
    summary: [
      `This critical daemon failed to start on ${count(instances.length, 'instance')} in the last 30 minutes. No application task runs on an instance until it does.`,
    ],
    facts: [...revisionFacts(memory), ...listFacts('Instance', instances, instances.length)],
    ...explain(memory.failures.findLast(({ atStart }) => atStart)),
    steps: [describeStep(memory, context), ...logsStep(memory), redeployStep(memory)],
  };
}

export function rolloutFailedReport(watch: DaemonWatch, memory: DaemonMemory, context: DaemonContext): Report {
  const { rollout, result, completedAt } = watch;
  const { arn = '', status, startedAt = 0, reasons = [] } = rollout ?? {};
  const { triggeredAlarms = [], alarmStatus, breakerStatus } = rollout ?? {};
  const failure = memory.failures.findLast(({ at }) => at >= startedAt);
  const fate =
    result === 'rolled-back'
      ? 'ECS rolled it back.'
      : `${status === 'ROLLBACK_FAILED' ? 'ECS tried to roll back, and that failed too' : 'ECS stopped it without rolling back'}, so revisions may be mixed.`;
  return {
    headline:
      result === 'rolled-back' ? 'had its rollout rolled back' : 'had its rollout fail, and was not rolled back',
    summary: [
      `The rollout ${breakerStatus === 'TRIGGERED' ? 'tripped the circuit breaker' : 'failed'}, and ended ${ago(context.clock.now - completedAt)}.`,
      fate,
    ],
    facts: revisionFacts(memory),
    ...(explainAlarm({ alarmStatus, triggeredAlarms, reasons }) ?? explainByReasons(explain(failure), reasons)),
    steps: [
      {
        text: 'Read the rollout:',
        commands: [['ecs', 'describe-daemon-deployments', '--daemon-deployment-arns', arn]],
      },
      describeStep(memory, context),
      ...logsStep(memory),
      redeployStep(memory),
    ],
  };
}
