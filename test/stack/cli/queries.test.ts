import { parse } from 'csv-parse/sync';
import type { WatchRecord } from '../../../lambda/core/record';
import { DEFAULT_START } from '../../../sim/defaults';
import { early, roomForSevenOfTen } from '../../../sim/scenarios/openings';
import type { Past } from '../../../sim/serve';
import { jsonFrom, sharedStage } from '../../cli/stage';
import { oneDeployment } from '../../cli/stories';
import { putItem, watchesIn } from '../helpers';

const HOSTILE = '=cmd|\x1b[2J\x1b]0;owned\x07\x9b31m\u202e"a",\nb';
const ESCAPES = /[^\n\P{Cc}]|\p{Bidi_Control}/u;

const past = (lasts: Past['lasts'], story: Past['story']): Past => ({ lasts, story, sweepsFrom: lasts });
const PASTS = [
  past('3d', oneDeployment()),
  past('5h', function* (ecs) {
    const search = yield* roomForSevenOfTen(ecs);
    yield '12m';
    search.endShortage();
  }),
  past('3h', oneDeployment({ fates: { failsToStart: 'secrets' } }, { cluster: 'staging' })),
  past('12m', function* (ecs) {
    const group = ecs.targetGroup({ name: 'queue' });
    ecs.faults.deny('elasticloadbalancing:DescribeTargetHealth', 'forever');
    const queue = ecs.runningService({ name: 'queue', desired: 5, loadBalancing: { groups: [group] } });
    queue.runShort({ of: 'quota', room: 4 });
    yield queue.deploy({ early: early(80) });
  }),
];

const local = sharedStage({ pasts: PASTS, now: DEFAULT_START });
let all: WatchRecord[];
beforeAll(async () => {
  all = await json('history');
});

const json = (...args: string[]) => jsonFrom(local, ...args);
const named = (watches) => watches.map(({ cluster, subject }) => `${cluster}/${subject}`);

// With no --since, history makes a query for each month since 2015, so most of these give one.
describe('history', () => {
  test('lists every watch, newest first, without the keys of the table', () => {
    expect(named(all)).toEqual(['prod/queue', 'staging/web', 'prod/search', 'prod/web']);
    expect(all[0]).not.toHaveProperty('pk');
  });

  test.each([
    ['--since 4h', ['prod/queue', 'staging/web']],
    ['--since 7d --until 1d', ['prod/web']],
    ['--since 7d --cluster staging', ['staging/web']],
    ['--since 7d --outcome OPEN', ['prod/queue']],
    ['--since 7d --outcome converged --early', ['prod/search']],
    ['--alerted --limit 2', ['prod/queue', 'staging/web']],
    ['--since 7d --outcome expired', []],
    ['--since 7d --verdict bad', ['staging/web']],
    ['--since 7d --verdict Unproven --limit 1', ['prod/search']],
    ['--since 7d --result rolled-back', ['staging/web']],
    ['--since 7d --result succeeded --verdict bad', []],
    ['search', ['prod/search']],
    ['search --since 1h', []],
    ['staging/web', ['staging/web']],
    ['web --cluster prod', ['prod/web']],
    ['arn:aws:ecs:us-east-1:111122223333:service/prod/web', ['prod/web']],
  ])('%s', async (words, expected) => {
    expect(named(await json('history', ...words.split(' ')))).toEqual(expected);
  });

  test('a date includes its whole day, and an ISO time its instant', async () => {
    const day = all[3].completedAt.slice(0, 10);
    expect(named(await json('history', '--since', day, '--until', day))).toEqual(['prod/web']);
    const { completedAt } = all[2];
    expect(named(await json('history', 'search', '--since', completedAt, '--until', completedAt))).toEqual([
      'prod/search',
    ]);
  });

  test('the table has a row for each watch, and no colour in a pipe', async () => {
    const { stdout } = await local.run(['history', '--since', '7d'], { FORCE_COLOR: '1', CI: 'true' });
    expect(stdout.trimEnd().split('\n')).toEqual([
      expect.stringMatching(/^ENDED \(UTC\) +SUBJECT/),
      expect.stringMatching(/prod\/queue +early +1\d minutes so far +open +unprotected-gap,stall/),
      expect.stringMatching(/staging\/web +rolled-back .*deployment-failed +bad +web:4 /),
      expect.stringMatching(/prod\/search +early +12 minutes +converged/),
      expect.stringMatching(/prod\/web +succeeded +none +converged +- +unproven +web:2 /),
    ]);
    expect(stdout).not.toMatch(ESCAPES);
  });

  test('CSV has the values of the JSON, and a header even when empty', async () => {
    const rows = parse((await local.run(['history', '--csv', '--since', '7d'])).stdout, { columns: true });
    expect(named(rows)).toEqual(named(all));
    expect(rows[2]).toMatchObject({ early: 'true', alertsRaised: 'unprotected-gap stall', watchId: all[2].watchId });
    expect(rows[2]['target.taskDefinition']).toMatch(/search:2$/);
    expect(rows[1]).toMatchObject({ verdict: 'bad', failedTaskDefinition: expect.stringMatching(/web:4$/) });
    expect((await local.run(['history', '--csv', '--since', '1m'])).stdout).toMatch(
      /^completedAt,.*,statusReason,watchId,verdict,.*\n$/,
    );
  });

  test('an ambiguous name lists its candidates', async () => {
    expect(await local.run(['history', 'web'])).toEqual({
      code: 2,
      stdout: '',
      stderr: 'error: "web" is ambiguous. Name one of: prod/web, staging/web.\n',
    });
  });

  test('a reader that leaves early is no error', async () => {
    const { child, result } = local.start(['history', '--since', all[3].completedAt, '--until', all[0].completedAt]);
    child.stdout.destroy();
    expect(await result).toMatchObject({ code: 0, stderr: '' });
  });
});

