/** Reads what a service revision runs: its task definition, its images and its other settings. */

import { createHash } from 'node:crypto';
import type { ServiceRevision } from '@aws-sdk/client-ecs';
import { known } from '../core/read';
import { newlyEnded, type RevisionContent } from '../service/observation';
import { revisionsToDescribe } from '../service/reads';
import { deploymentIdOf } from './arn';
import { withDefinitionHashes } from './definition-hashes';
import { digestsOf, imagesOf, wholeImagesOf } from './images';
import { managedGroupsOf } from './load-balancers';
import { attempt, ifNotFound, type Reader } from './reader';
import type { ServiceSource } from './source';

/** A short hash of each setting that is set. They are stored, and only ever compared. */
export function settingsOf(revision: ServiceRevision): Record<string, string> {
  const { subnets, securityGroups, assignPublicIp } = revision.networkConfiguration?.awsvpcConfiguration ?? {};
  const { enabled, namespace = '' } = revision.serviceConnectConfiguration ?? {};
  const values: Record<string, readonly (string | undefined)[] | undefined> = {
    'launch type': [revision.launchType],
    'platform version': [revision.platformVersion],
    'capacity providers': revision.capacityProviderStrategy?.map(
      ({ capacityProvider, weight = 0, base = 0 }) => `${capacityProvider} ${weight} ${base}`,
    ),
    subnets,
    'security groups': securityGroups,
    'public IP': [assignPublicIp],
    'load balancers': revision.loadBalancers?.flatMap(({ targetGroupArn, advancedConfiguration }) => [
      targetGroupArn,
      advancedConfiguration?.alternateTargetGroupArn,
    ]),
    'service discovery': revision.serviceRegistries?.map(({ registryArn }) => registryArn),
    'Service Connect': enabled ? [`in ${namespace}`] : [],
    volumes: revision.volumeConfigurations?.map(({ name }) => name),
  };
  return Object.fromEntries(
    Object.entries(values).flatMap(([name, parts = []]) => {
      const text = parts.filter(Boolean).sort().join();
      return text ? [[name, createHash('sha256').update(text).digest('hex').slice(0, 8)]] : [];
    }),
  );
}

export function describeRevisions(reader: Reader, serviceRevisionArns: string[]): Promise<ServiceRevision[]> {
  return reader.describe('ecs:DescribeServiceRevisions', { serviceRevisionArns }, 'serviceRevisions');
}

/** By deployment id. */
export async function readRevisions(reader: Reader, arns: string[]): Promise<Record<string, RevisionContent>> {
  const contents: Record<string, RevisionContent> = {};
  for (const revision of await describeRevisions(reader, arns)) {
    const { serviceRevisionArn, taskDefinition, containerImages } = revision;
    const id = deploymentIdOf(serviceRevisionArn);
    if (!id || !taskDefinition) continue;
    contents[id] = {
      taskDefinition,
      digests: digestsOf(containerImages),
      images: imagesOf(containerImages),
      ranImages: wholeImagesOf(containerImages),
      settings: settingsOf(revision),
      managedGroups: managedGroupsOf(revision),
    };
  }
  return contents;
}

export const serviceRevisions: ServiceSource<Record<string, RevisionContent>> = {
  actions: ['ecs:DescribeServiceRevisions', 'ecs:DescribeTaskDefinition'],
  need: 'required',
  isWanted: ({ state, found, seen }) => revisionsToDescribe(state, found, newlyEnded(seen)).length > 0,
  async read(reader, { state, found, seen }) {
    const arns = revisionsToDescribe(state, found, newlyEnded(seen));
    const contents = await readRevisions(reader, arns).catch(ifNotFound({}));
    // Without the hashes only a revert of configuration goes unseen, which must not hold up the watch.
    return known(await attempt(withDefinitionHashes(reader, contents))) ?? contents;
  },
};
