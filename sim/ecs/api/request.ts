import type { Failure } from '@aws-sdk/client-ecs';
import * as z from 'zod';
import { AwsError } from '../../contracts';
import type { Account } from '../account';
import type { Cluster } from '../cluster';
import type { Snapshot } from '../snapshot';

/** ECS falls back on the cluster named `default`. */
export const clusterReference = z.string().default('default');
export const batchOf = (limit: number): z.ZodArray<z.ZodString> => z.array(z.string()).min(1).max(limit);
export const pageSize = (usual: number): z.ZodDefault<z.ZodInt> => z.int().min(1).max(100).default(usual);
export const pageToken = z
  .string()
  .regex(/^from-\d+$/)
  .optional();

/** The name or id with which an ARN ends. */
export const nameOf = (reference: string): string => reference.slice(reference.lastIndexOf('/') + 1);

export function page<Item>(all: readonly Item[], size: number, token?: string): { items: Item[]; nextToken?: string } {
  const from = token ? Number(token.replace('from-', '')) : 0;
  return {
    items: all.slice(from, from + size),
    nextToken: from + size < all.length ? `from-${from + size}` : undefined,
  };
}

export function clusterOf(account: Account, reference: string): Cluster {
  const cluster = account.clusters.get(nameOf(reference));
  if (!cluster) throw new AwsError('ClusterNotFoundException', 'Cluster not found.');
  return cluster;
}

export function readService(cluster: Cluster | undefined, reference: string): Snapshot | undefined {
  const service = cluster?.services.get(nameOf(reference));
  if (
    !service ||
    (reference.startsWith('arn:') && reference !== service.arn && !reference.endsWith(`/${service.path}`))
  ) {
    return undefined;
  }
  return service.cluster.history.read(service);
}

export function requireService(cluster: Cluster, reference: string): Snapshot {
  const snapshot = readService(cluster, reference);
  if (!snapshot) throw new AwsError('ServiceNotFoundException', 'Service not found.');
  return snapshot;
}

export function serviceArnOf(account: Account, cluster: string, reference: string): string {
  const [clusterName, name] = [nameOf(cluster), nameOf(reference)];
  return (
    account.clusters.get(clusterName)?.services.get(name)?.arn ?? account.context.arn(`service/${clusterName}/${name}`)
  );
}

/** What a batch does not find is no error: it goes in `failures`. */
export function lookUp<Item>(
  references: readonly string[],
  find: (reference: string) => Item | undefined,
  arnOf: (reference: string) => string = (arn) => arn,
): { found: Item[]; failures: Failure[] } {
  const found: Item[] = [];
  const failures: Failure[] = [];
  for (const reference of references) {
    const item = find(reference);
    if (item) found.push(item);
    else failures.push({ arn: arnOf(reference), reason: 'MISSING' });
  }
  return { found, failures };
}

/** What the listings of service and daemon deployments both take. */
export const recordFilter = {
  status: z.array(z.string()).optional(),
  createdAt: z.strictObject({ before: z.number().optional(), after: z.number().optional() }).optional(),
  maxResults: pageSize(20),
  nextToken: pageToken,
};

export function selectRecords<Item extends { status?: string; createdAt?: Date }>(
  records: readonly Item[],
  filter: z.output<z.ZodObject<typeof recordFilter>>,
  arnOf: (record: Item) => string | undefined,
): ReturnType<typeof page<Item>> {
  const { after = Number.NEGATIVE_INFINITY, before = Number.POSITIVE_INFINITY } = filter.createdAt ?? {};
  const matching = records
    .filter(({ status }) => !filter.status?.length || filter.status.includes(String(status)))
    .filter(({ createdAt }) => Number(createdAt) > after * 1000 && Number(createdAt) < before * 1000)
    // No order is promised. The ids are random, so this one tells nothing and still holds from page to page.
    .sort((a, b) => String(arnOf(a)).localeCompare(String(arnOf(b))));
  return page(matching, filter.maxResults, filter.nextToken);
}
