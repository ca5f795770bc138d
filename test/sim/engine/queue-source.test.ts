import { Clock } from '../../../sim/engine/clock';
import { connectQueues } from '../../../sim/engine/queue-source';
import { Queues } from '../../../sim/engine/queues';
import { Random } from '../../../sim/engine/random';

const queue = (name, more = {}) => ({
  logicalId: name,
  ref: name,
  arn: name,
  properties: { FifoQueue: true, ...more },
});
const failing = (records) => ({ batchItemFailures: records.map(({ messageId }) => ({ itemIdentifier: messageId })) });

/** A queue with a 30-second visibility timeout, in front of a function that takes a second. */
function start(handler, { isThrottled = () => false, allows = () => true, properties = {}, mapping = {} } = {}) {
  const clock = new Clock(0);
  const stack = {
    resources: () => [
      queue('main', { RedrivePolicy: { deadLetterTargetArn: 'dead', maxReceiveCount: 3 }, ...properties }),
      queue('dead'),
    ],
    attachments: () => [{ EventSourceArn: 'main', FunctionResponseTypes: ['ReportBatchItemFailures'], ...mapping }],
  };
  const account = { clock, stack, random: new Random(1, 'test'), location: {} };
  const queues = new Queues(account);
  queues.deploy();
  const batches = [];
  async function invoke(payload) {
    const { Records } = JSON.parse(payload);
    batches.push([Math.floor(clock.now() / 1000), Records.map(({ body }) => body).join(' ')]);
    await clock.sleep(1000);
    return { payload: JSON.stringify(handler(Records, queues) ?? null) };
  }
  const functions = {
    deployed: () => ({ timeout: 10_000 }),
    tryInvoke: (_, payload) => (isThrottled(clock.now()) ? undefined : invoke(payload)),
  };
  connectQueues(account, queues, functions, { allows });
  const send = (...bodies) => {
    for (const body of bodies) {
      queues.handle('SendMessage', {
        QueueUrl: 'main',
        MessageBody: body,
        ...(properties.FifoQueue !== false && { MessageGroupId: body[0], MessageDeduplicationId: body }),
      });
    }
  };
  return { clock, queues, batches, send };
}

test('a batch has up to ten messages, drops duplicates, and blocks only its own groups', async () => {
  const { clock, queues, batches, send } = start(() => undefined);
  send('a0', 'b0', 'a0', ...Array.from({ length: 10 }, (_, index) => `a${index + 1}`), 'c0');
  await clock.runUntil(60_000);

  expect(batches).toEqual([
    [0, 'a0 a1 a2 a3 a4 a5 a6 a7 a8 a9'],
    [0, 'b0 c0'],
    [1, 'a10'],
  ]);
  expect(queues.messages).toEqual([]);
});

test('a reported failure comes back after the visibility timeout, until it is dead-lettered', async () => {
  const { clock, queues, batches, send } = start((records) => failing(records.filter(({ body }) => body === 'a1')));
  send('a0', 'a1');
  await clock.runUntil(200_000);

  expect(batches).toEqual([
    [0, 'a0 a1'],
    [30, 'a1'],
    [60, 'a1'],
  ]);
  expect(queues.messages).toMatchObject([{ queue: 'dead', body: 'a1' }]);
});

test('a changed visibility holds back the later messages of the group', async () => {
  const { clock, batches, send } = start(([first], queues) => {
    if (first.attributes.ApproximateReceiveCount !== '1') return undefined;
    const Entries = [{ Id: '0', ReceiptHandle: first.receiptHandle, VisibilityTimeout: 100 }];
    queues.handle('ChangeMessageVisibilityBatch', { QueueUrl: 'main', Entries });
    return failing([first]);
  });
  send('a0');
  clock.at(5000, () => send('a1'));
  await clock.runUntil(200_000);

  expect(batches).toEqual([
    [0, 'a0'],
    [101, 'a0 a1'],
  ]);
});

test('a throttled batch is tried again', async () => {
  const { clock, batches, send } = start(() => undefined, { isThrottled: (now) => now < 5000 });
  send('a0');
  await clock.runUntil(60_000);

  expect(batches).toEqual([[7, 'a0']]);
});

test('a role that cannot read the queue fails the deployment', () => {
  expect(() => start(() => undefined, { allows: () => false })).toThrow('sqs:ReceiveMessage');
});

describe('a standard queue', () => {
  const properties = { FifoQueue: false };
  const bodies = (count) => Array.from({ length: count }, (_, index) => `a${index}`);

  test('is read by no more invocations at once than MaximumConcurrency, in a loose order', async () => {
    const mapping = { ScalingConfig: { MaximumConcurrency: 2 } };
    const { clock, queues, batches, send } = start(() => undefined, { properties, mapping });
    send(...bodies(55));
    await clock.runUntil(60_000);

    const received = batches.flatMap(([, text]) => text.split(' '));
    expect(batches.map(([at]) => at)).toEqual([0, 0, 1, 1, 2, 2]);
    expect(received).not.toEqual(bodies(55));
    expect(received.sort()).toEqual(bodies(55).sort());
    expect(queues.messages).toEqual([]);
  });

  test('lets other messages pass one that fails, and dead-letters it', async () => {
    const handler = (records) => failing(records.filter(({ body }) => body === 'a0'));
    const { clock, queues, batches, send } = start(handler, { properties });
    send('a0');
    clock.at(5000, () => send('a1'));
    await clock.runUntil(200_000);

    expect(batches.map((batch) => batch.join(' '))).toEqual(['0 a0', '5 a1', '30 a0', '60 a0']);
    expect(queues.messages).toMatchObject([{ queue: 'dead', body: 'a0' }]);
  });

  test('forgets a message after its retention period', async () => {
    const { clock, queues, batches, send } = start(failing, {
      properties: { ...properties, MessageRetentionPeriod: 60 },
    });
    send('a0');
    await clock.runUntil(200_000);

    expect(batches).toHaveLength(2);
    expect(queues.messages).toEqual([]);
  });
});
