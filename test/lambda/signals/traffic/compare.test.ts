import fc from 'fast-check';
import { MINUTE } from '../../../../lambda/core/time';
import { compare, haveRecovered } from '../../../../lambda/signals/metric/compare';
import { excusedLevel } from '../../../../lambda/signals/metric/levels';
import { baselineOf } from '../../../../lambda/signals/traffic/baseline';
import { combined, failuresOf } from '../../../../lambda/signals/traffic/minutes';
import { withMinutes } from '../../../../lambda/signals/traffic/record';
import { TRAFFIC } from '../../../../lambda/signals/traffic/rules';

const T = Date.UTC(2026, 0, 5, 12);
const USUAL = { requests: 900, errors: 1, rejections: 0, unanswered: 0, balancerErrors: 0, meanMs: 80, p90Ms: 180 };

const FIRST = -1470;
const time = (minute) => T + minute * MINUTE;

/** `shape` gives what differs from the usual in each minute, counted from the deployment. */
const seriesOf = (shape, until) =>
  Array.from({ length: until - FIRST }, (_, index) => FIRST + index).map((minute) => ({
    at: time(minute),
    ...USUAL,
    ...shape(minute),
  }));

/** A deployment that succeeds as it starts, unless `rollout` gives it some minutes. */
const deployment = (id, start, until = undefined, rollout = 0) => ({
  id,
  from: time(start),
  endedAt: time(start + rollout),
  warmAt: time(start + rollout + 3),
  until: until && time(until),
});

/** The baseline is made at the first read, 5 minutes after the start. */
function judge(shape, minute = 20, occasion = {}, alerted = []) {
  const series = seriesOf(shape, Math.ceil(minute));
  return compare(TRAFFIC, baselineOf(series, { startedAt: T, now: time(5), alerted }), series, {
    windows: [deployment('new', 0)],
    since: T,
    from: time(-60),
    now: time(minute),
    soakEndsAt: time(10),
    mostlyNewSince: T,
    ...occasion,
  });
}

function told({ result, doubt, regressions: [first] }) {
  if (!first) return doubt ? `${result}, doubted` : result;
  return `${first.cause} ${first.severity}${first.blames ? '' : ', unblamed'}`;
}

const during = (from, until, change) => (minute) => (minute >= from && minute < until ? change : {});
const from = (start, change) => during(start, Infinity, change);
const all =
  (...shapes) =>
  (minute) =>
    Object.assign({}, ...shapes.map((shape) => shape(minute)));
const always = (change) => () => change;
const SLOW = { meanMs: 320, p90Ms: 720 };
const VERY_SLOW = { meanMs: 800, p90Ms: 1800 };
const SILENT = { requests: 0, errors: 0 };
const failing = (percent) => ({ errors: 9 * percent });
const rate = (requests) => always({ requests, errors: 0 });
const thrice = (length, change) => all(...[-1000, -700, -400].map((start) => during(start, start + length, change)));

const expectTold = (_, shape, expected) => expect(told(judge(shape))).toBe(expected);

test.each([
  ['a quarter fail', from(0, { errors: 225 }), 'errors critical'],
  ['just under a quarter fail', from(0, { errors: 224 }), 'errors warning'],
  ['8% fail for 3 minutes', during(5, 8, { errors: 72 }), 'errors warning'],
  ['half fail for 2 minutes', during(5, 7, { errors: 450 }), 'normal'],
  ['a fifth fail in the warm-up', during(0, 3, failing(20)), 'normal'],
  ['half fail in the warm-up', during(0, 3, failing(50)), 'errors critical'],
  ['just under one point more fail', from(0, { errors: 9 }), 'normal'],
  [
    'a burst has a stray beside it',
    all(always({ requests: 60, errors: 0 }), during(5, 7, { errors: 30 }), during(7, 8, { errors: 1 })),
    'normal',
  ],
  [
    'all of 5 requests a minute fail',
    all(always({ requests: 5, errors: 0 }), from(0, { errors: 5 })),
    'errors critical',
  ],
  ["a neighbour's requests hang", from(0, { balancerErrors: 300 }), 'normal'],
  ['yesterday had a burst', all(during(-600, -598, { errors: 800 }), during(4, 7, { errors: 72 })), 'errors warning'],
  ['it is slow for 4 minutes', during(4, 8, SLOW), 'normal'],
  ['it is 5 times slower, by 8 ms', all(always({ meanMs: 2, p90Ms: 2 }), from(0, { meanMs: 10, p90Ms: 10 })), 'normal'],
  [
    'a lone request a minute showed no percentile',
    all(always({ requests: 1, errors: 0, p90Ms: 80 }), from(0, { requests: 90, p90Ms: 300 })),
    'normal',
  ],
  ['a tenth come', from(0, { requests: 90, errors: 0 }), 'normal'],
  ['yesterday went quiet only later', all(during(-1410, -1000, SILENT), from(5, SILENT)), 'no-traffic critical'],
  ['the hour before had a lull', all(during(-20, -19, SILENT), from(0, SILENT)), 'too-thin'],
  ['only the hour before was empty', all(during(-60, 0, SILENT), from(0, { errors: 72 })), 'errors warning'],
])('%s', expectTold);

