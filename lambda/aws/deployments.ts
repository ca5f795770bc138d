/** Reads a service's deployment records. */

import type { ServiceDeployment, ServiceDeploymentBrief, ServiceRevisionSummary } from '@aws-sdk/client-ecs';
import type { DeploymentSummary } from '../core/seen-deployments';
import type { Subject } from '../core/subject';
import { memoryOf, recordsToDescribe } from '../service/discovery/history';
import type { DeploymentHistory, EndedDeployment, FrozenRevision } from '../service/observation';
import { needsHistory } from '../service/reads';
import { deploymentIdOf } from './arn';
import { alarmNamesOf, criteriaOf, endingOf, PHASE, toSummary } from './deployment-record';
import { ifAbsent, type Reader } from './reader';
import type { ServiceSource } from './source';

/** Where ECS keeps no records, there are none to list. */
export function listDeployments(
  reader: Reader,
  { cluster, name }: Subject,
  after?: number,
): Promise<ServiceDeploymentBrief[]> {
  const createdAt = after === undefined ? undefined : { after: new Date(after) };
  return reader
    .list('ecs:ListServiceDeployments', { cluster, service: name, createdAt }, 'serviceDeployments')
    .catch(ifAbsent([]));
}

export function describeDeployments(reader: Reader, arns: string[]): Promise<ServiceDeployment[]> {
  const request = { serviceDeploymentArns: arns };
  return reader.describe('ecs:DescribeServiceDeployments', request, 'serviceDeployments', 'serviceDeploymentArn');
}

/** Fills the gaps in a described record from its entry in the listing. */
export function withBrief(record: ServiceDeployment | undefined, brief?: ServiceDeploymentBrief): ServiceDeployment {
  const targetServiceRevision = { arn: brief?.targetServiceRevisionArn, ...record?.targetServiceRevision };
  return { ...brief, ...record, targetServiceRevision };
}

export function toSummaries(briefs: readonly ServiceDeploymentBrief[]): DeploymentSummary[] {
  return briefs.flatMap((brief) =>
    toSummary(brief.serviceDeploymentArn, deploymentIdOf(brief.targetServiceRevisionArn), brief),
  );
}

function frozen(revision: ServiceRevisionSummary): FrozenRevision[] {
  const { arn, requestedTaskCount, runningTaskCount, pendingTaskCount } = revision;
  const id = deploymentIdOf(arn);
  return id ? [{ id, arn, requested: requestedTaskCount, running: runningTaskCount, pending: pendingTaskCount }] : [];
}

function toEnded(record: ServiceDeployment, now: number): EndedDeployment {
  const { rollback, deploymentConfiguration: configuration } = record;
  const ending = endingOf(record, record.deploymentCircuitBreaker?.status, now);
  const { result, alarmNames } = ending;
  const [attempted] = frozen(record.targetServiceRevision ?? {});
  const sources = (record.sourceServiceRevisions ?? []).flatMap(frozen);
  // A rollback's frozen counts are the failed deployment's, so only the identities are taken from them.
  const [returnedTo] = frozen({ arn: rollback?.serviceRevisionArn });
  const abandoned = [...sources, ...(attempted ? [attempted] : [])].flatMap(({ id, arn }) =>
    id === returnedTo?.id ? [] : [{ id, arn }],
  );
  return {
    arn: record.serviceDeploymentArn,
    ...ending,
    target: result === 'rolled-back' ? returnedTo : attempted,
    sources: result === 'rolled-back' ? abandoned : sources,
    failedId: result === 'succeeded' ? undefined : attempted?.id,
    rollbackBeganAt: rollback?.startedAt?.getTime(),
    rollbackFailed: record.status === 'ROLLBACK_FAILED' || undefined,
    criteria: criteriaOf(configuration),
    alarmNames:
      alarmNames.length > 0 && configuration?.alarms?.enable !== false ? alarmNames : alarmNamesOf(configuration),
  };
}

export const serviceHistory: ServiceSource<DeploymentHistory> = {
  actions: ['ecs:ListServiceDeployments', 'ecs:DescribeServiceDeployments'],
  need: 'required',
  isWanted: ({ state, found, now }) => needsHistory(state, found, now),
  async read(reader, { state, now }) {
    const memory = memoryOf(state, now);
    const briefs = await listDeployments(reader, state.subject, memory.listAfter);
    const listed = toSummaries(briefs);
    const ended = (await describeDeployments(reader, recordsToDescribe(listed, memory, now))).flatMap((record) => {
      const brief = briefs.find((each) => each.serviceDeploymentArn === record.serviceDeploymentArn);
      const whole = withBrief(record, brief);
      return whole.status && PHASE[whole.status] !== 'ongoing' ? [toEnded(whole, now)] : [];
    });
    return { listed, ended };
  },
};
