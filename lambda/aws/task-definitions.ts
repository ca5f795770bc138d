/** Reads task definitions. No environment value is kept. */

import type {
  ContainerDefinition,
  DescribeTaskDefinitionResponse as Described,
  TaskDefinition,
} from '@aws-sdk/client-ecs';
import { known } from '../core/read';
import { COMMIT_LABELS, commitsIn, type Declared, isAgentImage } from '../service/commit';
import type { DefinitionFacts } from '../service/images';
import { type ContainerLogs, type ContainerRoles, newlyEnded } from '../service/observation';
import { needsContainerRoles } from '../service/reads';
import { logsOf } from '../signals/logs/streams';
import { queueVariablesIn } from '../signals/queue/variables';
import { imagesOf } from './images';
import { followedInProgress } from './ongoing-deployment';
import { ifCode, type Reader } from './reader';
import type { ServiceReadContext, ServiceSource } from './source';

/** This is how ECS says that a definition has been deleted. */
const DELETED = /^ClientException$/;

/** Gives nothing for a definition that has been deleted. */
export function describeDefinition(reader: Reader, arn: string, include?: ['TAGS']): Promise<Described | undefined> {
  return reader.call('ecs:DescribeTaskDefinition', { taskDefinition: arn, include }).catch(ifCode(DELETED, undefined));
}

export async function readContainerRoles(reader: Reader, arn: string | undefined): Promise<ContainerRoles> {
  if (!arn) return rolesOf([]);
  // AWS does not say whether the tags need a permission of their own, so a denied read is repeated without them.
  const tagged = await describeDefinition(reader, arn, ['TAGS']).catch(
    ifCode(/^AccessDeniedException$/, 'denied' as const),
  );
  const reply = tagged === 'denied' ? await describeDefinition(reader, arn) : tagged;
  // A deleted definition shows no health check, but its tasks still report their health.
  const roles = rolesOf(reply?.taskDefinition?.containerDefinitions ?? []);
  if (!reply) return roles;
  return {
    ...roles,
    declared: declaredIn(reply),
    queueVariables: queueVariablesIn(reply),
    memoryShare: memoryShareOf(reply.taskDefinition ?? {}),
  };
}

function declaredIn({ taskDefinition, tags }: Described): Declared | undefined {
  const containers = (taskDefinition?.containerDefinitions ?? []).flatMap(
    ({ name, image, essential, dockerLabels }) => {
      const commits = COMMIT_LABELS.flatMap((label) => commitsIn([{ key: 'commit', value: dockerLabels?.[label] }]));
      return name && image ? [{ container: name, image, essential: essential !== false, commits }] : [];
    },
  );
  return containers.length > 0 ? { containers, commits: commitsIn(tags) } : undefined;
}

/** What a rollback plan needs of a task definition. It holds no environment value. */
export async function readDefinitionFacts(reader: Reader, arn: string): Promise<DefinitionFacts> {
  const reply = await describeDefinition(reader, arn);
  if (!reply) return { arn, status: 'deleted', images: [], roleArns: [] };
  const { taskDefinitionArn, status, containerDefinitions, taskRoleArn, executionRoleArn } = reply.taskDefinition ?? {};
  return {
    arn: taskDefinitionArn ?? arn,
    status: status === 'ACTIVE' ? 'ACTIVE' : 'INACTIVE',
    images:
      containerDefinitions?.flatMap(({ name, image }) => (name && image ? [{ container: name, image }] : [])) ?? [],
    roleArns: [...new Set([taskRoleArn, executionRoleArn].flatMap((role) => role || []))],
  };
}

/** Without the fields that ECS adds. */
export function givenPartOf(taskDefinition: TaskDefinition): TaskDefinition {
  const {
    taskDefinitionArn: _arn,
    revision: _revision,
    status: _status,
    requiresAttributes: _attributes,
    compatibilities: _compatibilities,
    registeredAt: _registeredAt,
    registeredBy: _registeredBy,
    deregisteredAt: _deregisteredAt,
    deleteRequestedAt: _deleteRequestedAt,
    ...given
  } = taskDefinition;
  return given;
}

function containerLogs({ name = '', image = '', logConfiguration }: ContainerDefinition): ContainerLogs {
  return {
    ...logsOf(name, logConfiguration?.logDriver, logConfiguration?.options),
    isAgent: isAgentImage(image) || undefined,
  };
}

function rolesOf(containers: readonly ContainerDefinition[]): ContainerRoles {
  const names = (among: readonly ContainerDefinition[]): string[] => among.flatMap(({ name }) => name ?? []);
  const essentialFirst = [...containers].sort((a, b) => Number(a.essential === false) - Number(b.essential === false));
  return {
    healthChecked: containers.some(
      ({ essential, healthCheck }) => essential !== false && healthCheck && healthCheck.command?.[0] !== 'NONE',
    ),
    nonEssential: names(containers.filter(({ essential }) => essential === false)),
    restartable: names(containers.filter(({ restartPolicy }) => restartPolicy?.enabled)),
    logs: containers.length > 0 ? essentialFirst.map(containerLogs) : undefined,
    ports: containers.flatMap(({ portMappings = [] }) =>
      portMappings.map(({ name, appProtocol }) => ({ name, appProtocol })),
    ),
    images: imagesOf(containers.map(({ name, image }) => ({ containerName: name, image }))),
  };
}

export const containerRoles: ServiceSource<ContainerRoles> = {
  actions: ['ecs:DescribeTaskDefinition'],
  need: 'required',
  isWanted: (context) =>
    needsContainerRoles(context.state, context.found, newlyEnded(context.seen)) ||
    followedInProgress(context) !== undefined,
  read: (reader, { found }) => readContainerRoles(reader, found.primary?.taskDefinition),
};

/** A healthy deployment is the primary when it ends, so it never needs this read. */
function replacedDefinitions({ found, seen }: ServiceReadContext): (readonly [string, string])[] {
  return newlyEnded(seen).flatMap(({ result, failedId, target }) => {
    const id = result && (failedId ?? target?.id);
    const definition = id && id !== found.primary?.id && known(seen.revisions)?.[id]?.taskDefinition;
    return definition ? [[id, definition] as const] : [];
  });
}

export const replaced: ServiceSource<Record<string, Declared | undefined>> = {
  actions: ['ecs:DescribeTaskDefinition'],
  need: 'optional',
  isWanted: (context) => replacedDefinitions(context).length > 0,
  async read(reader, context) {
    const reads = replacedDefinitions(context).map(async ([id, arn]) => [
      id,
      (await readContainerRoles(reader, arn)).declared,
    ]);
    return Object.fromEntries(await Promise.all(reads));
  },
};

/** ECS divides by the soft limits where there are any. It may use the task's own limit instead, so the lower share is taken. */
function memoryShareOf({ memory, containerDefinitions: containers = [] }: TaskDefinition): number | undefined {
  const sumOf = (sizeOf: (each: ContainerDefinition) => number): number =>
    containers.reduce((sum, each) => sum + sizeOf(each), 0);
  const hard = Number(memory) || sumOf((each) => each.memory ?? Infinity);
  const isReserved = containers.some(
    (each) => each.memoryReservation && each.essential !== false && !isAgentImage(each.image ?? ''),
  );
  const reserved = isReserved ? sumOf((each) => each.memoryReservation ?? each.memory ?? 0) : hard;
  return hard > 0 && hard < Infinity ? reserved / hard : undefined;
}
