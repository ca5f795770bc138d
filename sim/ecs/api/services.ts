import type { DescribeServicesResponse, ListClustersResponse, ListServicesResponse } from '@aws-sdk/client-ecs';
import * as z from 'zod';
import { operation } from './endpoint';
import { SERVICE_READS } from './limits';
import {
  batchOf,
  clusterOf,
  clusterReference,
  lookUp,
  page,
  pageSize,
  pageToken,
  readService,
  serviceArnOf,
} from './request';

export const ListClusters = operation({
  limit: { burst: 50, refillPerSecond: 20 },
  input: z.strictObject({ maxResults: pageSize(100), nextToken: pageToken }),
  resources: () => ['*'],
  reply(account, input): ListClustersResponse {
    const { items, nextToken } = page([...account.clusters.values()], input.maxResults, input.nextToken);
    return { clusterArns: items.map(({ arn }) => arn), nextToken };
  },
});

export const ListServices = operation({
  limit: SERVICE_READS,
  input: z.strictObject({ cluster: clusterReference, maxResults: pageSize(10), nextToken: pageToken }),
  resources: () => ['*'],
  reply(account, input): ListServicesResponse {
    const services = [...clusterOf(account, input.cluster).services.values()].filter(
      ({ status }) => status !== 'INACTIVE',
    );
    const { items, nextToken } = page(services, input.maxResults, input.nextToken);
    return { serviceArns: items.map(({ arn }) => arn), nextToken };
  },
});

export const DescribeServices = operation({
  limit: SERVICE_READS,
  input: z.strictObject({
    cluster: clusterReference,
    services: batchOf(10),
    include: z.array(z.literal('TAGS')).default([]),
  }),
  resources: (account, input) => input.services.map((service) => serviceArnOf(account, input.cluster, service)),
  reply(account, input): DescribeServicesResponse {
    const cluster = clusterOf(account, input.cluster);
    const { found, failures } = lookUp(
      input.services,
      (service) => readService(cluster, service)?.service,
      (service) => serviceArnOf(account, input.cluster, service),
    );
    const withTags = input.include.length > 0;
    return {
      services: found.map((each) => (withTags && each.tags?.length ? each : { ...each, tags: undefined })),
      failures,
    };
  },
});