test.each([
  ['history SEARCH --csv', 0, /prod,search/, /Taking SEARCH to be prod\/search/],
  ['history --cluster Staging', 0, /staging\/web/, /to be staging/],
  ['history --cluster stagign --json', 0, /^\[\]/, /Did you mean staging\?/],
  ['history --team shop --since 7d --json', 0, /^\[\]/, /has the team "shop". None has a team/],
  ['history prod/serach --json', 0, /^\[\]/, /Did you mean prod\/search\?/],
  ['history WEB', 2, /^$/, /ambiguous/],
  ['show serch', 1, /^$/, /Did you mean prod\/search\?/],
  ['show “Prod/Search”', 0, /Subject +prod\/search/, /to be prod\/search/],
  ['history --until yesterday --region US-EAST-1', 0, /prod\/web/, /^Until .* 23:59:59 UTC/],
  ['history --region us-east1', 2, /^$/, /Did you mean us-east-1\?/],
  ['doctor Prod/Search', 0, /./, /to be prod\/search/],
  ['backtest --cluster prd', 1, /^$/, /Did you mean prod\?/],
  ['wait prod/serach', 1, /^$/, /Did you mean prod\/search\?/],
  ['rollback Prod/Search --yes', 1, /^$/, /Did you mean prod\/search\?/],
])('as people type: %s', async (line, code, stdout, stderr) => {
  expect(await local.run(line.split(' '))).toEqual({
    code,
    stdout: expect.stringMatching(stdout),
    stderr: expect.stringMatching(stderr),
  });
});

describe('show', () => {
  test('suggests the deployment id that a slip is nearest to', async () => {
    const { deploymentId } = all[2];
    expect((await local.run(['show', `${deploymentId}0`])).stderr).toContain(`Did you mean ${deploymentId}?`);
  });

  test('tells the criteria, counts, alerts, causes and deliveries', async () => {
    const { stdout } = await local.run(['show', 'search']);
    const story = [
      /early success at 70%/,
      /New 7 of 10/,
      /stall open \(warning\)[^\n]*\[told [^\n]*sns/,
      /Cause: capacity/,
      /New 10 of 10/,
      /Closed: converged/,
    ];
    expect(stdout).toMatch(new RegExp(story.map(({ source }) => source).join('.*'), 's'));
    expect(stdout).not.toContain('handed to');
    expect((await json('show', 'search')).timeline).toContainEqual(
      expect.objectContaining({ entry: 'delivery', channel: 'sns' }),
    );
  });

  test("finds a watch by its ARN, the ARN's end, or its deployment id", async () => {
    const { watchId, deploymentId } = all[2];
    for (const id of [watchId, watchId.split('/').at(-1), deploymentId]) {
      expect((await json('show', id)).watch).toEqual(all[2]);
    }
  });

  test('finds a rollback by the id that failed, and says which way it went', async () => {
    const { failedDeploymentId, deploymentId } = all[1];
    expect((await json('show', failedDeploymentId)).timeline[0].text).toBe(
      `Deployment ${failedDeploymentId} was rolled back to ${deploymentId}.`,
    );
  });

  test('a rollback is bad, and names the revision that failed', async () => {
    const { stdout } = await local.run(['show', 'staging/web']);
    expect(stdout).toMatch(/Verdict +bad\n.*Rolled back +web:4 .*Restored +web:3 /s);
  });

  test('finds a watch by the id that its alert prints', async () => {
    const { alertId } = local.engine.published.find(({ attributes }) => attributes.subject === 'search').attributes;
    expect((await json('show', alertId)).watch).toEqual(all[2]);
  });

  test('takes the id that wait prints for the watch at that time', async () => {
    const [id] = /(?<=^Alert: +)\S+/m.exec((await local.run(['wait', 'prod/queue', '--stall-after', '1m'])).stdout);
    const { stdout, stderr } = await local.run(['show', id, '--json']);
    expect(JSON.parse(stdout).watch.watchId).toBe((await json('show', 'prod/queue')).watch.watchId);
    expect(stderr).toContain('wait makes its own');
    const older = await local.run(['show', id.replace(/\d{8}T/, '20200101T')]);
    expect([older.code, older.stderr]).toEqual([1, expect.stringContaining('Try "show prod/queue"')]);
  });

  test('says when nothing is recorded', async () => {
    const { code, stderr } = await local.run(['show', 'prod/nothing']);
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: No watch of "prod\/nothing".*\n$/)]);
  });
});

