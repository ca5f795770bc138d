import { PLANTED_SECRET } from '../../../sim/ecs/task';
import { withWeb } from './model-alone';

const ISO_TIME = expect.stringMatching(/^2026-01-05T\d\d:\d\d:\d\d\.\d{3}Z$/);

function start() {
  const model = withWeb({ desired: 1 });
  const details = (type) =>
    model.world.events.filter((event) => event['detail-type'] === type).map(({ detail }) => detail);
  const stops = () => details('ECS Task State Change').filter(({ desiredStatus }) => desiredStatus === 'STOPPED');
  return { ...model, stops, alarmChanges: () => details('CloudWatch Alarm State Change') };
}

test.each([
  ['crash', 'DEPROVISIONING', 1, 1],
  ['operator', 'DEACTIVATING', undefined, 143],
])('a task that stops by %s is told as %s and then as STOPPED', (kind, status, firstExitCode, exitCode) => {
  const { web, pass, stops } = start();
  web.tasks[0].stop(kind);
  pass('1m');

  expect(stops().map((each) => [each.version, each.lastStatus, each.containers[0].exitCode])).toEqual([
    [2, status, firstExitCode],
    [3, 'STOPPED', exitCode],
  ]);
  expect(stops()[1]).toMatchObject({ group: 'service:web', startedBy: web.target.deploymentId, stoppedAt: ISO_TIME });
  expect(JSON.stringify(stops()[1].overrides)).toContain(PLANTED_SECRET);
  expect(JSON.stringify(stops())).not.toContain('healthStatus');
});

test('a task that fails to start has no start time and no exit code', () => {
  const { web, pass, stops } = start();
  web.deploy({ fates: { failsToStart: 'image-pull' } });
  pass('21s');

  expect(stops().at(-1)).toMatchObject({ lastStatus: 'STOPPED', stopCode: 'TaskFailedToStart' });
  expect(JSON.stringify(stops())).not.toMatch(/startedAt|exitCode/);
});

test("a daemon's task names its daemon and its instance", () => {
  const { account, pass, stops } = start();
  const provider = account.capacityProvider({ name: 'general', instances: 2 });
  provider.runningDaemon({ name: 'logs' }).taskOn(provider.instance(2)).stop('crash');
  pass('1s');

  expect(stops().at(-1)).toMatchObject({ group: 'daemon:logs', containerInstanceArn: provider.instance(2).arn });
});

test('task and alarm events can be repeated, or lost while other events arrive', () => {
  const { account, web, pass, stops, alarmChanges, completions } = start();
  account.faults.deliverEventsAfter('0s', '5s');
  web.tasks[0].stop('crash');
  pass('10s');
  expect(stops().map(({ version }) => version)).toEqual([2, 3, 2, 3]);

  account.faults.taskAndAlarmEventsLost = true;
  account.alarms.create('errors').fire();
  web.deploy();
  pass('10m');
  expect([stops().length, alarmChanges().length, completions().length]).toEqual([4, 0, 2]);
});
