import { METRIC } from '../../lambda/core/names';
import { AwsError } from '../../sim/contracts';
import { synthesize } from '../../sim/engine';
import { readStack } from '../../sim/engine/assembly';
import { EVERY_CHANNEL, perform, stall } from '../channels/stage';

const LOCATION = { partition: 'aws', account: '111122223333', region: 'us-east-1' };

let lines = [];
let emitted = [];

/** One run that writes every metric: a stall that ends, an alert that Slack refuses, and a cluster that cannot be swept. */
beforeAll(async () => {
  const { logs } = await perform(
    function* (ecs) {
      const { service, deployment } = stall(ecs, 'search');
      yield deployment;
      yield '12m';
      service.endShortage();
    },
    '30m',
    {
      prepare({ engine, slack }) {
        engine.resumeSchedules();
        slack.revoke('deployments');
        engine.intercept({
          before: ({ operation }) =>
            operation === 'ListServices' ? { error: new AwsError('AccessDeniedException', 'Denied') } : undefined,
        });
      },
    },
  );
  lines = logs.map((line) => ({ ...JSON.parse(line.text), from: line.function }));
  emitted = lines.flatMap((line) =>
    (line._aws?.CloudWatchMetrics ?? []).flatMap(({ Namespace, Dimensions, Metrics }) =>
      Metrics.flatMap(({ Name: MetricName }) =>
        Dimensions.map((names) => ({
          Namespace,
          MetricName,
          Dimensions: names.map((Name) => ({ Name, Value: line[Name] })),
        })),
      ),
    ),
  );
}, 120_000);

test('every metric is written, with the name of the stack as its only dimension', () => {
  expect(new Set(emitted.map(({ MetricName }) => MetricName))).toEqual(new Set(Object.values(METRIC)));
  for (const { Dimensions } of emitted) expect(Dimensions).toEqual([{ Name: 'service', Value: 'EcsWatchdog' }]);
});

test('each alarm on a metric of the handlers reads one that they write', async () => {
  const alarms = readStack(await synthesize(EVERY_CHANNEL), LOCATION).attachments('AWS::CloudWatch::Alarm');
  const own = alarms.filter(({ Namespace }) => Namespace && !Namespace.startsWith('AWS/'));
  expect(own).toHaveLength(3);
  for (const { Namespace, MetricName, Dimensions } of own)
    expect(emitted).toContainEqual({ Namespace, MetricName, Dimensions });
});

test.each([
  ['Open', 'service#prod/search'],
  ['Check', 'service#prod/search'],
  ['Sweep', 'prod'],
])('every line that %s logs names its subject', (name, subject) => {
  const own = lines.filter(({ from, level }) => level && from.includes(name));
  expect(new Set(own.map((line) => line.subject))).toEqual(new Set([subject]));
});
