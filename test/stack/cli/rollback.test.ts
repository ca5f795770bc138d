import { sharedStage, stage } from '../../cli/stage';
import { refuse } from '../helpers';

const tags = { 'watchdog:rollback': 'true' };

const local = sharedStage({
  pasts: [
    {
      lasts: '12m',
      *story(ecs) {
        const alarm = ecs.alarms.create('errors');
        const service = ecs.runningService({
          name: 'web',
          desired: 2,
          tags: { ...tags, 'watchdog:alarms': 'errors' },
        });
        ecs.runningService({ name: 'new', desired: 1, tags });
        ecs.runningService({ name: 'untagged', desired: 1 });
        yield service.deploy({ deregistersPrevious: true });
        yield '1m';
        alarm.fire();
        yield '8m';
        yield service.deploy({ deregistersPrevious: true });
      },
    },
  ],
});

const json = async (words: string) => {
  const { code, stdout } = await local.run([...words.split(' '), '--json']);
  return { code, ...JSON.parse(stdout) };
};

test('doctor tells which tagged services could be rolled back', async () => {
  const { rollback, findings } = await json('doctor --cluster prod');
  expect(rollback).toEqual([
    { subject: 'prod/new', status: 'no-good-revision', automatic: false },
    { subject: 'prod/web', status: 'copy', to: 'web:1', automatic: false },
  ]);
  expect(findings.filter(({ id }) => id === 'no-way-back')).toMatchObject([{ subject: 'prod/new' }]);
  expect(findings.filter(({ id }) => id === 'rollback-not-on')).toHaveLength(2);
});

test('the SDK sends UpdateService once, even for an error that it would retry', async () => {
  const isUpdate = ({ operation }) => operation === 'UpdateService';
  refuse(local.engine, isUpdate, 'ThrottlingException', 'Rate exceeded');
  expect(await json('rollback web --yes')).toMatchObject({
    code: 1,
    status: 'refused',
    registered: expect.stringMatching(/web:4$/),
  });
  expect(local.engine.calls.filter(isUpdate)).toHaveLength(1);
});

test("doctor compares each service's roles with the stack's, under any path", async () => {
  const other = await stage({
    settings: { 'watchdog:rollback': 'on', 'watchdog:rollbackRoles': 'web-*,api-task' },
    pasts: [
      {
        lasts: '2m',
        *story(ecs) {
          const roles = { task: 'service-role/web-task', execution: 'web-execution' };
          ecs.runningService({ name: 'api', desired: 1, tags }).deploy();
          yield ecs.runningService({ name: 'web', desired: 1, tags, roles }).deploy();
        },
      },
    ],
  });
  const { stdout } = await other.run(['doctor', '--cluster', 'prod']).finally(() => other.stop());
  expect(stdout.match(/(?<=\] )rollback-.*\n.*/g)).toEqual(['rollback-role-not-named\n  prod/api']);
  expect(stdout).toMatch(/A rollback to api:1 would be denied: rollbackRoles does not name \S+role\/api-execution\./);
  expect(stdout).toContain('After the next deployment, a rollback to api:2 would be denied');
  expect(stdout).toContain('prod/api could be rolled back with the rollback command only, to api:1.');
  expect(stdout).toContain('prod/web could be rolled back automatically, to web:1.');
});
