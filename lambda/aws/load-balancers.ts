/** What ECS's own replies say of target groups, and of how a balancer reaches a task. */

import type { Task as EcsTask, LoadBalancer, ServiceRevision } from '@aws-sdk/client-ecs';
import { shortName } from '../core/words';
import type { GroupUse, TaskNetwork } from '../service/observation';

export const RECORDED_LOAD_BALANCER = {
  targetGroupArn: 'string',
  containerName: 'string',
  containerPort: 'number',
  advancedConfiguration: { alternateTargetGroupArn: 'string' },
} as const;

/** A Classic Load Balancer has no target group, and is left out. */
export function groupsOf(loadBalancers: readonly LoadBalancer[] | undefined): GroupUse[] | undefined {
  return loadBalancers?.flatMap(({ targetGroupArn: arn, containerName, containerPort, advancedConfiguration }) => {
    const alternateArn = advancedConfiguration?.alternateTargetGroupArn;
    return arn ? [{ arn, alternateArn, container: containerName, port: containerPort }] : [];
  });
}

export function isAddress({ name }: { readonly name?: string }): boolean {
  return name === 'privateIPv4Address' || name === 'ipv6Address';
}

export function networkOf({ containers = [], attachments = [], containerInstanceArn }: EcsTask): TaskNetwork {
  const addresses = [
    ...containers
      .flatMap(({ networkInterfaces = [] }) => networkInterfaces)
      .flatMap(({ privateIpv4Address, ipv6Address }) => [privateIpv4Address, ipv6Address]),
    ...attachments.flatMap(({ details = [] }) => details.filter(isAddress).map(({ value }) => value)),
  ];
  return {
    addresses: [...new Set(addresses.flatMap((address) => address || []))],
    containerInstance: containerInstanceArn && shortName(containerInstanceArn),
    bindings: containers.flatMap(({ name, networkBindings = [] }) =>
      networkBindings.map(({ containerPort, hostPort }) => ({ container: name, port: containerPort, hostPort })),
    ),
  };
}

/** The target groups that ECS manages under ECS Gateway or in Express Mode. Deployments alternate between each pair. */
export function managedGroupsOf(revision: ServiceRevision | undefined): GroupUse[] | undefined {
  const { gatewayConnections = [], ingressPaths = [] } = revision?.ecsManagedResources ?? {};
  const pairs = [
    ...gatewayConnections
      .flatMap(({ resources }) => resources?.hostSharedAlb ?? [])
      .map((each) => [each.targetGroupArn, each.alternateTargetGroupArn]),
    ...ingressPaths.map(({ targetGroups = [] }) => targetGroups.map(({ arn }) => arn)),
  ];
  const groups = pairs.flatMap(([arn, alternateArn]) => (arn ? [{ arn, alternateArn }] : []));
  return groups.length > 0 ? groups : undefined;
}
