import { shortName } from '../core/words';
import { ifNotFound, type Reader } from './reader';
import { describeServices } from './services';

export async function listClusterArns(reader: Reader): Promise<string[]> {
  return (await reader.list('ecs:ListClusters', {}, 'clusterArns')).sort();
}

export async function listClusters(reader: Reader): Promise<string[]> {
  return (await listClusterArns(reader)).map(shortName).sort();
}

/** One page. A cluster that has just been deleted has no services. */
export async function listServices(
  reader: Reader,
  cluster: string,
  nextToken: string | undefined,
): Promise<{ names: string[]; next?: string }> {
  const reply = await reader
    .call('ecs:ListServices', { cluster, maxResults: 100, nextToken })
    .catch(ifNotFound(undefined));
  return { names: (reply?.serviceArns ?? []).map(shortName), next: reply?.nextToken };
}

/** The cluster of an event's service could not be worked out. */
class ClusterUnknownError extends Error {
  override readonly name = 'ClusterUnknownError';
}

/**
 * A short service ARN names no cluster, and services in several clusters can share one. The deployment id tells them
 * apart. `default` is never assumed.
 */
export async function findCluster(
  reader: Reader,
  serviceArn: string,
  deploymentId: string | undefined,
): Promise<string> {
  const candidates: string[] = [];
  let unreadable: unknown;
  for (const cluster of await listClusters(reader)) {
    const [service] = await describeServices(reader, cluster, [shortName(serviceArn)]).catch((error: unknown) => {
      unreadable = error;
      return [];
    });
    if (deploymentId && service?.deployments?.some(({ id }) => id === deploymentId)) return cluster;
    if (service && service.status !== 'INACTIVE' && (service.serviceArn ?? serviceArn) === serviceArn)
      candidates.push(cluster);
  }
  if (unreadable) throw unreadable;
  if (candidates.length === 1 && candidates[0]) return candidates[0];
  throw new ClusterUnknownError(
    `${candidates.length} clusters have the service ${serviceArn}, and none shows the deployment ${deploymentId}.`,
  );
}
