import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { AUTOMATIC_ROLLBACK_CHECKS } from '../../cli/doctor/automatic-rollback-checks';
import { BLIND_SPOT_CHECKS, SIGNAL_CHECKS } from '../../cli/doctor/blind-spot-checks';
import { CLUSTER_CHECKS, DAEMON_CHECKS } from '../../cli/doctor/host-checks';
import { ROLLBACK_CHECKS } from '../../cli/doctor/rollback';
import { SERVICE_CHECKS } from '../../cli/doctor/service-checks';
import { OWN_ALARM_CHECKS, REGION_CHECKS, SECRET_CHECKS, TOPIC_CHECKS } from '../../cli/doctor/stack-checks';
import type { Account } from '../../sim/ecs/account';
import type { Call } from '../../sim/engine';
import { doctorOn, IN_ECS, lines, listed, PAST, refusal } from './doctor-stage';
import { type ModelStage, modelStage } from './model-stage';

function buildBlindSpots(ecs: Account) {
  const tags = { 'watchdog:alarms': ecs.alarms.create('queue-age').name };
  const add = (name: string, spec: object) =>
    ecs.runningService({ name, cluster: 'dark', desired: 1, healthCheck: true, tags, ...spec });
  const loadBalancing = { groups: [ecs.targetGroup({ name: 'web' })] };
  add('web', { healthCheck: false, tags: {}, loadBalancing });
  const behind = (name: string, balancer?: 'network') => ({
    groups: [ecs.targetGroup({ name, balancer, balancerName: name })],
  });
  add('tcp', { loadBalancing: behind('tcp', 'network') });
  add('spared', { loadBalancing: behind('spared'), tags: { 'watchdog:traffic': 'off' } });
  add('measured', { tags: { ...tags, 'watchdog:traffic': 'off' } });
  add('unmeasured', { tags: {} });
  add('unprobed', { healthCheck: false });
  add('misspelt', { tags: { 'watchdog:alarms': 'queue-age queue-aeg' } });
  add('restarts', { restartPolicy: true });
  add('idle', { restartPolicy: true, desired: 0 });
  ecs.cluster('lit').containerInsights = true;
  add('counted', { restartPolicy: true, cluster: 'lit' });
}

/** Every optional signal has the same two checks, and those of traffic stand for the rest. */
async function blindSpotsOn(stage: ModelStage) {
  const answer = await doctorOn(stage);
  const ofOtherSignals = SIGNAL_CHECKS.map(({ id }) => id).filter((id) => !id.startsWith('traffic-'));
  return { ...answer, findings: answer.findings.filter(({ id }) => !ofOtherSignals.includes(id)) };
}

let local: ModelStage;
const refuse = (test: (call: Call) => boolean, code?: string) =>
  local.interceptors.add({ before: (call) => (test(call) ? refusal(code) : undefined) });
const doctor = (...args: string[]) => doctorOn(local, ...args);

beforeEach(async () => {
  local = await modelStage([PAST]);
});

test.each([
  ['sound', []],
  ['prod/bare', ['prod/bare no-breaker-or-alarms']],
  ['daemon:logs', ['daemon:hosts/logs daemon-missing']],
])('looks at %s alone, with no stack', async (name, expected) => {
  const answer = await doctor(name);
  expect(listed(answer)).toEqual(expected);
  expect(answer.notes).toEqual([expect.stringContaining('There is no stack EcsWatchdog in us-east-1')]);
});

test('takes a denied DescribeStacks as a note, and a Region without daemons in silence', async () => {
  refuse(({ service }) => service === 'cloudformation', 'AccessDenied');
  refuse(({ operation }) => operation === 'ListDaemons', 'UnsupportedFeatureException');
  const answer = await doctor();
  expect(listed(answer)).toEqual(IN_ECS.filter((line) => !line.startsWith('daemon:')));
  expect(answer).toMatchObject({ unchecked: [], notes: [expect.stringContaining('could not be read')] });
});

test('goes on past an unreadable cluster and denied side reads, and draws nothing from them', async () => {
  const side = ['DescribeAlarms', 'DescribeTaskDefinition', 'ListTasks', 'ListServiceDeployments'];
  refuse(({ operation, input }) => side.includes(operation) || input.cluster === 'legacy');
  const answer = await doctor();
  expect(listed(answer)).toEqual(IN_ECS.filter((line) => /agent|bake|bare|tagged|small/.test(line)));
  expect(answer.unchecked).toContainEqual(
    expect.objectContaining({ subject: 'cluster:legacy', action: 'ecs:ListServices', reason: 'denied' }),
  );
  const { stdout } = await local.run(['doctor', 'prod/blind']);
  expect(stdout).toMatch(
    /\nCould not check prod\/blind: ecs:DescribeTaskDefinition .*3 findings in what could be read/s,
  );
});

