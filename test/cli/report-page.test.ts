import { createHash } from 'node:crypto';
import { subjectOf } from '../../cli/audit';
import { alertStories } from '../../cli/report/alerts';
import { factOf } from '../../cli/report/facts';
import { addUp, type SubjectHistory } from '../../cli/report/figures';
import { html } from '../../cli/report/markup';
import { page as wholePage } from '../../cli/report/page';
import { countScale, type Point, stepPath, timeScale } from '../../cli/report/scales';
import { watchSection } from '../../cli/report/watch-section';
import type { TimelineEntry, WatchRecord } from '../../lambda/core/record';
import { DAY, HOUR, iso, MINUTE } from '../../lambda/core/time';
import { recordAt } from './organization';

const T = Date.UTC(2026, 2, 3, 14);
const NOW = T + HOUR;
const PLACE = { account: '111122223333', region: 'eu-west-1' };
const OPEN = { outcome: undefined, closedAt: undefined };

const watch = (changes = {}) => recordAt(T, { watchId: 'ecs-svc/1@1', closedAt: iso(T + 49 * MINUTE), ...changes });

const alert = (minutes: number, state: string, changes: Partial<TimelineEntry> = {}): TimelineEntry => ({
  at: iso(T + minutes * MINUTE),
  entry: 'alert',
  text: 'It stalled.',
  alertId: 'a',
  kind: 'cleanup-stall',
  severity: 'warning',
  cause: 'capacity',
  state,
  ...changes,
});

function figuresOf(records: Partial<WatchRecord>[]) {
  const histories = records.map(watch).reduce((all, record) => {
    const key = `${record.subjectType} ${record.cluster}`;
    const facts = [...(all.get(key)?.facts ?? []), factOf(record, true, NOW)];
    return all.set(key, { place: PLACE, subject: subjectOf(record), facts });
  }, new Map<string, SubjectHistory>());
  return addUp([...histories.values()], {}, NOW);
}

const pageOf = (records: Partial<WatchRecord>[], text = 't') =>
  wholePage({
    figures: figuresOf(records),
    filter: { team: text },
    subject: text,
    readFrom: [{ account: text, accountName: text, region: text, state: 'denied', why: text }],
    sections: [],
    unread: new Map([[text, text]]),
    badWatches: 0,
    now: NOW,
  }).text;

const section = (record: WatchRecord, entries: TimelineEntry[] = []) =>
  watchSection({ watch: record, entries, alerts: alertStories(entries), now: NOW }, PLACE).text;
const lasted = (...seconds: number[]) => seconds.map((unprotectedSeconds) => ({ unprotectedSeconds }));

const TRAFFIC = {
  result: 'regressed',
  cause: 'errors',
  targetGroup: 'web',
  before: { requestsPerMinute: 1200, failingPercent: 0.1, meanMs: 100, p90Ms: 180 },
  after: { requestsPerMinute: 1000, failingPercent: 31 },
  series: {
    from: iso(T - 2 * MINUTE),
    requests: [1200, 0, 1000, 500],
    failures: [0, 0, 310, 200],
    p90Ms: [180, 0, 0, 0],
  },
} as const;

describe('traffic', () => {
  test('each chart says in words what it draws, and a minute with no value breaks its line', () => {
    const page = section(watch({ traffic: TRAFFIC }));
    expect([...page.matchAll(/role="img" aria-label="(.*?)"/g)].map(([, label]) => label)).toEqual([
      'Requests per minute. Before: 0 to 1,200. After: 500 to 1,000.',
      'Failing, %. Before: 0.0% to 0.0%. After: 31.0% to 40.0%.',
      'p90 latency, ms. Before: 180 ms to 180 ms. After: none.',
    ]);
    expect(page).toMatch(/d="M0 100H25M50 [\d.]+H75V[\d.]+H100"/);
    expect(page).not.toMatch(/NaN|Infinity|undefined/);
  });

  test.each<[Partial<WatchRecord>, string]>([
    [{ unchecked: ['traffic'] }, 'Unchecked: the load balancer'],
    [{ traffic: { ...TRAFFIC, result: 'too-thin' } }, 'Too thin to judge: too few requests'],
    [{ traffic: { ...TRAFFIC, result: 'normal', before: undefined } }, 'a service with no past'],
    [{ traffic: { ...TRAFFIC, result: 'normal' }, unchecked: ['traffic'] }, 'later minutes went unchecked'],
  ])('what was not judged is said: %#', (changes, says) => {
    expect(section(watch(changes))).toContain(says);
  });
});

