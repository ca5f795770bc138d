import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { CloudFormation } from '@aws-sdk/client-cloudformation';
import { expectOneLine, run, sharedStage, start } from '../../cli/stage';
import { scratchFolder } from '../../scratch';
import { refuse, watchesIn } from '../helpers';

const folder = scratchFolder();
const local = sharedStage({ settings: { 'watchdog:slackSecret': 'slack-webhook' } });

test.each([
  ['history --since 1d --until 2d', /later than --until/],
  ['history a/b/c', /not a name/],
])('%s is bad usage', async (words, says) => {
  expectOneLine(await local.run(words.split(' ')), 2, says);
});

const NO_KEYS = { AWS_ACCESS_KEY_ID: undefined, AWS_SECRET_ACCESS_KEY: undefined };

test.each([
  ['status', NO_KEYS, /No usable AWS credentials/],
  ['doctor', NO_KEYS, /No usable AWS credentials/],
  ['wait web', NO_KEYS, /No usable AWS credentials/],
  ['status --profile nobody', {}, /No usable AWS credentials/],
  ['status', { AWS_REGION: undefined }, /No AWS Region/],
  ['status --stack Other', {}, /no stack Other in us-east-1/],
  ['status --stack ecswatchdog', {}, /no stack ecswatchdog in us-east-1. Did you mean EcsWatchdog\?/],
  ['status --region eu-west-1', {}, /no stack EcsWatchdog in eu-west-1/],
  ['status', { AWS_REGION: undefined, AWS_DEFAULT_REGION: 'eu-west-2' }, /no stack EcsWatchdog in eu-west-2/],
  ['history --table missing', {}, /no table missing/],
  ['status --table missing', {}, /no table missing/],
])('%s with %j names the cause', async (words, env, says) => {
  expectOneLine(await local.run(words.split(' '), env), 1, says);
});

test('an endpoint that has gone is one line', async () => {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const AWS_ENDPOINT_URL = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await once(server.close(), 'close');
  expectOneLine(await local.start(['status'], { AWS_ENDPOINT_URL }).result, 1, /cannot be reached/);
});

test.each([
  ['cloudformation', 'AccessDenied'],
  ['dynamodb', 'AccessDeniedException'],
])('a call that %s denies is one line', async (denied, code) => {
  const isDenied = ({ caller, service }) => caller === 'outside' && service === denied;
  const remove = refuse(local.engine, isDenied, code, `Not authorized to perform: ${denied}:Read`);
  expectOneLine(await local.run(['history']).finally(remove), 1, new RegExp(`Access denied.*${denied}:`));
});

test('--profile gives the credentials and the Region', async () => {
  const AWS_CONFIG_FILE = join(folder, 'config');
  writeFileSync(
    AWS_CONFIG_FILE,
    '[profile ops]\nregion = us-east-1\naws_access_key_id = local\naws_secret_access_key = local\n',
  );
  const result = await local.run(['history', '--json', '--since', '1d', '--profile', 'ops'], {
    ...NO_KEYS,
    AWS_REGION: undefined,
    AWS_CONFIG_FILE,
  });
  expect(result).toEqual({ code: 0, stdout: '[]\n', stderr: '' });
});

describe('test-alert', () => {
  test('reaches SNS and Slack, marked as a test, and leaves no watch', async () => {
    const { code, stdout } = await local.run(['test-alert', '--severity', 'critical', '--team', 'payments', '--json']);
    const answer = JSON.parse(stdout);
    expect({ code, ...answer }).toMatchObject({
      code: 0,
      handedTo: expect.arrayContaining(['sns', 'slack']),
      refusedBy: [],
    });
    expect(local.engine.published).toMatchObject([
      {
        subject: expect.stringContaining('TEST'),
        message: expect.stringContaining(answer.alertId),
        attributes: { severity: 'critical', team: 'payments', state: 'open' },
      },
      { attributes: { alertId: answer.alertId, severity: 'critical', team: 'payments', state: 'resolved' } },
    ]);
    expect(local.slack.posts).toMatchObject(Array(2).fill({ message: { text: expect.stringContaining('TEST') } }));
    expect(answer.receivers.find(({ name }) => name === 'slack')).toMatchObject({
      route: 'default',
      teamHasRoute: false,
      resolution: 'delivered',
    });
    expect(await watchesIn(local.engine)).toEqual([]);
  });

  test('fails when Slack refuses it', async () => {
    const remove = local.engine.intercept({
      before: ({ service }) =>
        service === 'hooks.slack.com' ? { output: { status: 404, body: 'no_service' } } : undefined,
    });
    expect(await local.run(['test-alert']).finally(remove)).toMatchObject({
      code: 3,
      stdout: expect.stringMatching(/404 no_service.*Refused by slack.*Nobody got it/s),
    });
  });
});

describe('demo --serve', () => {
  test('prints what points the commands at it, and stops on Ctrl-C', async () => {
    const server = start(['demo', '--serve', 'quota-stall', 'ordinary-deployment']);
    try {
      const said = await server.says(/Then try.*Ctrl-C|Ctrl-C.*Then try/s);
      const exported = Object.fromEntries([...said.matchAll(/^export (\w+)=(.*)$/gm)].map((match) => match.slice(1)));
      expect(JSON.parse((await run(['history', '--json'], exported)).stdout)).toMatchObject([
        { cluster: 'quota-stall', alertsOpen: ['stall'] },
        { cluster: 'ordinary-deployment', outcome: 'converged' },
      ]);
      const { AWS_ENDPOINT_URL: endpoint, AWS_DEFAULT_REGION: region } = exported;
      expect(region).toBe('us-east-1');
      const credentials = { accessKeyId: exported.AWS_ACCESS_KEY_ID, secretAccessKey: exported.AWS_SECRET_ACCESS_KEY };
      const client = new CloudFormation({ endpoint, region, credentials });
      const { StackResources } = await client.describeStackResources({ StackName: 'EcsWatchdog' });
      expect(StackResources).toContainEqual(
        expect.objectContaining({
          ResourceType: 'AWS::StepFunctions::StateMachine',
          PhysicalResourceId: expect.stringMatching(/^arn:aws:states:/),
        }),
      );
    } finally {
      server.child.kill('SIGINT');
    }
    expect((await server.result).code).toBe(0);
  });

  test('a port that is taken is an error', async () => {
    const { port } = new URL(local.engine.endpoint);
    expect(await start(['demo', '--serve', '--port', port, 'quota-stall']).result).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/\nerror: Cannot listen on port.*\n$/),
    });
  });
});
