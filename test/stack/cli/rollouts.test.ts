import { readFileSync } from 'node:fs';
import { parse } from 'csv-parse/sync';
import { DEFAULT_START } from '../../../sim/defaults';
import type { Account } from '../../../sim/ecs/account';
import type { Past } from '../../../sim/serve';
import { thisMoment } from '../../../sim/story';
import { jsonFrom, sharedStage } from '../../cli/stage';

function serving(ecs: Account, name: string) {
  const group = (colour: string) => ecs.targetGroup({ name: `${name}-${colour}`, balancerName: name });
  const loadBalancing = { groups: [group('blue')], alternate: group('green') };
  const service = ecs.runningService({ name, desired: 2, loadBalancing });
  const deploy = (bake: string) => service.deploy({ traffic: { strategy: 'BLUE_GREEN', bake } });
  return { deploy, traffic: ecs.traffic(service) };
}

const PAST: Past = {
  lasts: '40m',
  *story(ecs) {
    const names = ['well', 'baking', 'failing', 'ended', 'earlier', 'unblamed'];
    const [well, baking, failing, ended, earlier, unblamed] = names.map((name) => serving(ecs, name));
    earlier.traffic.change({ errors: 0.3 }, { ago: '5m', anyImage: true });
    ecs.runningService({ name: 'worker', desired: 2 }).deploy();
    for (const each of [well, earlier]) each.deploy('1m');
    for (const each of [baking, failing]) each.deploy('3h');
    ended.deploy('10m');
    yield thisMoment(ecs);
    yield '2m';
    failing.traffic.change({ errors: 0.5 });
    ended.traffic.change({ errors: 0.5 }, { for: '12m' });
    yield '28m';
    unblamed.traffic.change({ errors: 0.3 }, { ago: '5m', anyImage: true });
    unblamed.deploy('1m');
  },
};

const local = sharedStage({ pasts: [PAST], now: DEFAULT_START });

const printed = async (...args: string[]) => (await local.run(args)).stdout;

test('status shows the rollouts that are followed, with or without an alert', async () => {
  const { rollouts, health } = await jsonFrom(local, 'status');
  expect(rollouts.map(({ subject }) => subject).sort()).toEqual(['prod/baking', 'prod/failing']);
  expect(health.healthy).toBe(true);
  const text = await printed('status');
  expect(text).toMatch(/\nprod\/failing +in-rollout +- .*\nROLLING OUT .*\nprod\/baking +\d+ minutes ago/s);
  expect(text).not.toContain('stuck');
});

test('history, its CSV and show say what proved a deployment', async () => {
  expect(await printed('history', 'well')).toContain('good (traffic)');
  expect(await printed('show', 'well')).toMatch(/\nProven by +traffic\n/);
  const [header, ...rows] = parse(await printed('history', '--csv', '--since', '1d'));
  const endOf = (name: string) => rows.find((row) => row[3] === name).slice(-4);
  expect([header.slice(-4), ...['well', 'worker', 'earlier'].map(endOf)]).toEqual([
    ['soaked', 'provenBy', 'newErrors', 'signals'],
    ['true', 'traffic', '', 'traffic:normal:'],
    ['true', '', '', ''],
    ['', '', '', 'traffic:regressed:errors'],
  ]);
});

test('an open watch is not read as bad for an alert that blames no deployment', async () => {
  const { watch } = await jsonFrom(local, 'show', 'unblamed');
  expect([watch.result, watch.alertsRaised, watch.verdict]).toEqual(['succeeded', ['traffic-regression'], undefined]);
});

test("show leads from a deployment to its rollout's alerts", async () => {
  const [, id] = /\nRollout alerts +(\S+)/.exec(await printed('show', 'ended'));
  expect(await printed('show', id)).toMatch(/Result +in-rollout.*was in progress.*traffic-regression open/s);
  expect(await printed('show', 'well')).not.toContain('Rollout alerts');
});

test('the report counts no rollout as a deployment, and no unproven one under an alert as well', async () => {
  const figures = await jsonFrom(local, 'report', '--since', '1d');
  expect(Object.fromEntries(figures.map((each) => [each.subject, each]))).toMatchObject({
    failing: { watches: 1, deployments: 0 },
    ended: { watches: 2, deployments: 1, bad: 1 },
    well: { changeFailureRate: 0, provenShare: 1 },
    worker: { unproven: 1, changeFailureRate: 0, provenShare: 0 },
    earlier: { unproven: 1, changeFailureRate: null },
  });
});

test("the manual's rules release each deployment once, and never for a rollout's episode", () => {
  const events = readFileSync('docs/reference.md', 'utf8').split('\n## Events\n')[1];
  const patterns = [...events.matchAll(/```json\n([^`]+)```/g)];
  const released = patterns.map(([, text]) => {
    const { 'detail-type': types, detail } = JSON.parse(text);
    const { cluster: _cluster, subject: _subject, ...fields } = detail;
    return local.engine.busEvents
      .filter((event) => types.includes(event['detail-type']))
      .filter(({ detail }) => Object.entries(fields).every(([name, values]) => values.includes(detail[name])))
      .map(({ detail }) => [detail.subject, ...(detail.provenBy ?? [])].join(' '))
      .sort();
  });
  expect(released).toEqual([
    ['earlier', 'ended', 'unblamed', 'well', 'worker'],
    ['well traffic', 'worker'],
  ]);
});