test.each([
  ['4% fail, after an outage yesterday', all(during(-600, -540, failing(100)), from(0, failing(4))), 'normal'],
  ['6% fail after it', all(during(-600, -540, failing(100)), from(0, failing(6))), 'errors warning'],
  [
    '6% fail, after an outage in the last hour',
    all(during(-40, -20, failing(100)), from(0, failing(6))),
    'errors warning',
  ],
  ['8% fail as briefly as three times yesterday', all(thrice(5, failing(8)), during(3, 9, failing(8))), 'normal'],
  ['they outlast those times', all(thrice(5, failing(8)), from(0, failing(8))), 'errors warning'],
  ['yesterday they came an hour later', all(during(-1380, -1360, failing(8)), from(0, failing(8))), 'errors warning'],
  [
    '30% fail, as at this time yesterday',
    all(during(-1440, -1420, failing(30)), from(0, failing(30))),
    'errors critical',
  ],
  ['30% fail, as all day', always(failing(30)), 'normal, doubted'],
  ['30% failed all day, and now all do', all(always(failing(30)), from(0, failing(100))), 'errors critical'],
  ['30% failed all day, and now 12% do', all(always(failing(30)), from(0, failing(12))), 'normal'],
  [
    'a tenth fail on a first deployment',
    all(always(SILENT), from(0, { requests: 900, errors: 90 })),
    'normal, doubted',
  ],
  ['it is 4 times slower, after a slower hour', all(during(-700, -640, VERY_SLOW), from(0, SLOW)), 'latency warning'],
  ['it is twice as slow after that hour', all(during(-700, -640, VERY_SLOW), from(0, { meanMs: 160 })), 'normal'],
])('the normal: %s', expectTold);

test.each([
  ['one incident', { '-900': 40 }, 5],
  ['one that is under the cap', { '-900': 3 }, 3],
  ['two', { '-900': 40, '-600': 40 }, 5],
  ['three', { '-900': 40, '-600': 30, '-300': 20 }, 20],
  ['three within an hour', { '-900': 40, '-880': 40, '-860': 40 }, 5],
  ['one at this time yesterday', { '-1420': 40 }, 40],
  ['one 40 minutes after that time', { '-1400': 40 }, 5],
])('the level that %s excuses', (_, peaks, expected) => {
  const levels = Array.from({ length: 144 }, (_, index) => 10 * index - 1440).map((minute) => ({
    at: time(minute),
    value: peaks[minute] ?? 0,
  }));
  expect(excusedLevel(levels, 5, { startedAt: T, now: T })).toBe(expected);
});

test('one long incident does not recur', () => {
  const levels = Array.from({ length: 300 }, (_, index) => ({ at: time(index - 900), value: 30 + (index % 7) }));
  expect(excusedLevel(levels, 5, { startedAt: T, now: T })).toBe(5);
});

test.each([
  ['clients leave 30% of requests', from(0, { unanswered: 270 }), 'errors critical'],
  ['they leave 20%', from(0, { unanswered: 180 }), 'normal'],
  ['they leave 40%, where 20% is usual', all(always({ unanswered: 180 }), from(0, { unanswered: 360 })), 'normal'],
  ['40% are rejected', from(0, { rejections: 360 }), 'normal'],
  ['75% are rejected, where half is usual', all(always({ rejections: 450 }), from(0, { rejections: 675 })), 'normal'],
  ['8 of 10 requests in the guard window fail', all(rate(1), during(2, 10, { errors: 1 })), 'errors warning'],
  ['7 of them fail', all(rate(1), during(3, 10, { errors: 1 })), 'too-thin, doubted'],
  ['8 of 40 fail', all(rate(4), during(2, 10, { errors: 1 })), 'normal, doubted'],
  ['a fifth has failed for over an hour', from(-70, failing(20)), 'normal, doubted'],
  [
    'a fifth fail, after an outage at this time yesterday',
    all(during(-1445, -1430, failing(100)), from(0, failing(20))),
    'errors warning',
  ],
  ['all fail, where 60% did all day', all(always(failing(60)), from(0, failing(100))), 'errors critical'],
  [
    'most of the first requests ever get no answer',
    all(during(FIRST, 0, SILENT), from(0, { unanswered: 800 })),
    'normal, doubted',
  ],
])('%s', expectTold);

