import { balancerStatistics } from '../../../sim/ecs/balancer-metrics';
import { balanced } from '../../../sim/scenarios/balanced';
import { STOP_FIRST } from '../../../sim/scenarios/openings';
import { modelAlone } from './model-alone';

test('while a service has no task, the balancer answers every request and the group counts none', () => {
  const { account, pass } = modelAlone();
  const web = balanced(account);
  const { home } = account.traffic(web, { jitter: 0 });
  const start = account.context.now();
  web.deploy({ ...STOP_FIRST, fates: { pendingFor: '2m' } });
  pass('10m');
  const sums = (name, dimensions) =>
    [-1, 0, 1, 2].map((minute) => balancerStatistics(account, name, dimensions)(start + minute * 60_000)?.Sum);
  const byBalancer = { LoadBalancer: home.balancer };
  const byGroup = { ...byBalancer, TargetGroup: home.arn.split(':').at(-1) };
  expect(sums('RequestCount', byGroup)).toEqual([900, undefined, undefined, 900]);
  expect(sums('HTTPCode_ELB_5XX_Count', byBalancer)).toEqual([undefined, 900, 900, undefined]);
});

test('behind ECS Gateway, only the revision’s managed resources name the group', () => {
  const { account, call, service } = modelAlone();
  balanced(account, { gateway: true });
  const { loadBalancers, currentServiceRevisions } = service();
  const serviceRevisionArns = [currentServiceRevisions[0].arn];
  const [revision] = call('DescribeServiceRevisions', { serviceRevisionArns }).serviceRevisions;
  expect([loadBalancers, revision.loadBalancers]).toEqual([[], []]);
  expect(revision.ecsManagedResources.gatewayConnections).toMatchObject([
    { resources: { hostSharedAlb: [{ targetGroupArn: account.targetGroups[0].arn }] } },
  ]);
});
