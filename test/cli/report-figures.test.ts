import { matches, subjectOf } from '../../cli/audit';
import type { FilterOptions } from '../../cli/options';
import { chartWatches } from '../../cli/report/charted';
import { factOf } from '../../cli/report/facts';
import { addUp } from '../../cli/report/figures';
import { page, ROOM } from '../../cli/report/page';
import { MOST_BAD, MOST_OTHERS, Shortlist } from '../../cli/report/shortlist';
import { unknownTeam } from '../../cli/team-filter';
import type { WatchRecord } from '../../lambda/core/record';
import { HOUR, iso, MINUTE } from '../../lambda/core/time';
import type { Table } from '../../lambda/store/table';
import { recordAt } from './organization';

jest.mock('../../cli/audit', () => ({ ...jest.requireActual('../../cli/audit'), timeline: jest.fn() }));
const timeline: jest.Mock = jest.requireMock('../../cli/audit').timeline;

const T = Date.UTC(2026, 2, 3);
const NOW = T + 10 * HOUR;
const place = { account: '111122223333', region: 'eu-west-1' };
type Changes = Partial<WatchRecord>;

/** One each hour, each of which took 10 minutes. */
function record(changes: Changes, index: number): WatchRecord {
  const [startedAt, ids] = [T + index * HOUR, { watchId: `watch-${index}`, deploymentId: `ecs-svc/${index}` }];
  return recordAt(startedAt + 10 * MINUTE, { ...ids, startedAt: iso(startedAt), closedAt: undefined, ...changes });
}

function figuresOf(oldestFirst: Changes[], filter: FilterOptions = {}) {
  const records = oldestFirst.map(record).reverse();
  const facts = records.map((each) => factOf(each, matches(each, filter), NOW));
  return addUp([{ place, subject: subjectOf(record({}, 0)), facts }], filter, NOW);
}

const GOOD: Changes = { verdict: 'good' };
const BAD: Changes = { verdict: 'bad' };
const UNPROVEN: Changes = { verdict: 'unproven' };
const PROVEN: Changes = { verdict: 'good', provenBy: ['traffic'], soaked: true };
const SOAKED: Changes = { verdict: 'unproven', soaked: true };
const ALERTED: Changes = { alertsRaised: ['traffic-regression'] };
const IN_ROLLOUT: Changes = { ...ALERTED, watchId: 'rollout:other@', deploymentId: 'other', result: undefined };
const OPEN: Changes = { outcome: undefined };
const FAILED: Changes = { verdict: 'bad', result: 'failed' };
const ROLLED_BACK: Changes = { verdict: 'bad', result: 'rolled-back', failedDeploymentId: 'other' };
const after = (minutes: number) => ({ recovered: 1, unrecovered: 0, medianRecoverySeconds: minutes * 60 });
const NOT_RECOVERED = { recovered: 0, unrecovered: 1, medianRecoverySeconds: null, stillFailingSeconds: 36_000 };

test.each<[string, Changes[], object]>([
  ['only the judged are in the rate', [GOOD, BAD, UNPROVEN, OPEN], { deployments: 4, changeFailureRate: 0.5 }],
  ['one that soaked unproven did not fail', [BAD, SOAKED], { changeFailureRate: 0.5, provenShare: 0, ...after(70) }],
  ['unless it turned bad later', [{ ...PROVEN, ...BAD }], { changeFailureRate: 1, proven: 0, provenShare: null }],
  [
    'the share proven leaves out what needed no proof',
    [PROVEN, SOAKED, GOOD, UNPROVEN],
    { notFailed: 3, proven: 1, provenShare: 0.5 },
  ],
  [
    "a rollback cures its rollout's alert",
    [IN_ROLLOUT, { ...ROLLED_BACK, ...ALERTED }],
    { watches: 2, deployments: 1, ...after(10) },
  ],
  [
    'but not one that is still open',
    [IN_ROLLOUT, { ...ROLLED_BACK, ...ALERTED, ...OPEN, alertsOpen: ['traffic-regression'] }],
    { recovered: 0, unrecovered: 1 },
  ],
  [
    'or outlasted its guard window',
    [IN_ROLLOUT, { ...ROLLED_BACK, ...ALERTED, guardEndedAt: iso(T + 2 * HOUR), closedAt: iso(NOW) }],
    { recovered: 0, unrecovered: 1 },
  ],
  ['none judged is no rate', [UNPROVEN, OPEN], { changeFailureRate: null }],
  [
    'follow-ups, stuck watches and episodes are no deployments',
    [BAD, { result: undefined, followUpOf: 'watch-0' }, { result: undefined, stuck: true }, { result: undefined }],
    { watches: 4, deployments: 1, ...NOT_RECOVERED },
  ],
  ['a good one ends a failure', [BAD, GOOD], after(70)],
  ['and only once it is full', [BAD, { ...GOOD, targetReachedAt: iso(T + 75 * MINUTE) }], after(75)],
  ['bad ones in a row are one failure', [BAD, FAILED, UNPROVEN, GOOD], { bad: 2, ...after(190) }],
  ['a revert is a deployment', [BAD, { ...GOOD, revertOf: 'watch-0' }], { deployments: 2, reverts: 1, ...after(70) }],
  ['a revert that is not proven', [BAD, { ...OPEN, revertOf: 'watch-0' }, UNPROVEN], NOT_RECOVERED],
  ['a rollback recovers', [ROLLED_BACK], after(10)],
  ['also from one that failed before it', [FAILED, ROLLED_BACK], after(70)],
  ['but not by returning to a bad one', [BAD, ROLLED_BACK], NOT_RECOVERED],
  ['nor if the old revision fails too', [{ ...ROLLED_BACK, alertsRaised: ['tasks-failing'] }], NOT_RECOVERED],
  [
    'a rollback with no start',
    [{ ...ROLLED_BACK, startedAt: undefined }],
    { recovered: 1, medianRecoverySeconds: null },
  ],
  [
    'a task set that is routed back counts once',
    [BAD, { ...ROLLED_BACK, failedDeploymentId: 'ecs-svc/0' }],
    { watches: 2, deployments: 1, bad: 1, ...after(70) },
  ],
  [
    'two failures, and a third that goes on',
    [ROLLED_BACK, BAD, GOOD, BAD],
    { recovered: 2, medianRecoverySeconds: 2400, worstRecoverySeconds: 4200, stillFailingSeconds: 7 * 3600 },
  ],
])('%s', (_, records, expected) => {
  expect(figuresOf(records).total).toMatchObject(expected);
});

