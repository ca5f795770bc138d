import type { Answer } from '../../cli/backtest/answer';
import { awsPort } from '../../lambda/aws/aws-port';
import { MINUTE } from '../../lambda/core/time';
import { endpointsOf } from '../../sim/ecs/api';
import { scenarioNamed } from '../../sim/scenarios';
import { modelPort } from '../../tools/direct/model-port';
import { playDirectly } from '../../tools/direct/play';
import { portAfter } from '../lambda/aws/model-port';
import { sampled } from '../sampled';
import { command } from './on-the-model';
import { serving } from './stories';

jest.mock('../../lambda/aws/aws-port');

const BLUE_GREEN = { traffic: { strategy: 'BLUE_GREEN' } };

function balanced(ecs, name = 'web', spec = {}, balancing = {}) {
  const loadBalancing = { groups: [ecs.targetGroup({ name })], ...balancing };
  return ecs.runningService({ name, desired: 2, loadBalancing, ...spec });
}

function backtest(port, ...words: string[]) {
  jest.mocked(awsPort).mockReturnValue(port);
  return command('backtest', '--region', 'us-east-1', ...words);
}

async function answerOf(port, ...words: string[]): Promise<Answer> {
  return JSON.parse((await backtest(port, '--json', ...words)).stdout);
}

/** The model's account some time after a story's first deployment, and the calls made to it. */
async function accountAfter(story, minutes = 30) {
  const { port, account } = portAfter(story);
  await port.sleep(minutes * MINUTE);
  return { port, account, calls: jest.spyOn(port, 'call') };
}

const twoTasks = (then, spec = {}) => serving(then, {}, { desired: 2, ...spec });
const once = (levels, when = {}, spec = {}) =>
  serving(({ traffic }) => traffic.change(levels, when), spec, { desired: 2 });

const twice = (levels, gap, second, rules = {}) =>
  function* (ecs) {
    const web = balanced(ecs, 'web', {}, rules === BLUE_GREEN ? { alternate: ecs.targetGroup({ name: 'green' }) } : {});
    const traffic = ecs.traffic(web);
    yield web.deploy(rules);
    traffic.change(levels);
    yield gap;
    yield web.deploy(rules);
    second(traffic);
  };

const lateOnset = twoTasks(function* ({ traffic }) {
  yield '7m';
  traffic.change({ errors: 0.3 });
});

const badAgain = twoTasks(function* ({ web, traffic }) {
  traffic.change({ errors: 0.3 }, { for: '10m' });
  yield '30m';
  yield web.deploy();
  traffic.change({ errors: 0.1 });
});

/** What the stack says of a story, and a port through which `backtest` reads the same account. */
async function playedBothWays({ story, lasts }) {
  const prepare = jest.fn();
  const playback = await playDirectly({ story, lasts }, { prepare, schedules: false });
  const [[account]] = prepare.mock.calls;
  const stopped = { now: () => account.context.now(), sleep: async () => {} };
  return { ...playback, port: modelPort(stopped as never, { ...endpointsOf(account) }, []) };
}

const STORIES = [
  ['a healthy deployment', once({}), ['normal']],
  ['errors that end', once({ errors: 0.3 }, { for: '15m' }), ['errors']],
  ['slow answers', once({ latencyMs: 400 }), ['latency']],
  ['no requests', once({ perMinute: 0 }), ['no-traffic']],
  ['a warm-up', once({ errors: 0.2 }, { for: '2m' }), ['normal']],
  ['a handful of requests', once({ errors: 0.2 }, {}, { perMinute: 2 }), ['too-thin']],
  ['errors that are confirmed after the soak', lateOnset, ['errors']],
  ['a fix', twice({ errors: 0.3 }, '15m', (traffic) => traffic.recover()), ['errors', 'normal']],
  ['a fix that fails', twice({ errors: 0.3 }, '15m', () => {}), ['errors', 'errors']],
  ['a second fault below the level of the first', badAgain, ['errors', 'errors']],
  ['swapped groups', twice({}, '15m', (traffic) => traffic.change({ errors: 0.1 }), BLUE_GREEN), ['normal', 'errors']],
];

