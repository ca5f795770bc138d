import type {
  DescribeDaemonDeploymentsResponse,
  DescribeDaemonResponse,
  DescribeDaemonRevisionsResponse,
  ListDaemonDeploymentsResponse,
  ListDaemonsResponse,
} from '@aws-sdk/client-ecs';
import * as z from 'zod';
import { AwsError } from '../../contracts';
import type { Account } from '../account';
import type { Daemon } from '../daemon';
import {
  describeDaemon,
  describeDaemonRevision,
  describeRollout,
  summarizeDaemon,
  summarizeRollout,
} from '../daemon-snapshot';
import { type Operation, operation } from './endpoint';
import { DEPLOYMENT_READS, REVISION_READS, SERVICE_READS } from './limits';
import {
  batchOf,
  clusterOf,
  clusterReference,
  lookUp,
  page,
  pageSize,
  pageToken,
  recordFilter,
  selectRecords,
} from './request';

/** Not every Region has Managed Daemons. */
function daemonOperation<Input>(definition: Operation<Input>): Operation {
  return operation({
    ...definition,
    reply(account, input) {
      if (account.faults.daemonsUnsupported) {
        throw new AwsError('UnsupportedFeatureException', 'Managed Daemons are not supported in this Region.');
      }
      return definition.reply(account, input);
    },
  });
}

/** The ARN of a daemon, and those of its deployments and revisions, go on with `/CLUSTER/NAME`. */
const pathOf = (arn: string): string => arn.split('/').slice(1, 3).join('/');

const exists = ({ status }: Daemon): boolean => status !== 'gone';

const ownerOf = (account: Account, arn: string): Daemon | undefined =>
  account.daemons.filter(exists).find(({ path }) => path === pathOf(arn));

const withOwners = (account: Account, arns: string[]): string[] =>
  arns.flatMap((arn) => [account.context.arn(`daemon/${pathOf(arn)}`), arn]);

export const ListDaemons = daemonOperation({
  limit: SERVICE_READS,
  input: z.strictObject({ clusterArn: clusterReference, maxResults: pageSize(100), nextToken: pageToken }),
  resources: () => ['*'],
  reply(account, input): ListDaemonsResponse {
    const daemons = clusterOf(account, input.clusterArn).daemons.filter(exists);
    const { items, nextToken } = page(daemons, input.maxResults, input.nextToken);
    return { daemonSummariesList: items.map(summarizeDaemon), nextToken };
  },
});

export const DescribeDaemon = daemonOperation({
  limit: SERVICE_READS,
  input: z.strictObject({ daemonArn: z.string() }),
  resources: (_account, input) => [input.daemonArn],
  reply(account, input): DescribeDaemonResponse {
    const daemon = ownerOf(account, input.daemonArn);
    if (!daemon) throw new AwsError('DaemonNotFoundException', 'Daemon not found.');
    return { daemon: describeDaemon(daemon) };
  },
});

export const ListDaemonDeployments = daemonOperation({
  limit: DEPLOYMENT_READS,
  input: z.strictObject({ daemonArn: z.string(), ...recordFilter }),
  resources: (_account, input) => [input.daemonArn],
  reply(account, input): ListDaemonDeploymentsResponse {
    const daemon = ownerOf(account, input.daemonArn);
    const all = daemon?.rollouts.map((rollout) => summarizeRollout(daemon, rollout)) ?? [];
    const { items, nextToken } = selectRecords(all, input, (record) => record.daemonDeploymentArn);
    return { daemonDeployments: items, nextToken };
  },
});

export const DescribeDaemonDeployments = daemonOperation({
  limit: DEPLOYMENT_READS,
  input: z.strictObject({ daemonDeploymentArns: batchOf(20) }),
  resources: (account, input) => withOwners(account, input.daemonDeploymentArns),
  reply(account, input): DescribeDaemonDeploymentsResponse {
    const { found, failures } = lookUp(input.daemonDeploymentArns, (arn) => {
      const daemon = ownerOf(account, arn);
      const rollout = daemon?.rollouts.find((each) => each.arn === arn);
      return daemon && rollout && describeRollout(daemon, rollout);
    });
    return { daemonDeployments: found, failures };
  },
});

export const DescribeDaemonRevisions = daemonOperation({
  limit: REVISION_READS,
  input: z.strictObject({ daemonRevisionArns: batchOf(20) }),
  resources: (account, input) => withOwners(account, input.daemonRevisionArns),
  reply(account, input): DescribeDaemonRevisionsResponse {
    const { found, failures } = lookUp(input.daemonRevisionArns, (arn) => {
      const daemon = ownerOf(account, arn);
      const revision = daemon?.revisions.find((each) => daemon.revisionArn(each) === arn);
      return daemon && revision && describeDaemonRevision(daemon, revision);
    });
    return { daemonRevisions: found, failures };
  },
});
