import {
  DescribeServiceDeploymentsCommand,
  DescribeServiceRevisionsCommand,
  ListServiceDeploymentsCommand,
  type ServiceDeployment,
  type ServiceDeploymentBrief,
  type ServiceDeploymentStatus,
  type ServiceRevisionSummary,
} from '@aws-sdk/client-ecs';
import { recordsToDescribe } from '../../core/service/history';
import type {
  DeploymentHistory,
  DeploymentSummary,
  EndedDeployment,
  FrozenRevision,
} from '../../core/service/observation';
import type { ServiceMemory } from '../../core/service/state';
import type { Subject } from '../../core/subject';
import type { Result } from '../../core/watch';
import { clip } from '../../core/words';
import { deploymentIdOf } from '../arn';
import { ReadError } from '../reader';
import type { EcsSource } from '../sources';
import { alarmNamesOf, criteriaOf } from './describe';

/** Exhaustive, so that a status added to the SDK fails the build. `ROLLBACK_REQUESTED` can still end as `SUCCESSFUL`. */
export const PHASE: Readonly<Record<ServiceDeploymentStatus, DeploymentSummary['phase']>> = {
  PENDING: 'ongoing',
  IN_PROGRESS: 'ongoing',
  STOP_REQUESTED: 'ongoing',
  ROLLBACK_REQUESTED: 'ongoing',
  ROLLBACK_IN_PROGRESS: 'ongoing',
  SUCCESSFUL: 'succeeded',
  STOPPED: 'unsuccessful',
  ROLLBACK_SUCCESSFUL: 'unsuccessful',
  ROLLBACK_FAILED: 'unsuccessful',
};

/** Where ECS keeps no records, there are none to list. */
export async function listDeployments(
  { ecs, reader }: EcsSource,
  { cluster, name }: Subject,
  after?: number,
): Promise<ServiceDeploymentBrief[]> {
  const createdAt = after === undefined ? undefined : { after: new Date(after) };
  try {
    return await reader.pages('ecs:ListServiceDeployments', async (nextToken) => {
      const reply = await ecs.send(
        new ListServiceDeploymentsCommand({ cluster, service: name, createdAt, maxResults: 100, nextToken }),
      );
      return [reply.serviceDeployments, reply.nextToken];
    });
  } catch (error) {
    if (error instanceof ReadError && (error.isNotFound || error.isUnsupported)) return [];
    throw error;
  }
}

export function toSummaries(briefs: readonly ServiceDeploymentBrief[]): DeploymentSummary[] {
  return briefs.flatMap(
    ({ serviceDeploymentArn: arn, status, createdAt, startedAt, finishedAt, targetServiceRevisionArn }) => {
      if (!arn || !status) return [];
      return {
        arn,
        phase: PHASE[status] ?? 'ongoing',
        createdAt: (createdAt ?? startedAt)?.getTime(),
        finishedAt: finishedAt?.getTime(),
        attemptedId: deploymentIdOf(targetServiceRevisionArn),
      };
    },
  );
}

export async function readHistory(
  source: EcsSource,
  subject: Subject,
  memory: ServiceMemory,
  now: number,
): Promise<DeploymentHistory> {
  const briefs = await listDeployments(source, subject, memory.listAfter);
  const listed = toSummaries(briefs);
  const ended = await source.reader.batches(
    'ecs:DescribeServiceDeployments',
    recordsToDescribe(listed, memory, now),
    20,
    async (arns) => {
      const { serviceDeployments = [] } = await source.ecs.send(
        new DescribeServiceDeploymentsCommand({ serviceDeploymentArns: arns }),
      );
      return serviceDeployments.flatMap((record, index) => {
        const brief = briefs.find(
          ({ serviceDeploymentArn }) => serviceDeploymentArn === (record.serviceDeploymentArn ?? arns[index]),
        );
        const targetServiceRevision = { arn: brief?.targetServiceRevisionArn, ...record.targetServiceRevision };
        const whole = { ...brief, ...record, targetServiceRevision };
        return whole.status && PHASE[whole.status] !== 'ongoing' ? [toEnded(whole, now)] : [];
      });
    },
  );
  return { listed, ended };
}

