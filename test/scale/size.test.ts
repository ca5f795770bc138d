import { millis } from '../../sim/duration';
import { DEFERRED } from '../../sim/scenarios/openings';
import { play } from '../../sim/world';
import { largest, report } from './report';

const KIB = 1024;

jest.setTimeout(1_800_000);

/** Plays a story, holds it to AWS's limits, and prints how near it came to each. */
async function playWithinLimits(title, scenario) {
  // An item as JSON on the wire is larger than DynamoDB counts it.
  const bytes = { PutItem: 0, Invoke: 0, PutEvents: 0 };
  const measure = ({ operation, input }) => {
    if (operation in bytes) bytes[operation] = Math.max(bytes[operation], Buffer.byteLength(JSON.stringify(input)));
  };
  const playback = await play(scenario, { prepare: (_, engine) => engine.intercept({ before: measure }) });
  const { published, executions, invocations, calls, queued, timeline } = playback;
  const message = largest(published.map((each) => Buffer.byteLength(each.message)));
  const history = largest(executions.map(({ historySize }) => historySize));
  const check = largest(invocations.filter((each) => /Check/.test(each.function)).map(({ duration = 0 }) => duration));
  report(title, {
    'largest item (bytes)': bytes.PutItem,
    'largest payload (bytes)': bytes.Invoke,
    'largest PutEvents request (bytes)': bytes.PutEvents,
    'largest SNS message (bytes)': message,
    'longest history (events)': history,
    'longest check (s)': check / 1000,
    executions: executions.length,
    invocations: invocations.length,
    'timeline entries': timeline.length,
    'calls throttled': calls.filter(({ error }) => /Throttl/.test(error ?? '')).length,
  });
  expect(bytes.PutItem).toBeLessThan(400 * KIB);
  expect(Math.max(bytes.Invoke, bytes.PutEvents, message)).toBeLessThan(256 * KIB);
  expect(history).toBeLessThan(25_000);
  expect([...invocations, ...executions].filter(({ error }) => error)).toEqual([]);
  expect(queued).toEqual([]);
  return playback;
}

const alertsOf = ({ published }) =>
  published
    .filter(({ attributes }) => attributes.state !== 'reminder')
    .map(({ attributes: { kind, state, cause } }) => `${kind} ${state} ${cause}`);

test('a service of 5,000 tasks stalls with its whole source protected, and then converges', async () => {
  const playback = await playWithinLimits('5,000 tasks, and 5,000 protected source tasks', {
    *story(ecs) {
      const fleet = ecs.runningService({ name: 'fleet', desired: 5000, tags: { 'watchdog:soak': '2m' } });
      const source = fleet.tasks;
      for (const task of source) task.protect('12h');
      fleet.runShort({ of: 'capacity', room: 4500 });
      yield fleet.deploy({ early: { percent: 90, cleanup: 'DEFERRED' } });
      yield '12m';
      fleet.endShortage();
      for (const task of source) task.release();
    },
    lasts: '20m',
  });
  expect(alertsOf(playback)).toEqual([
    'unprotected-gap open capacity',
    'stall open capacity',
    'stall resolved capacity',
  ]);
  expect(playback.watches).toMatchObject([{ outcome: 'converged' }]);
});

test('a service of 5,000 tasks loses 2,000 of them to crashes', async () => {
  const playback = await playWithinLimits('5,000 tasks, of which 2,000 crash', {
    *story(ecs) {
      const fleet = ecs.runningService({ name: 'fleet', desired: 5000 });
      yield fleet.deploy();
      yield '1m';
      for (const task of fleet.target.running.slice(0, 2000)) task.stop('crash');
    },
    lasts: '5m',
  });
  expect(alertsOf(playback)).toEqual(['tasks-failing open crash']);
});

test('a service whose counts change at every poll is watched for 30 days', async () => {
  const playback = await playWithinLimits('Counts that change at every poll for 30 days', {
    *story(ecs) {
      const workers = ecs.runningService({ name: 'workers', desired: 3 });
      workers.tasks[0].protect('forever');
      yield workers.deploy({ early: DEFERRED });
      // Every read of the service is followed by a change.
      const read = ecs.history.read.bind(ecs.history);
      let changedAt = 0;
      ecs.history.read = (service) => {
        if (ecs.context.now() > changedAt + millis('10s')) {
          changedAt = ecs.context.now();
          ecs.context.after(millis('2s'), () => workers.scaleTo(3 + ((workers.desired - 2) % 3)));
        }
        return read(service);
      };
    },
    lasts: '30d1h',
  });
  const polls = playback.calls.filter(({ operation }) => operation === 'DescribeServices').length;
  expect(playback.timeline.filter(({ entry }) => entry === 'counts').length).toBeGreaterThan(polls * 0.95);
  expect(playback.watches).toMatchObject([{ outcome: 'expired' }]);
  expect(playback.executions.length).toBeGreaterThan(1);
});