test.each(sampled(3, STORIES))('it agrees with the watch about %s', async (_, story, expected) => {
  const { watches, published, port } = await playedBothWays({ story, lasts: '70m' });
  const { deployments } = await answerOf(port, 'prod/web');
  const played = deployments.slice(-expected.length);

  expect(played.map(({ result, alert }) => alert?.cause ?? result)).toEqual(expected);
  // The watch reads less often, so the time that an alert takes out of a baseline can differ by a minute or two.
  const outline = ({ result, before }) => [result, before.failingPercent.toFixed(1), Math.round(before.p90Ms / 10)];
  expect(played.map(outline)).toEqual(watches.map(({ traffic }) => outline(traffic)));
  const told = published.filter(({ attributes }) => attributes.kind === 'traffic-regression');
  const times = played
    .flatMap(({ alert }) =>
      alert && !alert.inherited ? [...new Set([alert.openedAt, alert.criticalAt]), alert.resolvedAt] : [],
    )
    .flatMap((time) => (time ? Date.parse(time) : []));
  expect(told.map(({ at }, index) => Math.abs(at - times[index]) <= 3 * MINUTE)).toEqual(times.map(() => true));
});

const SCENARIOS = [
  ['outage-as-long-as-the-rollout', 1, /would page: errors.*paged at .* minutes before web:\d+ succeeded.*resolved/s],
  ['a-burst-in-a-slow-rollout', 0, /: 0 would have paged, 1 normal/],
  ['one-alert-through-the-success', 1, /would page: errors/],
  ['healthy-through-a-bake', 0, /: 0 would have paged, 1 normal/],
  [
    'errors-from-before-the-deployment',
    1,
    /alerted, not blamed: errors.*is not blamed.*: 0 would have paged, 1 alerted/s,
  ],
  ['errors-from-within-the-rollout', 1, /would page: errors/],
  ['deployment-fixes-earlier-errors', 0, /: 0 would have paged, 1 normal/],
  ['first-deployment-fails-every-request', 1, /\[CRITICAL\] prod\/web is failing 100% .*latency\n {2}After /s],
  ['first-deployment-serves', 0, /: 0 would have paged, 1 normal/],
  ['requests-are-rejected', 1, /alerted \(warning\): rejected.*of requests with 4xx/s],
  ['a-scanner-adds-404s', 0, /: 0 would have paged, 1 normal/],
  ['thin-traffic-all-fails', 1, /would have alerted \(warning\) at .* 10 minutes after/],
  ['thin-traffic-fails-five-times', 0, /: 0 would have paged, 0 normal, 1 too thin/],
  ['errors-through-many-redeployments', 1, /: 1 would have paged, \d kept an alert open/],
  ['healthy-through-many-redeployments', 0, /: 0 would have paged, \d normal/],
];

test.each(sampled(2, SCENARIOS))(
  'it agrees with the stack on the alerts and the blame of %s',
  async (name, pages, says) => {
    const { watches, published, port } = await playedBothWays(scenarioNamed(name));
    const records = watches.filter(({ result }) => result);
    const since = ['--since', records[0].completedAt];
    const played = (await answerOf(port, 'prod/web', ...since)).deployments;
    const opened = played.flatMap(({ alert }) => (alert && !alert.inherited ? alert : []));
    const told = published.filter(({ attributes }) => attributes.state === 'open');

    expect(opened).toHaveLength(pages);
    expect(opened).toMatchObject(told.map(({ attributes: { cause, severity } }) => ({ cause, severity })));
    for (const [index, { at }] of told.entries())
      expect(Math.abs(at - Date.parse(opened[index].openedAt))).toBeLessThanOrEqual(3 * MINUTE);
    expect(opened.some(({ criticalAt }) => criticalAt)).toBe(
      published.some(({ attributes }) => attributes.severity === 'critical'),
    );
    expect(played.map(({ alert }) => !!alert?.blamed)).toEqual(records.map(({ verdict }) => verdict === 'bad'));
    expect((await backtest(port, 'prod/web', ...since)).stdout).toMatch(says);
  },
);

