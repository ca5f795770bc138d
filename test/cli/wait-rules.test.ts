import { readFileSync, writeFileSync } from 'node:fs';
import { afterTheFirst, DEFERRED, early } from '../../sim/scenarios/openings';
import { portAfter } from '../lambda/aws/model-port';
import { command, record, waitOn } from './on-the-model';
import { oneDeployment } from './stories';

jest.mock('../../lambda/aws/aws-port');

const wait = async (story, flags: string[], minutesLate = 0) => (await waitOn(story, flags, `${minutesLate}m`)).result;

const web = (ecs, spec = {}) => ecs.runningService({ name: 'web', desired: 4, ...spec });
const ends = (code, says) => ({ code, stdout: expect.stringMatching(says) });
const FAILS = { fates: { failsToStart: 'secrets' } };

describe('alarms', () => {
  const firing = (name, tags = {}) =>
    function* (ecs) {
      const alarms = { age: ecs.alarms.create('queue age'), errors: ecs.alarms.create('errors') };
      yield web(ecs, { tags }).deploy();
      yield '3m';
      alarms[name]?.fire();
    };
  const TAGGED = { 'watchdog:alarms': 'errors', 'watchdog:severity:alarm-in-gap': 'off', 'watchdog:ignore': 'true' };
  const ARN = 'arn:aws:cloudwatch:us-east-1:111122223333:alarm:errors';

  test.each([
    ['the first of two', firing('age'), ['--alarm', 'queue age', '--alarm', 'errors'], 4, /queue age/],
    ['one named by its ARN', firing('errors'), ['--alarm', 'queue age', '--alarm', ARN], 4, /errors/],
    ['one in the tag', firing('errors', TAGGED), [], 4, /errors/],
    ['one in the tag, beside a flag', firing('errors', TAGGED), ['--alarm', 'queue age'], 4, /errors/],
    [
      'another',
      firing('age'),
      ['--alarm', 'errors'],
      0,
      /old tasks are gone\.\n\nLogs: No new error\.\n\nVerdict: .*\n$/,
    ],
  ])('when %s fires', async (_, story, flags, code, says) => {
    expect(await wait(story, flags)).toMatchObject(ends(code, says));
  });

  test('one that does not exist is an error', async () => {
    expect(await wait(firing('age'), ['--alarm', 'errors', '--alarm', 'erors'])).toEqual({
      code: 1,
      stdout: '',
      stderr: 'error: There is no CloudWatch alarm "erors" in us-east-1.\n',
    });
  });

  const firesBefore = (clears) =>
    function* (ecs) {
      const alarm = ecs.alarms.create('errors');
      const service = web(ecs);
      alarm.fire();
      yield { pause: '5m' };
      yield service.deploy();
      yield '3m';
      if (clears) alarm.clear();
    };

  test('one that fired before the deployment is a warning, unless it has cleared', async () => {
    const flags = ['--alarm', 'errors'];
    expect(await wait(firesBefore(false), flags)).toMatchObject(ends(0, /Warning: .*"errors".*before the deployment/));
    expect(JSON.parse((await wait(firesBefore(false), [...flags, '--json'])).stdout)).toMatchObject({
      watch: { verdict: 'unproven' },
      warnings: [expect.stringContaining('"errors"')],
    });
    expect((await wait(firesBefore(true), flags)).stdout).not.toContain('Warning');
  });

  test('a firing one fails a late gate, and is a warning where the deployment is too old to judge', async () => {
    const late = (minutes) => wait(firing('errors'), ['--alarm', 'errors'], minutes);
    expect(await late(180)).toMatchObject(ends(4, /alarm-in-gap/));
    expect(await late(14 * 24 * 60)).toMatchObject(ends(0, /Warning: .*is firing/));
  });
});

test('--deployment suggests an id that is one digit away, and only then', async () => {
  const story = oneDeployment();
  const { deploymentId } = portAfter(story).account.services[0].target;
  const waitFor = (id) => wait(story, ['--deployment', id, '--timeout', '2m']);
  expect(await waitFor(deploymentId.slice(0, -1))).toMatchObject(ends(5, `Did you mean ${deploymentId}\\?`));
  for (const id of [deploymentId, `ecs-svc/${'5'.repeat(19)}`])
    expect(await waitFor(id)).toMatchObject({ code: 5, stdout: expect.not.stringContaining('Did you mean') });
});

