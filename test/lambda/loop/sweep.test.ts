import { isOverdue, newLoopState, takeOver } from '../../../lambda/core/loop-state';
import { SWEEP_TIMEOUT_SECONDS } from '../../../lambda/core/names';
import { DEFAULT_TIMING } from '../../../lambda/core/settings/timing';
import { subjectKey } from '../../../lambda/core/subject';
import { sweep } from '../../../lambda/loop/sweep';
import { measure } from '../../../lambda/loop/telemetry';
import { millis } from '../../../sim/duration';
import { Account } from '../../../sim/ecs/account';
import { endpointsOf } from '../../../sim/ecs/api';
import { Clock } from '../../../sim/engine/clock';
import { early } from '../../../sim/scenarios/openings';
import { standalone } from '../../../sim/standalone';

jest.mock('../../../lambda/loop/telemetry', () => ({ measure: jest.fn(), logger: { info() {}, error() {} } }));

const service = (name, cluster = 'prod') => ({ type: 'service', cluster, name });

/** The sweep alone, against the model of ECS. A start opens nothing. */
function stage() {
  const world = standalone();
  const clock = new Clock(world.scheduler.now());
  const ecs = new Account({ ...world, scheduler: clock, emit() {} });
  const model = endpointsOf(ecs).ecs;
  const own = { ecs, clock, loops: new Map(), calls: [], starts: [], saved: undefined, hangs: () => false };
  const runtime = {
    port: {
      now: () => clock.now(),
      sleep: (delay) => clock.sleep(delay),
      async call(action, input, deadline) {
        const operation = action.split(':')[1];
        own.calls.push({ operation, ...input });
        if (!own.hangs(operation, JSON.stringify(input))) return model.handle(operation, input);
        await clock.sleep(Math.min(millis('19s'), deadline - clock.now()));
        throw new Error('Timed out');
      },
    },
    settings: { timing: DEFAULT_TIMING, scope: {} },
    arnPrefix: ecs.context.arn(''),
    states: {
      loadMany: async () => (subject) => own.loops.get(subjectKey(subject)) ?? newLoopState(subject),
      save: async (loop) => own.loops.set(subjectKey(loop.state.subject), loop),
      async update(subject, change) {
        const key = subjectKey(subject);
        return own.loops.set(key, change(own.loops.get(key))).get(key);
      },
    },
    progress: { load: async () => own.saved, save: async (progress) => Object.assign(own, { saved: progress }) },
    live: {
      loopsDueBefore: async () =>
        [...own.loops.values()].filter((loop) => isOverdue(loop, clock.now())).map(({ state }) => state.subject),
      countOpenWatches: async () => 7,
    },
    startLoop: async ({ cluster, name }) => own.starts.push(`${cluster}/${name}`),
  };
  return Object.assign(own, {
    runtime,
    stall(name, cluster = 'prod') {
      const stalled = ecs.runningService({ name, cluster, desired: 4 });
      stalled.runShort({ of: 'capacity', room: 3 });
      stalled.deploy({ early: early(75) });
      return stalled;
    },
    fill(cluster, count, age = '3d') {
      for (let index = 0; index < count; index++) ecs.runningService({ name: `s-${index}`, cluster, desired: 0 }, age);
    },
    own: (subject, fields) =>
      own.loops.set(subjectKey(subject), { ...newLoopState(subject), owner: 'execution', ...fields }),
    /** Gives what the run started. Every run must end within the function's timeout, and save. */
    async run() {
      Object.assign(own, { calls: [], starts: [] });
      measure.mockClear();
      const startedAt = clock.now();
      const ended = sweep(runtime).then(() => clock.now());
      await clock.runUntil(startedAt + millis('5m'));
      expect((await ended) - startedAt).toBeLessThan((SWEEP_TIMEOUT_SECONDS - 20) * 1000);
      expect(own.saved.ranAt).toBe(startedAt);
      return own.starts;
    },
    settle: () => clock.runUntil(clock.now() + millis('5m')),
  });
}

describe('calls that hang', () => {
  test.each(['ListServiceDeployments', 'DescribeServices', 'ListServices', 'ListDaemons', 'ListContainerInstances'])(
    '%s in five clusters keeps no other cluster, dead loop or count waiting, and is told',
    async (hanging) => {
      const account = stage();
      for (let index = 0; index < 5; index++) account.fill(`hung-${index}`, 130, '1m');
      account.stall('web', 'zoo');
      account.own(service('dead', 'gone'), { dueAt: account.clock.now() });
      account.hangs = (operation, input) => operation === hanging && input.includes('hung-');
      await account.settle();

      expect(await account.run()).toEqual(expect.arrayContaining(['gone/dead', 'zoo/web']));
      expect(account.saved.failures).toContainEqual(expect.stringContaining('hung-0'));
      expect(measure).toHaveBeenCalledWith('OpenWatches', 7);
      expect(measure).toHaveBeenCalledWith('SweepFailures', expect.any(Number));
    },
  );

  test('the last service of a cluster in which all the others hang is reached, while other clusters miss no run', async () => {
    const account = stage();
    account.fill('hung', 150, '1m');
    account.stall('web', 'hung');
    account.stall('web', 'zoo');
    account.hangs = (operation, input) => operation === 'ListServiceDeployments' && input.includes('"s-');
    await account.settle();

    expect(await account.run()).toEqual(['zoo/web']);
    expect((await account.run()).sort()).toEqual(['hung/web', 'zoo/web']);
  });

  test('while ListClusters fails, the clusters that were last listed are swept', async () => {
    const account = stage();
    account.fill('prod', 1);
    await account.run();
    account.stall('web');
    account.hangs = (operation) => operation === 'ListClusters';
    await account.settle();

    expect(await account.run()).toEqual(['prod/web']);
    expect(account.saved.failures).toEqual(['the list of clusters']);
  });

  test.each(['loopsDueBefore', 'countOpenWatches'])('a failure of %s stops nothing else', async (query) => {
    const account = stage();
    account.stall('web');
    account.runtime.live[query] = () => Promise.reject(new Error('Denied'));
    await account.settle();

    expect(await account.run()).toEqual(['prod/web']);
    expect(account.saved.failures).toHaveLength(1);
  });
});