test.each([
  [{ latencyMs: 400 }, true],
  [{ errors: 0.3 }, undefined],
])('after a day of %j, whether the alert has ended as the new normal is %s', async (levels, abandoned) => {
  const { port } = await accountAfter(once(levels), 25 * 60);
  const { alert } = (await answerOf(port, 'prod/web')).deployments.at(-1);
  expect([alert.abandoned, alert.resolvedAt !== undefined]).toEqual([abandoned, !!abandoned]);
});

test('a deployment that replaces an unproven one keeps its "before"', async () => {
  const { port } = await accountAfter(twice({ errors: 0.3 }, '3m', () => {}));
  const [first, second] = (await answerOf(port, 'web')).deployments.slice(-2);
  expect(first.window).toBe('cut-short');
  expect(second).toMatchObject({ result: 'regressed', before: { failingPercent: 0.1 } });
});

test('the guard window is the flag, or else the tag, and may still be open', async () => {
  function* failsLate({ traffic }) {
    yield '15m';
    traffic.change({ errors: 0.3 });
  }
  const { port } = await accountAfter(twoTasks(failsLate, { tags: { 'watchdog:soak': '25m' } }));
  const last = async (...flags) => (await answerOf(port, 'web', ...flags)).deployments.at(-1);
  expect(await last()).toMatchObject({ result: 'regressed', window: 'complete' });
  expect(await last('--soak', '10m')).toMatchObject({ result: 'normal', window: 'complete' });
  expect(await last('--soak', '2h')).toMatchObject({ result: 'regressed', window: 'open' });
});

test('two weeks take one paged read of the group, and --since only hides deployments', async () => {
  function* twoMore({ web, traffic }) {
    yield '1d';
    yield web.deploy();
    traffic.change({ errors: 0.3 }, { for: '20m' });
    yield '14d';
    yield web.deploy();
  }
  const { port, calls } = await accountAfter(serving(twoMore, { dailySwing: 0.5 }, { desired: 2 }), 15 * 24 * 60 - 5);
  const { deployments, summary } = await answerOf(port, 'prod/web');
  expect(deployments.map(({ result }) => result)).toEqual(['regressed', 'normal']);
  expect(summary).toEqual({ services: 1, deployments: 2, pages: 1, regressed: 1, normal: 1, tooThin: 0 });
  const reads = calls.mock.calls.filter(([, input]) => JSON.stringify(input).includes('AWS/ApplicationELB'));
  expect(reads.map(([, input]) => 'NextToken' in input)).toEqual([false, true]);
  const since = new Date(Date.parse(deployments[1].completedAt) - MINUTE).toISOString();
  expect((await answerOf(port, 'prod/web', '--since', since)).deployments).toEqual(deployments.slice(1));
});

function* mixedCluster(ecs) {
  ecs.runningService({ name: 'worker', desired: 1 });
  balanced(ecs, 'sets', { controller: 'CODE_DEPLOY' });
  balanced(ecs, 'off', { tags: { 'watchdog:traffic': 'false' } });
  balanced(ecs, 'tcp', {}, { groups: [ecs.targetGroup({ name: 'net', balancer: 'network' })] }).deploy();
  yield* once({ errors: 0.3 })(ecs);
}

test('a warning, for which PagerDuty is not called, is no page', async () => {
  const { port } = await accountAfter(once({ latencyMs: 400 }));
  const { stdout } = await backtest(port, 'prod/web');
  expect(stdout).toContain('alerted (warning): latency');
  expect(stdout).toContain('It would have alerted (warning) at');
  expect(stdout).toContain(': 0 would have paged, 1 alerted (warning), ');
  expect((await answerOf(port, 'prod/web')).summary.pages).toBe(1);
});

