import type { Service } from '../../sim/ecs/service';
import { afterTheFirst, DEFERRED, early } from '../../sim/scenarios/openings';
import type { Past } from '../../sim/serve';
import { type ModelStage, modelStage } from './model-stage';
import { expectOneLine } from './stage';

/** A service of 4 tasks, one of whose deployments ended `lasts` ago. */
function deployed(
  name: string,
  lasts: Past['lasts'],
  deploy: (service: Service) => ReturnType<Service['deploy']>,
  tags = {},
): Past {
  return {
    lasts,
    *story(ecs) {
      yield deploy(ecs.runningService({ name, desired: 4, tags }));
    },
  };
}
const short = (service: Service) => service.deploy({ early: early(75), fates: afterTheFirst(3) });
const twice = function* (ecs) {
  const service = ecs.runningService({ name: 'twice', desired: 4 });
  yield service.deploy();
  yield '2m';
  yield service.deploy();
};

const PASTS: Past[] = [
  deployed('finished', '15m', (service) => service.deploy()),
  deployed('soaking', '3m', (service) => service.deploy()),
  deployed('tagged', '3m', (service) => service.deploy(), { 'watchdog:soak': '1m' }),
  deployed('filling', '2m', short),
  deployed('stalled', '15m', short),
  deployed('muted', '15m', short, { 'watchdog:muteUntil': '2999-01-01' }),
  deployed('ignored', '15m', short, { 'watchdog:ignore': 'true' }),
  deployed('rolled-back', '2m', (service) => service.deploy({ fates: { failsToStart: 'secrets' } })),
  deployed('stopped', '2m', (service) => service.deploy({ breaker: 'stop', fates: { failsToStart: 'secrets' } })),
  deployed('draining', '15m', (service) => {
    service.tasks[0].protect('8h');
    return service.deploy({ early: DEFERRED });
  }),
  deployed('earlier', '3h', (service) => service.deploy()),
  deployed(
    'lingering',
    '15m',
    (service) => {
      service.tasks[0].lingers = true;
      return service.deploy({ early: DEFERRED });
    },
    { 'watchdog:protectedStallAfter': '1m' },
  ),
  { lasts: '6m', story: twice },
];

/** A soak ends only on a second look, 25 seconds after the first. */
const SOAKS = [
  ['finished', /old tasks are gone/],
  ['prod/soaking --until soaked --soak 1m', /through the soak/],
  ['prod/tagged', /old tasks are gone/],
  ['prod/draining --until soaked', /through the soak/],
] as const;

let local: ModelStage;
beforeEach(async () => {
  local = await modelStage(PASTS);
  local.ecs.runningService({ name: 'old', desired: 2 });
  local.ecs.runningService({ name: 'twin', desired: 1 });
  local.ecs.runningService({ name: 'twin', cluster: 'staging', desired: 1 });
  const oldAndShort = local.ecs.runningService({ name: 'old-and-short', desired: 2 });
  oldAndShort.runShort({ of: 'capacity', room: 2 });
  oldAndShort.scaleTo(3);
});

const called = new Set<string>();
function noteCalls() {
  for (const { service, operation } of local.calls) called.add(service === 'sts' ? operation : service);
}
afterEach(noteCalls);

const argsOf = (words: string) => ['wait', '--interval', '1s', '--timeout', '1s', ...words.split(' ')];
const wait = (words: string) => local.startInProcess(argsOf(words));
const serviceNamed = (name: string) => local.ecs.cluster('prod').services.get(name);

test.each([
  ['old', 0, /old tasks are gone.*only its counts/],
  ['old --json', 0, /"watch": ?null/],
  ['prod/earlier --until soaked --soak 1d', 5, /Soaking/],
  ['prod/lingering --until full', 0, /is full/],
  ['prod/lingering', 4, /cleanup-stall/],
  ['arn:aws:ecs:us-east-1:111122223333:service/staging/twin', 0, /^staging\/twin/],
  ['prod/soaking --until full', 0, /is full/],
  ['prod/soaking --until soaked', 5, /Timed out.*Soaking/],
  ['prod/filling --until full', 5, /New 3 of 4/],
  ['prod/filling --stall-after 1m', 4, /stalled at 3 of 4/],
  ['prod/old-and-short --until full', 5, /New 2 of 3/],
  ['prod/muted', 4, /stalled at 3 of 4/],
  ['prod/ignored', 4, /stalled at 3 of 4/],
  ['prod/rolled-back --until full', 3, /was rolled back.*Cause: secrets/s],
  ['prod/stopped', 3, /failed/],
  ['prod/finished --deployment ecs-svc/1', 5, /Waiting for ecs-svc\/1 to end/],
])('wait %s exits with %i', async (words, code, says) => {
  expect(await wait(words).result).toMatchObject({ code, stdout: expect.stringMatching(says) });
});

test('--json gives the verdict, the record and the alerts', async () => {
  const { code, stdout } = await wait('prod/stalled --json').result;
  expect(code).toBe(4);
  expect(JSON.parse(stdout)).toMatchObject({
    status: 'alerting',
    service: 'prod/stalled',
    until: 'converged',
    watch: { early: true, deploymentId: serviceNamed('stalled').target.deploymentId },
    alerts: [{ kind: 'stall', severity: 'warning' }],
  });
});

