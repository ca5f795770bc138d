// What the tests of the stack cannot show of the engine: that it refuses, fails and interrupts where AWS would.

import { cpSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { AwsError } from '../../../sim/contracts';
import { startEngine } from '../../../sim/engine';
import { scratchFolder } from '../../scratch';
import { synthesizeProbe } from './probe-stack';

const MINUTE = 60_000;
const directory = scratchFolder();
const engines = [];
let assembly: string;

beforeAll(() => {
  assembly = synthesizeProbe(directory);
});
afterEach(() => Promise.all(engines.splice(0).map((engine) => engine.stop())));

async function start(options = {}) {
  const engine = await startEngine({ assembly, startAt: 0, schedules: false, ...options });
  engines.push(engine);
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

/** A copy of the assembly, in whose template `from` is replaced. */
function editedAssembly(from, to) {
  const copy = mkdtempSync(join(directory, 'edited-'));
  cpSync(assembly, copy, { recursive: true });
  const file = join(copy, 'Probe.template.json');
  writeFileSync(file, readFileSync(file, 'utf8').replaceAll(from, to));
  return copy;
}

const put = (id) => ['put', { Item: { id, colour: 'red' } }];

describe('a function', () => {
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

  test('is throttled at the concurrency limit', async () => {
    const engine = await start({ lambdaConcurrency: 1 });
    send(engine, [['sleep', 2000]]);
    send(engine, [['sleep', 2000]]);
    await engine.runUntil(MINUTE);
    expect(engine.calls.map(({ error }) => error)).toContain('TooManyRequestsException');
    expect(engine.invocations[1].at - engine.invocations[0].at).toBeGreaterThanOrEqual(2000);
    expect(engine.executions.map(({ status }) => status)).toEqual(['SUCCEEDED', 'SUCCEEDED']);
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

describe('a rule whose target is a queue', () => {
  const emit = (engine) => engine.surroundings.emit({ source: 'for-queue', detail: { n: 1 } });
  const isToInbox = ({ input }) => String(input.QueueUrl).includes('Inbox');
  const contents = (engine) =>
    engine.queueMessages().map(({ queue, body }) => [queue.slice(0, 5), JSON.parse(body).detail]);

  test('sends the event again while SQS fails', async () => {
    const engine = await start();
    const error = new AwsError('ServiceUnavailable', 'Down', 503);
    engine.intercept({ before: (call) => (isToInbox(call) && call.at < 20_000 ? { error } : undefined) });
    emit(engine);
    await engine.runUntil(10 * MINUTE);

    expect(engine.calls[0].error).toBe('ServiceUnavailable');
    expect(contents(engine)).toEqual([['Inbox', { n: 1 }]]);
  });

  test("dead-letters the event if the queue's policy does not let it in", async () => {
    const engine = await start({ assembly: editedAssembly(/"sqs:SendMessage",(?=\s*"sqs:GetQueueAttributes")/g, '') });
    emit(engine);
    await expect(engine.runUntil(MINUTE)).rejects.toThrow(/sqs:SendMessage on resource: .*Inbox/);

    expect(contents(engine)).toEqual([['Queue', { n: 1 }]]);
  });
});

describe('an update', () => {
  const edited = (type, change) =>
    editedAssembly(/.+/gs, (text) => {
      const template = JSON.parse(text);
      change(Object.values(template.Resources).find(({ Type }) => Type === `AWS::${type}`));
      return JSON.stringify(template);
    });

  test('lets an invocation end on its old code, under the new policy', async () => {
    const engine = await start();
    send(engine, [['sleep', 5000], put('a')]);
    await engine.runUntil(1000);
    await engine.update(editedAssembly('dynamodb:PutItem', 'dynamodb:GetItem'));
    await engine.runUntil(MINUTE);
    expect(engine.executions).toMatchObject([{ error: 'AccessDeniedException' }]);

    send(engine, [put('b')]);
    await expect(engine.runUntil(2 * MINUTE)).rejects.toThrow('dynamodb:PutItem');
  });

  test('replaces rules, and keeps the beat of a schedule', async () => {
    const engine = await start({ schedules: true });
    await engine.runUntil(3 * MINUTE);
    await engine.update(editedAssembly('"probe"', '"other"'));
    send(engine, []);
    await engine.runUntil(11 * MINUTE);

    expect(engine.executions).toEqual([]);
    expect(engine.invocations.map(({ at }) => Math.floor(at / MINUTE))).toEqual([5, 10]);
  });

  test('fills a new index from the items that are there', async () => {
    const engine = await run([put('a')]);
    const addIndex = ({ Properties: { GlobalSecondaryIndexes: indexes } }) =>
      indexes.push({ ...indexes[0], IndexName: 'second' });
    await engine.update(edited('DynamoDB::Table', addIndex));
    const query = { KeyConditionExpression: 'colour = :red', ExpressionAttributeValues: { ':red': 'red' } };
    send(engine, [['query', { IndexName: 'second', ...query }]]);
    await engine.runUntil(2 * MINUTE);

    expect(engine.executions[1].output.results).toEqual([[{ id: 'a', colour: 'red' }]]);
  });

  test.each([
    ['KeySchema changes', () => editedAssembly('"id"', '"key"')],
    ['takes the table', () => editedAssembly(/\bTable[0-9A-F]{8}/g, 'Moved')],
    ['more than one index', () => editedAssembly('byColour', 'renamed')],
    ['FifoQueue changes', () => edited('SQS::Queue', (queue) => (queue.Properties = { FifoQueue: true }))],
    ['holds messages', () => editedAssembly(/\bQueue[0-9A-F]{8}/g, 'Moved')],
  ])('is refused: %s', async (reason, next) => {
    const engine = await run([['enqueue', { MessageBody: 'kept' }]]);
    await expect(engine.update(next())).rejects.toThrow(reason);
  });
});
