import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { AwsError } from '../../../sim/contracts';
import { startEngine } from '../../../sim/engine';
import { synthesizeProbe } from './probe-stack';

const MINUTE = 60_000;
const directory = mkdtempSync(join(tmpdir(), 'engine-'));
const engines = [];
let assembly: string;

beforeAll(() => {
  assembly = synthesizeProbe(directory);
});
afterEach(() => Promise.all(engines.splice(0).map((engine) => engine.stop())));
afterAll(() => rmSync(directory, { recursive: true }));

async function start(options = {}) {
  const engine = await startEngine({ assembly, startAt: 0, schedules: false, ...options });
  engines.push(engine);
  engine.register('ecs', {
    permissionsFor: (operation) => [{ action: `ecs:${operation}`, resource: '*' }],
    handle: () => ({ services: [{ createdAt: new Date(1500) }] }),
  });
  return engine;
}

const send = (engine, steps, more = {}) => engine.surroundings.emit({ source: 'probe', detail: { steps, ...more } });

async function run(steps, interceptor = {}) {
  const engine = await start();
  engine.intercept(interceptor);
  send(engine, steps);
  await engine.runUntil(MINUTE);
  return engine;
}

function editedAssembly(from, to) {
  const copy = mkdtempSync(join(directory, 'edited-'));
  cpSync(assembly, copy, { recursive: true });
  const file = join(copy, 'Probe.template.json');
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll(from, to));
  return copy;
}

const put = (id) => ['put', { Item: { id, colour: 'red' } }];

describe('a run', () => {
  test('takes an event through the rule, the state machine, the bundle and every service', async () => {
    const values = { ':red': 'red' };
    const engine = await run([
      ['describe'],
      put('a'),
      ['query', { IndexName: 'byColour', KeyConditionExpression: 'colour = :red', ExpressionAttributeValues: values }],
      [
        'publish',
        { Subject: 'Hi', Message: 'a & ü', MessageAttributes: { kind: { DataType: 'String', StringValue: 'x' } } },
      ],
      ['enqueue', { MessageBody: 'queued' }],
      ['putEvents', [{ Source: 'made', DetailType: 'Thing', Detail: '{"n":1}' }]],
      ['log', 'noted'],
    ]);
    expect(engine.executions).toMatchObject([{ status: 'SUCCEEDED', transitions: 3, historySize: 11 }]);
    const [services, , items] = engine.executions[0].output.results;
    expect(services).toEqual([{ createdAt: '1970-01-01T00:00:01.500Z' }]);
    expect(items).toEqual([{ id: 'a', colour: 'red' }]);
    expect(await engine.scanTable()).toEqual(items);
    expect(engine.published).toMatchObject([{ subject: 'Hi', message: 'a & ü', attributes: { kind: 'x' } }]);
    expect(engine.queueMessages()).toMatchObject([{ body: 'queued' }]);
    expect(engine.busEvents).toMatchObject([{ source: 'made', detail: { n: 1 } }]);
    expect(engine.logs.map(({ text }) => JSON.parse(text).message)).toEqual(['noted']);
  });

  test('is decided by its seed, even beside other engines', async () => {
    const [first, again, other] = await Promise.all(
      [7, 7, 8].map(async (seed) => {
        const engine = await start({ seed, lambdaConcurrency: 3 });
        for (let index = 0; index < 6; index++) send(engine, [put('a'), ['describe'], ['observe']], { rounds: 2 });
        await engine.runUntil(5 * MINUTE);
        return { calls: engine.calls, dice: engine.executions.map(({ output }) => output.results[2]) };
      }),
    );
    expect(again).toEqual(first);
    expect(other).not.toEqual(first);
  });

  test('fires schedules unless they are paused', async () => {
    const engine = await start({ schedules: true });
    await engine.runUntil(11 * MINUTE);
    engine.pauseSchedules();
    await engine.runUntil(60 * MINUTE);
    engine.resumeSchedules();
    await engine.runUntil(66 * MINUTE);
    expect(engine.invocations.map(({ at }) => Math.floor(at / MINUTE))).toEqual([5, 10, 65]);
  });

  test('can be read from outside', async () => {
    const engine = await run([put('a')]);
    const response = await fetch(engine.endpoint, {
      method: 'POST',
      headers: {
        authorization: 'AWS4-HMAC-SHA256 Credential=dummy/20260105/us-east-1/dynamodb/aws4_request',
        'x-amz-target': 'DynamoDB_20120810.Scan',
      },
      body: JSON.stringify({ TableName: engine.outputs.TableName }),
    });
    expect(await response.json()).toMatchObject({ Count: 1 });
  });
});