describe('figures', () => {
  test.each<[string, Partial<WatchRecord>[], object]>([
    ['an odd number', lasted(100, 9, 20), { medianUnprotectedSeconds: 20, worstUnprotectedSeconds: 100 }],
    ['an even number, with a zero', lasted(0, 60, 600, 30), { medianUnprotectedSeconds: 45 }],
    [
      'only successes in the share',
      [{ early: true }, {}, { result: 'failed' }, { result: 'rolled-back', early: true }],
      { watches: 4, successes: 2, earlySuccesses: 1, earlyShare: 0.5 },
    ],
    [
      'nothing to go on',
      [{ result: 'failed' }],
      { earlyShare: null, medianUnprotectedSeconds: null, worstUnprotectedSeconds: null },
    ],
    [
      'a stretch that has not ended',
      [OPEN, ...lasted(60)],
      { open: 1, worstUnprotectedSeconds: 60, stillUnprotectedSeconds: 3600 },
    ],
    [
      'only deployments in the verdicts',
      [{ verdict: 'good' }, { verdict: 'bad' }, OPEN, { result: undefined, followUpOf: 'a', unprotectedSeconds: 9 }],
      { watches: 4, deployments: 3, good: 1, bad: 1, unproven: 0, worstUnprotectedSeconds: null },
    ],
    ['an open watch that is full', [{ ...OPEN, unprotectedSeconds: 5 }], { stillUnprotectedSeconds: null }],
    ['an adopted watch', [{ ...OPEN, adopted: true }], { stillUnprotectedSeconds: null }],
    ['a daemon', [{ ...OPEN, subjectType: 'daemon' }], { stillUnprotectedSeconds: null }],
  ])('%s', (_, records, expected) => {
    expect(figuresOf(records).subjects).toMatchObject([expected]);
  });

  test('subjects of one name are kept apart, the longest unprotected first', () => {
    const { subjects, total } = figuresOf([
      { subjectType: 'daemon' },
      { unprotectedSeconds: 5 },
      { cluster: 'test', ...OPEN },
    ]);
    expect(subjects.map((each) => `${each.subjectType} ${each.cluster}`)).toEqual([
      'service test',
      'service prod',
      'daemon prod',
    ]);
    expect(total.watches).toBe(3);
  });
});

test.each<[string, Partial<WatchRecord>, string[], string]>([
  ['a good deployment', { verdict: 'good', unchecked: ['restarts'] }, ['good'], 'Unchecked: restarts.'],
  [
    'a rollback',
    {
      verdict: 'bad',
      result: 'rolled-back',
      failedDeploymentId: 'b',
      sources: [{ id: 'b', taskDefinition: 'web:2' }, { id: 'c' }],
    },
    ['bad', 'rolled-back'],
    '<dt>Rolled back</dt><dd>web:2</dd>',
  ],
  ['a follow-up', { result: undefined, followUpOf: 'a' }, ['follow-up'], '<dt>Follow-up of</dt><dd>a</dd>'],
  ['an old record', {}, [], 'too little for a verdict'],
])('%s has its badges', (_, changes, badges, words) => {
  const page = section(watch(changes));
  expect([...page.matchAll(/class="badge"[^>]*>([^<]*)/g)].map(([, text]) => text)).toEqual(badges);
  expect(page).toContain(words);
});

