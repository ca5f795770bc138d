/** Two accounts have a `prod/checkout`. A command acts on the one that was named, or on none. */

import { synthesize } from '../../sim/engine';
import { type Running, runOrganization } from '../../sim/organization/running';
import { SAMPLE_PAST, SAMPLE_TENANTS } from '../../sim/organization/sample';
import { followWallClock } from '../../sim/serve';
import { startInProcess } from '../cli/stage';

const [PLATFORM, SHOP, PAYMENTS] = SAMPLE_TENANTS.map(({ id }) => id);
const [EAST, WEST] = ['us-east-1', 'eu-west-1'];
const arnIn = (account: string, resource = 'service/prod/checkout', region = EAST) =>
  `arn:aws:ecs:${region}:${account}:${resource}`;
const CHECKOUT = arnIn(PAYMENTS);
const THERE = `in account ${PAYMENTS}, ${EAST}`;
const OPERATOR = `--account ${PAYMENTS} --region ${EAST} --role Operator`;

const allowing = (Action: string | string[]) => ({
  trust: { Statement: [{ Effect: 'Allow', Principal: { AWS: '*' }, Action: 'sts:AssumeRole' }] },
  policy: { Statement: [{ Effect: 'Allow', Action, Resource: '*' }] },
});
const ADMINISTRATORS = { OrganizationAccountAccessRole: allowing('*'), Operator: allowing('*') };
const READER = {
  WatchdogReader: allowing(['cloudformation:*', 'cloudwatch:Describe*', 'dynamodb:Query', 'dynamodb:GetItem']),
};

let running: Running;

/** Runs the command as a user of `account`, and gives the calls that it made besides. */
async function run(account: string, line: string, variables = {}) {
  const { organization } = running;
  organization.visits.length = 0;
  const result = await startInProcess(line.split(' '), { ...organization.environment(account), ...variables }).result;
  const calls = organization.visits.filter(({ service }) => !['sts', 'organizations'].includes(service));
  return { ...result, reached: [...new Set(calls.map((call) => `${call.account} ${call.region}`))], calls };
}

/** The stack confirms a mute only while its clock moves. */
const whileRunning = <T>(command: Promise<T>) => command.finally(followWallClock(running, undefined));

beforeAll(async () => {
  const assembly = await synthesize();
  const tenants = SAMPLE_TENANTS.map((tenant) => ({
    ...tenant,
    assembly,
    roles: { ...ADMINISTRATORS, ...(tenant.id === PAYMENTS && READER) },
  }));
  running = await runOrganization({ tenants, past: SAMPLE_PAST });
});
afterEach(() => {
  expect([...running.organization.violations, ...running.engines.flatMap(({ violations }) => violations)]).toEqual([]);
});
afterAll(() => running?.stop());

test.each([
  ...[
    'rollback --yes',
    'mute --for 1h',
    'unmute',
    'wait',
    'show',
    'history',
    'report --json',
    'backtest',
    'doctor',
  ].flatMap((command) => [`${command} ${CHECKOUT}`, `${command} prod/checkout --account ${PAYMENTS}`]),
  `status --account ${PAYMENTS}`,
  `status --account ${PAYMENTS} --regions ${EAST}`,
  `history ${CHECKOUT} --regions ${EAST}`,
  `test-alert --account ${PAYMENTS}`,
  `test-alert --state-machine arn:aws:states:${EAST}:${PAYMENTS}:stateMachine:Loop`,
  `mute ${arnIn(PAYMENTS, 'daemon/prod/logs')} --for 1h`,
  `mute ${arnIn(PAYMENTS, 'cluster/prod')} --for 1h`,
  `rollback checkout --yes --cluster ${arnIn(PAYMENTS, 'cluster/prod')}`,
  `rollback checkout --yes --to ${arnIn(PAYMENTS, 'task-definition/checkout:1')}`,
  `wait checkout --task-definition ${arnIn(PAYMENTS, 'task-definition/checkout:2')}`,
  `show ${arnIn(PAYMENTS, 'service-deployment/prod/checkout/abc')}`,
  `show service/prod/checkout/1/tasks-failing/20270101T000000Z/${PAYMENTS}/${EAST}`,
])("%s is refused with another account's credentials", async (line) => {
  const stderr = expect.stringContaining(`Account ${PAYMENTS} was named, but the credentials are of account ${SHOP}`);
  expect(await run(SHOP, line)).toMatchObject({ code: 2, stdout: '', stderr, reached: [] });
});

test.each([
  [`rollback ${CHECKOUT} --yes --region ${WEST}`, 'different Regions'],
  [`rollback ${CHECKOUT} --yes --account ${SHOP} --role Operator`, 'different accounts'],
  [`rollback ${CHECKOUT} --yes --to ${arnIn(SHOP, 'task-definition/checkout:1')}`, 'different accounts'],
  [`history ${CHECKOUT} --accounts ${SHOP}`, '--accounts leaves out'],
  [`history ${CHECKOUT} --regions ${WEST}`, '--regions leaves out'],
  [`status --org --account ${SHOP}`, 'cannot be used with'],
  ['rollback prod/checkout --yes --role Operator', '--role needs an account'],
  ['rollback prod/checkout --yes --region=', '--region is empty'],
  ['rollback prod/checkout --yes --stack=', '--stack is empty'],
  ['rollback prod/checkout --yes --account 7777', 'not an account id'],
])('%s is bad usage', async (line, words) => {
  expect(await run(PAYMENTS, line)).toMatchObject({ code: 2, stderr: expect.stringContaining(words), reached: [] });
});

