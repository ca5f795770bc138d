import { canAsk, confirm } from '../../cli/rollback/question';
import { readStackFacts } from '../../cli/rollback/stack-facts';
import { awsPort } from '../../lambda/aws/aws-port';
import type { Action } from '../../lambda/aws/port';
import { ecsWriter } from '../../lambda/rollback/carry-out';
import type { DeploymentSpec } from '../../sim/ecs/service';
import { ENVIRONMENT_SECRET } from '../../sim/ecs/wording';
import { portAfter } from '../lambda/aws/model-port';
import { command } from './on-the-model';

jest.mock('../../lambda/aws/aws-port');
jest.mock('../../cli/rollback/question');
jest.mock('../../cli/rollback/stack-facts');
jest.mock('../../lambda/rollback/carry-out', () => ({
  ...jest.requireActual('../../lambda/rollback/carry-out'),
  ecsWriter: jest.fn(),
}));
beforeEach(() => jest.resetAllMocks());

const failure = (name, message, httpStatusCode?) =>
  Object.assign(new Error(message), { name, $metadata: { httpStatusCode } });

/** prod/web has run web:1, and then each of these deployments for 20 minutes. */
async function after(deployments: (DeploymentSpec & { pushes?: string })[], spec = {}) {
  const { port, account } = portAfter(function* (ecs) {
    const service = ecs.runningService({ name: 'web', desired: 2, ...spec });
    for (const [index, { pushes, ...deployment }] of deployments.entries()) {
      if (index > 0) yield `${index * 20}m` as const;
      if (pushes) ecs.taskDefinitions.images.push(pushes);
      yield service.deploy(deployment);
    }
  });
  await port.sleep((10 + 20 * deployments.length) * 60_000);
  const send = (operation, input) =>
    port
      .call(`ecs:${operation}` as Action, input)
      .catch((error) => Promise.reject(failure(error.name, error.message, 400)));
  const writer = {
    describeDefinition: jest.fn((taskDefinition) =>
      send('DescribeTaskDefinition', { taskDefinition, include: ['TAGS'] }),
    ),
    registerDefinition: jest.fn((request) => send('RegisterTaskDefinition', request)),
    updateService: jest.fn((request) => send('UpdateService', request)),
  };
  jest.mocked(awsPort).mockReturnValue(port);
  jest.mocked(ecsWriter).mockReturnValue(writer);
  const text = async (...flags) => {
    const result = await command('rollback', 'prod/web', '--region', 'us-east-1', '--interval', '1m', ...flags);
    expect(result.stdout + result.stderr).not.toContain(ENVIRONMENT_SECRET);
    return result;
  };
  const json = async (...flags) => {
    const { code, stdout } = await text('--json', ...flags);
    return { code, ...JSON.parse(stdout) };
  };
  const writes = () =>
    account.writes.map(({ operation, taskDefinition }) => `${operation} ${taskDefinition.split('/')[1]}`);
  return { account, service: account.services[0], port, writer, send, text, json, writes };
}

const DEREGISTERS = { deregistersPrevious: true };
const FAILS = { fates: { failsToStart: 'secrets' } } as const;
const COPIED = ['RegisterTaskDefinition web:3', 'UpdateService web:3'];
const goesTo = (name) => ({ plan: { to: { taskDefinition: expect.stringMatching(`/${name}$`) } } });
const noPlan = (reason) => ({ code: 6, status: 'no-plan', changed: false, plan: { type: 'none', reason } });

test('it deploys an active definition as it is, and waits', async () => {
  const { text, writes } = await after([{}]);
  const { code, stdout } = await text('--yes');
  expect(stdout).toMatch(
    /From +web:2.*\n +app: web:v2.*To +web:1.*app: web:v1.*next update or apply.*old tasks are gone/s,
  );
  expect([code, writes()]).toEqual([0, ['UpdateService web:1']]);
});