describe('status', () => {
  test('gives what is unfinished and alerting, and a healthy watchdog', async () => {
    const { alerts, watches, health } = await json('status');
    expect(alerts).toMatchObject([{ subject: 'prod/queue', kind: 'stall', cause: 'quota', muted: false }]);
    expect(watches).toMatchObject([{ subject: 'queue', counts: { targetReady: 4, desired: 5 } }]);
    expect(health).toMatchObject({ healthy: true, problems: [], notes: [] });
  });

  test('names the evidence that a watch goes on without', async () => {
    expect((await local.run(['status'])).stdout).toMatch(/Judged without .*\n {2}prod\/queue: target-health\n/);
  });

  test.each([0, -1])("each of the stack's own alarms makes it unhealthy (%i)", async (index) => {
    const alarm = local.ecs.alarms.byName.get(local.engine.alarms.at(index).name);
    alarm.fire();
    const { stdout } = await local.run(['status']);
    alarm.clear();
    expect(stdout).toMatch(/prod\/queue .* 4\/5.*not healthy/s);
    expect(stdout).toContain(alarm.description);
  });

  test('answers without access to CloudWatch, and says so', async () => {
    local.ecs.faults.deny('cloudwatch:DescribeAlarms', '1m');
    expect((await json('status')).health.notes).toEqual([expect.stringMatching(/not read. Access denied/)]);
  });
});

const put = (item) => putItem(local.engine, item);

test('records that were written with no verdict get the same one as they are read', async () => {
  for (const { verdict, verdictReason, ...item } of await watchesIn(local.engine)) await put(item);
  expect((await json('history', '--since', '7d')).map(({ verdict }) => verdict)).toEqual([
    undefined,
    'bad',
    'good',
    'good',
  ]);
  expect(named(await json('history', '--since', '7d', '--verdict', 'good'))).toEqual(['prod/search', 'prod/web']);
});

test('a follow-up is told apart from its deployment, and each names the other', async () => {
  const { watchId: followUpOf, deploymentId } = all[3];
  const { result, ...item } = (await watchesIn(local.engine)).find(({ watchId }) => watchId === followUpOf);
  const { completedAt } = all[2];
  const watchId = `${deploymentId}@${completedAt}`;
  await put({
    ...item,
    sk: `watch#${completedAt}#${watchId}`,
    month: completedAt.slice(0, 7),
    completedAt,
    watchId,
    followUpOf,
  });
  expect((await local.run(['history', 'prod/web'])).stdout).toMatch(/follow-up .*\n.*succeeded/);
  expect((await local.run(['show', 'prod/web'])).stdout).toMatch(
    new RegExp(`Follow-up of +${followUpOf.split('/').at(-1)}`),
  );
  expect((await local.run(['show', deploymentId])).stdout).toMatch(new RegExp(`Follow-ups +${watchId}`));
});

test('stored text becomes neither an escape nor a formula', async () => {
  const items = (await local.engine.scanTable()).filter(
    ({ pk, type }) => pk === 'service#staging/web' && ['watch', 'timeline'].includes(String(type)),
  );
  for (const item of items) {
    const spoilt =
      item.type === 'watch' ? { statusReason: HOSTILE, team: ' \t@SUM(1)' } : { text: HOSTILE, evidence: [HOSTILE] };
    await put({ ...item, ...spoilt });
  }
  const [text, asJson, csv] = await Promise.all(
    [['show'], ['show', '--json'], ['history', '--csv']].map((words) => local.run([...words, 'staging/web'])),
  );
  for (const { stdout } of [text, asJson, csv]) {
    expect(stdout).toContain('owned');
    expect(stdout).not.toMatch(ESCAPES);
  }
  expect(JSON.parse(asJson.stdout).watch.statusReason).toBe(HOSTILE);
  expect(parse(csv.stdout, { columns: true })).toMatchObject([
    { statusReason: expect.stringMatching(/^'=cmd/), team: "'@SUM(1)" },
  ]);
});

test('none of this scanned the table', () => {
  const reads = local.engine.calls.filter(({ caller, service }) => caller === 'outside' && service === 'dynamodb');
  expect(new Set(reads.map(({ operation }) => operation))).toEqual(new Set(['Query', 'GetItem', 'PutItem']));
});
