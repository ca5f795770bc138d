/** The gate from a rollout's start to long after its end. */

import { millis } from '../../sim/duration';
import { sampled } from '../sampled';
import { waitOn } from './on-the-model';
import { oneDeployment, serving } from './stories';

jest.mock('../../lambda/aws/aws-port');

async function wait(story, words: string, after?) {
  const { result, minutes } = await waitOn(story, ['--json', ...words.split(' ')], after);
  return { code: result.code, stderr: result.stderr, minutes, ...JSON.parse(result.stdout) };
}

const quiet = () => {};
const WEB_3 = '--task-definition web:3';

describe('before success', () => {
  const slowRollout = (errors) =>
    serving(function* ({ web, traffic }) {
      yield '2h';
      web.deploy({ fates: { pendingFor: '12m' } });
      yield { pause: '1m' };
      traffic.change({ errors });
    });

  test.each(['full', 'proven'])('failing requests end a wait until %s, with the stop command', async (goal) => {
    expect(await wait(slowRollout(0.95), `${WEB_3} --until ${goal}`, '2h')).toMatchObject({
      code: 4,
      verdict: 'bad',
      watch: null,
      alerts: [{ kind: 'traffic-regression', text: expect.stringContaining('aws ecs stop-service-deployment') }],
    });
  });

  test('good traffic reaches no goal', async () => {
    expect(await wait(slowRollout(0), `${WEB_3} --until full --timeout 10m`, '2h')).toMatchObject({ code: 5 });
  });
});

describe('trouble that began before the deployment', () => {
  const lasting = (duration) =>
    serving(function* ({ web, traffic }) {
      yield '2h';
      traffic.change({ errors: 0.3 }, { ago: '10m', for: duration, anyImage: true });
      web.deploy({ fates: { pendingFor: '6m' } });
    });

  test.each(['full', 'soaked', 'proven'])('fails a wait until %s at the end of the soak', async (goal) => {
    const ending = await wait(lasting('1d'), `${WEB_3} --until ${goal}`, '2h');
    expect(ending).toMatchObject({ code: 4, verdict: 'unproven', watch: { guardEndedAt: expect.any(String) } });
  });

  test.each(['full', 'soaked', 'proven'])('lets a wait until %s pass once it has ended', async (goal) => {
    const ending = await wait(lasting('21m'), `${WEB_3} --until ${goal}`, '2h');
    expect(ending.code).toBe(0);
    expect(ending.minutes).toBeGreaterThan(11);
  });
});

describe('proof', () => {
  const THIN = { perMinute: 0.5 };
  test.each([
    ['proven', {}, { code: 0, status: 'done', verdict: 'good', provenBy: ['traffic'] }],
    ['proven', THIN, { code: 10, status: 'unproven', verdict: 'unproven', provenBy: [] }],
    ['soaked', THIN, { code: 0, verdict: 'unproven', verdictReason: expect.stringContaining('too thin') }],
    ['full', {}, { code: 0, verdict: null, provenBy: [] }],
  ])('until %s, with traffic of %j', async (goal, spec, ending) => {
    expect(await wait(serving(quiet, spec), `--until ${goal}`)).toMatchObject(ending);
  });

  test('failures that are too scattered for an alert fail the gate', async () => {
    const scattered = serving(
      ({ traffic }) => {
        traffic.change({ errors: 0.12, perMinute: 10 });
      },
      { perMinute: 10 },
    );
    expect(await wait(scattered, '--until soaked')).toMatchObject({ code: 4, alerts: [], verdict: 'unproven' });
  });

  test.each([
    ['soaked', 0],
    ['proven', 10],
  ])('where 40%% have always failed, a wait until %s exits with %i', async (goal, code) => {
    expect(await wait(serving(quiet, { errors: 0.4 }), `--until ${goal}`)).toMatchObject({ code, verdict: 'unproven' });
  });

  test.each([
    ['soaked', 0, []],
    ['proven', 10, [{ kind: 'rollout-outage' }]],
  ])('after a suspicion, a wait until %s exits with %i', async (goal, code, alerts) => {
    const story = function* (ecs) {
      const web = ecs.runningService({ name: 'web', desired: 1 });
      const deployment = web.deploy({ fates: { pendingFor: '3m' } });
      yield { pause: '30s' };
      web.sources[0].running[0].stop('spot');
      yield deployment;
    };
    expect(await wait(story, `--until ${goal}`)).toMatchObject({ code, alerts, verdict: 'unproven' });
  });

  test('a drop in the desired count ends any wait', async () => {
    const story = serving(({ web }) => {
      web.scaleTo(1);
    });
    expect(await wait(story, '--until soaked')).toMatchObject({ code: 4, alerts: [{ kind: 'desired-dropped' }] });
  });
});

