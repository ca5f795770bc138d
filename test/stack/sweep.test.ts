import { AwsError } from '../../sim/contracts';
import { millis } from '../../sim/duration';
import { Account } from '../../sim/ecs/account';
import { type Engine, startEngine, synthesize } from '../../sim/engine';
import { logsDaemon } from '../../sim/scenarios/fleets';
import { connectModel } from '../../sim/world';
import { stall } from '../channels/stage';
import { refuse, runFor, watchesIn } from './helpers';

let engine: Engine;
afterEach(() => engine.stop());

/** An account in which no event is ever delivered, so that only the sweep can start a loop. */
async function eventlessAccount(settings = {}) {
  engine = await startEngine({ assembly: await synthesize(settings) });
  const ecs = new Account(engine.surroundings);
  connectModel(engine, ecs);
  ecs.faults.deliverEventsAfter();
  return ecs;
}

const pass = (duration) => runFor(engine, duration);
const statuses = () => engine.executions.map(({ status }) => status);
const alerts = () => engine.published.map(({ attributes: { kind, state } }) => `${kind} ${state}`);
const watches = () => watchesIn(engine);
const watched = async () => (await watches()).map(({ cluster, subject }) => `${cluster}/${subject}`).sort();
const sweeps = () => engine.invocations.filter((invocation) => /Sweep/.test(invocation.function));

describe('a loop that has ended with its watch open', () => {
  test('is restarted after it was stopped by hand', async () => {
    stall(await eventlessAccount(), 'web');
    await pass('7m');
    engine.stopExecution(engine.executions[0].arn);
    await pass('9m');
    expect(statuses()).toEqual(['ABORTED', 'RUNNING']);
    await pass('15m');
    expect(statuses()).toEqual(['ABORTED', 'RUNNING']);
    expect(alerts()).toEqual(['unprotected-gap open', 'stall open']);
    expect(await watched()).toEqual(['prod/web']);
  });

  test('is restarted after it failed, and follows its alert to the end', async () => {
    const web = stall(await eventlessAccount(), 'web').service;
    await pass('12m');
    const [first] = engine.executions;
    const isOfFirst = ({ operation, input }) => operation === 'Invoke' && input.Payload.includes(first.arn);
    refuse(engine, isOfFirst, 'ServiceException', 'Internal error', 500);
    await pass('1m');
    web.endShortage();
    await pass('1h');
    expect(statuses()).toEqual(['FAILED', 'SUCCEEDED']);
    expect(alerts()).toEqual(['unprotected-gap open', 'stall open', 'stall resolved']);
    expect(await watches()).toMatchObject([{ outcome: 'converged' }]);
  });
});

describe('an account', () => {
  test.each([
    ['ListServices is denied', { error: new AwsError('AccessDeniedException', 'Denied by a service control policy') }],
    ['ListServiceDeployments hangs', { connection: 'hang' }],
  ])('is swept beyond a cluster in which %s, which is counted, and swept once it can be read', async (fault, reply) => {
    const ecs = await eventlessAccount();
    for (const cluster of ['alpha', 'locked', 'zoo']) stall(ecs, 'web', { cluster });
    const unlock = engine.intercept({
      before: ({ operation, input }) =>
        fault.startsWith(`${operation} `) && JSON.stringify(input).includes('locked') ? reply : undefined,
    });
    await pass('6m');
    expect(await watched()).toEqual(['alpha/web', 'zoo/web']);
    expect(engine.logs.filter(({ text }) => text.includes('"SweepFailures":1'))).toHaveLength(1);
    unlock();
    await pass('5m');
    expect(await watched()).toEqual(['alpha/web', 'locked/web', 'zoo/web']);
  });
});