test.each([
  ['errors began a quarter of an hour before', from(-15, failing(30)), 'errors warning, unblamed'],
  ['they began a minute before', from(-1, failing(30)), 'errors warning, unblamed'],
  ['they ended with the warm-up', during(-15, 3, failing(30)), 'normal'],
  ['8% failed before, and half do now', all(from(-15, failing(8)), from(0, failing(50))), 'errors critical'],
  [
    'a fifth failed before, and 30% do now',
    all(from(-15, failing(20)), from(0, failing(30))),
    'errors warning, unblamed',
  ],
  ['it became slow five minutes before', from(-5, SLOW), 'latency warning, unblamed'],
])('the blame: %s', expectTold);

test.each([
  [4, 'first'],
  [5, 'second'],
  [14, 'second'],
  [15, undefined],
])('trouble from minute %d is blamed on %s', (onset, expected) => {
  const windows = [deployment('first', 0, 5), deployment('second', 5, 15)];
  const [{ from: began, blames }] = judge(from(onset, SILENT), 25, { windows }).regressions;
  expect([began, blames]).toEqual([time(onset), expected]);
});

test.each([
  ['a tenth fail through them all', from(0, failing(10)), 'errors warning'],
  ['a tenth fail through 9 minutes of them', during(0, 9, failing(10)), 'normal'],
  ['it is slow through them all', from(0, SLOW), 'latency warning'],
  ['it is slow for 2 minutes of each', (minute) => (minute >= 0 && minute % 3 < 2 ? SLOW : {}), 'normal'],
])('warm-ups 3 minutes apart: %s', (_, shape, expected) => {
  const windows = [0, 3, 6, 9, 12, 15].map((start) => deployment(`at ${start}`, start, start + 3));
  expect(told(judge(shape, 19, { windows, soakEndsAt: time(25) }))).toBe(expected);
});

test.each([
  ['it is slow', from(0, SLOW), 'normal'],
  ['a tenth fail', from(0, failing(10)), 'errors warning'],
])('through a rollout of 20 minutes %s', (_, shape, expected) => {
  const occasion = { windows: [deployment('slow', 0, undefined, 20)], soakEndsAt: time(30) };
  expect(told(judge(shape, 23, occasion))).toBe(expected);
});

test.each([
  ['30 good answers', rate(3), {}, true],
  ['20', rate(2), {}, false],
  ['answers from mostly old tasks', always({}), { mostlyNewSince: undefined }, false],
  ['answers beside too many failures', from(0, failing(8)), {}, false],
])('whether %s prove a deployment', (_, shape, occasion, expected) => {
  expect(judge(shape, 10, occasion).hasPassed).toBe(expected);
});

test('the newest minutes confirm failures, which can only grow, and never silence', () => {
  const shape = from(8, { errors: 400 });
  expect(judge(shape, 10)).toMatchObject({ result: 'normal', suspectedSince: T + 8 * MINUTE });
  expect(judge(shape, 11).result).toBe('regressed');
  expect(judge(from(8, SILENT), 12.9).result).toBe('normal');
  expect(judge(from(8, SILENT), 13).result).toBe('regressed');
  expect(judge(from(9, SILENT), 10.5).suspectedSince).toBeUndefined();
});

test('trouble that had an alert is no part of the normal', () => {
  const shape = all(during(-40, -20, failing(4)), from(0, failing(4)));
  expect(judge(shape).result).toBe('normal');
  expect(judge(shape, 20, {}, [{ from: time(-40), until: time(-20) }]).result).toBe('regressed');
});

const alertAbout = (cause) => ({ alerting: { cause, from: T, blames: 'new' } });

test.each([
  ['five normal minutes', during(0, 13, { errors: 72 }), true],
  ['four', during(0, 14, { errors: 72 }), false],
  ['no requests', all(during(0, 8, { errors: 72 }), from(8, SILENT)), false],
])('whether errors have recovered after %s', (_, shape, expected) => {
  expect(judge(shape, 20, alertAbout('errors')).hasRecovered).toBe(expected);
});

const THIN = { requests: 10, errors: 0 };

