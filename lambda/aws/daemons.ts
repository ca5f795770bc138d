/** Reads Managed Daemons. */

import { known } from '../core/read';
import { newestFirst } from '../core/seen-deployments';
import { shortName } from '../core/words';
import { type Daemon, type DaemonObservation, type DaemonRevision, type DaemonState, memoryOf } from '../daemon/state';
import { ifAbsent, ifNotFound, type Reader } from './reader';
import type { DaemonSource, ReadContext, SubjectSource } from './source';

/** In a Region without Managed Daemons, a cluster has none. */
export async function listDaemons(reader: Reader, clusterArn: string): Promise<string[]> {
  const daemons = await reader.list('ecs:ListDaemons', { clusterArn }, 'daemonSummariesList').catch(ifAbsent([]));
  return daemons.flatMap(({ daemonArn }) => daemonArn ?? []);
}

export async function describeDaemon(reader: Reader, daemonArn: string): Promise<Daemon | undefined> {
  const reply = await reader.call('ecs:DescribeDaemon', { daemonArn }).catch(ifAbsent(undefined));
  if (!reply?.daemon) return undefined;
  const { createdAt, status, currentRevisions = [] } = reply.daemon;
  return {
    arn: daemonArn,
    createdAt: createdAt?.getTime(),
    deleted: status === 'DELETE_IN_PROGRESS',
    revisions: currentRevisions.map(({ arn, totalRunningCount, capacityProviders = [] }) => ({
      arn,
      running: totalRunningCount ?? capacityProviders.reduce((sum, { runningCount = 0 }) => sum + runningCount, 0),
      providers: capacityProviders.flatMap((provider) => (provider.arn ? [shortName(provider.arn)] : [])),
    })),
  };
}

/** Only a revision says whether a daemon is critical. The default is true. */
async function readDaemonRevisions(reader: Reader, arns: string[]): Promise<Record<string, DaemonRevision>> {
  const request = { daemonRevisionArns: arns };
  const found = await reader.describe('ecs:DescribeDaemonRevisions', request, 'daemonRevisions', 'daemonRevisionArn');
  return Object.fromEntries(
    found.map(({ daemonRevisionArn, critical = true, daemonTaskDefinitionArn: taskDefinition }) => [
      daemonRevisionArn,
      { critical, taskDefinition },
    ]),
  );
}

export const daemonItself: SubjectSource<DaemonState, DaemonObservation> = {
  actions: ['ecs:DescribeDaemon'],
  read: (reader, { subject: { cluster, name } }) =>
    describeDaemon(reader, `${reader.arnPrefix}daemon/${cluster}/${name}`),
  isEnough: ({ deleted }) => deleted,
};

export const daemonRevisions: DaemonSource<Record<string, DaemonRevision>> = {
  actions: ['ecs:DescribeDaemonRevisions'],
  need: 'required',
  read: (reader, context) => readDaemonRevisions(reader, undescribedRevisions(context)).catch(ifNotFound({})),
};

function undescribedRevisions({ state, found, seen, now }: ReadContext<DaemonState, DaemonObservation>): string[] {
  const { listed = [], ended = [] } = known(seen.history) ?? {};
  const watched = state.watches.flatMap(({ rollout, revision }) => (rollout && !revision ? [rollout] : []));
  const named = [
    ...found.revisions.map(({ arn }) => arn),
    newestFirst(listed)[0]?.attemptedId,
    ...ended.flatMap(({ sourceArns }) => sourceArns),
    ...[...ended, ...watched].map(({ targetArn }) => targetArn),
  ];
  const { revisions } = memoryOf(state, now);
  return [...new Set(named.flatMap((arn) => (arn && !(arn in revisions) ? [arn] : [])))];
}