test('a warning that turns critical is a page', async () => {
  const worsens = twoTasks(function* ({ traffic }) {
    traffic.change({ errors: 0.03 });
    yield '12m';
    traffic.change({ errors: 0.5 });
  });
  const { port } = await accountAfter(worsens);
  const { stdout } = await backtest(port, 'prod/web');
  expect(stdout).toMatch(/would page: errors.*alerted \(warning\) at.*critical, and paged, at.*: 1 would have paged/s);
});

test('a cluster prints each page with both sides, and why a service is skipped', async () => {
  const { port } = await accountAfter(mixedCluster);
  const { code, stdout, stderr } = await backtest(port, 'cluster:prod');
  expect(code).toBeUndefined();
  expect(stdout).toMatch(/prod\/web .* would page: errors .* 0\.1% > 30\.0%/);
  expect(stdout).toMatch(/\[CRITICAL\] prod\/web is failing 30% .*\n {2}It would have paged at .*, [34] minutes/);
  expect(stdout).toMatch(/Before .* 0\.1% .*\n {2}After .* 30\.0% .*\n {2}Limit .* 1\.1% /);
  expect(stdout).toContain('Skipped the traffic of prod/tcp, prod/worker: no Application Load Balancer,');
  expect(stdout).toContain('Skipped prod/sets: deployed with task sets');
  expect(stdout).toContain('Skipped prod/off: switched off by the tag watchdog:traffic.');
  expect(stdout).toMatch(/: 1 would have paged, .*\n$/);
  expect(stderr).toMatch(/Reading traffic, 1 of 1: prod\/web\nReading the other metrics .*\nReading the logs of .*\n$/);
  expect(stderr).not.toContain('$');
});

test.each(['cloudwatch:GetMetricData', 'elasticloadbalancing:DescribeTargetGroups', 'ecs:ListServiceDeployments'])(
  'with %s denied, nothing passes for normal',
  async (action) => {
    const { port, account } = await accountAfter(once({}));
    account.faults.deny(action, '1h');
    const { code, stdout } = await backtest(port, '--cluster', 'prod', '--json');
    const skipped = [{ service: 'prod/web', reason: 'denied', detail: expect.stringContaining(action) }];
    expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 1, deployments: [], skipped });
  },
);

