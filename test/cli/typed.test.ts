import { tagMutesOf } from '../../cli/mutes';
import { suggestSubject } from '../../cli/names/typed';
import { readRegion } from '../../cli/regions';
import { readPastTime } from '../../cli/times';
import { readTags } from '../../lambda/core/settings/tags';
import { settingsFromContext } from '../../lib/settings/from-context';
import { run } from './stage';

/** A Wednesday. */
const NOW = Date.parse('2027-03-31T10:30Z');
const utc = (text) => Date.parse(`2027-${text}Z`);

test.each([
  ['today', '03-31', '03-31'],
  ['“Yesterday”', '03-30', '03-30'],
  ['mon', '03-29', '03-29'],
  ['wednesday', '03-31', '03-31'],
  ['last wednesday', '03-24', '03-24'],
  ['last week', '03-22', '03-28'],
  ['last month', '02-01', '02-28'],
  ['2027-01', '01-01', '01-31'],
  ['Jan 2027', '01-01', '01-31'],
  ['2027-1-5', '01-05', '01-05'],
  ...['2027/01/31', '2027-01-31Z', '31 Jan 2027', 'January 31st, 2027', '31.01.2027', '1/31/2027', '31 jan'].map(
    (text) => [text, '01-31', '01-31'],
  ),
])('%s is the days from %s to %s', (text, first, last) => {
  expect(readPastTime(text, NOW)).toEqual({ start: utc(`${first}T00:00`), end: utc(`${last}T23:59:59.999`) });
});

test.each([
  ['now', '03-31T10:30'],
  ['3 days ago', '03-28T10:30'],
  ['9\u00a0hours 5 minutes ago', '03-31T01:25'],
  ['an hour ago', '03-31T09:30'],
  ['PT90M', '03-31T09:00'],
  ['1 month ago', '02-28T10:30'],
  ['yesterday 2pm', '03-30T14:00'],
  ['12am', '03-31T00:00'],
  ['2027-01-31 +05:30', '01-30T18:30'],
  ...[
    '2027-01-31 14:00',
    '2027-01-31 14:00:00 UTC',
    '2027-01-31T14:00:00.000Z',
    '20270131T140000Z',
    'Sun, 31 Jan 2027 14:00:00 GMT',
    'Sun Jan 31 14:00:00 UTC 2027',
    'January 31, 2027 at 15:00 (UTC+1:00)',
    '1801404000',
  ].map((text) => [text, '01-31T14:00']),
])('%s starts at %s', (text, time) => {
  expect(readPastTime(text, NOW)).toMatchObject({ start: utc(time) });
});

test.each(['', '7', 'utc', 'last', '2027-02-30', '2027-13', '1/2/27', '2027-01-31 25:00', '2027-01-31 14pm'])(
  '"%s" is no time',
  (text) => expect(readPastTime(text, NOW)).toBeUndefined(),
);

test('what is ambiguous is named, in a flag and in a tag', () => {
  const both = /ambiguous.*2027-02-01.*2027-01-02/;
  expect(readPastTime('01/02/2027', NOW)).toEqual({ wrong: expect.stringMatching(both) });
  expect(readPastTime('2027-01-31 14:00 CST', NOW)).toEqual({ wrong: expect.stringContaining('CST') });
  expect(readTags({ 'watchdog:muteUntil': '01/02/2027' }).ignored).toEqual([expect.stringMatching(both)]);
});

const service = (cluster, name) => ({ type: 'service', cluster, name }) as const;

test.each([
  [{ name: 'wbe' }, ' Did you mean prod/web or dev/web?'],
  [{ cluster: 'prd', name: 'web' }, ' Did you mean prod/web?'],
  [{ cluster: 'dev', name: 'checkout' }, ' Did you mean prod/checkout-api?'],
  [{ cluster: 'prod', name: 'db' }, ''],
])('%j suggests "%s"', (typed, hint) => {
  expect(suggestSubject([service('prod', 'web'), service('dev', 'web'), service('prod', 'checkout-api')], typed)).toBe(
    hint,
  );
});

test.each(['ap-southeast-9', 'eusc-de-east-1', 'local'])('the Region %s passes, though no list has it', (region) => {
  expect(readRegion(region)).toBe(region);
});

test('a tag is a mute only until it ends', () => {
  const states = ['1 Apr 2027', '2027/03/30'].map((until, index) => ({
    subject: service('prod', `web${index}`),
    tags: { 'watchdog:muteUntil': until },
  }));
  expect(tagMutesOf(states, NOW)).toEqual([
    { subject: 'prod/web0', tag: 'watchdog:muteUntil', until: '2027-04-01T00:00:00.000Z' },
  ]);
});

const BOTH = /minutes or months: write 6m for minutes.* 180d/;

test.each(['6M', '6 M', '6M ago', 'NOW-6M', '-6M', 'last 6M', '"6M"', '6M2d'])('the time %s has two readings', (text) =>
  expect(readPastTime(text, 0)).toEqual({ wrong: expect.stringMatching(BOTH) }),
);

test.each(['6m', '6MIN', '6MO', '1H6M', '6 MAY 2026', '6 PM'])('the time %s has one', (text) =>
  expect(readPastTime(text, Date.UTC(2027, 0))).toHaveProperty('start'),
);

test.each(['history --since 6M', 'mute prod/web --for 6M', 'wait prod/web --timeout 6M'])(
  '%s is bad usage',
  async (words) =>
    expect(await run(words.split(' '))).toEqual({ code: 2, stdout: '', stderr: expect.stringMatching(BOTH) }),
);

test.each(['soak', 'sweepEvery', 'retention'])('the setting %s names both readings', (name) =>
  expect(() => settingsFromContext({ [`watchdog:${name}`]: '6M' })).toThrow(BOTH),
);

test('a tag is ignored, and names both readings', () =>
  expect(readTags({ 'watchdog:soak': '6M' })).toEqual({ settings: {}, ignored: [expect.stringMatching(BOTH)] }));
