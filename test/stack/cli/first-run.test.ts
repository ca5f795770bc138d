import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { AwsError } from '../../../sim/contracts';
import { DEFAULT_START } from '../../../sim/defaults';
import type { Account } from '../../../sim/ecs/account';
import type { Service } from '../../../sim/ecs/service';
import { UserStacks } from '../../../sim/ecs/user-stacks';
import { expectOneLine, run, type Stage, stage } from '../../cli/stage';
import { scratchFolder } from '../../scratch';

/** The model runs no container, so this does what the shell would with the scripts of the task definitions. */
function runScripts(ecs: Account, service: Service) {
  const play = () => {
    const revision = service.target;
    const { request } = ecs.taskDefinitions.require(revision.taskDefinition.arn);
    const script = request.containerDefinitions[0].command[2];
    const [, wait, known, times] = /^sleep (\d+); yes '(.*?)' \| head -n (\d+)/.exec(script) ?? [];
    if (known)
      ecs.logs(revision, {
        lines: Array(Number(times) / 100).fill(known),
        every: '20ms',
        fromAge: `${+wait}s`,
        untilAge: `${+wait + 2}s`,
      });
    const [, line, pause] = /while true; do echo '(.*?)'; sleep (\d+); done$/.exec(script) ?? [];
    if (line) ecs.logs(revision, { line, every: `${+pause}s` });
    const [, life] = /sleep (\d+); exit 1$/.exec(script) ?? [];
    revision.fates = life ? { dies: { after: `${+life}s`, of: 'crash' } } : {};
  };
  const start = service.start.bind(service);
  service.start = (...given) => {
    const deployment = start(...given);
    play();
    return deployment;
  };
  play();
}

const scratch = scratchFolder();
let runs = 0;
let folder: string;
let local: Stage;
let cloud: UserStacks;
let neighbour: Service;

beforeEach(async () => {
  folder = join(scratch, `run-${++runs}`);
  local = await stage({ now: DEFAULT_START });
  neighbour = local.ecs.runningService({ name: 'first-run', desired: 2 });
  cloud = new UserStacks(local.ecs);
  cloud.onService = (service) => runScripts(local.ecs, service);
  local.engine.intercept({ before: (call) => cloud.before(call) });
});

afterEach(async () => {
  await local.stop();
  expect(neighbour).toMatchObject({ status: 'ACTIVE', desired: 2, deployments: { length: 1 } });
  expect(neighbour.tasks.map(({ phase, protectedUntil }) => protectedUntil ?? phase)).toEqual(['running', 'running']);
});

async function firstRun() {
  const { code, stdout } = await local.run(['first-run', '--yes', '--json', '--output', folder]);
  return { code, ...JSON.parse(stdout) };
}

const notHeld = ({ assumptions }) =>
  Object.fromEntries(assumptions.filter(({ result }) => result !== 'held').map(({ id, result }) => [id, result]));

function expectRemoved() {
  expect(cloud.stacks).toMatchObject([{ StackStatus: 'DELETE_COMPLETE' }]);
  expect([...local.ecs.clusters.keys()]).toEqual(['prod']);
  expect(local.ecs.services.filter(({ status }) => status !== 'INACTIVE')).toHaveLength(1);
}

test('every assumption holds in the model, the recordings replay, and nothing is left', async () => {
  local.ecs.context.trail.startLogging();
  const answer = await firstRun();
  expect(answer.assumptions.filter(({ result }) => result !== 'held')).toEqual([]);
  expect(answer).toMatchObject({ code: 0, status: 'finished', left: null, assumptions: { length: 12 } });
  expect(answer.note).toContain('never run on AWS');
  expect(local.clock.now() - DEFAULT_START).toBeLessThan(30 * 60_000);
  expectRemoved();
  const replays = await Promise.all(answer.recordings.map((path) => run(['replay', path, '--json'])));
  expect(replays.map(({ stdout }) => JSON.parse(stdout))).toMatchObject([
    { status: 'done' },
    { alerts: [{ kind: 'tasks-failing', cause: 'crash' }] },
    { alerts: [{ kind: 'log-errors' }] },
  ]);
});

test('assumptions that AWS breaks are reported, with exit code 3', async () => {
  local.ecs.faults.taskAndAlarmEventsLost = true;
  local.ecs.faults.dropField('DescribeTasks.tasks.containers.exitCode');
  const answer = await firstRun();
  expect(notHeld(answer)).toEqual({ 'task-events': 'failed', 'crash-reason': 'failed', 'deployed-by': 'not-seen' });
  expect(answer).toMatchObject({ code: 3, status: 'finished' });
  expectRemoved();
});

