/** Reads the health of a revision's load balancer targets. */

import type { ServiceRevision } from '@aws-sdk/client-ecs';
import type { TargetHealthDescription } from '@aws-sdk/client-elastic-load-balancing-v2';
import { known } from '../core/read';
import { clip, shortName } from '../core/words';
import {
  type BalancedRevision,
  configuredGroups,
  isBalanced,
  revisionToReadHealthOf,
} from '../service/counts/balancer';
import { arnsOf } from '../service/counts/target-health';
import type { GroupUse, Service, Target, TargetHealth, Task } from '../service/observation';
import { managedGroupsOf } from './load-balancers';
import { followedInProgress } from './ongoing-deployment';
import { ifNotFound, type Reader } from './reader';
import { describeRevisions } from './revisions';
import type { ServiceSource } from './source';

async function readTargetHealth(
  reader: Reader,
  cluster: string,
  service: Service,
  revision: BalancedRevision,
  tasks: readonly Task[],
): Promise<TargetHealth> {
  const groups = await resolveGroups(reader, revision.groups ?? configuredGroups(service, revision.id), revision.arn);
  const read = [...new Set(groups.flatMap(arnsOf))].map(async (arn) => {
    const found = await readTargets(reader, arn);
    return found ? [[arn, found] as const] : [];
  });
  const targets = Object.fromEntries((await Promise.all(read)).flat());
  const namesInstances = Object.values(targets).some((each) => each.some(({ id }) => id.startsWith('i-')));
  const instanceIds = namesInstances ? await readInstanceIds(reader, cluster, tasks) : {};
  return { revisionId: revision.id, groups, targets, instanceIds };
}

/** Gives nothing for a group that has been deleted. */
export async function readTargets(reader: Reader, TargetGroupArn: string): Promise<Target[] | undefined> {
  const reply = await reader
    .call('elasticloadbalancing:DescribeTargetHealth', { TargetGroupArn })
    .catch(ifNotFound(undefined));
  return reply && (reply.TargetHealthDescriptions ?? []).flatMap(toTarget);
}

function toTarget({ Target: target, TargetHealth: health }: TargetHealthDescription): Target[] {
  if (!target?.Id) return [];
  const { State, Reason, Description } = health ?? {};
  const says = clip([State, Reason, Description].filter(Boolean).join(', '), 300);
  return [{ id: target.Id, port: target.Port, status: statusOf(State, Reason), says }];
}

function statusOf(state: string | undefined, reason: string | undefined): Target['status'] {
  if (state === undefined || (state === 'unavailable' && reason === 'Elb.InternalError')) return 'unknown';
  if (state === 'healthy' || state === 'unavailable') return 'serving';
  return state.endsWith('draining') ? 'leaving' : 'not-serving';
}

/** Under blue/green and in Express Mode, only the revision tells which group it uses. If it does not, both are read. */
export async function resolveGroups(
  reader: Reader,
  configured: readonly GroupUse[],
  arn: string | undefined,
): Promise<readonly GroupUse[]> {
  if (!arn || (configured.length > 0 && !configured.some(({ alternateArn }) => alternateArn))) return configured;
  const [revision] = await describeRevisions(reader, [arn]).catch(ifNotFound([]));
  return groupsUsedBy(revision, configured);
}

export function groupsUsedBy(revision: ServiceRevision | undefined, named: readonly GroupUse[]): GroupUse[] {
  const configured = named.length > 0 ? named : (managedGroupsOf(revision) ?? []);
  const { loadBalancers = [] } = revision?.resolvedConfiguration ?? {};
  const resolved = loadBalancers.flatMap(({ targetGroupArn }) => targetGroupArn ?? []);
  if (configured.length === 0) return resolved.map((each) => ({ arn: each }));
  return configured.map((use) => {
    const [used, ...others] = arnsOf(use).filter((each) => resolved.includes(each));
    return used && others.length === 0 ? { ...use, arn: used, alternateArn: undefined } : use;
  });
}

async function readInstanceIds(
  reader: Reader,
  cluster: string,
  tasks: readonly Task[],
): Promise<Record<string, string>> {
  const hosts = tasks.flatMap(({ network }) => (network?.addresses.length ? [] : (network?.containerInstance ?? [])));
  const request = { cluster, containerInstances: [...new Set(hosts)] };
  const instances = await reader.describe('ecs:DescribeContainerInstances', request, 'containerInstances');
  return Object.fromEntries(
    instances.flatMap(({ containerInstanceArn: arn, ec2InstanceId: id }) => (arn && id ? [[shortName(arn), id]] : [])),
  );
}

export const targetHealth: ServiceSource<TargetHealth | undefined> = {
  actions: [
    'elasticloadbalancing:DescribeTargetHealth',
    'ecs:DescribeServiceRevisions',
    'ecs:DescribeContainerInstances',
  ],
  need: 'optional',
  dependsOn: 'tasks',
  async read(reader, context) {
    const { state, found, seen } = context;
    const rollingOut = followedInProgress(context)?.revision;
    const revision =
      revisionToReadHealthOf(state, found, seen) ??
      (rollingOut && isBalanced(found, rollingOut.id) ? { id: rollingOut.id } : undefined);
    return revision && readTargetHealth(reader, state.subject.cluster, found, revision, known(seen.tasks) ?? []);
  },
};