test('a deregistered definition is copied whole, with its tags', async () => {
  const { json, writes, account, service } = await after([DEREGISTERS], { taskDefinitionTags: { team: 'a' } });
  expect(await json('--yes')).toMatchObject({ code: 0, status: 'done', changed: true, plan: { type: 'copy' } });
  expect(writes()).toEqual(COPIED);
  const original = account.taskDefinitions.require('web:1').request;
  const image = `web@${service.revisions[0].imageDigest}`;
  expect(account.taskDefinitions.require('web:3').request).toEqual({
    placementConstraints: [],
    volumes: [],
    ...original,
    containerDefinitions: [{ ...original.containerDefinitions[0], image }],
  });
});

test('under :latest it runs the digest that ran before', async () => {
  const { json, service } = await after([{ pushes: 'web:latest', forced: true }], { image: 'web:latest' });
  expect(await json('--yes')).toMatchObject({ code: 0, plan: { type: 'copy' } });
  const [good, bad, back] = service.revisions.map(({ imageDigest }) => imageDigest);
  expect(back).toBe(good);
  expect(back).not.toBe(bad);
});

test('it passes over a revision that failed, or that the stack found bad', async () => {
  expect(await (await after([FAILS, {}])).json('--dry-run')).toMatchObject(goesTo('web:1'));
  const { json, service, writes } = await after([{}, {}]);
  expect(await json('--dry-run')).toMatchObject({ code: 0, status: 'planned', ...goesTo('web:2') });
  jest.mocked(readStackFacts).mockResolvedValue({ verdicts: new Map([[service.revisions[1].deploymentId, 'bad']]) });
  expect(await json('--dry-run', '--yes')).toMatchObject(goesTo('web:1'));
  expect((await json('--dry-run', '--to', 'web:2')).plan.warnings[0]).toMatch(/web:2 .* judged bad/);
  expect(writes()).toEqual([]);
});

test('verdicts that cannot be read stop it, unless --to chooses', async () => {
  const { text, writes } = await after([{}]);
  jest.mocked(readStackFacts).mockRejectedValue(new Error('no answer'));
  expect(await text('--yes')).toMatchObject({ code: 1, stderr: expect.stringMatching(/verdicts.*no answer/) });
  expect(writes()).toEqual([]);
  expect(await text('--yes', '--to', 'web:1')).toMatchObject({ code: 0 });
});

test('--to takes a task definition or a deployment id of the history', async () => {
  const { json, text, service } = await after([{}, {}]);
  for (const to of ['web:1', service.revisions[0].deploymentId])
    expect(await json('--dry-run', '--to', to)).toMatchObject(goesTo('web:1'));
  expect(await json('--yes', '--to', 'web:9')).toMatchObject(noPlan('not-in-history'));
  expect(await json('--yes', '--to', 'web:3')).toMatchObject(noPlan('same-revision'));
  expect(await text('--yes', '--to', 'web')).toMatchObject({ code: 2 });
});

test.each([
  ['same-revision', [{ forced: true }]],
  ['already-back', [{}, FAILS]],
  ['newer-deployment', [{}, { ...FAILS, breaker: 'off' }]],
])('there is no plan for %s', async (reason, deployments) => {
  const { json, writes } = await after(deployments);
  expect(await json('--yes')).toMatchObject(noPlan(reason));
  expect(writes()).toEqual([]);
});

test.each([
  ['as it was', {}],
  ['to a copy', DEREGISTERS],
  ['to a copy with other variables', { ...DEREGISTERS, image: 'web:v1', changes: { environment: { MODE: 'x' } } }],
])('once it has gone back %s, a second run does not return to the bad revision', async (_, deployment) => {
  const { json } = await after([deployment]);
  expect(await json('--yes')).toMatchObject({ code: 0, changed: true });
  expect(await json('--yes')).toMatchObject(noPlan('already-back'));
});

test('with no terminal, or the answer no, nothing changes', async () => {
  const { json, writes } = await after([DEREGISTERS]);
  expect(await json()).toMatchObject({ code: 2, status: 'unconfirmed', changed: false });
  jest.mocked(canAsk).mockReturnValue(true);
  jest.mocked(confirm).mockResolvedValueOnce(false).mockResolvedValueOnce(true);
  expect(await json()).toMatchObject({ code: 6, status: 'declined' });
  expect(writes()).toEqual([]);
  expect(await json()).toMatchObject({ code: 0, changed: true });
});

