import { MOST_LOG_CALLS } from '../../cli/backtest/logs';
import { scenarioNamed } from '../../sim/scenarios';
import { sampled } from '../sampled';
import { modelStage } from './model-stage';

async function backtestOf(story, lasts = '15m', ...words: string[]) {
  const stage = await modelStage([{ story, lasts } as never]);
  const { code, stdout } = await stage.run(['backtest', 'cluster:prod', '--json', ...words]);
  const calls = stage.calls.filter(({ operation }) => operation === 'FilterLogEvents');
  return { code, calls, stage, ...JSON.parse(stdout) };
}

const SCENARIOS = [
  ['new-traceback', 'alerted', ['KeyError']],
  ['new-error-behind-empty-pages', 'alerted', ['KeyError']],
  ['new-error-after-a-short-busy-past', 'alerted', ['KeyError']],
  ['new-error-after-a-thin-past', 'new-errors', ['KeyError']],
  ['rare-new-error', 'new-errors', ['KeyError']],
  ['worker-proven-by-its-logs', 'no-new-error', []],
  ['old-tasks-log-it-too', 'no-new-error', []],
  ['new-error-is-ignored-by-tag', 'no-new-error', []],
  ['kind-remembered-from-days-ago', 'no-new-error', []],
  ['flood-of-old-errors', 'partial', []],
];

test.each(sampled(2, SCENARIOS))('it agrees with the stack on %s', async (name, result, types) => {
  const { story, lasts } = scenarioNamed(name);
  const { logs } = await backtestOf(story, lasts);
  expect(logs.at(-1)).toMatchObject({ result, newErrors: types.map((type) => ({ type })) });
});

test('a tag leaves the logs unread', async () => {
  expect(await backtestOf(scenarioNamed('logs-switched-off-by-tag').story)).toMatchObject({ logs: [], calls: [] });
});

test('a role that may not read logs is told so, and gets the exit code and the fields that it always did', async () => {
  const answer = await backtestOf(function* (ecs) {
    ecs.faults.deny('logs:*', 'forever');
    yield ecs.runningService({ name: 'jobs', desired: 1 }, '20d').deploy();
  });
  expect(answer).toMatchObject({
    code: 0,
    deployments: [],
    skipped: [{ reason: 'no-balancer' }],
    logs: [{ result: 'unread', detail: 'Its log group /ecs/jobs is denied.' }],
  });
});

test('the budget goes to the newest deployments, at 2 calls a second', async () => {
  const { logs, calls } = await backtestOf(function* (ecs) {
    const service = ecs.runningService({ name: 'jobs', desired: 1 }, '20d');
    ecs.logGroup('/ecs/jobs').emptyPages = 20;
    for (let n = 0; n < 40; n++) {
      yield service.deploy();
      yield `${20 * (n + 1)}m`;
    }
  }, '16h');
  expect([logs[0].detail, logs.at(-1).result]).toEqual([expect.stringContaining('used up'), 'partial']);
  expect(calls.length).toBeGreaterThanOrEqual(MOST_LOG_CALLS);
  expect(calls.length).toBeLessThan(MOST_LOG_CALLS + 15);
  expect(calls.at(-1).at - calls[0].at).toBeGreaterThanOrEqual((calls.length - 3) * 500);
});
