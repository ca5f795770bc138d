import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { awsPort } from '../../../lambda/aws/aws-port';
import type { Action } from '../../../lambda/aws/port';
import { attempt, Reader } from '../../../lambda/aws/reader';

async function afterCalls(calls: Partial<Record<Action, number>>, options?) {
  let now = 0;
  const sleep = async (milliseconds) => {
    now += milliseconds;
  };
  const reader = new Reader({ now: () => now, sleep, call: async () => ({}) as never }, options);
  for (const [action, count] of Object.entries(calls))
    for (let made = 0; made < count; made++) await reader.call(action as Action, {});
  return reader;
}

test.each([
  [{}, 0],
  [{ 'ecs:DescribeServices': 1, 'ecs:ListTasks': 2, 'ecs:DescribeTasks': 1, 'cloudwatch:DescribeAlarms': 1 }, 215],
  [{ 'ecs:DescribeServices': 1, 'ecs:DescribeDaemon': 1 }, 200],
  [{ 'ecs:DescribeTasks': 7, 'ecs:DescribeContainerInstances': 7, 'ecs:GetTaskProtection': 28 }, 1000],
  [{ 'ecs:DescribeTasks': 1, 'ecs:GetTaskProtection': 112 }, 2000],
])('the cost of %j is that of its fullest bucket, %i ms', async (calls, cost) => {
  expect((await afterCalls(calls)).cost).toBe(cost);
});

test.each([
  [{ 'ecs:DescribeTasks': 14, 'ecs:DescribeServices': 10, 'ecs:GetTaskProtection': 56 }, {}, 0],
  [{ 'ecs:DescribeTasks': 70, 'ecs:ListContainerInstances': 84 }, {}, 10_000],
  [{ 'ecs:DescribeServices': 88 }, { callsASecond: 8 }, 10_000],
  [{ 'ecs:DescribeServices': 110 }, { callsASecond: 100 }, 10_000],
])('%j with %j is spread over %i ms', async (calls, options, takes) => {
  expect((await afterCalls(calls, options)).now()).toBeCloseTo(takes, -1);
});

test('a call whose turn would come after the deadline fails without waiting, and costs nothing', async () => {
  const reader = await afterCalls({ 'ecs:DescribeServices': 10 }, { deadline: 50 });
  expect(await attempt(reader.call('ecs:ListServices', {}))).toMatchObject({
    ok: false,
    failure: { action: 'ecs:ListServices', error: expect.stringContaining('ran out of time') },
  });
  expect([reader.now(), reader.cost]).toEqual([0, 1000]);
});

test.each<[string, RequestListener]>([
  ['never answers', () => {}],
  ['starts a reply and never ends it', (_, response) => response.writeHead(200).write('{')],
  ['keeps failing, so that the SDK retries', (_, response) => response.writeHead(500).end('{}')],
])('the deadline cuts off a call to a server that %s', async (_, listener) => {
  const server = createServer(listener).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const port = awsPort({
    endpoint: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    region: 'us-east-1',
    credentials: { accessKeyId: 'dummy', secretAccessKey: 'dummy' },
    maxAttempts: 50,
  });
  // The reader's own time stands still, so that it sends the call however slow the machine is.
  const now = port.now();
  const reader = new Reader({ ...port, now: () => now }, { deadline: now + 200 });
  const read = await attempt(reader.call('ecs:ListClusters', {}));
  server.close().closeAllConnections();
  expect(read).toMatchObject({
    ok: false,
    failure: { action: 'ecs:ListClusters', error: 'TimeoutError: AWS had not answered when the time ran out.' },
  });
});
