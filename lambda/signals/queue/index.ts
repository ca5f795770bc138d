/** A worker that fails its queue's messages, or has stopped taking them. */

import { causeNamed, type Report } from '../../alerts/alert';
import { known } from '../../core/read';
import { figure, lasting, moment } from '../../core/words';
import { refilledAt, STOPPED_TASKS_SHOWN_FOR } from '../../service/counts/task-times';
import { readLogs } from '../../service/log-commands';
import type { Look } from '../../service/look';
import { loggingOf } from '../../service/words';
import { metricSignal } from '../metric';
import { whenOf } from '../metric/figures';
import type { Found, Metric } from '../metric/metric';
import { metricStatistics } from '../metric/query';
import type { Signal } from '../signal';
import { WORK_STOPPED } from './alerts';
import { Queue, QueueFigures, type QueueMinute, type QueueRecord, queueQuery, WHY_ITS_QUEUE } from './minutes';
import { locateQueues, readQueue } from './read';
import { QUEUE, QueueBaseline } from './rules';

const SYMPTOMS: Readonly<Record<string, readonly [present: string, past: string]>> = {
  'queue-failing': ['is failing the messages of its queue', 'failed the messages of its queue'],
  'queue-stalled': ['has stopped working through its queue', 'stopped working through its queue'],
};

const RESULTS: Readonly<Record<QueueRecord['result'], string>> = {
  regressed: 'Fewer of its messages were handled than before the deployment',
  normal: 'Within its normal range',
  'too-thin': 'Too thin to judge: no message came',
};

function report(
  { regression, part, hasEnded }: Found<Queue, QueueBaseline, QueueFigures>,
  look: Look,
): Omit<Report, 'facts'> {
  const { current, clock } = look;
  const { cause = 'queue-failing', details, from = clock.now, until = from } = regression ?? {};
  const dead = details?.includes('dead-letters') ? part?.deadLetters : undefined;
  const query = dead
    ? queueQuery(dead.name, 'ApproximateNumberOfMessagesVisible')
    : part && queueQuery(part.name, 'NumberOfMessagesDeleted');
  const what = dead ? `Messages went to ${dead.name}` : 'Too few messages were deleted';
  return {
    headline: `${SYMPTOMS[cause]?.[hasEnded ? 1 : 0]}${part ? ` ${part.name}` : ''}${whenOf({ regression, hasEnded })}`,
    summary: part?.foundBy === 'guess' ? [`That it consumes ${part.name} is ${WHY_ITS_QUEUE.guess}.`] : [],
    cause,
    evidence: regression ? `${what} for ${lasting(until - from)} from ${moment(from)}.` : '',
    quotes: [],
    steps: [
      {
        text: causeNamed(WORK_STOPPED, cause).remedy,
        commands: query ? [metricStatistics(query, clock.now, from)] : [],
      },
      ...(current ? readLogs(loggingOf(current.watch), { at: from }) : []),
    ],
  };
}

/** While no task runs, messages wait by no fault of the revision. */
function servingSince({ observation, clock }: Look): number {
  const tasks = known(observation.tasks);
  return tasks ? (refilledAt(tasks, 1, clock.now - STOPPED_TASKS_SHOWN_FOR) ?? 0) : 0;
}

export const QUEUE_METRIC: Metric<Queue, QueueMinute, QueueBaseline, QueueFigures> = {
  ...QUEUE,
  name: 'queue',
  setting: 'queues',
  alert: WORK_STOPPED,
  schemas: { part: Queue, baseline: QueueBaseline, figures: QueueFigures },
  actions: [
    ...(['cloudwatch:GetMetricData', 'cloudwatch:DescribeAlarms', 'ecs:DescribeTaskDefinition'] as const),
    ...(['application-autoscaling:DescribeScalingPolicies', 'sqs:GetQueueAttributes'] as const),
  ],
  startsAtSuccess: true,
  locate: locateQueues,
  read: readQueue,
  judgedFrom: (look) => (look.current?.watch.target.counts?.serving === 0 ? look.clock.now : servingSince(look)),
  provesBy: 'messages deleted from its queue after its old tasks have gone',
  provesFrom: ({ source, completedAt }) => (source.gone ? (source.goneAt ?? completedAt) : undefined),
  isGuess: ({ foundBy }) => foundBy === 'guess',
  nameOf: ({ name, foundBy }) => `${name} (${WHY_ITS_QUEUE[foundBy]})`,
  lacking: 'Messages were not seen deleted from its queue at their normal share after its old tasks had gone.',
  whenThin: 'Send a message to its queue after each deployment, as a smoke test does.',
  neverNormal: Object.keys(SYMPTOMS),
  reads: "its queue's metrics",
  headings: ['sent/min', 'received/min', 'deleted/min', 'dead letters/min', 'waiting'],
  cellsOf: ({ sent, received, deleted, deadLetters, waiting }) =>
    [sent, received, deleted, deadLetters, waiting].map(figure),
  // A worker that has a backlog runs flat out.
  rateOf: ({ sent, deleted, waiting }) => Math.max(sent, deleted, waiting / 5),
  usualRateOf: ({ busiest = 0 }) => busiest,
  beforeOf: ({ before }) => before,
  report,
  whenGone: { cleared: 'The service no longer has a queue.', clearedHeadline: 'has left its queue' },
  describe: ({ result, name }: QueueRecord) => `${RESULTS[result]} (queue ${name}).`,
  extras: ({ part: { name, foundBy } }) => ({ name, foundBy }),
};

export const queueSignal: Signal = metricSignal(QUEUE_METRIC);