test('tells what the watchdog cannot see of each service', async () => {
  const dark = await modelStage();
  buildBlindSpots(dark.ecs);
  const { findings, unchecked, traffic, signals } = await blindSpotsOn(dark);
  expect(lines(findings)).toEqual([
    'dark/misspelt tagged-alarm-missing',
    'dark/restarts restarts-unseen',
    'dark/spared traffic-off',
    'dark/tcp traffic-without-alb',
    'dark/unmeasured worker-without-alarms',
    'dark/unprobed no-health-signal',
  ]);
  expect(findings[0]?.problem).toMatch(/alert: queue-aeg\.$/);
  expect(findings[1]?.commands).toEqual([expect.stringMatching(/update-cluster-settings .*--cluster dark /)]);
  expect(findings[2]?.commands).toEqual([
    expect.stringMatching(/untag-resource .*dark\/spared --tag-keys watchdog:traffic$/),
  ]);
  expect(traffic.filter(({ status }) => status !== 'no-alb')).toEqual([
    { subject: 'dark/spared', status: 'off' },
    { subject: 'dark/web', status: 'judged' },
  ]);
  expect(signals).toEqual(
    expect.arrayContaining([
      { signal: 'traffic', subject: 'dark/spared', status: 'off' },
      { signal: 'traffic', subject: 'dark/tcp', status: 'nothing-to-judge' },
      { signal: 'traffic', subject: 'dark/web', status: 'judged' },
    ]),
  );
  const { stdout } = await dark.run(['doctor', 'dark/web']);
  expect(stdout).toContain('Traffic can be judged: dark/web.');
  expect(unchecked).toEqual([]);
});

test('is complete, and warns of nothing more, under a role that cannot read optional evidence', async () => {
  const dark = await modelStage();
  buildBlindSpots(dark.ecs);
  for (const action of ['elasticloadbalancing:DescribeTargetHealth', 'cloudwatch:GetMetricData'])
    dark.ecs.faults.deny(action, '1h');
  const { findings, unchecked } = await blindSpotsOn(dark);
  expect(lines(findings.filter(({ severity }) => severity === 'info'))).toEqual([
    'dark/restarts metrics-unreadable',
    'dark/spared target-health-unreadable',
    'dark/spared traffic-off',
    'dark/tcp target-health-unreadable',
    'dark/tcp traffic-without-alb',
    'dark/unmeasured worker-without-alarms',
    'dark/unprobed no-health-signal',
    'dark/web target-health-unreadable',
    'dark/web traffic-unreadable',
    'lit/counted metrics-unreadable',
  ]);
  expect(findings.at(-1)?.fix).toContain('Allow cloudwatch:GetMetricData');
  expect(unchecked).toEqual([]);
});

test.each([
  [[], /^error: Access denied: ecs:ListClusters .*\n$/, 1],
  [['prod/absent'], /^error: There is no service absent .*\n$/, 1],
  [['--regions', 'europe'], /^error: .*a Region, like us-east-1.*\n$/, 2],
])('fails in one line: %j', async (args, line, code) => {
  refuse(({ operation }) => operation === 'ListClusters');
  expect(await local.run(['doctor', ...args])).toEqual({ code, stdout: '', stderr: expect.stringMatching(line) });
});

test('pages through a large cluster', async () => {
  const large = await modelStage();
  for (let n = 0; n < 205; n++) large.ecs.runningService({ name: `s${n}`, desired: 0, shortArn: n === 204 });
  const answer = await doctorOn(large);
  expect(listed(answer)).toEqual(['prod/s204 short-arn']);
  expect(answer).toMatchObject({ checked: { services: 205 }, unchecked: [] });
});

test('the docs list every check', () => {
  const page = readFileSync(join(__dirname, '../../docs/cli.md'), 'utf8');
  const checks = [
    ...SERVICE_CHECKS,
    ...BLIND_SPOT_CHECKS,
    ...DAEMON_CHECKS,
    ...CLUSTER_CHECKS,
    ...TOPIC_CHECKS,
    ...SECRET_CHECKS,
    ...OWN_ALARM_CHECKS,
    ...REGION_CHECKS,
    ...ROLLBACK_CHECKS,
    ...AUTOMATIC_ROLLBACK_CHECKS,
  ];
  expect(checks.filter(({ id, severity }) => !page.includes(`| \`${id}\` | ${severity}`))).toEqual([]);
});
