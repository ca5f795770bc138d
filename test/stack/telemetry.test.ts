import BUS_POLICY from '../../docs/examples/bus-policy.json';
import { METRIC } from '../../lambda/core/names';
import { DEFAULT_LOCATION } from '../../sim/defaults';
import { synthesize } from '../../sim/engine';
import { readStack } from '../../sim/engine/assembly';
import { bodyText } from '../../sim/engine/item-body';
import { EVERY_CHANNEL, perform, stall } from '../channels/stage';
import { refuse } from './helpers';

const BUS = 'arn:aws:events:eu-west-1:999988887777:event-bus/deployments';
const settings = { ...EVERY_CHANNEL, 'watchdog:eventBusArn': BUS };

let lines = [];
let emitted = [];

/** Makes the first line 6 minutes long, and damages the first state item that has an open watch and nothing to send. */
function spoilFirstWrites() {
  const spoiled = new Set();
  return ({ operation, input: { Item } }) => {
    const sk = operation === 'PutItem' && !spoiled.has(Item.sk.S) && Item.sk.S;
    if (sk === 'pace') Item.freeAt.N = String(Number(Item.freeAt.N) + 360_000);
    else if (sk === 'state' && /"watches":\[\{.*"items":\[\]/.test(bodyText(Item))) Item.version = { S: 'seven' };
    else return undefined;
    spoiled.add(sk);
    return undefined;
  };
}

/** One run that writes every metric: it has those two, a stall that ends, refusals by Slack and a bus, and an unreadable cluster. */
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
      settings,
      prepare({ engine, slack }) {
        const { scheduler } = engine.surroundings;
        engine.addBus(BUS, { Version: '2012-10-17', Statement: [] });
        scheduler.at(scheduler.now() + 10 * 60_000, () => engine.addBus(BUS, BUS_POLICY));
        engine.resumeSchedules();
        slack.revoke('deployments');
        engine.intercept({ before: spoilFirstWrites() });
        refuse(engine, ({ operation }) => operation === 'ListServices');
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
});

test('every metric is written, with the name of the stack as its only dimension', () => {
  expect(new Set(emitted.map(({ MetricName }) => MetricName))).toEqual(new Set(Object.values(METRIC)));
  for (const { Dimensions } of emitted) expect(Dimensions).toEqual([{ Name: 'service', Value: 'EcsWatchdog' }]);
});

test('each alarm on a metric of the handlers reads one that they write', async () => {
  const alarms = readStack(await synthesize(settings), DEFAULT_LOCATION).attachments('AWS::CloudWatch::Alarm');
  const own = alarms.filter(({ Namespace }) => Namespace && !Namespace.startsWith('AWS/'));
  expect(own).toHaveLength(6);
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
