import fc from 'fast-check';
import { DEFAULT_TIMING, TIMING_READERS } from '../../../../lambda/core/settings/timing';
import { duration, listOf, lowerCased, readDuration, text, wholeNumber } from '../../../../lambda/core/settings/values';
import { DAY, HOUR, MINUTE, SECOND } from '../../../../lambda/core/time';

fc.configureGlobal({ seed: 1 });

describe('a duration', () => {
  test.each([
    ['15m', 15 * MINUTE],
    ['15 min', 15 * MINUTE],
    [' 15 Minutes\r\n', 15 * MINUTE],
    ['15\u00a0min', 15 * MINUTE],
    ['15 MIN', 15 * MINUTE],
    ['1H30M', 90 * MINUTE],
    ['1h30m', 90 * MINUTE],
    ['1 hour and 30 minutes', 90 * MINUTE],
    ['1h,30m', 90 * MINUTE],
    ['1.5h', 90 * MINUTE],
    ['.5 hrs', 30 * MINUTE],
    ['90 secs', 90 * SECOND],
    ['2 wks', 14 * DAY],
    ['PT15M', 15 * MINUTE],
    ['pt1h30m', 90 * MINUTE],
    ['P1DT12H', 36 * HOUR],
    ['P2W', 14 * DAY],
  ])('%j is read', (typed, milliseconds) => {
    expect(readDuration(typed)).toBe(milliseconds);
  });

  test.each(
    [
      ...[15, '15', '1h30', '', ' ', 'm', '-5m', '15ms', '1,5h', '1e3s', '00:15', '15m or so', '1 month', '1y'],
      ...['15M', '1 M', '1M2d', 'P', 'PT', 'P1M', 'P1Y', 'P1DT', null, true, ['15m'], { minutes: 15 }],
    ].map((typed) => [typed]),
  )('%j is refused', (typed) => {
    expect(readDuration(typed)).toBeUndefined();
  });

  const spellings = [
    [7 * DAY, ['w', 'wk', 'wks', 'week', 'weeks']],
    [DAY, ['d', 'day', 'days']],
    [HOUR, ['h', 'hr', 'hrs', 'hour', 'hours']],
    [MINUTE, ['m', 'min', 'mins', 'minute', 'minutes']],
    [SECOND, ['s', 'sec', 'secs', 'second', 'seconds']],
  ] as const;
  const part = fc
    .constantFrom(...spellings)
    .chain(([unit, names]) =>
      fc
        .tuple(fc.nat(999), fc.constantFrom('', ' ', '  '), fc.mixedCase(fc.constantFrom<string>(...names)))
        .map(([count, gap, name]) => ({ typed: `${count}${gap}${name}`, milliseconds: count * unit })),
    );

  test('is the sum of its parts, however they are spelled and joined', () => {
    const joiner = fc.constantFrom('', ' ', ',', ', ', ' and ', ', and ');
    fc.assert(
      fc.property(fc.array(part, { minLength: 1, maxLength: 4 }), joiner, (parts, join) => {
        fc.pre(!/^[\d.]+ *M$/.test(parts[0].typed));
        const sum = parts.reduce((total, each) => total + each.milliseconds, 0);
        expect(readDuration(` ${parts.map((each) => each.typed).join(join)} `)).toBe(sum);
      }),
      { numRuns: 1000 },
    );
  });

  test('means the same in ISO 8601', () => {
    fc.assert(
      fc.property(fc.nat(99), fc.nat(99), fc.nat(99), fc.nat(99), (d, h, m, s) => {
        expect(readDuration(`P${d}DT${h}H${m}M${s}S`)).toBe(d * DAY + h * HOUR + m * MINUTE + s * SECOND);
      }),
    );
  });

  test('is never a bare number', () => {
    fc.assert(
      fc.property(fc.oneof(fc.nat(), fc.double()), (number) => {
        expect([readDuration(number), readDuration(String(number))]).toEqual([undefined, undefined]);
      }),
    );
  });

  test('has inclusive limits, which it names', () => {
    const reader = duration(MINUTE, DAY);
    expect(['59s', '60s', '24h', '24h1s'].map(reader.read)).toEqual([undefined, MINUTE, DAY, undefined]);
    expect(reader.expected).toContain('from 1m to 1d');
  });
});

test.each([
  [1, 1],
  [' 100 ', 100],
  ...[0, 101, 2.5, '2.5', '-3', '', '0x10', '1e1', true, null, Number.NaN].map((typed) => [typed, undefined]),
])('a whole number from 1 to 100 reads %j as %j', (typed, number) => {
  expect(wholeNumber(1, 100).read(typed)).toBe(number);
});

describe('a list', () => {
  const words = listOf(lowerCased(text('a word', /^[a-z]+$/)));

  test.each([['a,b'], [' A , b, '], ['a; b'], ['a\nb'], ['["a", "b"]'], ["['a','b']"], [['a', ' B']], [['a,b', 'a']]])(
    '%j has two entries',
    (typed) => {
      expect(words.read(typed)).toEqual(['a', 'b']);
    },
  );

  test.each([[''], ['[]'], [[]]])('%j is empty', (typed) => {
    expect(words.read(typed)).toEqual([]);
  });

  test.each([['a,1'], [['a', null]], [{ a: 'b' }], [null]])('%j is refused whole', (typed) => {
    expect(words.read(typed)).toBeUndefined();
  });

  test('is the same as an array, as JSON text and with commas', () => {
    fc.assert(
      fc.property(fc.uniqueArray(fc.stringMatching(/^[a-z]{1,8}$/)), (list) => {
        expect([list, JSON.stringify(list), list.join(', ')].map(words.read)).toEqual([list, list, list]);
      }),
    );
  });
});

test.each(Object.entries(DEFAULT_TIMING))('the default of %s is one that a user could set', (name, milliseconds) => {
  expect(TIMING_READERS[name].read(`${milliseconds / 1000}s`)).toBe(milliseconds);
});