test('--verdict withholds the rate, and a deployment that it drops still ends a failure', () => {
  expect(figuresOf([BAD, GOOD], { verdict: 'bad' }).total).toMatchObject({
    deployments: 1,
    changeFailureRate: null,
    ...after(70),
  });
});

test('a failure stays with the team that had the service then', () => {
  const records = [
    { ...BAD, team: 'Payments' },
    { ...GOOD, team: 'search' },
  ];
  expect(figuresOf(records).teams).toMatchObject([
    { team: 'payments', changeFailureRate: 1, ...after(70) },
    { team: 'search', changeFailureRate: 0, recovered: 0 },
  ]);
  expect(figuresOf(records, { team: 'payments' }).total).toMatchObject({ deployments: 1, ...after(70) });
});

test('a team with no records is told the nearest first', () => {
  const seen = new Set(['billing', 'payments']);
  expect(unknownTeam('paymnets', seen)).toContain('the nearest first: payments, billing.');
  expect(unknownTeam('payments', seen)).toBeUndefined();
});

test('the shortlist keeps the newest of each kind, in whatever order they come', () => {
  const shortlist = new Shortlist();
  for (let step = 0; step < 1000; step++) {
    const index = (step * 37) % 1000;
    shortlist.add({ watch: record(index < 500 ? BAD : GOOD, index), place, table: {} as Table });
  }
  const kept = shortlist.candidates.map(({ watch }) => Number(watch.watchId.slice(6))).sort((a, b) => a - b);
  const upTo = (end: number, length: number) => Array.from({ length }, (_, index) => end - length + index);
  expect(kept).toEqual([...upTo(500, MOST_BAD), ...upTo(1000, MOST_OTHERS)]);
});

test('long names, texts and timelines fill every part, and the page is under 5 MB and says what it lacks', async () => {
  const long = '<'.repeat(3000);
  const records = Array.from({ length: 600 }, (_, index) =>
    record({ ...BAD, subject: `${index}${long}`, team: `${index}${long}`, statusReason: long }, index),
  );
  const alert = { at: iso(T), entry: 'alert', state: 'open', text: long, evidence: Array(6).fill(long) };
  timeline.mockImplementation(async function* () {
    for (let index = 0; index < 50; index++) yield { ...alert, alertId: `alert-${index}` };
  });
  const candidates = records.map((watch) => ({ watch, place, table: {} as Table }));
  const charted = await chartWatches(candidates, { room: ROOM.watches, now: NOW, isMany: true });
  const histories = records.map((each) => ({ place, subject: subjectOf(each), facts: [factOf(each, true, NOW)] }));
  const readFrom = records.map(() => ({ ...place, state: 'denied' as const, why: long }));
  const { text } = page({
    ...charted,
    figures: addUp(histories, {}, NOW),
    badWatches: 600,
    readFrom,
    filter: {},
    now: NOW,
  });

  expect(Buffer.byteLength(text)).toBeGreaterThan(4_000_000);
  expect(Buffer.byteLength(text)).toBeLessThan(5_000_000);
  const charts = text.split('<article').length - 1;
  const rows = (title: string) =>
    (new RegExp(`aria-label="${title}".*?</table>`, 's').exec(text)?.[0] ?? '').split('scope="row"').length - 1;
  expect(text).toContain(
    `the charts of ${600 - charts} of 600 watches (${600 - charts} that went badly); the rows of ${600 - rows('By service')} of 600 services; the rows of ${600 - rows('By team')} of 600 teams.`,
  );
  expect(text).toContain(`${600 - rows('Gaps')} more gaps`);
  expect(text).toContain('Left out: 88 alerts.');
  expect(timeline.mock.calls.length).toBeLessThan(60);
});

test('among many places, one whose timelines cannot be read loses only its own charts', async () => {
  const [broken, sound] = [{}, {}] as [Table, Table];
  timeline.mockImplementation(async function* (table: Table) {
    if (table === broken) throw new Error('Rate exceeded');
    yield* [];
  });
  const candidates = [
    { watch: record(BAD, 0), place, table: broken },
    { watch: record(BAD, 1), place: { ...place, region: 'us-east-1' }, table: sound },
  ];
  const { sections, unread } = await chartWatches(candidates, { room: ROOM.watches, now: NOW, isMany: true });
  expect(sections.map(({ watch }) => watch.watchId)).toEqual(['watch-1']);
  expect([...unread]).toEqual([['111122223333 eu-west-1', expect.stringContaining('Rate exceeded')]]);
});
