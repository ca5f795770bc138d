/** Reads container instances and their capacity providers. */

import type { ContainerInstance } from '@aws-sdk/client-ecs';
import type { ClusterObservation } from '../cluster/rules';
import type { Instance } from '../core/instance';
import { earliest, latest } from '../core/time';
import type { SubjectState } from '../core/watch';
import { clip, shortName } from '../core/words';
import { ifNotFound, type Reader } from './reader';
import type { DaemonSource, Source, SubjectSource } from './source';

/** `filter` is in ECS's cluster query language. */
export function listInstances(reader: Reader, cluster: string, filter?: string): Promise<string[]> {
  return reader.list('ecs:ListContainerInstances', { cluster, filter }, 'containerInstanceArns');
}

export async function readInstances(reader: Reader, cluster: string): Promise<Instance[]> {
  const instances = await reader.describe(
    'ecs:DescribeContainerInstances',
    { cluster, containerInstances: await listInstances(reader, cluster), include: ['CONTAINER_INSTANCE_HEALTH'] },
    'containerInstances',
    'containerInstanceArn',
  );
  return instances.filter(({ status }) => status !== 'INACTIVE').map(toInstance);
}

function toInstance(instance: ContainerInstance): Instance {
  const { overallStatus, details = [] } = instance.healthStatus ?? {};
  const failing = details.filter(({ status }) => status === 'IMPAIRED');
  const changesOf = (checks: typeof details): (number | undefined)[] =>
    checks.map(({ lastStatusChange }) => lastStatusChange?.getTime());
  return {
    id: shortName(instance.containerInstanceArn ?? ''),
    ec2Id: instance.ec2InstanceId,
    active: (instance.status ?? 'ACTIVE') === 'ACTIVE',
    provider: instance.capacityProviderName,
    registeredAt: instance.registeredAt?.getTime(),
    health: overallStatus === 'OK' ? 'ok' : overallStatus === 'IMPAIRED' || failing.length > 0 ? 'impaired' : undefined,
    impairedSince: earliest(changesOf(failing)),
    lastFailedAt: latest(changesOf(failing)),
    lastMendedAt: latest(changesOf(details.filter(({ status }) => status === 'OK'))),
    failedChecks: failing.map(({ type = 'A check', statusReason }) =>
      clip(`${type}: ${statusReason ?? 'IMPAIRED'}`, 200),
    ),
  };
}

const INSTANCE_ACTIONS = ['ecs:ListContainerInstances', 'ecs:DescribeContainerInstances'] as const;

export const clusterInstances: SubjectSource<SubjectState, ClusterObservation> = {
  actions: INSTANCE_ACTIONS,
  read: (reader, { subject }) =>
    readInstances(reader, subject.cluster).then((instances) => ({ instances }), ifNotFound(undefined)),
};

export const daemonInstances: DaemonSource<Instance[]> = {
  actions: INSTANCE_ACTIONS,
  need: 'required',
  read: (reader, { state }) => readInstances(reader, state.subject.cluster),
};

/** Only its capacity provider tells a Managed Instance from one on EC2. */
export const managedProviders: Source<SubjectState, ClusterObservation, string[]> = {
  actions: ['ecs:DescribeCapacityProviders'],
  need: 'required',
  isWanted: ({ found }) => providersOfImpaired(found.instances).length > 0,
  async read(reader, { found }) {
    const request = { capacityProviders: providersOfImpaired(found.instances) };
    const providers = await reader.describe('ecs:DescribeCapacityProviders', request, 'capacityProviders');
    return providers.flatMap(({ name, type, managedInstancesProvider }) =>
      name && (type === 'MANAGED_INSTANCES' || managedInstancesProvider) ? [name] : [],
    );
  },
};

function providersOfImpaired(instances: readonly Instance[]): string[] {
  return [
    ...new Set(instances.flatMap(({ health, provider }) => (health === 'impaired' && provider ? [provider] : []))),
  ];
}
