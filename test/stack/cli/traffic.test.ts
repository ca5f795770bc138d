import { parse } from 'csv-parse/sync';
import { DEFAULT_START } from '../../../sim/defaults';
import type { Past } from '../../../sim/serve';
import { sharedStage } from '../../cli/stage';

const PAST: Past = {
  lasts: '40m',
  *story(ecs) {
    const groups = [ecs.targetGroup({ name: 'cart' })];
    const cart = ecs.runningService({ name: 'cart', desired: 2, loadBalancing: { groups } });
    const traffic = ecs.traffic(cart, { perMinute: 1200, jitter: 0, errors: 0 });
    ecs.context.trail.startLogging();
    yield cart.deploy({ image: 'registry.example/cart:9f31c2e', by: { sourceIdentity: '\u001b[2J\n",=1' } });
    // It keeps the watch open until CloudWatch has the series' last minute, at whatever second of a minute T falls.
    traffic.change({ errors: 0.3 }, { for: '28m' });
  },
};

const local = sharedStage({ pasts: [PAST], now: DEFAULT_START });

test('show prints both sides of a regression', async () => {
  const { stdout } = await local.run(['show', 'prod/cart']);
  expect(stdout).toMatch(/Traffic +More requests failed .*target group cart/);
  expect(stdout).toMatch(/\nBefore +1,200 +0\.0% +100 ms +180 ms\nRegression +1,200 +30\.0% /);
});

test('show and the CSV give the image, the commit and the caller, whose name stays text', async () => {
  const image = /registry\.example\/cart:9f31c2e@sha256:[\da-f]{64}/;
  const { stdout } = await local.run(['show', 'cart']);
  expect(stdout).toMatch(image);
  expect(stdout).toMatch(/\nCommit +9f31c2e\nDeployed by +role\/deploy \( \[2J ",=1\)\n/);
  const [row] = parse((await local.run(['history', '--csv', '--since', '1d'])).stdout, { columns: true });
  expect(row).toMatchObject({
    images: expect.stringMatching(image),
    commit: '9f31c2e',
    deployedBy: 'role/deploy ( [2J ",=1)',
  });
});

test('the CSV ends with the result', async () => {
  const [header, row] = parse((await local.run(['history', '--csv', '--since', '1d'])).stdout);
  const at = header.indexOf('stuck') + 1;
  expect([header.slice(at, at + 2), row.slice(at, at + 2)]).toEqual([
    ['traffic.result', 'traffic.cause'],
    ['regressed', 'errors'],
  ]);
});

test('the record has a small series, and events have none', async () => {
  const { series } = JSON.parse((await local.run(['show', 'prod/cart', '--json'])).stdout).watch.traffic;
  expect(series.requests).toHaveLength(50);
  expect(JSON.stringify(series).length).toBeLessThan(1000);
  const traffic = local.engine.busEvents.find((event) => event['detail-type'] === 'Watch Closed')?.detail.traffic;
  expect(traffic.result).toBe('regressed');
  expect(traffic).not.toHaveProperty('series');
});