test("AWS's text stays text", async () => {
  const { port } = await accountAfter(once({ errors: 0.3 }));
  const call = async (action, input) => {
    const reply = await port.call(action, input);
    for (const revision of reply.serviceRevisions ?? []) revision.taskDefinition = 'web\u001b[2J\u009b:1';
    return reply;
  };
  for (const format of [[], ['--json']]) {
    const { stdout } = await backtest({ ...port, call }, 'web', ...format);
    expect(stdout).toContain('[2J');
    expect(stdout.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  }
});

test('a cost of 3 cents or more is said before any metric is read', async () => {
  const { port, account } = await accountAfter(function* (ecs) {
    const deployments = Array.from({ length: 44 }, (_, index) => {
      const groups = [1, 2, 3, 4, 5].map((port) => ecs.targetGroup({ name: `web-${index}-${port}`, port }));
      return balanced(ecs, `web-${index}`, { desired: 1 }, { groups }).deploy();
    });
    yield deployments[0];
  });
  account.faults.deny('cloudwatch:GetMetricData', '1h');
  const { stderr } = await backtest(port, 'cluster:prod');
  expect(stderr).toMatch(/up to \$0\.04 to read 220 target groups.*\nReading traffic/);
});

test.each([
  [[], 2, 'Name a service, or a cluster'],
  [['daemon:prod/logs'], 2, 'is not a service'],
  [['web', '--since', '2999-01-01'], 2, 'in the future'],
  [['nope'], 1, 'There is no service nope'],
  [['cluster:nope'], 1, 'There is no cluster nope'],
])('%j is refused', async (words, code, says) => {
  const { port } = await accountAfter(once({}), 0);
  expect(await backtest(port, ...words)).toEqual({ code, stdout: '', stderr: expect.stringContaining(says) });
});

const worker = (levels, spec = { tags: { 'watchdog:queues': 'jobs' } }) =>
  function* (ecs) {
    const web = ecs.runningService({ name: 'web', desired: 2, ...spec });
    const jobs = ecs.queue('jobs', { consumer: web, deadLetters: true });
    yield web.deploy();
    jobs.change(levels);
  };

const GUESSED = { environment: { JOBS: 'https://sqs.us-east-1.amazonaws.com/111122223333/jobs' } };

test.each([
  ['a healthy worker', worker({}), undefined, /Queue of .*normal/],
  ['messages that fail', worker({ fails: 1 }), 'queue-failing', /\(queue-failing\).* would have paged at .*\nBefore /s],
  ['a worker that hangs', worker({ hangs: true }), 'queue-stalled', /Queue of .*1 would have paged/],
  ['a guessed queue', worker({ hangs: true }, GUESSED), 'queue-stalled', /alerted \(warning\) at .*jobs \(a guess/],
])('it agrees with the stack about the queue of %s', async (_, story, cause, says) => {
  const { watches, published, port } = await playedBothWays({ story, lasts: '30m' });
  const played = (await answerOf(port, 'prod/web')).signals.findLast(({ signal }) => signal === 'queue');
  expect([played.result, played.cause]).toEqual([watches.at(-1).queue.result, cause]);
  const told = published.find(({ attributes }) => attributes.kind === 'work-stopped');
  expect([played.alert?.cause, played.alert?.severity]).toEqual([told?.attributes.cause, told?.attributes.severity]);
  expect((await backtest(port, 'prod/web')).stdout).toMatch(says);
});

test('a queue that is switched off is left out, and one that cannot be read changes no exit code', async () => {
  const off = await accountAfter(worker({}, { ...GUESSED, tags: { 'watchdog:queues': 'false' } }));
  expect((await answerOf(off.port, 'web')).signals).toEqual([]);
  const { port, account } = await accountAfter(worker({}));
  account.faults.deny('cloudwatch:GetMetricData', '1h');
  const { code, stdout } = await backtest(port, 'web');
  expect([code, stdout]).toEqual([undefined, expect.stringContaining('Queue not read, of prod/web: cloudwatch:')]);
});

test.each([
  [{ errors: 0.3 }, 'regressed'],
  [{}, 'normal'],
])('Service Connect with %j is %s', async (levels, result) => {
  const spec = { loadBalancing: undefined, serviceConnect: [{ portName: 'api', appProtocol: 'http' }] };
  const { port } = await accountAfter(twoTasks(({ traffic }) => traffic.change(levels), spec));
  expect((await answerOf(port, 'web')).deployments.at(-1)).toMatchObject({
    result,
    targetGroup: 'api',
    serviceConnect: true,
  });
});

test.each([
  [{ cpu: 95 }, {}, 'cpu'],
  [{ cpu: 60 }, {}, undefined],
  [{ cpu: 95 }, { perMinute: 2000 }, undefined],
])('it agrees with the stack about a load of %j under traffic of %j', async (levels, requests, cause) => {
  function* story(ecs) {
    const web = balanced(ecs);
    const [traffic, load] = [ecs.traffic(web, { perMinute: 600 }), ecs.load(web, { cpu: 30 })];
    yield web.deploy();
    load.change(levels);
    traffic.change(requests);
  }
  const { watches, port } = await playedBothWays({ story, lasts: '30m' });
  const played = (await answerOf(port, 'web')).signals.findLast(({ signal }) => signal === 'load');
  expect([played.cause, watches.at(-1).load.cause]).toEqual([cause, cause]);
  expect(played.before.cpu).toBeCloseTo(watches.at(-1).load.cpu.before, 0);
});