describe('--task-definition', () => {
  /** web:2 has succeeded at T. The rest are deployed 90 seconds after that, and then 3 minutes apart. */
  const then = (...specs) =>
    function* (ecs) {
      const service = web(ecs);
      yield service.deploy();
      for (const [index, spec] of specs.entries()) {
        yield { pause: index ? '3m' : '90s' };
        yield service.deploy(spec);
      }
    };

  test.each([
    'web:3',
    ' "web:3"\n',
    'task-definition/web:3',
    'arn:aws:ecs:us-east-1:111122223333:task-definition/web:3',
  ])('%j waits past the deployment that ECS shows', async (typed) => {
    const { stdout, stderr } = await wait(then({}), ['--task-definition', typed, '--until', 'full', '--json']);
    expect(stderr).toContain('Waiting for a deployment of web:3. The service is on web:2.');
    expect(JSON.parse(stdout)).toMatchObject({
      status: 'done',
      watch: { target: { taskDefinition: expect.stringMatching(/web:3$/) } },
    });
  });

  test.each([
    ['has been deployed', then(), 'web:2', 0, 0, /old tasks are gone/],
    ['was deployed long ago', then(), 'web:2', 14 * 24 * 60, 0, /only its counts/],
    ['never comes', then(), 'web:20', 0, 5, /Waiting for a deployment of web:20\. The service is on web:2\.\n/],
    ['has a misspelt family', then(), 'wbe:3', 0, 5, /on web:2\. Did you mean web:3\?\n/],
    ['has another family', then(), 'search:3', 0, 5, /on web:2\.\n/],
    ['is rolled back', then(FAILS), 'web:3', 0, 3, /rolled back/],
    ['has been rolled back', then(FAILS), 'web:3', 50, 3, /rolled back/],
    ['is forced again and rolled back', then({ ...FAILS, forced: true }), 'web:2', 50, 3, /rolled back/],
    ['has been replaced', then({}), 'web:2', 20, 3, /newer deployment has taken the place of web:2/],
  ])('when it %s', async (_, story, typed, after, code, says) => {
    expect(await wait(story, ['--task-definition', typed], after)).toMatchObject(ends(code, says));
  });

  test('a return to an earlier definition is followed, and not its first deployment', async () => {
    const story = function* (ecs) {
      const service = web(ecs);
      yield service.deploy();
      yield '15m';
      service.deploy();
      yield '21m';
      service.deploy({ taskDefinition: 'web:2', early: early(75), fates: afterTheFirst(3) });
    };
    expect(await wait(story, ['--task-definition', 'web:2'], 20)).toMatchObject(ends(4, /stalled at 3 of 4/));
  });

  test.each([['web'], ['None'], [''], ['web:0'], ['web:latest'], ['web:2', '--deployment', 'ecs-svc/1']])(
    '%j is bad usage',
    async (...words) => {
      expect(await command('wait', 'prod/web', '--task-definition', ...words)).toMatchObject({
        code: 2,
        stderr: expect.stringContaining('--task-definition'),
      });
    },
  );
});

describe("an earlier deployment's trouble", () => {
  const SHORT = { early: early(75), fates: afterTheFirst(3) };
  const stalledThen = (spec) =>
    function* (ecs) {
      const service = web(ecs);
      yield service.deploy(SHORT);
      yield '20m';
      service.deploy(spec);
    };

  test.each([
    ['passes a deployment that mends it', {}, 0, /old tasks are gone/],
    ['does not hide the same in the next', SHORT, 4, /stalled at 3 of 4/],
  ])('%s', async (_, spec, code, says) => {
    expect(await wait(stalledThen(spec), ['--task-definition', 'web:3'])).toMatchObject(ends(code, says));
  });

  test('does not hide leftovers that join its alert', async () => {
    const story = function* (ecs) {
      const service = web(ecs, { tags: { 'watchdog:protectedStallAfter': '15m' } });
      for (let count = 0; count < 2; count++) {
        service.target.running[0].protect('8h');
        yield service.deploy({ early: DEFERRED });
        yield { pause: '5m' };
      }
    };
    expect(await wait(story, ['--task-definition', 'web:3'])).toMatchObject(
      ends(4, /cleanup-stall.*\nTask .*\nTask /s),
    );
  });

  test.each([
    ['web:3', 4, /deployment-stuck/],
    ['web:4', 0, /old tasks are gone/],
  ])('where web:3 is stuck and web:4 mends it, the wait for %s exits with %i', async (typed, code, says) => {
    const story = function* (ecs) {
      const service = web(ecs, { tags: { 'watchdog:stuckAfter': '10m' } });
      yield service.deploy();
      service.deploy({ fates: { pendingFor: 'forever' } });
      yield '25m';
      service.deploy();
    };
    expect(await wait(story, ['--task-definition', typed])).toMatchObject(ends(code, says));
  });
});