test.each([
  ['the caller cannot be confirmed', '', { AWS_ENDPOINT_URL_STS: 'http://127.0.0.1:9' }, 'could not be confirmed'],
  ['the role cannot be assumed', ' --role Absent', {}, 'The role Absent could not be assumed'],
])('nothing is done where %s', async (_, flags, variables, words) => {
  const result = await run(SHOP, `rollback ${CHECKOUT} --yes${flags}`, variables);
  expect(result).toMatchObject({ code: 1, stderr: expect.stringContaining(words), reached: [] });
});

test.each(['show', 'history', 'report --json', 'doctor', 'backtest', 'rollback --dry-run'])(
  "%s uses an ARN's Region, and reaches its account with --role",
  async (command) => {
    const result = await run(SHOP, `${command} ${CHECKOUT} --role Operator`, { AWS_REGION: WEST });
    expect(result).toMatchObject({ code: 0, reached: [`${PAYMENTS} ${EAST}`] });
  },
);

test.each([CHECKOUT, `--cluster ${arnIn(PAYMENTS, 'cluster/prod')}`])(
  'history --org %s reads only there',
  async (name) => {
    const result = await run(PLATFORM, `history --org --since 1d ${name}`, { AWS_REGION: WEST });
    expect(result).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('prod/checkout'),
      reached: [`${PAYMENTS} ${EAST}`],
    });
  },
);

test("the plan names its account and Region, and no role is assumed in the caller's own account", async () => {
  const { stdout, calls } = await run(PAYMENTS, `rollback prod/checkout --dry-run ${OPERATOR}`);
  expect(stdout).toContain(`Rollback plan for prod/checkout ${THERE}\n`);
  expect(calls.filter(({ by }) => by.includes('assumed-role'))).toEqual([]);
  const plan = JSON.parse((await run(SHOP, 'rollback prod/checkout --dry-run --json')).stdout);
  expect(plan).toMatchObject({ service: 'prod/checkout', account: SHOP, region: EAST });
});

test.each([
  ...['rollback prod/checkout --yes', 'rollback prod/checkout --yes --to checkout:1', 'mute prod/checkout --for 1h'],
  ...['show prod/checkout', 'status', 'history', 'doctor', 'test-alert', 'status --table t'],
  ...['status', 'history', 'report --json', 'doctor'].map((command) => `${command} --accounts ${SHOP},${PAYMENTS}`),
])('%s with a --stack that is not there is an error', async (line) => {
  const stderr = expect.stringContaining('There is no stack Other');
  expect(await run(PAYMENTS, `${line} --stack Other`)).toMatchObject({ code: 1, stdout: '', stderr });
});

test('--org reads as the reader where there is one, and says where it was the administrator', async () => {
  const { calls, stderr } = await run(PLATFORM, 'status --org');
  expect([...new Set(calls.map(({ by }) => by.split(':').slice(4).join(' ')))].sort()).toEqual([
    `${PLATFORM} user/platform`,
    `${SHOP} assumed-role/OrganizationAccountAccessRole/ecs-watchdog`,
    `${PAYMENTS} assumed-role/WatchdogReader/ecs-watchdog`,
  ]);
  expect(stderr).toContain(`WatchdogReader could not be assumed in ${SHOP}, so the administrator`);
});

test("status --team shows one team's alerts, and names the teams after a slip", async () => {
  const alertsOf = async (team) =>
    JSON.parse((await run(PLATFORM, `status --org --team ${team} --json`)).stdout).alerts;
  expect(await alertsOf('Payments')).toMatchObject([{ account: PAYMENTS, subject: 'prod/checkout' }]);
  expect(await alertsOf('shop')).toEqual([]);
  expect(await run(PAYMENTS, 'status --team paymnets')).toMatchObject({
    stdout: expect.stringContaining('No alert of the team paymnets is open.'),
    stderr: expect.stringContaining('the nearest first: payments'),
  });
});

test('a row of status --org is muted with --account and --role, and the printed command lifts the mute', async () => {
  const mutes = async () => JSON.parse((await run(PLATFORM, 'status --org --json')).stdout).mutes;
  const { stdout } = await whileRunning(run(PLATFORM, `mute prod/checkout --for 2h ${OPERATOR}`));
  expect(stdout).toContain(`prod/checkout ${THERE} is muted until`);
  expect(await mutes()).toMatchObject([{ account: PAYMENTS, by: 'role/Operator/ecs-watchdog' }]);

  const lifted = await whileRunning(run(PLATFORM, /unmute .*/.exec(stdout)?.[0] ?? ''));
  expect(lifted.stdout).toContain(`The mute of prod/checkout ${THERE} is lifted.`);
  expect(await mutes()).toEqual([]);
});

test("rollback with --role changes the ARN's service, and not the caller's of that name", async () => {
  const { stdout, calls } = await run(SHOP, `rollback ${CHECKOUT} --role Operator --yes --timeout 1s --json`);
  expect(JSON.parse(stdout)).toMatchObject({ changed: true, account: PAYMENTS, region: EAST });
  expect(calls.filter(({ operation }) => operation === 'UpdateService')).toMatchObject([{ account: PAYMENTS }]);
});
