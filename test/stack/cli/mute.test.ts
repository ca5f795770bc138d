import { stall } from '../../channels/stage';
import { jsonFrom, sharedStage } from '../../cli/stage';
import { refuse } from '../helpers';

function* story(ecs) {
  ecs.runningService({ name: 'legacy', desired: 1, shortArn: true });
  ecs.runningService({ name: 'legacy', cluster: 'dev', desired: 1 });
  ecs.capacityProvider({ name: 'hosts', instances: 1 }).runningDaemon({ name: 'logs' });
  stall(ecs, 'quiet', { tags: { 'watchdog:muteUntil': new Date(Date.now() + 7_200_000).toISOString() } });
  yield stall(ecs, 'web').deployment;
}

const local = sharedStage({ pasts: [{ lasts: '12m', story }] });

const json = (...args: string[]) => jsonFrom(local, ...args);

test('a mute shows in status and on the timeline with who set it and why, until it is lifted', async () => {
  const mute = await json('mute', 'web', '--for', '2h', '--reason', 'no \x1b[2Jroom');
  expect(mute).toMatchObject({ subject: 'prod/web', by: 'role/Operator/local' });
  expect(Date.parse(mute.until) - Date.parse(mute.setAt)).toBe(7_200_000);
  expect((await json('status')).mutes).toEqual([{ ...mute, account: undefined, region: undefined }]);
  const { stdout } = await local.run(['status']);
  expect(stdout).toMatch(/MUTED .*\nprod\/web .*room.*\nprod\/quiet .*the tag watchdog:muteUntil/);
  expect(stdout).not.toContain('\x1b');

  await json('unmute', 'web');
  expect((await json('status')).mutes).toEqual([]);
  const { timeline } = await json('show', 'web');
  expect(timeline.filter(({ by }) => by)).toMatchObject([
    { entry: 'muted', by: mute.by, reason: mute.reason, until: mute.until },
    { entry: 'unmuted', by: mute.by },
  ]);
});

test('a service with a short ARN, a daemon and a cluster can be muted before they are ever watched', async () => {
  const muted = await Promise.all(['prod/legacy', 'logs', 'prod'].map((name) => json('mute', name, '--for', '1h')));
  expect(muted.map(({ subject }) => subject)).toEqual(['prod/legacy', 'daemon:prod/logs', 'cluster:prod']);
  expect((await json('status')).mutes).toHaveLength(3);
});

test.each([
  ['prod/*', ['daemon:prod/logs', 'prod/legacy', 'prod/quiet', 'prod/web']],
  ['*/leg*', ['dev/legacy', 'prod/legacy']],
  ['service:prod/*e*y', ['prod/legacy']],
  ['cluster:*', ['cluster:dev', 'cluster:prod']],
])('the pattern %s mutes and unmutes %j', async (pattern, subjects) => {
  const subjectsOf = (records) => records.map(({ subject }) => subject).sort();
  expect(subjectsOf(await json('mute', pattern, '--for', '1h'))).toEqual(subjects);
  expect(subjectsOf(JSON.parse((await local.run(['unmute', pattern, '--json'])).stdout))).toEqual(subjects);
});

test('where one subject of a pattern fails, the others are listed as muted and it is named', async () => {
  const isOfQuiet = ({ operation, input }) => operation === 'StartExecution' && String(input.input).includes('quiet');
  const remove = refuse(local.engine, isOfQuiet, 'AccessDeniedException', 'Not for you.');
  const { code, stdout, stderr } = await local.run(['mute', 'service:prod/*', '--for', '1h']).finally(remove);
  expect(stdout.match(/^\S+(?= in account)/gm)).toEqual(['prod/legacy', 'prod/web']);
  expect([code, stderr]).toEqual([1, 'error: prod/quiet: Access denied: Not for you.\n']);
});

test.each([
  ['mute prd/* --for 1h', 1, /Nothing in us-east-1 matches prd\/\*, so nothing was muted. Did you mean prod\?/],
  ['unmute dev/*', 1, /has no mute to lift/],
  ['rollback prod/* --yes', 2, /is not a name/],
  ['mute prod/wbe --for 1h', 1, /nothing was muted. Did you mean prod\/web\?/],
  ['mute prd/web --for 1h', 1, /Did you mean prod\/web\?/],
  ['mute daemon:prod/log --for 1h', 1, /Did you mean daemon:prod\/logs\?/],
  ['mute legacy --for 1h', 2, /ambiguous/],
  ['mute web', 2, /--for/],
  ['mute web --for 8d', 2, /from 1m to 7d/],
  ['mute web --for 2', 2, /with its unit/],
  ['unmute dev/legacy', 1, /has no mute to lift/],
])('%s is refused', async (line, code, stderr) => {
  expect(await local.run(line.split(' '))).toEqual({ code, stdout: '', stderr: expect.stringMatching(stderr) });
});

test.each(['status', 'mute web --for 1h', 'unmute web', 'doctor prod/web'])(
  '%s asks for the stack once',
  async (line) => {
    const asked = () => local.engine.calls.filter(({ operation }) => operation === 'DescribeStacks').length;
    const before = asked();
    await json(...line.split(' '));
    expect(asked() - before).toBe(1);
  },
);