test.each([
  ['latency', 'fast again', during(0, 8, SLOW), true],
  ['latency', 'thin and still slow', all(from(0, SLOW), from(8, THIN)), false],
  ['latency', 'thin and fast', all(during(0, 8, SLOW), from(8, THIN)), true],
  ['latency', 'thin with one slow minute', all(during(0, 8, SLOW), from(8, THIN), during(16, 17, SLOW)), true],
  ['errors', 'thin and slow', all(during(0, 8, { errors: 72 }), from(8, { ...THIN, ...SLOW })), true],
] as const)('whether an alert about %s resolves once the traffic is %s', (cause, _, shape, expected) => {
  const compared = judge(all(always({ requests: 100 }), shape), 20, alertAbout(cause));
  expect(compared.regressions[0]?.cause).toBe(cause);
  expect(haveRecovered([compared])).toBe(expected);
});

test('what must be caught is caught in time, whenever it begins', () => {
  const faults = fc.record({
    requests: fc.integer({ min: 30, max: 5000 }),
    share: fc.integer({ min: 0, max: 20 }).map((percent) => percent / 100),
    meanMs: fc.integer({ min: 1, max: 2000 }),
    onset: fc.integer({ min: 0, max: 9 }),
    cause: fc.constantFrom('errors', 'latency', 'no-traffic'),
  });
  const property = fc.property(faults, ({ requests, share, meanMs, onset, cause }) => {
    const usual = always({ requests, errors: requests * share, meanMs, p90Ms: 2 * meanMs });
    const fault = {
      errors: { errors: Math.max(10, requests * Math.max(3 * share, share + 0.03)) },
      latency: { meanMs: Math.max(2 * meanMs, meanMs + 50) },
      'no-traffic': { requests: Math.ceil(requests / 20) - 1, errors: 0 },
    }[cause];
    // The fault can have begun up to a minute before its first whole minute.
    const deadline = onset + (cause === 'latency' ? 8 : 6);
    expect(judge(all(usual, from(onset, fault)), deadline).regressions[0]?.cause).toBe(cause);
    expect(judge(usual, deadline).result).toBe('normal');
  });
  fc.assert(property, { seed: 12, numRuns: 25 });
});

const incidents = (most, length) =>
  fc.array(
    fc.record({
      start: fc.oneof(fc.integer({ min: FIRST, max: -2 }), fc.integer({ min: -60, max: -2 }), fc.constant(-1440)),
      length: fc.integer({ min: 1, max: length }),
      percent: fc.integer({ min: 1, max: 100 }),
    }),
    { maxLength: most },
  );

const pastWith = (drawn) =>
  all(...drawn.map(({ start, length, percent }) => during(start, Math.min(start + length, -1), failing(percent))));

test('no past of up to 5 incidents excuses a quarter failing, or hanging', () => {
  const fault = fc.record({ percent: fc.integer({ min: 25, max: 100 }), hangs: fc.boolean() });
  const property = fc.property(incidents(5, 120), fault, (past, { percent, hangs }) => {
    const now = from(0, hangs ? { errors: 0, unanswered: 9 * percent } : failing(percent));
    expect(told(judge(all(pastWith(past), now), 6))).toBe('errors critical');
  });
  fc.assert(property, { seed: 12, numRuns: 20 });
});

test('no such past makes healthy minutes a regression', () => {
  const property = fc.property(incidents(5, 120), (past) => {
    expect(judge(pastWith(past))).toMatchObject({
      result: 'normal',
      regressions: [],
      hasPassed: true,
      doubt: undefined,
    });
  });
  fc.assert(property, { seed: 12, numRuns: 20 });
});

test("groups are added up, with the busiest one's latency and the balancer's errors once", () => {
  const minute = (requests, meanMs) => ({ ...USUAL, at: T, requests, meanMs, balancerErrors: 7 });
  expect(combined([[minute(10, 5)], [minute(90, 50)]])).toMatchObject([
    { requests: 100, errors: 2, meanMs: 50, balancerErrors: 7 },
  ]);
});

test('no more requests fail than came', () => {
  expect(failuresOf({ ...USUAL, at: T, requests: 5, errors: 9 }, 0)).toBe(5);
});

test("a record's series takes newer minutes in place of its own, and never a gap", () => {
  const minutes = (first, ...counts) =>
    counts.map((requests, index) => ({ ...USUAL, at: T + (first + index) * MINUTE, requests }));
  const series = withMinutes(undefined, minutes(0, 1, 2), 0);
  expect(withMinutes(series, minutes(1, 3, 4), 0).requests).toEqual([1, 3, 4]);
  expect(withMinutes(series, minutes(3, 9), 0)).toBe(series);
});