function resultOf({
  status,
  statusReason = '',
  deploymentCircuitBreaker,
  alarms,
}: ServiceDeployment): Result | undefined {
  if (status === 'SUCCESSFUL') return 'succeeded';
  if (status === 'ROLLBACK_SUCCESSFUL') return 'rolled-back';
  const triggered = [deploymentCircuitBreaker?.status, alarms?.status].includes('TRIGGERED');
  const saidToFail = /circuit breaker|alarm|digest/i.test(statusReason);
  return status === 'ROLLBACK_FAILED' || triggered || saidToFail ? 'failed' : undefined;
}

/** A rollback's record may carry the time at which the failed deployment stopped, which is not when the rollback ended. */
function endOf({ finishedAt, stoppedAt, updatedAt, rollback, status }: ServiceDeployment, now: number): number {
  const times = [finishedAt, stoppedAt, updatedAt].flatMap((time) => time?.getTime() ?? []);
  const rollbackBegan = status?.startsWith('ROLLBACK') ? rollback?.startedAt?.getTime() : undefined;
  return Math.min(now, times.find((time) => time > (rollbackBegan ?? 0)) ?? times[0] ?? now);
}

function frozen({
  arn,
  requestedTaskCount,
  runningTaskCount,
  pendingTaskCount,
}: ServiceRevisionSummary): FrozenRevision[] {
  const id = deploymentIdOf(arn);
  return id ? [{ id, arn, requested: requestedTaskCount, running: runningTaskCount, pending: pendingTaskCount }] : [];
}

function toEnded(record: ServiceDeployment, now: number): EndedDeployment {
  const { rollback, alarms, deploymentConfiguration: configuration } = record;
  const result = resultOf(record);
  const [attempted] = frozen(record.targetServiceRevision ?? {});
  const sources = (record.sourceServiceRevisions ?? []).flatMap(frozen);
  // A rollback's frozen counts are the failed deployment's, so only the identities are taken from them.
  const [returnedTo] = frozen({ arn: rollback?.serviceRevisionArn });
  const abandoned = [...sources, ...(attempted ? [attempted] : [])].flatMap(({ id, arn }) =>
    id === returnedTo?.id ? [] : [{ id, arn }],
  );
  return {
    arn: record.serviceDeploymentArn,
    result,
    startedAt: (record.startedAt ?? record.createdAt)?.getTime(),
    endedAt: endOf(record, now),
    target: result === 'rolled-back' ? returnedTo : attempted,
    sources: result === 'rolled-back' ? abandoned : sources,
    failedId: result === 'succeeded' ? undefined : attempted?.id,
    rollbackFailed: record.status === 'ROLLBACK_FAILED' || undefined,
    criteria: criteriaOf(configuration),
    breakerStatus: record.deploymentCircuitBreaker?.status,
    alarmStatus: alarms?.status,
    alarmNames:
      alarms?.alarmNames?.length && configuration?.alarms?.enable !== false
        ? alarms.alarmNames
        : alarmNamesOf(configuration),
    triggeredAlarms: alarms?.triggeredAlarmNames ?? [],
    reasons: [...new Set([record.statusReason, rollback?.reason])].flatMap((reason) =>
      reason ? [clip(reason, 600)] : [],
    ),
  };
}

/** Task definitions by deployment id. */
export async function readRevisions(
  { ecs, reader }: EcsSource,
  arns: readonly string[],
): Promise<Record<string, string>> {
  const pairs = await reader.batches('ecs:DescribeServiceRevisions', arns, 20, async (serviceRevisionArns) => {
    const { serviceRevisions = [] } = await ecs.send(new DescribeServiceRevisionsCommand({ serviceRevisionArns }));
    return serviceRevisions.flatMap(({ serviceRevisionArn, taskDefinition }) => {
      const id = deploymentIdOf(serviceRevisionArn);
      return id && taskDefinition ? [[id, taskDefinition] as const] : [];
    });
  });
  return Object.fromEntries(pairs);
}