test('an account too large for one run is swept past its first pages, each run going on from the last', async () => {
  const account = stage();
  for (let index = 0; index < 2000; index++) account.ecs.cluster(`empty-${index}`);
  account.fill('zoo', 210);
  account.stall('web', 'zoo');
  await account.settle();

  expect(await account.run()).toEqual([]);
  const { position, unfinished } = account.saved;
  const started = await account.run();
  const begun = account.calls.flatMap(({ operation, cluster }) => (operation === 'ListServices' ? [cluster] : []));
  expect(begun.filter((name) => !unfinished.some(({ cluster }) => cluster === name))[0]).toBe(position.cluster);
  expect([...started, ...(await account.run())]).toContain('zoo/web');
});

describe('starts', () => {
  /** The minutes after the first run at which a loop was started. */
  async function startTimes(account, runs, afterEach = () => undefined) {
    const minutes = [];
    for (let run = 0; run < runs; run++) {
      if ((await account.run()).length > 0) minutes.push(run * 5);
      afterEach();
    }
    return minutes;
  }
  const BACKING_OFF = [0, 5, 10, 15, 25, 40, 60, 90, 135, 195, 255];

  test('that lead to nothing back off to one an hour, which is told, but a new deployment is started at once', async () => {
    const account = stage();
    const web = account.stall('web');
    await account.settle();

    expect(await startTimes(account, 53)).toEqual(BACKING_OFF);
    expect(account.saved.stuck).toEqual(['service#prod/web']);
    expect(measure).toHaveBeenCalledWith('SweepFailures', 1);
    web.endShortage();
    web.deploy();
    await account.settle();
    expect(await account.run()).toEqual(['prod/web']);
  });

  test('of an overdue loop back off when Open fails', async () => {
    const account = stage();
    account.own(service('web'), { dueAt: 0 });
    expect(await startTimes(account, 53)).toEqual(BACKING_OFF);
  });

  test('back off when Open works and no look follows', async () => {
    const account = stage();
    account.own(service('web'), { dueAt: 0 });
    account.runtime.startLoop = async (subject) => {
      account.starts.push(subject.name);
      account.own(subject, takeOver(newLoopState(subject), 'next', { receivedAt: account.clock.now() }));
    };
    expect(await startTimes(account, 53)).toEqual(BACKING_OFF);
  });

  test('do not back off for a loop that looks and then dies, however often', async () => {
    const account = stage();
    account.own(service('web'), { dueAt: 0 });
    account.runtime.startLoop = async (subject) => {
      account.starts.push(subject.name);
      account.own(subject, { dueAt: account.clock.now() + millis('1m') });
    };
    expect(await startTimes(account, 12)).toEqual([0, 10, 20, 30, 40, 50]);
    expect(account.saved.stuck).toEqual([]);
  });
});

test('loops that wait for their first look cost no call and are not restarted, even if the index lags', async () => {
  const account = stage();
  account.fill('prod', 1000, '1m');
  const subjects = Array.from({ length: 1000 }, (_, index) => service(`s-${index}`));
  const now = account.clock.now();
  for (const subject of subjects) {
    const waiting = takeOver(newLoopState(subject), 'execution', { receivedAt: now - millis('10m') });
    account.own(subject, { ...waiting, dueAt: now + millis('10m') });
  }
  account.runtime.live.loopsDueBefore = async () => subjects;

  expect(await account.run()).toEqual([]);
  expect(account.calls.filter(({ operation }) => /DescribeServices|ServiceDeployments/.test(operation))).toEqual([]);
});

describe('a loop that waits in line for its first look', () => {
  test.each([
    ['short, with its deadline before the next sweep', { ago: '6m', wakesIn: '1m' }, '4m', []],
    ['short, and asleep until after its deadline', { ago: '6m', wakesIn: '5m' }, '4m', ['prod/web']],
    ['short, with a nearer deadline in its tag', { ago: '1m', tags: { 'watchdog:stallAfter': '3m' } }, '2m', []],
    ['short, but a later sweep comes in time', { ago: '1m' }, undefined, []],
    ['short, and the next sweep is an hour away', { ago: '1m', sweepEvery: millis('1h') }, '9m', []],
    ['short and ignored', { ago: '6m', tags: { 'watchdog:ignore': 'true' } }, undefined, []],
    ['full', { ago: '6m', room: 4 }, undefined, []],
  ])('%s', async (_, { ago, wakesIn = '1m', room = 3, tags, sweepEvery }, urgentIn, starts) => {
    const account = stage();
    const web = account.ecs.runningService({ name: 'web', desired: 4, tags });
    web.runShort({ of: 'capacity', room });
    web.deploy({ early: early(75) });
    await account.settle();
    const now = account.clock.now();
    const waiting = { firstLookDueSince: now - millis(ago), dueAt: now + millis(wakesIn), slot: { lane: 'routine' } };
    account.own(service('web'), waiting);
    account.runtime.settings.sweepEvery = sweepEvery;

    expect(await account.run()).toEqual(starts);
    expect(account.loops.get(subjectKey(service('web'))).urgentAt).toBe(urgentIn && now + millis(urgentIn));
  });
});