describe('with the longest sweepEvery', () => {
  const hourly = () => eventlessAccount({ 'watchdog:sweepEvery': '1 hour' });

  test.each([0, 2])('what ends just after a sweep is found, even if the next %i fail', async (failedRuns) => {
    const ecs = await hourly();
    const known = ecs.runningService({ name: 'known', desired: 2 });
    const crashing = ecs.runningService({ name: 'crashing', desired: 4 });
    const logs = logsDaemon(ecs, 2, false);
    await pass('61m');
    known.deploy({ fates: { failsToStart: 'secrets' } });
    crashing.deploy({ fates: { dies: { after: '4m', of: 'crash' } } });
    ecs.newService({ name: 'new', desired: 2 }).deploy();
    stall(ecs, 'stalled');
    logs.update();
    const recover = refuse(engine, ({ operation }) => operation === 'ListServices' || operation === 'ListDaemons');
    await pass(`${failedRuns * 60 + 50}m`);
    expect(await watched()).toEqual([]);
    recover();
    await pass('25m');

    expect(sweeps()).toHaveLength(2 + failedRuns);
    expect(await watched()).toEqual(['prod/crashing', 'prod/known', 'prod/logs', 'prod/new', 'prod/stalled']);
    expect((await watches()).filter(({ adopted }) => adopted)).toEqual([]);
    const pages = engine.published.filter(({ attributes }) => attributes.severity !== 'info');
    expect(pages.map(({ attributes: { subject, kind } }) => `${subject} ${kind}`).sort()).toEqual([
      'crashing tasks-failing',
      'known deployment-failed',
      'stalled stall',
    ]);
  });

  test('a stopped loop is restarted, and follows its alert to the end', async () => {
    const web = stall(await hourly(), 'web').service;
    await pass('62m');
    engine.stopExecution(engine.executions[0].arn);
    web.endShortage();
    await pass('75m');
    expect(statuses()).toEqual(['ABORTED', 'SUCCEEDED']);
    expect(alerts().filter((alert) => alert.startsWith('stall'))).toEqual(['stall open', 'stall resolved']);
    const { body } = (await engine.scanTable()).find(({ sk }) => sk === 'sweep');
    expect(JSON.parse(body).sweepEvery).toBe(millis('1h'));
  });
});

describe('what the sweep leaves alone', () => {
  test.each(['3h', '3d', '20d'])('a healthy service deployed %s ago, even when it falls short later', async (age) => {
    const web = (await eventlessAccount()).runningService({ name: 'web', desired: 4 }, age);
    await pass('11m');
    web.runShort({ of: 'capacity', room: 4 });
    web.scaleTo(8);
    await pass('30m');
    expect(sweeps()).toHaveLength(8);
    expect(statuses()).toEqual([]);
  });

  test.each([
    ['3d', ['stall open']],
    ['15d', []],
  ])('a service that is short at first sight, unless its deployment is under 14 days old: %s', async (age, sent) => {
    const web = (await eventlessAccount()).runningService({ name: 'web', desired: 4 }, age);
    web.runShort({ of: 'capacity', room: 4 });
    web.scaleTo(6);
    await pass('20m');
    expect(alerts()).toEqual(sent);
    expect(statuses()).toHaveLength(sent.length);
  });

  test('ignored and excluded services, and excluded clusters', async () => {
    const ecs = await eventlessAccount({
      'watchdog:excludeClusters': 'sandbox',
      'watchdog:excludeServices': '*-canary',
    });
    stall(ecs, 'web');
    stall(ecs, 'web-canary');
    stall(ecs, 'web', { cluster: 'sandbox' });
    stall(ecs, 'batch', { tags: { 'watchdog:ignore': 'true' } });
    await pass('11m');
    expect(await watched()).toEqual(['prod/web']);
    expect(statuses()).toHaveLength(1);
  });
});

describe('the sweep starts no loop again and again', () => {
  const web = (ecs) => ecs.runningService({ name: 'web', desired: 2 });
  const failing = { fates: { failsToStart: 'secrets' } };

  test.each([
    ['a success', 1, (ecs) => web(ecs).deploy()],
    ['a service at zero', 1, (ecs) => ecs.runningService({ name: 'web', desired: 0 }).deploy()],
    ['a rollback', 1, (ecs) => web(ecs).deploy(failing)],
    ['a failure that stands', 1, (ecs) => web(ecs).deploy({ ...failing, breaker: 'stop' })],
    ['a deployment that never ends', 1, (ecs) => web(ecs).deploy({ fates: { pendingFor: 'forever' } })],
    [
      'a success with no record',
      1,
      (ecs) => {
        ecs.faults.deploymentRecordsHidden = true;
        web(ecs).deploy();
      },
    ],
    [
      'a deployment that another replaced, which never ends',
      1,
      (ecs) => {
        const service = web(ecs);
        for (const delay of ['0s', '1m'] as const)
          ecs.context.after(millis(delay), () => service.deploy({ fates: { pendingFor: 'forever' } }));
      },
    ],
    [
      'a success that ECS will not describe',
      1,
      (ecs) => {
        ecs.faults.deny('ecs:DescribeServiceDeployments', '1d');
        web(ecs).deploy();
      },
    ],
    [
      'a service that is then deleted',
      1,
      (ecs) => {
        const service = stall(ecs, 'web').service;
        ecs.context.after(millis('7m'), () => service.delete());
      },
    ],
  ])('for %s', async (_, loops, act) => {
    act(await eventlessAccount());
    await pass('90m');
    expect(sweeps().length).toBeGreaterThanOrEqual(17);
    expect(statuses()).toHaveLength(loops);
  });
});
