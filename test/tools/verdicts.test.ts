import { playPlot } from '../../tools/bench/verdicts/play';
import { type Plot, randomPlot } from '../../tools/bench/verdicts/plot';
import { findingsOf } from '../../tools/bench/verdicts/truth';
import { sampled } from '../sampled';

const HALF_FAIL: Plot = {
  name: 'web',
  offset: 0,
  usual: { perMinute: 900, errors: 0.01, hangs: 0, hangUps: 0 },
  desired: 2,
  rollout: {},
  starts: [0],
  incidents: [],
  trouble: { from: 0, levels: { errors: 0.5 } },
};

beforeEach(() => jest.spyOn(console, 'error').mockImplementation(() => {}));
afterEach(() => jest.restoreAllMocks());

const SEEDS = [
  [3, ['page', 'refusal']],
  [5, ['good', 'gate']],
  [11, ['good', 'gate']],
  [17, ['good', 'gate']],
  [44, ['good', 'gate', 'blame']],
];

test.each(sampled(1, SEEDS))('random timeline %d gets no wrong answer to %j', async (seed, checks) => {
  const plot = randomPlot(seed);
  expect(findingsOf(plot, await playPlot(plot))).toEqual(checks.map((check) => ({ check, wrong: undefined })));
});

test('the check fails where traffic is switched off and a quiet alarm is the proof', async () => {
  const played = await playPlot(HALF_FAIL, (web, ecs) =>
    web.tag({ 'watchdog:traffic': 'false', 'watchdog:alarms': ecs.alarms.create('quiet').name }),
  );
  expect(findingsOf(HALF_FAIL, played)).toEqual([
    { check: 'good', wrong: expect.stringContaining('stack said good') },
    { check: 'gate', wrong: expect.stringContaining('said done') },
  ]);
});
