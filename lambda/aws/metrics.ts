import type { MetricQuery } from '../signals/metric/query';
import { namedError } from './call';
import { ReadError, type Reader } from './reader';

/** One minute of a metric. `at` is its start. */
export interface Point {
  readonly at: number;
  readonly value: number;
}

/** A series for each query, oldest minute first. A minute with no sample is absent, as are all of a metric that does not exist. */
export async function readMetrics(
  reader: Reader,
  queries: readonly MetricQuery[],
  from: number,
  to: number,
): Promise<Point[][]> {
  const replies = await reader.pages('cloudwatch:GetMetricData', {
    MetricDataQueries: queries.map(({ namespace, name, dimensions, statistic }, index) => ({
      Id: `q${index}`,
      MetricStat: {
        Metric: {
          Namespace: namespace,
          MetricName: name,
          Dimensions: Object.entries(dimensions).map(([Name, Value]) => ({ Name, Value })),
        },
        Period: 60,
        Stat: statistic,
      },
    })),
    StartTime: new Date(from),
    EndTime: new Date(to),
  });
  const results = replies.flatMap(({ MetricDataResults = [] }) => MetricDataResults);
  // The call can succeed while one of its queries fails, which then looks like a metric with no data.
  const failure = results.find(({ StatusCode }) => StatusCode === 'Forbidden' || StatusCode === 'InternalError');
  // `PartialData` is usual before the last page. On it, the missing minutes would pass for minutes with no errors.
  const incomplete = replies.at(-1)?.MetricDataResults?.find(({ StatusCode }) => StatusCode === 'PartialData');
  const status = (failure ?? incomplete)?.StatusCode;
  if (status) {
    const name = status === 'Forbidden' ? 'AccessDenied' : status;
    throw new ReadError('cloudwatch:GetMetricData', namedError(name, `A query ended as ${status}.`));
  }
  return queries.map((_, index) =>
    results
      .filter(({ Id }) => Id === `q${index}`)
      .flatMap(({ Timestamps = [], Values = [] }) =>
        Timestamps.map((time, position) => ({ at: time.getTime(), value: Values[position] ?? 0 })),
      )
      .sort((a, b) => a.at - b.at),
  );
}
