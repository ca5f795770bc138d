import { modelAlone } from './model-alone';

function balancer(spec = {}) {
  const model = modelAlone();
  const group = model.account.targetGroup({ name: 'web' });
  const traffic = model.account.traffic(group, { perMinute: 1000, jitter: 0, errors: 0, ...spec });
  const byBalancer = { LoadBalancer: group.balancer };
  const byGroup = { ...byBalancer, TargetGroup: group.arn.split(':').at(-1) };
  const read = (name, span, dimensions = byGroup) => model.metric('AWS/ApplicationELB', name, dimensions, span);
  return { ...model, group, traffic, byBalancer, read };
}

test('the newest minutes are absent or partial, and fill in later', () => {
  const { read, pass } = balancer();
  expect(read('RequestCount', '4m')).toEqual([500, 1000, 1000]);
  pass('30s');
  expect(read('RequestCount', '4m')).toEqual([250, 750, 1000, 1000]);
});

test('a minute with no errors has no point, and minutes are kept for 15 days', () => {
  const { read } = balancer();
  expect(read('HTTPCode_Target_5XX_Count', '1h')).toEqual([]);
  expect(read('RequestCount', '20d')).toHaveLength(15 * 24 * 60 - 1);
});

test('a hang is the balancer’s 5xx, which no group has', () => {
  const { read, traffic, byBalancer } = balancer({ clientErrors: 0 });
  traffic.change({ hangs: 0.3 }, { ago: '4m', for: '1m' });
  expect(read('HTTPCode_ELB_5XX_Count', '5m', byBalancer)).toEqual([300]);
  expect(read('HTTPCode_ELB_5XX_Count', '5m')).toEqual([]);
  expect(read('HTTPCode_Target_2XX_Count', '5m')).toEqual([500, 1000, 700, 1000]);
});
