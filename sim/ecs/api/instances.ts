import type {
  ContainerInstance,
  DescribeCapacityProvidersResponse,
  DescribeContainerInstancesResponse,
  ListContainerInstancesResponse,
} from '@aws-sdk/client-ecs';
import * as z from 'zod';
import type { Account } from '../account';
import type { Instance } from '../instance';
import { operation } from './endpoint';
import { CLUSTER_RESOURCE_READS } from './limits';
import { batchOf, clusterOf, clusterReference, lookUp, nameOf, page, pageSize, pageToken } from './request';

const isConnected = ({ status, checks }: Instance): boolean =>
  status !== 'INACTIVE' && checks.get('AGENT_CONNECTIVITY')?.status === 'OK';

function describeInstance(instance: Instance, withHealth: boolean): ContainerInstance {
  return {
    containerInstanceArn: instance.arn,
    ec2InstanceId: instance.ec2InstanceId,
    capacityProviderName: instance.provider.name,
    status: instance.status,
    registeredAt: new Date(instance.registeredAt),
    agentConnected: isConnected(instance),
    runningTasksCount: instance.tasks.filter(({ phase }) => phase === 'running').length,
    healthStatus: withHealth ? { overallStatus: instance.health, details: [...instance.checks.values()] } : undefined,
  };
}

const instanceArnOf = (account: Account, cluster: string, reference: string): string =>
  account.context.arn(`container-instance/${nameOf(cluster)}/${nameOf(reference)}`);

export const ListContainerInstances = operation({
  limit: CLUSTER_RESOURCE_READS,
  input: z.strictObject({
    cluster: clusterReference,
    status: z.enum(['ACTIVE', 'DRAINING', 'REGISTERING', 'DEREGISTERING', 'REGISTRATION_FAILED']).optional(),
    /** The one expression of the cluster query language that is modelled. */
    filter: z.literal('agentConnected == false').optional(),
    maxResults: pageSize(100),
    nextToken: pageToken,
  }),
  resources: (account, input) => [account.context.arn(`cluster/${nameOf(input.cluster)}`)],
  reply(account, input): ListContainerInstancesResponse {
    const matching = clusterOf(account, input.cluster)
      .instances.filter(({ status }) => (input.status ? status === input.status : status !== 'INACTIVE'))
      .filter((instance) => !input.filter || !isConnected(instance));
    const { items, nextToken } = page(matching, input.maxResults, input.nextToken);
    return { containerInstanceArns: items.map(({ arn }) => arn), nextToken };
  },
});

export const DescribeContainerInstances = operation({
  limit: CLUSTER_RESOURCE_READS,
  input: z.strictObject({
    cluster: clusterReference,
    containerInstances: batchOf(100),
    include: z.array(z.enum(['CONTAINER_INSTANCE_HEALTH', 'TAGS'])).default([]),
  }),
  resources: (account, input) => input.containerInstances.map((each) => instanceArnOf(account, input.cluster, each)),
  reply(account, input): DescribeContainerInstancesResponse {
    const { instances } = clusterOf(account, input.cluster);
    const { found, failures } = lookUp(
      input.containerInstances,
      (reference) => instances.find(({ id }) => id === nameOf(reference)),
      (reference) => instanceArnOf(account, input.cluster, reference),
    );
    const withHealth = input.include.includes('CONTAINER_INSTANCE_HEALTH');
    return { containerInstances: found.map((instance) => describeInstance(instance, withHealth)), failures };
  },
});

export const DescribeCapacityProviders = operation({
  limit: { burst: 50, refillPerSecond: 20 },
  input: z.strictObject({ cluster: z.string().optional(), capacityProviders: batchOf(100) }),
  resources: (account, input) =>
    input.capacityProviders.map((each) => account.context.arn(`capacity-provider/${nameOf(each)}`)),
  reply(account, input): DescribeCapacityProvidersResponse {
    const clusters = input.cluster ? [clusterOf(account, input.cluster)] : [...account.clusters.values()];
    const providers = clusters.flatMap((cluster) => cluster.providers);
    const { found, failures } = lookUp(input.capacityProviders, (reference) =>
      providers.find(({ name }) => name === nameOf(reference)),
    );
    return {
      capacityProviders: found.map(({ arn, name, type }) => ({
        capacityProviderArn: arn,
        name,
        type,
        status: 'ACTIVE',
      })),
      failures,
    };
  },
});
