import { withWeb } from './model-alone';

function logging(spec = {}) {
  const model = withWeb(spec);
  const now = () => model.world.scheduler.now();
  const start = now();
  const call = (input = {}) =>
    model.logs.handle('FilterLogEvents', { logGroupName: '/ecs/web', startTime: start, ...input });
  const read = (input = {}) => {
    model.pass('1s');
    return call(input);
  };
  const readAll = (input = {}, nextToken = undefined) => {
    const page = read({ ...input, nextToken });
    return [...page.events, ...(page.nextToken ? readAll(input, page.nextToken) : [])];
  };
  const refusal = (input = {}) => {
    try {
      read(input);
    } catch (error) {
      return error.code;
    }
  };
  return { ...model, start, filter: call, read, readAll, refusal, group: model.account.logGroup('/ecs/web') };
}

test('a trace is an event for each line, which can be read 5 seconds later', () => {
  const { account, web, start, read, pass } = logging();
  account.logs(web.tasks[0], { lines: ['Traceback', '  File', 'KeyError'], from: '0s' });
  expect(read().events).toEqual([]);
  pass('5s');
  const messages = (input) => read(input).events.map(({ message }) => message);
  expect(messages({})).toEqual(['Traceback', '  File', 'KeyError']);
  expect(messages({ startTime: start + 1, endTime: start + 1 })).toEqual(['  File']);
});

test('pages hold each event of the past once, in either order, after the empty ones', () => {
  const { account, web, start, group, read, readAll } = logging();
  account.logs(web, { line: (repeat) => `line ${repeat}`, every: '0.3ms' });
  group.emptyPages = 2;
  const range = { startTime: start - 86_400_000, endTime: start - 86_400_000 + 8 };
  expect(read(range)).toMatchObject({ events: [], nextToken: expect.any(String) });
  const events = readAll(range);
  expect(events).toHaveLength(60);
  expect(readAll({ ...range, limit: 7 })).toEqual(events);
  expect(readAll({ ...range, limit: 7, startFromHead: false })).toEqual(events.toReversed());
});

test.each([
  ['ERROR', ['ERROR disk full']],
  ['?ERROR ?panic', ['ERROR disk full', 'panic: nil']],
  ['?ERROR ?panic disk', ['ERROR disk full', 'error: disk']],
  ['disk -"disk full"', ['error: disk']],
  ['%^[Ee]rror:\\s|nil$%', ['error: disk', 'panic: nil']],
])('the pattern %s', (filterPattern, expected) => {
  const { account, web, read, pass } = logging();
  account.logs(web.tasks[0], { lines: ['ERROR disk full', 'error: disk', 'panic: nil'], from: '0s' });
  pass('5s');
  expect(read({ filterPattern }).events.map(({ message }) => message)).toEqual(expected);
});

test.each([
  ...['%(a|b)%', '%a!%', '%"a"%', '%é%', '%\\ba%', 'level=error', 'a'.repeat(1025)].map((filterPattern) => ({
    filterPattern,
  })),
  { logStreamNames: [] },
  { logStreamNames: ['a'], logStreamNamePrefix: 'a' },
  { startFromHead: false, startTime: 0 },
  { nextToken: 'made-up' },
])('invalid request %#', (input) => {
  expect(logging().refusal(input)).toBe('InvalidParameterException');
});

test('what cannot be read says why', () => {
  const { web, group, refusal, filter } = logging();
  const stream = `ecs/app/${web.tasks[0].id}`;
  expect(refusal({ logStreamNames: [stream] })).toBeUndefined();
  expect(refusal({ logStreamNames: [stream, 'ecs/app/other'] })).toBe('ResourceNotFoundException');
  expect(refusal({ logGroupName: '/ecs/other' })).toBe('ResourceNotFoundException');
  for (let call = 0; call < 4; call++) filter();
  expect(filter).toThrow('Rate exceeded');
  group.keyDenies = true;
  expect(refusal()).toBe('AccessDeniedException');
  group.logClass = 'INFREQUENT_ACCESS';
  expect(refusal()).toBe('ValidationException');
});

test('with no prefix a stream is named by the runtime id, and FireLens wraps each line', () => {
  const firstEvent = (logDriver, options) => {
    const { account, web, read, pass, call } = logging({ logConfiguration: { logDriver, options } });
    account.logs(web, { line: 'hello', from: '0s' });
    pass('5s');
    const { id } = web.tasks[0];
    return {
      ...read().events[0],
      id,
      ...call('DescribeTasks', { cluster: 'prod', tasks: [id] }).tasks[0].containers[0],
    };
  };
  const bare = firstEvent('awslogs', { 'awslogs-group': '/ecs/web' });
  expect(bare.logStreamName).toBe(bare.runtimeId);
  const routed = firstEvent('awsfirelens', { Name: 'cloudwatch', log_group_name: '/ecs/web', log_stream_prefix: 'x/' });
  expect(routed.logStreamName).toBe(`x/app-firelens-${routed.id}`);
  expect(JSON.parse(routed.message)).toMatchObject({ log: 'hello', ecs_task_definition: 'web:1' });
});
