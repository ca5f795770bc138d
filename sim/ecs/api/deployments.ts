import type {
  DescribeServiceDeploymentsResponse,
  DescribeServiceRevisionsResponse,
  ListServiceDeploymentsResponse,
  ServiceDeployment,
  ServiceDeploymentBrief,
} from '@aws-sdk/client-ecs';
import * as z from 'zod';
import { millis } from '../../duration';
import type { Account } from '../account';
import type { Snapshot } from '../snapshot';
import { operation } from './endpoint';
import { DEPLOYMENT_READS, REVISION_READS } from './limits';
import {
  batchOf,
  clusterOf,
  clusterReference,
  lookUp,
  readService,
  recordFilter,
  requireService,
  selectRecords,
  serviceArnOf,
} from './request';

const HISTORY_KEPT = millis('90d');

function records(account: Account, snapshot: Snapshot | undefined): ServiceDeployment[] {
  if (!snapshot || account.faults.deploymentRecordsHidden) return [];
  return snapshot.deployments.filter(({ createdAt }) => Number(createdAt) > account.context.now() - HISTORY_KEPT);
}

/** A deployment's or a revision's ARN ends in `/CLUSTER/SERVICE/ID`. */
function parentOf(account: Account, arn: string): Snapshot | undefined {
  const [, cluster = '', service = ''] = arn.split('/');
  return readService(account.clusters.get(cluster), service);
}

function withParents(account: Account, arns: string[]): string[] {
  return arns.flatMap((arn) => {
    const [, cluster = '', service = ''] = arn.split('/');
    return [serviceArnOf(account, cluster, service), arn];
  });
}

function brief(record: ServiceDeployment): ServiceDeploymentBrief {
  const { serviceDeploymentArn, serviceArn, clusterArn, createdAt, startedAt, finishedAt, status, statusReason } =
    record;
  const targetServiceRevisionArn = record.targetServiceRevision?.arn;
  return {
    serviceDeploymentArn,
    serviceArn,
    clusterArn,
    createdAt,
    startedAt,
    finishedAt,
    status,
    statusReason,
    targetServiceRevisionArn,
  };
}

export const ListServiceDeployments = operation({
  limit: DEPLOYMENT_READS,
  input: z.strictObject({ cluster: clusterReference, service: z.string(), ...recordFilter }),
  resources: (account, input) => [serviceArnOf(account, input.cluster, input.service)],
  reply(account, input): ListServiceDeploymentsResponse {
    const all = records(account, requireService(clusterOf(account, input.cluster), input.service));
    const { items, nextToken } = selectRecords(all, input, (record) => record.serviceDeploymentArn);
    return { serviceDeployments: items.map(brief), nextToken };
  },
});

export const DescribeServiceDeployments = operation({
  limit: DEPLOYMENT_READS,
  input: z.strictObject({ serviceDeploymentArns: batchOf(20) }),
  resources: (account, input) => withParents(account, input.serviceDeploymentArns),
  reply(account, input): DescribeServiceDeploymentsResponse {
    const { found, failures } = lookUp(input.serviceDeploymentArns, (arn) =>
      records(account, parentOf(account, arn)).find((record) => record.serviceDeploymentArn === arn),
    );
    return { serviceDeployments: found, failures };
  },
});

export const DescribeServiceRevisions = operation({
  limit: REVISION_READS,
  input: z.strictObject({ serviceRevisionArns: batchOf(20) }),
  resources: (account, input) => withParents(account, input.serviceRevisionArns),
  reply(account, input): DescribeServiceRevisionsResponse {
    const { found, failures } = lookUp(input.serviceRevisionArns, (arn) =>
      parentOf(account, arn)?.revisions.find((revision) => revision.serviceRevisionArn === arn),
    );
    return { serviceRevisions: found, failures };
  },
});