test('a deployment that was replaced before it had soaked has failed', async () => {
  const { deploymentId } = serviceNamed('twice').deployments[1].target;
  expect(await wait(`prod/twice --deployment ${deploymentId}`).result).toMatchObject({
    code: 3,
    stdout: expect.stringContaining('A newer deployment'),
  });
});

describe('started during a deployment', () => {
  async function during(name: string, rules = {}) {
    const service = local.ecs.runningService({ name, desired: 1, healthCheck: true });
    service.tasks[0].drainsFor = '0s';
    const deployment = service.deploy({ fates: { pendingFor: 'forever', healthyAfter: '0s' }, ...rules });
    const waiting = wait(`prod/${name} --until full --timeout 30s --json`);
    await waiting.says(/Waiting for the deployment to end/);
    const ending = () => waiting.result.then(({ code, stdout }) => ({ code, ...JSON.parse(stdout) }));
    return { service, deployment, ending };
  }

  test('it follows that one, and not the last that succeeded', async () => {
    const { service, deployment, ending } = await during('rolling');
    service.target.pending[0].start();
    expect(await ending()).toMatchObject({
      code: 0,
      status: 'done',
      watch: { deploymentId: deployment.target.deploymentId },
    });
  });

  test('a rollback fails it, though the service is whole again', async () => {
    const alarm = local.ecs.alarms.create('errors');
    const { ending } = await during('alarming', { alarms: [alarm] });
    alarm.fire();
    expect(await ending()).toMatchObject({ code: 3, reason: 'The deployment was rolled back.', verdict: 'bad' });
  });

  test('a newer deployment fails it', async () => {
    const { service, ending } = await during('overtaken');
    service.deploy();
    expect(await ending()).toMatchObject({ code: 3, reason: 'The deployment was stopped or replaced.' });
  });

  test('so does deleting the service', async () => {
    const { service, ending } = await during('deleted');
    service.delete();
    expect(await ending()).toMatchObject({ code: 3, reason: 'The service was deleted.' });
  });
});

test.each(SOAKS)('wait %s is done after its soak', async (words, says) => {
  expect(await wait(`${words} --interval 1m --timeout 2m`).result).toEqual({
    code: 0,
    stdout: expect.stringMatching(says),
    stderr: expect.stringContaining('Soaking.'),
  });
});

test('converged also waits for the last source task', async () => {
  const cleanup = wait('prod/draining --interval 2s --timeout 2m');
  await cleanup.says(/Waiting for the old tasks to go.*old 1/);
  const [task] = serviceNamed('draining').sources.flatMap(({ running }) => running);
  task.drainsFor = '0s';
  task.release();
  expect(await cleanup.result).toMatchObject({ code: 0, stdout: expect.stringContaining('the old tasks are gone') });
});

test('--deployment waits for one that ECS does not show yet', async () => {
  const service = local.ecs.runningService({ name: 'lagging', desired: 1, healthCheck: true });
  service.tasks[0].drainsFor = '0s';
  local.ecs.lagReads('1h');
  const { deploymentId } = service.deploy({ fates: { pendingFor: '0s', healthyAfter: '0s' } }).target;
  const waiting = wait(`prod/lagging --until full --timeout 30s --json --deployment ${deploymentId}`);
  await waiting.says(/Waiting for ecs-svc/).finally(() => local.ecs.lagReads('0s'));
  expect(JSON.parse((await waiting.result).stdout)).toMatchObject({ status: 'done', watch: { deploymentId } });
});

test.each([
  ['twin', 2, /prod\/twin, staging\/twin/],
  ['nothing', 1, /no service nothing in any cluster in us-east-1/],
  ['missing/web', 1, /no service web in the cluster missing/],
  ['prod/old --deployment None', 2, /ecs-svc\//],
])('wait %s is refused in one line', async (words, code, says) => {
  expectOneLine(await wait(words).result, code, says);
});

test('with no stack it says so, and goes on', async () => {
  const { code, stdout, stderr } = await wait('prod/soaking --until full --json').result;
  expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 0, stack: { read: false } });
  expect(stderr).toContain('were not read. There is no stack EcsWatchdog.');
});

test('a denied call ends it at once, with the action that it needs', async () => {
  local.ecs.faults.deny('ecs:ListServiceDeployments', '1m');
  expect(await wait('prod/finished --timeout 1h').result).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(/^error: Access denied.*ecs:ListServiceDeployments.*\n$/),
  });
});

test('it reads only ECS, CloudWatch and scaling policies, looks for the stack, and asks who it is only for an ARN', async () => {
  await wait('prod/finished --alarm errors').result;
  expect(local.calls.map(({ service }) => service)).not.toContain('sts');
  await wait('arn:aws:ecs:us-east-1:111122223333:service/prod/finished').result;
  noteCalls();
  expect(called).toEqual(
    new Set(['ecs', 'cloudwatch', 'logs', 'application-autoscaling', 'cloudformation', 'GetCallerIdentity']),
  );
});
