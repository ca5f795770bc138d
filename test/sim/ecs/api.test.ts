import { AwsError } from '../../../sim/contracts';
import { modelAlone, withWeb } from './model-alone';

const cluster = 'prod';
const names = (count) => Array.from({ length: count }, (_, index) => `name-${index}`);
const awsError = (code) => expect.objectContaining({ code });

test.each([
  ['DescribeServices', { cluster, services: names(11) }, 'InvalidParameterException'],
  ['DescribeTasks', { cluster, tasks: [] }, 'InvalidParameterException'],
  ['DescribeTasks', { cluster, tasks: names(101) }, 'InvalidParameterException'],
  ['GetTaskProtection', { cluster, tasks: names(11) }, 'InvalidParameterException'],
  ['DescribeServiceDeployments', { serviceDeploymentArns: names(21) }, 'InvalidParameterException'],
  ['DescribeServiceRevisions', { serviceRevisionArns: names(21) }, 'InvalidParameterException'],
  ['ListTasks', { cluster, serviceName: 'web', startedBy: 'ecs-svc/1' }, 'InvalidParameterException'],
  ['DescribeServices', { services: ['web'] }, 'ClusterNotFoundException'],
  ['ListServiceDeployments', { cluster, service: 'absent' }, 'ServiceNotFoundException'],
  ['DescribeTaskDefinition', { taskDefinition: 'web:9' }, 'ClientException'],
])('%s refuses bad request %#', (operation, input, code) => {
  expect(() => withWeb().call(operation, input)).toThrow(awsError(code));
});

test.each([
  ['DeleteService', {}, /no operation/],
  ['ListTasks', { cluster, family: 'web' }, /Not modelled/],
])('what the model lacks of %s is a fault of the run, not a reply', (operation, input, words) => {
  const attempt = () => withWeb().call(operation, input);
  expect(attempt).toThrow(words);
  expect(attempt).not.toThrow(AwsError);
});

test('a missing service is a failure in a good reply, and tags come only when asked for', () => {
  const { call, service } = withWeb({ tags: { team: 'shop' } });
  expect(call('DescribeServices', { cluster, services: ['web', 'absent'], include: ['TAGS'] })).toMatchObject({
    services: [{ tags: [{ key: 'team', value: 'shop' }] }],
    failures: [{ arn: expect.stringMatching(/service\/prod\/absent$/), reason: 'MISSING' }],
  });
  expect(service().tags).toBeUndefined();
});

test('deployments are filtered by status and by creation time', () => {
  const { web, call, pass, world } = withWeb();
  web.deploy();
  pass('1s');
  const statuses = (filter) =>
    call('ListServiceDeployments', { cluster, service: 'web', ...filter }).serviceDeployments.map(
      ({ status }) => status,
    );
  const minuteAgo = world.scheduler.now() / 1000 - 60;
  expect(statuses({ status: ['SUCCESSFUL'] })).toEqual(['SUCCESSFUL']);
  expect(statuses({ createdAt: { after: minuteAgo } })).toEqual(['IN_PROGRESS']);
  expect(statuses({ createdAt: { before: minuteAgo } })).toEqual(['SUCCESSFUL']);
});

test('listing and describing services share a bucket of 100, which refills at 20 a second', () => {
  const { call, service, pass } = withWeb();
  for (const tokens of [100, 20]) {
    for (let count = 0; count < tokens; count++) service();
    expect(() => call('ListServices', { cluster })).toThrow(awsError('ThrottlingException'));
    pass('1s');
  }
});

test('a deployment is authorized against itself and its service', () => {
  const { ecs, web, account } = withWeb();
  const arn = account.context.arn('service-deployment/prod/web/abc');
  const permissions = ecs.permissionsFor('DescribeServiceDeployments', { serviceDeploymentArns: [arn] });
  expect(permissions).toEqual(
    [web.arn, arn].map((resource) => ({ action: 'ecs:DescribeServiceDeployments', resource })),
  );
});

test('composite alarms come only when asked for, and take a permission on *', () => {
  const { account, cloudwatch } = modelAlone();
  account.alarms.create('site-down', 'CompositeAlarm').fire();
  const input = { AlarmNames: ['site-down'], AlarmTypes: ['CompositeAlarm'] };
  expect(cloudwatch.handle('DescribeAlarms', { AlarmNames: ['site-down'] }).CompositeAlarms).toEqual([]);
  expect(cloudwatch.handle('DescribeAlarms', input).CompositeAlarms).toMatchObject([{ StateValue: 'ALARM' }]);
  expect(cloudwatch.permissionsFor('DescribeAlarms', input)).toMatchObject([{ resource: '*' }]);
});

test('stale reads tell the past', () => {
  const { account, web, service, taskArns, pass } = withWeb();
  account.lagReads('2m');
  web.scaleTo(5);
  pass('119s');
  expect([service().desiredCount, taskArns().length]).toEqual([2, 2]);
  pass('1s');
  expect(service()).toMatchObject({ desiredCount: 5, runningCount: 2, pendingCount: 3 });
});

test('a dropped field is gone from that place alone', () => {
  const { account, service } = withWeb();
  account.faults.dropField('DescribeServices.services.deployments.runningCount');
  expect(service().deployments[0]).not.toHaveProperty('runningCount');
  expect(service().runningCount).toBe(2);
});

test.each([
  [[], 0, 0],
  [['0s', '5s', '1h'], 2, 3],
])('events delivered after %j', (delays, soon, inTheEnd) => {
  const { account, web, pass, completions } = withWeb();
  account.faults.deliverEventsAfter(...delays);
  web.deploy();
  pass('5m');
  expect(completions()).toHaveLength(soon);
  pass('1h');
  expect(completions()).toHaveLength(inTheEnd);
});