test.each([
  ['full', 0],
  ['soaked', 0],
  ['converged', 0],
  ['proven', 10],
])('at a desired count of 0, a wait until %s exits with %i and says that no task runs', async (goal, code) => {
  const ending = await wait(oneDeployment({}, { desired: 0 }), `--until ${goal}`);
  expect(ending).toMatchObject({ code, reason: expect.stringContaining('No task runs') });
  expect(`${ending.reason} ${ending.stderr}`).not.toMatch(/full|soak/i);
});

describe.each(sampled(1, ['2h', '50m', '25h', '5d']))('a gate that starts %s late', (after) => {
  const failing = (from: number, duration) =>
    serving(function* ({ traffic }) {
      yield { pause: `${from}m` };
      traffic.change({ errors: 0.5 }, { for: duration });
    });
  const minutes = millis(after) / 60_000;

  test.each([
    ['proves a deployment that worked', serving(quiet), 'proven', 0],
    ['fails one that failed in its guard window', failing(2, '6m'), 'soaked', 4],
    ['fails one that is failing now', failing(minutes - 8, '1h'), 'soaked', 4],
    ['does so until full too', failing(minutes - 8, '1h'), 'full', 4],
    ['passes one whose trouble came and went in between', failing(20, '6m'), 'proven', 0],
  ])('%s', async (_, story, goal, code) => {
    const ending = await wait(story, `--task-definition web:2 --until ${goal}`, after);
    expect(ending.code).toBe(code);
    expect(ending.minutes).toBeLessThan(3);
  });
});

test.each([
  ['14m', '6m', /: failed \d+% of requests for 7 minutes, until 2026-01-05 09:10:00 UTC\.$/, /^Then .* 4\d\.\d%/m],
  ['50m', '6m', /: failed \d+% of requests for 7 minutes, until 2026-01-05 09:10:00 UTC\.$/, /^Now .* 0\.\d%/m],
  ['14m', '1h', /: is failing \d+% of requests since its deployment\.$/, /^Now .* [45]\d\.\d%/m],
])('a gate that starts %s late says whether errors that last %s have ended', async (after, duration, says, row) => {
  const story = serving(function* ({ traffic }) {
    yield { pause: '2m' };
    traffic.change({ errors: 0.5 }, { for: duration });
  });
  const { reason, alerts } = await wait(story, '--until soaked', after);
  expect(reason).toMatch(says);
  expect(alerts[0].text).toMatch(row);
});

test.each(['90s', '2m'])('a timeout of %s is told without rounding', async (timeout) => {
  const { reason } = await wait(serving(quiet), `--until soaked --timeout ${timeout}`);
  expect(reason).toContain(`Timed out after ${timeout}.`);
});

test('a deployment that is older than its metrics is unproven', async () => {
  expect(await wait(serving(quiet), '--until proven', '14d')).toMatchObject({
    code: 10,
    verdictReason: expect.stringContaining('too old'),
  });
});

test.each([
  [0.5, 4],
  [0, 0],
])('three hours after a failing release was undone, one that fails %d exits with %i', async (errors, code) => {
  const story = serving(function* ({ web, traffic }) {
    traffic.change({ errors: 0.5 }, { for: '15m' });
    yield '12m';
    yield web.deploy({ taskDefinition: 'web:1' });
    yield '3h';
    yield web.deploy({ taskDefinition: 'web:2' });
    traffic.change({ errors });
  });
  expect(await wait(story, '--task-definition web:2 --until soaked', '3h')).toMatchObject({ code });
});