describe('a function', () => {
  test('sleeps in virtual time', async () => {
    const { executions, invocations } = await run([['sleep', 20_000], ['observe']]);
    expect(executions[0].output.results[1]).toMatchObject({ now: invocations[0].at + 20_000, left: 10_000 });
  });

  test('makes no call after its timeout', async () => {
    const engine = await run([['sleep', 31_000], put('late')]);
    expect(engine.invocations).toMatchObject([{ duration: 30_000, error: { errorType: 'Sandbox.Timedout' } }]);
    expect(engine.executions).toMatchObject([{ status: 'FAILED', error: 'TooSlow' }]);
    expect(await engine.scanTable()).toEqual([]);
  });

  test.each([
    ['before', []],
    ['after', ['a']],
  ])('killed %s its first write leaves %j', async (moment, ids) => {
    const engine = await run([put('a'), put('b')], { [moment]: (call) => call.kill?.() });
    expect(engine.executions).toMatchObject([{ error: 'Runtime.ExitError' }]);
    expect((await engine.scanTable()).map(({ id }) => id)).toEqual(ids);
  });

  test.each([
    ['ThrottlingException', { error: new AwsError('ThrottlingException', 'Rate exceeded') }],
    ['reset', { connection: 'reset' }],
    ['hang', { connection: 'hang' }],
  ])('has its SDK retry after %s', async (error, reply) => {
    const replies = [reply];
    const engine = await run([['describe']], {
      before: ({ service }) => (service === 'ecs' ? replies.pop() : undefined),
    });
    expect(engine.calls.filter(({ service }) => service === 'ecs').map((call) => call.error)).toEqual([
      error,
      undefined,
    ]);
    expect(engine.executions[0].status).toBe('SUCCEEDED');
  });

  test('is throttled at the concurrency limit', async () => {
    const engine = await start({ lambdaConcurrency: 1 });
    send(engine, [['sleep', 2000]]);
    send(engine, [['sleep', 2000]]);
    await engine.runUntil(MINUTE);
    expect(engine.calls.map(({ error }) => error)).toContain('TooManyRequestsException');
    expect(engine.invocations[1].at - engine.invocations[0].at).toBeGreaterThanOrEqual(2000);
    expect(engine.executions.map(({ status }) => status)).toEqual(['SUCCEEDED', 'SUCCEEDED']);
  });

  test('fetches from a served host', async () => {
    const engine = await start();
    engine.serve('chat.test', ({ path, body }) => ({
      status: 429,
      headers: { 'retry-after': '3' },
      body: path + body,
    }));
    send(engine, [['post', 'https://chat.test/hook']]);
    await engine.runUntil(MINUTE);
    expect(engine.executions[0].output.results).toEqual([[429, '3', '/hookhello']]);
  });
});

describe('a violation fails the run', () => {
  test.each([
    ['an action outside the role', ['remove', { Key: { id: 'a' } }], /not authorized to perform: dynamodb:DeleteItem/],
    ['a resource outside the role', ['put', { TableName: 'other', Item: { id: 'a' } }], /resource: \S+table\/other/],
    ['an unmet condition', ['putEvents', [{ Source: 'other', DetailType: 'T', Detail: '{}' }]], /events:PutEvents/],
    ['an unknown operation', ['listTopics'], /does not support SNS's ListTopics/],
    ['a host that is not served', ['post', 'http://localhost/'], /localhost, for which nothing is registered/],
  ])('%s', async (_, step, message) => {
    await expect(run([step])).rejects.toThrow(message);
  });

  test("the state machine's role cannot invoke", async () => {
    const engine = await start({ assembly: editedAssembly('lambda:InvokeFunction', 'lambda:GetFunction') });
    send(engine, []);
    await expect(engine.runUntil(MINUTE)).rejects.toThrow(/Machine\w+ is not authorized/);
    expect(engine.executions).toMatchObject([{ error: 'Lambda.AccessDeniedException' }]);
  });

  test("the rule's role cannot start an execution, and the event is dead-lettered", async () => {
    const engine = await start({ assembly: editedAssembly('states:StartExecution', 'states:StopExecution') });
    send(engine, []);
    await expect(engine.runUntil(MINUTE)).rejects.toThrow(/OnEvent\w+ is not authorized/);
    expect(engine.queueMessages()).toMatchObject([{ attributes: { ERROR_CODE: 'AccessDeniedException' } }]);
  });

  test('an unknown resource type stops the start', async () => {
    await expect(start({ assembly: editedAssembly('AWS::SQS::QueuePolicy', 'AWS::EC2::VPC') })).rejects.toThrow(/VPC/);
  });
});

describe("AWS's limits", () => {
  const emptyAttribute = { team: { DataType: 'String', StringValue: '' } };
  const startNamed = (input) => ['start', { name: 'same', input: JSON.stringify({ detail: input }) }];
  const conditionalPut = ['put', { Item: { id: 'a' }, ConditionExpression: 'attribute_not_exists(id)' }];

  test.each([
    ['a long subject', [['publish', { Subject: 'x'.repeat(100), Message: 'm' }]], 'InvalidParameterException'],
    ['a subject of two lines', [['publish', { Subject: 'a\nb', Message: 'm' }]], 'InvalidParameterException'],
    [
      'an empty attribute',
      [['publish', { Message: 'm', MessageAttributes: emptyAttribute }]],
      'InvalidParameterValueException',
    ],
    ['eleven events', [['putEvents', Array(11).fill({ Source: 'made' })]], 'ValidationException'],
    ['a slash in an execution name', [['start', { name: 'a/b' }]], 'InvalidName'],
    ['a name used with other input', [startNamed({}), startNamed({ wait: 1 })], 'ExecutionAlreadyExists'],
    ['a failed condition', [conditionalPut, conditionalPut], 'ConditionalCheckFailedException'],
    ['a result over 256 KiB', [['pad', 256 * 1024]], 'States.DataLimitExceeded'],
  ])('refuse %s', async (_, steps, error) => {
    expect((await run(steps)).executions[0]).toMatchObject({ status: 'FAILED', error });
  });

  test('end an execution at 25,000 history events', async () => {
    const engine = await start();
    send(engine, [], { rounds: 5000 });
    await engine.runUntil(5000 * MINUTE);
    expect(engine.executions).toMatchObject([{ status: 'FAILED', cause: expect.stringContaining('history events') }]);
    expect(engine.invocations).toHaveLength(Math.ceil(25_000 / 9));
  });
});

test('a stopped execution invokes nothing more', async () => {
  const engine = await start();
  send(engine, [], { rounds: 10 });
  await engine.runUntil(1.5 * MINUTE);
  engine.stopExecution(engine.executions[0].arn);
  await engine.runUntil(20 * MINUTE);
  expect(engine.executions[0].status).toBe('ABORTED');
  expect(engine.invocations).toHaveLength(2);
});
