import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Template } from 'aws-cdk-lib/assertions';
import { PolicyStatement, type Role } from 'aws-cdk-lib/aws-iam';
import { context as projectContext } from '../../cdk.json';
import { addStacks } from '../../lib/app';
import { checkWithNag } from '../../lib/nag';
import { checkedApp, newApp, newFolder } from './synthesize';

const ROOT = join(__dirname, '../..');

/** Runs the app as the CDK CLI does, with no credentials in its environment. */
function runApp(context, settingsFile?: string) {
  const [cwd, outdir] = [newFolder(), newFolder()];
  if (settingsFile !== undefined) writeFileSync(join(cwd, 'ecs-watchdog.json'), settingsFile);
  const tsx = pathToFileURL(require.resolve('tsx')).href;
  const { status, stderr } = spawnSync(process.execPath, ['--import', tsx, join(ROOT, 'bin/app.ts')], {
    cwd,
    encoding: 'utf8',
    env: {
      CDK_OUTDIR: outdir,
      CDK_CONTEXT_JSON: JSON.stringify({ ...projectContext, ...context }),
      CDK_VALIDATION: process.env.CDK_VALIDATION,
    },
  });
  return { status, stderr, read: (file) => JSON.parse(readFileSync(join(outdir, file), 'utf8')) };
}

test("with no settings there is one stack, for any Region, which passes the app's checks", () => {
  const { status, stderr, read } = runApp({});
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  expect(read('manifest.json').artifacts.EcsWatchdog.environment).toBe('aws://unknown-account/unknown-region');
});

test('each Region gets a stack of the same name, with its own key', () => {
  const keys = {
    'eu-west-1': 'arn:aws:kms:eu-west-1:111122223333:key/one',
    'us-gov-west-1': 'arn:aws-us-gov:kms:us-gov-west-1:111122223333:key/two',
  };
  const { status, stderr, read } = runApp({
    'watchdog:regions': Object.keys(keys).join(),
    'watchdog:topicKeyArn': Object.values(keys).reverse(),
    'watchdog:email': 'ops@example.com',
  });
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  for (const [region, key] of Object.entries(keys)) {
    const { environment, properties } = read('manifest.json').artifacts[`EcsWatchdog-${region}`];
    expect([environment, properties.stackName]).toEqual([`aws://unknown-account/${region}`, 'EcsWatchdog']);
    expect(read(properties.templateFile).Resources.WatchdogAlertTopic5AA50BD1.Properties.KmsMasterKeyId).toBe(key);
  }
});

test('wrong settings stop it with one message that lists them all, and no stack trace', () => {
  const { status, stderr } = runApp({ 'watchdog:soak': '15', 'watchdog:emial': 'ops@example.com' });
  expect(status).toBe(1);
  expect(stderr.trimEnd().split('\n')).toEqual([
    'EcsWatchdog has 2 wrong settings:',
    "  - watchdog:soak is '15'. Expected a duration with its unit, from 1m to 1d, written like 15m, 1h30m or PT15M.",
    '  - watchdog:emial is not a setting. Did you mean watchdog:email?',
  ]);
});

describe('the settings file', () => {
  const FILE = '{ "watchdog:email": "oncall@example.com", "watchdog:logRetention": "90d" }';

  test('keeps its subscriptions through a deploy that is given other settings, which win', () => {
    const { stderr, read } = runApp({ 'watchdog:logRetention': '7d' }, FILE);
    const template = Template.fromJSON(read('EcsWatchdog.template.json'));
    template.hasResourceProperties('AWS::SNS::Subscription', { Endpoint: 'oncall@example.com' });
    template.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: 7 });
    expect(stderr).toContain(
      'watchdog:logRetention from -c or the CDK context replaces the value in ecs-watchdog.json',
    );
  });

  test('stops the synth when it cannot be read', () => {
    const { status, stderr } = runApp({}, FILE.replace(' }', ',\n}'));
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^Cannot read settings from ecs-watchdog.json.*\n$/)]);
  });

  test('is ignored by git', () => {
    expect(readFileSync(join(ROOT, '.gitignore'), 'utf8').split('\n')).toContain('/ecs-watchdog.json');
  });
});

test('the stack takes its name from stackName', () => {
  expect(addStacks(newApp({ 'watchdog:stackName': 'Guard' })).map((stack) => stack.stackName)).toEqual(['Guard']);
});

test('cdk-nag still refuses a wildcard that has no reason', () => {
  const app = newApp();
  const stacks = addStacks(app);
  const role = stacks[0].watchdog.node.findChild('Check').node.findChild('Role') as Role;
  role.addToPolicy(new PolicyStatement({ actions: ['ecs:*'], resources: ['*'] }));
  checkWithNag(app, stacks);
  expect(() => app.synth()).toThrow('AwsSolutions-IAM5[Action::ecs:*]');
});

test.each([{}, { 'watchdog:regions': 'us-gov-west-1' }])('cdk-nag passes with rollback on, and %j', (context) => {
  const { app, stacks } = checkedApp({
    ...context,
    'watchdog:rollback': 'on',
    'watchdog:rollbackRoles': 'checkout-task,web-*,team/api-*,arn:aws:iam::111122223333:role/ecs/*',
  });
  expect(stacks[0].watchdog.node.tryFindChild('Rollback')).toBeDefined();
  expect(() => app.synth()).not.toThrow();
});
