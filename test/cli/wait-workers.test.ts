import { portAfter } from '../lambda/aws/model-port';
import { record } from './on-the-model';

jest.mock('../../lambda/aws/aws-port');

const NEW_READS = ['sqs:GetQueueAttributes', 'application-autoscaling:DescribeScalingPolicies'];

async function waited(denied: string[], hasQueue: boolean) {
  const { port, account } = portAfter(function* (ecs) {
    const tags = hasQueue ? { 'watchdog:queues': 'jobs' } : {};
    const web = ecs.runningService({ name: 'web', desired: 2, tags });
    if (hasQueue) ecs.queue('jobs', { consumer: web });
    ecs.logs(web, { line: 'INFO done', every: '1m' });
    ecs.load(web, { cpu: 30 });
    yield web.deploy();
  });
  for (const action of denied) account.faults.deny(action, '1h');
  const { result } = await record(port, ['--until', 'proven', '--json']);
  const { status, verdict, provenBy, unchecked, warnings, signals } = JSON.parse(result.stdout);
  return {
    code: result.code,
    status,
    verdict,
    provenBy,
    unchecked,
    warnings,
    told: signals.map(({ signal }) => signal),
  };
}

test.each([
  [false, 'logs'],
  [true, 'queue'],
])('wait gives the same to a role without the reads of queues (a queue: %s)', async (hasQueue, proof) => {
  const allowed = await waited([], hasQueue);
  expect(allowed).toMatchObject({ code: 0, provenBy: [proof], told: expect.arrayContaining([proof, 'load']) });
  expect(await waited(NEW_READS, hasQueue)).toEqual(allowed);
});

test.each([
  ['converged', 'done'],
  ['soaked', 'done'],
  ['proven', 'unproven'],
])('a new error that keeps recurring ends a wait until %s as %s', async (goal, status) => {
  const { port } = portAfter(function* (ecs) {
    const web = ecs.runningService({ name: 'web', desired: 2 }, '2d');
    ecs.logs(web, { line: 'INFO done', every: '1m' });
    const deployment = web.deploy();
    ecs.logs(deployment.destination, { line: 'ERROR no such price', every: '10s' });
    yield deployment;
  });
  const { result } = await record(port, ['--until', goal, '--json']);
  expect(JSON.parse(result.stdout)).toMatchObject({ status, verdict: expect.not.stringMatching(/good/) });
});

test.each([
  ['15m', /: stopped working through its queue jobs for 1\d minutes, until 2026-01-05 09:1\d:00 UTC\.$/],
  ['2h', /: has stopped working through its queue jobs since its deployment\.$/],
])('a late wait says whether a stall of %s has ended', async (duration, says) => {
  const { port } = portAfter(function* (ecs) {
    const web = ecs.runningService({ name: 'web', desired: 2, tags: { 'watchdog:queues': 'jobs' } });
    const queue = ecs.queue('jobs', { consumer: web });
    yield web.deploy();
    queue.change({ hangs: true }, { for: duration });
  });
  await port.sleep(50 * 60_000);
  const { result } = await record(port, ['--until', 'soaked', '--json']);
  expect(JSON.parse(result.stdout).reason).toMatch(says);
});