test('the question names the account and Region', async () => {
  const { text } = await after([{}]);
  jest.mocked(canAsk).mockReturnValue(true);
  await text();
  expect(confirm).toHaveBeenCalledWith('Roll back prod/web in account 111122223333, us-east-1?');
});

test.each([{}, DEREGISTERS])('a fix that is deployed during the question is left alone, after %j', async (first) => {
  const { json, writes, service, port } = await after([first]);
  jest.mocked(canAsk).mockReturnValue(true);
  jest.mocked(confirm).mockImplementation(async () => {
    service.deploy();
    await port.sleep(1000);
    return true;
  });
  expect(await json()).toMatchObject({ code: 6, status: 'stopped', changed: false });
  expect(writes()).toEqual([]);
});

test.each(['ecs:RegisterTaskDefinition', 'ecs:UpdateService'])('a denied %s is named', async (action) => {
  const { json, account, service } = await after([DEREGISTERS]);
  account.faults.deny(action, '1h');
  const reason = expect.stringContaining(`${action} failed with AccessDeniedException`);
  expect(await json('--yes')).toMatchObject({ code: 1, status: 'refused', changed: false, reason });
  expect(service.revisions).toHaveLength(2);
});

describe('a copy that is registered and not deployed', () => {
  const REMOVAL =
    /copy web:3 was registered.*family name ships the old images.*aws ecs deregister-task-definition --region us-east-1 --task-definition web:3$/;

  test.each([
    ['a fix lands', 'stopped', ({ service }) => service.deploy()],
    ['the last read fails', 'refused', ({ account }) => account.faults.deny('ecs:DescribeServices', '1h')],
    ['the update is denied', 'refused', ({ account }) => account.faults.deny('ecs:UpdateService', '1h')],
    ['the update is lost', 'unknown', ({ writer }) => writer.updateService.mockRejectedValue(new Error())],
  ])('is named, with its removal, where %s', async (_, status, meanwhile) => {
    const stage = await after([DEREGISTERS]);
    stage.writer.registerDefinition.mockImplementation((request) =>
      stage.send('RegisterTaskDefinition', request).finally(() => void meanwhile(stage)),
    );
    expect(await stage.json('--yes')).toMatchObject({ status, reason: expect.stringMatching(REMOVAL) });
  });

  test.each([400, 500])('may exist after a status of %d only if that is no refusal', async (status) => {
    const { json, writer } = await after([DEREGISTERS]);
    writer.registerDefinition.mockRejectedValue(failure('SomeError', '', status));
    expect((await json('--yes')).reason.includes('may have registered the copy')).toBe(status === 500);
  });
});

test.each([400, 200])('an error with status %d that quotes the definition is not repeated', async (status) => {
  const { json, writer } = await after([DEREGISTERS]);
  writer.registerDefinition.mockRejectedValue(failure('SomeError', `Bad value ${ENVIRONMENT_SECRET}`, status));
  expect(await json('--yes')).toMatchObject({ code: 1, reason: expect.stringContaining('SomeError') });
});

test.each([
  [true, { code: 0, status: 'done', changed: true }],
  [false, { code: 7, status: 'unknown', changed: null }],
])('after a lost reply, the service tells whether ECS took the call: %s', async (isTaken, expected) => {
  const { json, writer, send } = await after([{}]);
  writer.updateService.mockImplementation(async (request) => {
    if (isTaken) await send('UpdateService', request);
    throw failure('TimeoutError', 'no reply');
  });
  expect(await json('--yes')).toMatchObject(expected);
  expect(writer.updateService).toHaveBeenCalledTimes(1);
});

test('a rollback that fails, or that cannot be followed, does not pass for an unchanged service', async () => {
  const failing = await after([FAILS, {}]);
  expect(await failing.json('--yes', '--to', 'web:2')).toMatchObject({ code: 3, status: 'failed', changed: true });
  const { json, account } = await after([{}]);
  account.faults.deny('ecs:ListTasks', '1h');
  expect(await json('--yes')).toMatchObject({ code: 7, changed: true });
});