describe('traffic', () => {
  const serving = (change, { spec = {}, tags = {}, denied = [] as string[] } = {}) =>
    function* (ecs) {
      for (const action of denied) ecs.faults.deny(action, '1d');
      const service = web(ecs, { tags, loadBalancing: { groups: [ecs.targetGroup({ name: 'web' })] } });
      const traffic = ecs.traffic(service, spec);
      yield service.deploy();
      yield '2m';
      traffic.change(change);
    };
  const FAILING = { errors: 0.3 };
  const SOAKED = ['--until', 'soaked'];
  const GROUPS = 'elasticloadbalancing:DescribeTargetGroups';

  test.each([
    ['fails', serving(FAILING), SOAKED, 0, 4, /traffic-regression: is failing \d+%/],
    ['slows', serving({ latencyMs: 900 }), [], 0, 4, /traffic-regression: takes/],
    ['failed before the wait began', serving(FAILING), SOAKED, 25, 4, /traffic-regression/],
    [
      'stays as it was',
      serving({}),
      SOAKED,
      0,
      0,
      /soak\.\n\nTraffic: Within.*\n\nTRAFFIC .*\nBefore .*\nAfter .*\n\nLogs: .*\n\nVerdict: good.*\n$/,
    ],
    ['is thin', serving({}, { spec: { perMinute: 0.5 } }), SOAKED, 0, 0, /Warning: Its traffic was too thin/],
    [
      'may not be read',
      serving(FAILING, { denied: [GROUPS] }),
      SOAKED,
      0,
      0,
      `traffic. This role was denied ${GROUPS}`,
    ],
  ])('that %s', async (_, story, flags, after, code, says) => {
    expect(await wait(story, flags, after)).toMatchObject(ends(code, says));
  });

  test('is summed up in the JSON', async () => {
    const { signals } = JSON.parse((await wait(serving({}), [...SOAKED, '--json'])).stdout);
    expect(signals).toContainEqual(
      expect.objectContaining({ signal: 'traffic', text: 'Within its normal range (target group web).' }),
    );
  });

  const SWITCHED_OFF = serving(FAILING, { tags: { 'watchdog:traffic': 'off' } });

  test('that is switched off is not waited for', async () => {
    const { watch, status } = JSON.parse((await wait(SWITCHED_OFF, [...SOAKED, '--json'])).stdout);
    expect({ status, traffic: watch.traffic }).toEqual({ status: 'done' });
    expect(Date.parse(watch.guardEndedAt) - Date.parse(watch.completedAt)).toBeLessThan(12 * 60_000);
  });

  test('is left out of the replay of a release that did not read it', async () => {
    const { path, result } = await record(portAfter(SWITCHED_OFF).port, SOAKED);
    const older = readFileSync(path, 'utf8').replace(/"readsTraffic":true,"signals":\[.*?\],/, '');
    writeFileSync(path, older.replaceAll('{"key":"watchdog:traffic","value":"off"}', ''));
    const { code, stdout, stderr } = await command('replay', path);
    expect([code, stdout.split('\n')[0], stderr]).toEqual([0, result.stdout.split('\n')[0], result.stderr]);
  });
});

test('logs are left out of the replay of a release that did not read them', async () => {
  const story = oneDeployment({}, { tags: { 'watchdog:logs': 'off' } });
  const { path, result } = await record(portAfter(story).port, ['--until', 'soaked']);
  const untagged = readFileSync(path, 'utf8').replaceAll('{"key":"watchdog:logs","value":"off"}', '');
  writeFileSync(path, untagged.replace(/"signals":\[.*?\],/, ''));
  expect(await command('replay', path)).toEqual({ ...result, code: 0 });
  writeFileSync(path, untagged);
  expect((await command('replay', path)).stderr).toContain('logs:FilterLogEvents was not recorded');
});

describe('a role that may not make the optional reads', () => {
  const OPTIONAL = ['cloudwatch:GetMetricData', 'elasticloadbalancing:DescribeTargetHealth'];
  const denied = function* (ecs) {
    for (const action of OPTIONAL) ecs.faults.deny(action, '1d');
    const loadBalancing = { groups: [ecs.targetGroup({ name: 'web' })] };
    yield web(ecs, { loadBalancing, restartPolicy: true }).deploy();
  };

  test.each([
    ['full', /unchecked: .*target-health.* This role was denied .*elasticloadbalancing:DescribeTargetHealth/],
    ['converged', `unchecked: .*restarts, .*target-health, traffic.* This role was denied ${OPTIONAL.join(', ')}`],
  ])('is told what went unchecked until %s', async (goal, says) => {
    const ending = await wait(denied, ['--until', goal]);
    expect(ending).toMatchObject(ends(0, says));
    expect(/unchecked: .*traffic/.test(ending.stdout)).toBe(goal === 'converged');
  });

  test('finds it in the JSON', async () => {
    const { stdout } = await wait(denied, ['--json']);
    expect(JSON.parse(stdout)).toMatchObject({
      status: 'done',
      unchecked: expect.arrayContaining(['restarts', 'target-health', 'traffic']),
    });
  });
});
