import type { GetMetricDataOutput, GetMetricStatisticsOutput, MetricDataResult } from '@aws-sdk/client-cloudwatch';
import * as z from 'zod';
import { millis } from '../../duration';
import type { Account } from '../account';
import { balancerStatistics, type Statistics } from '../balancer-metrics';
import { connectStatistics } from '../connect-metrics';
import { containerInsightsSamples } from '../container-insights';
import { loadStatistics } from '../load';
import { queueStatistics } from '../queues/metrics';
import { operation } from './endpoint';

const MINUTE = millis('1m');

/** Epoch seconds on the wire. */
const time = z.union([z.date().transform(Number), z.number().transform((seconds) => seconds * 1000)]);

const MINUTES_KEPT_FOR = millis('15d');
const POINTS_PER_PAGE = 100_800;

const query = z.strictObject({
  Id: z.string().regex(/^[a-z]\w*$/),
  MetricStat: z.strictObject({
    Metric: z.strictObject({
      Namespace: z.string(),
      MetricName: z.string(),
      Dimensions: z.array(z.strictObject({ Name: z.string(), Value: z.string().min(1) })).max(30),
    }),
    Period: z.literal(60),
    Stat: z.enum(['Sum', 'Maximum', 'Average', 'p90']),
  }),
});

type Query = z.infer<typeof query>;

type Metric = [account: Account, name: string, dimensions: Readonly<Record<string, string>>];
type Namespace = (...metric: Metric) => (minute: number) => Statistics | undefined;

const containerInsightsStatistics: Namespace =
  (...metric) =>
  (minute) => {
    const samples = containerInsightsSamples(...metric, minute);
    const Sum = samples.reduce((sum, each) => sum + each, 0);
    return samples.length > 0 ? { Sum, Maximum: Math.max(...samples) } : undefined;
  };

const NAMESPACES = new Map<string, Namespace>([
  [
    'AWS/ECS',
    (...metric) =>
      (minute) =>
        loadStatistics(...metric, minute) ?? connectStatistics(...metric, minute),
  ],
  [
    'AWS/SQS',
    (...metric) =>
      (minute) =>
        queueStatistics(...metric, minute),
  ],
  ['ECS/ContainerInsights', containerInsightsStatistics],
  ['AWS/ApplicationELB', balancerStatistics],
]);

/** A metric is its namespace, its name and exactly its dimensions. One that does not exist has no points. */
function resultOf(account: Account, { Id, MetricStat }: Query, minutes: readonly number[]): MetricDataResult {
  const { Namespace, MetricName, Dimensions } = MetricStat.Metric;
  account.namespacesRead.add(Namespace);
  const dimensions = Object.fromEntries(Dimensions.map(({ Name, Value }) => [Name, Value]));
  const statisticsIn = NAMESPACES.get(Namespace)?.(account, MetricName, dimensions);
  const [Timestamps, Values]: [Date[], number[]] = [[], []];
  for (const minute of minutes) {
    const statistics = statisticsIn?.(minute);
    if (!statistics) continue;
    const value = statistics[MetricStat.Stat];
    if (value === undefined) throw new Error(`Not modelled. ${MetricStat.Stat} of ${MetricName}`);
    Timestamps.push(new Date(minute));
    Values.push(value);
  }
  return { Id, Label: MetricName, Timestamps, Values };
}

export const GetMetricData = operation({
  limit: { burst: 50, refillPerSecond: 50 },
  input: z
    .strictObject({
      MetricDataQueries: z.array(query).min(1).max(500),
      StartTime: time,
      EndTime: time,
      NextToken: z.string().regex(/^\d+$/).optional(),
    })
    .refine(({ StartTime, EndTime }) => StartTime < EndTime, 'StartTime must be less than EndTime'),
  resources: () => ['*'],
  /** The start is rounded down to the minute, and the end is left out. The newest minute comes first. */
  reply(account, { MetricDataQueries, StartTime, EndTime, NextToken }): GetMetricDataOutput {
    const first = Math.floor(Math.max(StartTime, account.context.now() - MINUTES_KEPT_FOR) / MINUTE);
    const end = Number(NextToken ?? Math.ceil(EndTime / MINUTE));
    const length = Math.min(end - first, Math.floor(POINTS_PER_PAGE / MetricDataQueries.length));
    const minutes = Array.from({ length }, (_, index) => (end - 1 - index) * MINUTE);
    const hasMore = end - length > first;
    return {
      MetricDataResults: MetricDataQueries.map((each) => ({
        ...resultOf(account, each, minutes),
        StatusCode: hasMore ? 'PartialData' : 'Complete',
      })),
      Messages: [],
      ...(hasMore && { NextToken: String(end - length) }),
    };
  },
});

export const GetMetricStatistics = operation({
  limit: { burst: 400, refillPerSecond: 400 },
  input: z
    .strictObject({
      ...query.shape.MetricStat.shape.Metric.shape,
      StartTime: time,
      EndTime: time,
      Period: z.literal(60),
      Statistics: z.array(z.enum(['Sum', 'Maximum', 'Average'])).default([]),
      ExtendedStatistics: z.array(z.literal('p90')).default([]),
    })
    .refine(({ StartTime, EndTime }) => StartTime < EndTime, 'StartTime must be less than EndTime')
    .refine(
      (input) => (input.Statistics.length === 0) !== (input.ExtendedStatistics.length === 0),
      'Either Statistics or ExtendedStatistics is needed, and not both',
    ),
  resources: () => ['*'],
  reply(account, input): GetMetricStatisticsOutput {
    const first = Math.floor(input.StartTime / MINUTE);
    const dimensions = Object.fromEntries(input.Dimensions.map(({ Name, Value }) => [Name, Value]));
    const Datapoints = Array.from({ length: Math.ceil(input.EndTime / MINUTE) - first }).flatMap((_, index) => {
      const minute = (first + index) * MINUTE;
      const found = NAMESPACES.get(input.Namespace)?.(account, input.MetricName, dimensions)(minute);
      if (!found) return [];
      const plain = Object.fromEntries(input.Statistics.map((name) => [name, found[name]]));
      const ExtendedStatistics = input.ExtendedStatistics.length > 0 && found.p90 ? { p90: found.p90 } : undefined;
      return { Timestamp: new Date(minute), ...plain, ExtendedStatistics };
    });
    return { Label: input.MetricName, Datapoints };
  },
});
