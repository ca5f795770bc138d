import type { Answer } from '../../../cli/doctor/answer';
import { AwsError } from '../../../sim/contracts';
import type { Call, Reply } from '../../../sim/engine';
import { doctorOn, IN_ECS, listed, PAST, refusal } from '../../cli/doctor-stage';
import { sharedStage } from '../../cli/stage';

const local = sharedStage({ pasts: [PAST] });
let answerInstead: (call: Call) => Reply | undefined;

const refuse = (test: (call: Call) => boolean) => {
  answerInstead = (call) => (test(call) ? refusal() : undefined);
};
/** CloudFormation has no stack, and the other calls are answered as before. */
const removeStack = () => {
  const answerOthers = answerInstead;
  const error = new AwsError('ValidationError', 'Stack with id EcsWatchdog does not exist');
  answerInstead = (call) => (call.service === 'cloudformation' ? { error } : answerOthers(call));
};
const regions = (...names: string[]) => names.map((RegionName) => ({ RegionName }));

function answerAccount({ service, input }: Call): Reply | undefined {
  if (service !== 'account') return undefined;
  if (input.NextToken) return { output: { Regions: regions('eu-west-1') } };
  return { output: { Regions: regions('us-east-1', 'us-west-2'), NextToken: 'more' } };
}

const doctor = (...args: string[]) => doctorOn(local, ...args);

beforeAll(() => {
  local.engine.intercept({
    before: (call) => (call.caller === 'outside' ? (answerInstead(call) ?? answerAccount(call)) : undefined),
  });
  local.elsewhere('eu-west-1').runningService({ name: 'far', desired: 1 });
  local.elsewhere('us-west-2').cluster('empty');
});
beforeEach(() => {
  answerInstead = () => undefined;
});

test('finds what will bite, worst first, and nothing on sound services', async () => {
  const answer = await doctor();
  expect(listed(answer)).toEqual(
    IN_ECS.toSpliced(10, 0, 'region:eu-west-1 region-unwatched', 'stack:EcsWatchdog no-subscriber'),
  );
  expect(answer).toMatchObject({
    checked: { clusters: 3, services: 11, daemons: 2, otherRegions: 2 },
    unchecked: [],
    notes: [],
  });
  expect(answer.findings.find(({ subject }) => subject === 'prod/worker')).toMatchObject({
    daysLeft: 13,
    commands: [
      expect.stringMatching(/^aws ecs update-task-protection --region us-east-1 --cluster prod --tasks \w+ --no/),
    ],
  });
});

test('prints what to do, and no escape from a tag', async () => {
  const { code, stdout } = await local.run(['doctor', '--cluster', 'prod']);
  expect(code).toBe(0);
  expect(stdout).toMatch(
    /\[WARNING\] no-breaker-or-alarms.*\n {2}.*prod\/bare.*\n.*\n {4}Next: .*\n {6}aws ecs update-service/,
  );
  expect(stdout).toContain('watchdog:soak=');
  expect(stdout).not.toContain('\u001b');
  expect(stdout).toMatch(/Checked 10 services in us-east-1: \d+ findings\.\n$/);
});

test('takes a daemon in another case, and suggests a daemon or a stack after a slip', async () => {
  const { stdout, stderr } = await local.run(['doctor', 'daemon:LOGS']);
  expect(stderr).toContain('Taking LOGS to be logs.');
  expect(stdout).toMatch(/daemon:hosts\/logs/);
  expect(await local.run(['doctor', '--stack', 'EcsWatchdgo'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean EcsWatchdog?'),
  });
  expect(await local.run(['doctor', 'daemon:lgos'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean daemon:hosts/logs?'),
  });
});

test("tells of the stack's own alarms that are firing, and leaves a note if it may not read them", async () => {
  const { alarms } = local.ecs;
  const firing = ['EcsWatchdog-CentralBus-X1', 'EcsWatchdog-staging-CentralBus-X1'].map((name) => alarms.create(name));
  for (const alarm of firing) {
    alarm.description = 'ECS Watchdog: The central bus keeps failing.';
    alarm.fire();
  }
  const ofAlarms = ({ findings }: Answer) => findings.filter(({ id }) => id === 'stack-alarm-firing');
  expect(ofAlarms(await doctor('sound'))).toMatchObject([
    { subject: 'stack:EcsWatchdog', problem: expect.stringContaining('The central bus keeps failing.') },
  ]);
  refuse(({ input }) => input.AlarmNamePrefix !== undefined);
  const refused = await doctor('sound');
  expect(ofAlarms(refused)).toEqual([]);
  expect(refused).toMatchObject({ unchecked: [], notes: [expect.stringContaining('own alarms were not checked')] });
  for (const alarm of firing) alarms.delete(alarm);
});

test('asks for --regions where the Regions cannot be listed', async () => {
  refuse(({ service }) => service === 'account');
  expect(await doctor()).toMatchObject({
    unchecked: [{ subject: 'account', action: 'account:ListRegions' }],
    notes: [expect.stringContaining('--regions')],
  });
});

test('skips a Region that is not enabled, and reports one that is denied', async () => {
  local.elsewhere('me-south-1').faults.failIfOut = () => {
    throw new AwsError('UnrecognizedClientException', 'The security token included in the request is invalid.');
  };
  local.elsewhere('sa-east-1').faults.deny('ecs:ListClusters', '1h');
  removeStack();
  const answer = await doctor('sound', '--regions', 'me-south-1, SA-east-1,eu-west-1');
  expect(listed(answer)).toEqual(['region:eu-west-1 region-unwatched']);
  expect(answer.unchecked).toMatchObject([{ subject: 'region:sa-east-1', reason: 'denied' }]);
});