describe('stored text', () => {
  const TEXT = `"'><img src=x>\u001b\u202e`;

  test('a template escapes all but other templates', () => {
    expect(html`<p>${['<&', html`<br>`, 0, false, undefined]}</p>`.text).toBe('<p>&#60;&#38;<br>0</p>');
  });

  test('no field can become HTML or a terminal escape', () => {
    const texts = (names: string) => Object.fromEntries(names.split(' ').map((name) => [name, TEXT]));
    const record = watch({
      ...texts(
        'watchId cluster subject team statusReason controller outcome verdict verdictReason result revertOf followUpOf commit deployedBy',
      ),
      unchecked: [TEXT],
      traffic: { ...TRAFFIC, targetGroup: TEXT },
      target: { id: TEXT },
      images: [{ container: TEXT, image: TEXT, digest: TEXT }],
      instances: [TEXT],
      ignoredTags: [TEXT],
      monitors: { circuitBreaker: TEXT, alarms: TEXT, alarmNames: [TEXT] },
    });
    const entries = [
      alert(0, '', { entry: 'counts', text: TEXT, ...texts('desired targetReady') }),
      alert(1, 'open', { ...texts('text kind severity cause'), evidence: [TEXT] }),
    ];
    const page = pageOf([record], TEXT) + section(record, entries);
    expect(page).toContain('<blockquote>&#34;&#39;&#62;&#60;img src=x&#62;');
    for (const raw of ['<img', `"'`, '\u001b', '\u202e']) expect(page).not.toContain(raw);
  });

  test("the policy allows only the page's own style sheet", () => {
    const page = pageOf([]);
    const hash = createHash('sha256')
      .update(/<style>(.*)<\/style>/s.exec(page)?.[1] ?? '')
      .digest('base64');
    expect(page.replaceAll('&#39;', "'")).toContain(`default-src 'none'; style-src 'sha256-${hash}';`);
  });
});

describe('the chart', () => {
  test.each([
    [0, '0 +15s +30s +45s +1m'],
    [13 * MINUTE, '0 +5m +10m'],
    [3 * HOUR, '0 +30m +1h +90m +2h +150m +3h'],
    [15 * DAY, '0 +30m +1h +5d +10d +15d'],
  ])('a watch of %d ms is marked %s', (span, labels) => {
    expect(timeScale(T, T + span).ticks.map(({ label }) => label)).toEqual(labels.split(' '));
  });

  test('ten minutes can be seen in fifteen days', () => {
    const { place } = timeScale(T, T + 15 * DAY);
    expect(place(T + 10 * MINUTE) - place(T)).toBeGreaterThan(5);
    expect(place(T + 15 * DAY)).toBe(100);
  });

  test.each([
    [0, '0 1'],
    [4, '0 1 2 3 4'],
    [100, '0 20 40 60 80 100'],
    [5000, '0 1000 2000 3000 4000 5000'],
  ])('up to %d tasks are marked %s', (highest, labels) => {
    expect(countScale(highest).ticks.map(({ label }) => label)).toEqual(labels.split(' '));
  });

  test('a count holds until the next', () => {
    const points = [50, 50, 10].map((y, index): Point => [index * 20, y]);
    expect(stepPath(points, 90)).toBe('M0 50H40V10H90');
  });

  test('50,000 points make a small path that keeps a single dip', () => {
    const points = Array.from({ length: 50_000 }, (_, i): Point => [i / 500, i === 31_337 ? 99 : 10 + (i % 2)]);
    const path = stepPath(points, 100);
    expect(path).toContain('V99');
    expect(path.length).toBeLessThan(10_000);
  });

  test('the unprotected stretch and an alert are drawn when they happened', () => {
    const page = section(watch({ unprotectedSeconds: 600 }), [alert(5, 'open'), alert(20, 'resolved')]);
    expect(page).toContain('class="unprotected" x="2%" width="20.00%"');
    expect(page).toContain('class="lasted" x="12%" width="30.00%"');
    expect(page).toContain('resolved after 15 minutes');
    expect(page).toContain('No task counts were recorded');
  });

  test('an open watch runs until now', () => {
    expect(section(watch(OPEN))).toContain('Unprotected for 1 hour so far');
  });
});

test('reminders are counted, and a rise in severity and a lost delivery are kept', () => {
  const [first, second] = alertStories([
    alert(1, 'open'),
    alert(2, 'reminder'),
    alert(3, 'open', { severity: 'critical' }),
    alert(4, 'resolved'),
    alert(5, 'open', { entry: 'delivery', channel: 'slack', delivered: false }),
    alert(6, 'open'),
  ]);
  expect(first).toMatchObject({ severity: 'critical', reminders: 1, undelivered: new Set(['slack']) });
  expect(first?.turns).toHaveLength(2);
  expect(second).toMatchObject({ from: T + 6 * MINUTE, severity: 'warning' });
});

test.each([
  ['blind', true],
  ['unprotected-gap', false],
] as const)('%s, with no ending and not on the record, is still open: %s', (kind, isOpen) => {
  expect(section(watch(), [alert(1, 'open', { kind })]).includes('still open')).toBe(isOpen);
});
