import { settingsFromContext } from '../../lib/settings/from-context';
import { settingsFromProps } from '../../lib/settings/from-props';
import { runtimeSettings } from '../../lib/settings/to-runtime';
import { eventRulesOf, handedOver, permissionsOf, templateWith } from './synthesize';

const readsOf = (template, role) =>
  new Set(permissionsOf(template, role).flatMap((line) => /^(?:ecs|cloudwatch):(\w+)/.exec(line)?.[1] ?? []));

const INSTANCE_READS = ['ListContainerInstances', 'DescribeContainerInstances', 'ListTagsForResource'];

test.each([
  {
    kept: 'daemons',
    props: { services: false, instances: false },
    off: ['services', 'taskSets', 'instances'],
    rules: ['DaemonRolloutEnded', 'DaemonStartImpaired'],
    listings: ['ListClusters', 'ListDaemons'],
    reads: [
      'DescribeDaemon',
      'ListDaemonDeployments',
      'DescribeDaemonDeployments',
      'DescribeDaemonRevisions',
      'ListTasks',
      'DescribeTasks',
      ...INSTANCE_READS,
    ],
  },
  {
    kept: 'instances',
    props: { services: false, taskSets: true, daemons: false },
    off: ['services', 'taskSets', 'daemons'],
    rules: ['InstanceImpaired'],
    listings: ['ListClusters'],
    reads: [...INSTANCE_READS, 'DescribeCapacityProviders'],
  },
])(
  'a stack for $kept alone has only their rules and reads, and tells its handlers',
  ({ props, off, rules, reads, listings }) => {
    const template = templateWith(props);
    expect(Object.keys(eventRulesOf(template))).toEqual(rules);
    expect(readsOf(template, 'IngestRole')).toEqual(new Set());
    expect(readsOf(template, 'OpenRole')).toEqual(new Set());
    expect(readsOf(template, 'CheckRole')).toEqual(new Set(reads));
    expect(readsOf(template, 'SweepRole')).toEqual(new Set([...reads, ...listings]));
    expect(handedOver(template).map(({ scope }) => scope.off)).toEqual([off, off, off, off]);
  },
);

test('a stack for services alone has only their rules, and reads instances only to find a task’s target', () => {
  const template = templateWith({ taskSets: false, daemons: false, instances: false });
  expect(Object.keys(eventRulesOf(template))).toEqual([
    'DeploymentEnded',
    'TaskStopped',
    'PlacementFailed',
    'AlarmFired',
    'ServiceDeployed',
  ]);
  const check = [...readsOf(template, 'CheckRole')];
  expect(check).toEqual(expect.arrayContaining(['ListTasks', 'DescribeTasks', 'DescribeAlarms']));
  expect(check.filter((read) => /Daemon|Instance|Capacity/.test(read))).toEqual(['DescribeContainerInstances']);
  expect(readsOf(template, 'SweepRole')).toEqual(
    new Set(['ListClusters', 'ListServices', 'DescribeServices', 'ListTagsForResource', 'ListServiceDeployments']),
  );
});

test('a switch is read as people type it', () => {
  const { props } = settingsFromContext({ 'watchdog:tasksets': ' No ', 'watchdog:daemons': 'ON' });
  expect(runtimeSettings(settingsFromProps(props, 'us-east-1')).scope.off).toEqual(['taskSets']);
});

test('a stack that would watch nothing is refused, even with task sets left on', () => {
  const context = { 'watchdog:services': 'off', 'watchdog:daemons': 'no', 'watchdog:instances': false };
  expect(() => settingsFromContext(context)).toThrow(
    'watchdog:services, watchdog:daemons and watchdog:instances are all off',
  );
});
