import type { SubjectKind } from '../lambda/core/settings/scope';

/**
 * The resource types of each read, from the Service Authorization Reference. One with none is allowed on `*`: it takes no
 * resource or, for ListTasks, a container instance, which a listing by service or daemon does not have.
 */
export const RESOURCE_TYPES = {
  DescribeCapacityProviders: ['capacity-provider'],
  DescribeContainerInstances: ['container-instance'],
  DescribeDaemon: ['daemon'],
  DescribeDaemonDeployments: ['daemon', 'daemon-deployment'],
  DescribeDaemonRevisions: ['daemon', 'daemon-revision'],
  DescribeServiceDeployments: ['service', 'service-deployment'],
  DescribeServiceRevisions: ['service', 'service-revision'],
  DescribeServices: ['service'],
  DescribeTaskDefinition: [],
  DescribeTasks: ['task'],
  GetTaskProtection: ['task'],
  ListClusters: [],
  ListContainerInstances: ['cluster'],
  ListDaemonDeployments: ['daemon'],
  ListDaemons: [],
  ListServiceDeployments: ['service'],
  ListServices: [],
  ListTagsForResource: ['service'],
  ListTasks: [],
} as const satisfies Record<string, readonly string[]>;

type Read = keyof typeof RESOURCE_TYPES;

export type EcsReader = 'open' | 'check' | 'sweep';

/** AWS does not say whether `include: ['TAGS']` needs ListTagsForResource, and a refusal would blind every watch. */
const SERVICE: readonly Read[] = ['DescribeServices', 'ListTagsForResource'];
const TASKS: readonly Read[] = ['ListTasks', 'DescribeTasks'];
const CONTAINER_INSTANCES: readonly Read[] = ['ListContainerInstances', 'DescribeContainerInstances'];
const INSTANCES: readonly Read[] = [...CONTAINER_INSTANCES, 'DescribeCapacityProviders'];
const DAEMONS: readonly Read[] = [
  'ListDaemons',
  'DescribeDaemon',
  'ListDaemonDeployments',
  'DescribeDaemonDeployments',
  'DescribeDaemonRevisions',
  ...TASKS,
  ...CONTAINER_INSTANCES,
];

const READS: Readonly<Record<SubjectKind, Readonly<Partial<Record<EcsReader, readonly Read[]>>>>> = {
  services: {
    open: [...SERVICE, 'ListClusters'],
    check: [
      ...SERVICE,
      ...TASKS,
      'ListServiceDeployments',
      'DescribeServiceDeployments',
      'DescribeServiceRevisions',
      'DescribeTaskDefinition',
      'GetTaskProtection',
    ],
    sweep: [...SERVICE, 'ListClusters', 'ListServices', 'ListServiceDeployments'],
  },
  // DescribeServices returns a service's task sets.
  taskSets: {},
  daemons: { check: DAEMONS, sweep: [...DAEMONS, 'ListClusters'] },
  instances: { check: INSTANCES, sweep: [...INSTANCES, 'ListClusters'] },
};

export function ecsReads(reader: EcsReader, kinds: readonly SubjectKind[]): Read[] {
  return [...new Set(kinds.flatMap((kind) => READS[kind][reader] ?? []))];
}