test('with no terminal and no --yes, it says what it would do and changes nothing', async () => {
  const { code, stdout, stderr } = await local.run(['first-run', '--output', folder]);
  expect({ code, stdout }).toEqual({ code: 2, stdout: expect.stringContaining('Nothing was created.') });
  expect(stderr).toMatch(/never run on AWS.*in account \d{12}, us-east-1.*may page.*40 minutes.*\$0\.10/s);
  const calls = local.engine.calls.filter(({ caller }) => caller === 'outside').map(({ operation }) => operation);
  expect(calls).toEqual(['DescribeStacks', 'Query', 'GetCallerIdentity']);
  expect(existsSync(folder)).toBe(false);
  expect((await run(['first-run', '--help'])).stdout).toContain('never run on AWS');
});

test('at a terminal it asks, and only a yes creates anything', async () => {
  const answering = (keys: string) => {
    const running = local.startInProcess(['first-run', '--json', '--output', folder]);
    running.atTerminal(keys);
    return running;
  };
  const [CTRL_C, CTRL_D] = ['\x03', '\x04'];
  for (const keys of ['n\r', '\r', 'yesterday\r', CTRL_C, CTRL_D]) {
    const { code, stdout, stderr } = await answering(keys).result;
    expect({ code, ...JSON.parse(stdout) }).toMatchObject({ code: 6, status: 'declined' });
    expect(stderr).toMatch(/never run on AWS.*Create it in account \d{12}, us-east-1\? \[y\/N\]/s);
  }
  expect([cloud.stacks, existsSync(folder)]).toEqual([[], false]);

  const running = answering('Y\r');
  await running.says(/Creating the stack/);
  running.signal('SIGINT');
  await running.result;
  expectRemoved();
});

test("it creates nothing without the watchdog's stack", async () => {
  expectOneLine(await local.run(['first-run', '--yes', '--stack', 'Absent', '--output', folder]), 1, /no stack Absent/);
  expect(cloud.stacks).toEqual([]);
});

test('a call that is denied midway ends the run, keeps what was seen, and removes the stack', async () => {
  const running = local.startInProcess(['first-run', '--yes', '--output', folder]);
  await running.says(/Waiting for the old tasks to go|Soaking/);
  local.ecs.faults.deny('ecs:UpdateService', '1h');
  const { code, stdout } = await running.result;
  expect(stdout).toMatch(
    /held +deferred-success.*not-seen +started-by.*stopped early. Access denied.*Nothing is left/s,
  );
  expect(code).toBe(1);
  expectRemoved();
});

test.each([/Creating the stack/, /Soaking/])('Ctrl-C at %s removes the stack', async (moment) => {
  const running = local.startInProcess(['first-run', '--yes', '--output', folder]);
  await running.says(moment);
  // npx passes the terminal's signal on, so the command gets it twice.
  running.signal('SIGINT');
  running.signal('SIGINT');
  expect(await running.result).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/interrupted.*Nothing is left/s),
  });
  expectRemoved();
});

test('it says why its stack was not created, and what it could not delete', async () => {
  Object.assign(cloud.failing, { create: 'AWS::IAM::Role', delete: 'AWS::EC2::VPC' });
  const { code, reason, left, stack } = await firstRun();
  expect({ code, reason }).toEqual({ code: 1, reason: expect.stringContaining('ExecutionRole: The limit') });
  expect(left).toEqual({
    reason: expect.stringContaining('Vpc: It has dependencies'),
    resources: [{ type: 'AWS::EC2::VPC', id: 'Vpc', status: 'DELETE_FAILED' }],
    command: `aws cloudformation delete-stack --stack-name ${stack} --region us-east-1`,
  });
});

test.each([
  ['its own, whose reply was lost, is deleted', (body) => body, 'DELETE_COMPLETE'],
  ["another's is left alone", () => '{"Description": "Not ours", "Resources": {}}', 'CREATE_IN_PROGRESS'],
])('where a stack already has its name, %s', async (_, templateFrom, StackStatus) => {
  const before = cloud.before.bind(cloud);
  cloud.before = (call) => {
    if (call.operation === 'CreateStack')
      before({ ...call, input: { ...call.input, TemplateBody: templateFrom(call.input.TemplateBody) } });
    return before(call);
  };
  expect(await firstRun()).toMatchObject({ code: 1, reason: expect.stringContaining('already exists'), left: null });
  expect(cloud.stacks).toMatchObject([{ StackStatus }]);
});

test('where CreateStack is denied, nothing is said to be left', async () => {
  cloud.before = ({ operation }) =>
    operation === 'CreateStack' ? { error: new AwsError('AccessDenied', 'Not authorized', 403) } : undefined;
  expect(await firstRun()).toMatchObject({ code: 1, status: 'stopped', left: null, recordings: [] });
});
