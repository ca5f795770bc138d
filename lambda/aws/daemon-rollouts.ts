import type { DaemonDeployment } from '@aws-sdk/client-ecs';
import { type DeploymentSummary, unseenRecent } from '../core/seen-deployments';
import { shortName } from '../core/words';
import { memoryOf, type Rollout } from '../daemon/state';
import type { DaemonRollout } from '../service/observation';
import { describeDaemon, listDaemons } from './daemons';
import { endingOf, PHASE, toSummary } from './deployment-record';
import { ifAbsent, type Reader } from './reader';
import type { DaemonSource } from './source';

export async function listRollouts(reader: Reader, daemonArn: string, after?: number): Promise<DeploymentSummary[]> {
  const createdAt = after === undefined ? undefined : { after: new Date(after) };
  const listed = await reader
    .list('ecs:ListDaemonDeployments', { daemonArn, createdAt }, 'daemonDeployments')
    .catch(ifAbsent([]));
  return listed.flatMap((each) => toSummary(each.daemonDeploymentArn, each.targetDaemonRevisionArn, each));
}

function toRollout(record: DaemonDeployment, now: number): Rollout[] {
  const { status, circuitBreaker, rollback, targetDaemonRevision: attempted, sourceDaemonRevisions = [] } = record;
  if (!status || PHASE[status] === 'ongoing') return [];
  const ending = endingOf(record, circuitBreaker?.status, now);
  const targetArn = ending.result === 'rolled-back' ? rollback?.rollbackTargetDaemonRevisionArn : attempted?.arn;
  const sourceArns = [...sourceDaemonRevisions, attempted].flatMap((each) =>
    each?.arn && each.arn !== targetArn ? [each.arn] : [],
  );
  return [{ arn: record.daemonDeploymentArn ?? '', status, ...ending, targetArn, sourceArns }];
}

/** A daemon's rollout that has run since `since` on one of these capacity providers. An empty list matches any provider. */
export async function findRollout(
  reader: Reader,
  clusterArn: string,
  providers: readonly string[],
  since: number,
): Promise<DaemonRollout | undefined> {
  for (const daemonArn of await listDaemons(reader, clusterArn)) {
    const rollout = (await listRollouts(reader, daemonArn)).find(
      ({ phase, finishedAt = 0 }) => phase === 'ongoing' || finishedAt > since,
    );
    const own =
      rollout && (await describeDaemon(reader, daemonArn))?.revisions.flatMap((revision) => revision.providers);
    if (own && (own.length === 0 || providers.length === 0 || own.some((name) => providers.includes(name)))) {
      return { daemon: shortName(daemonArn), startedAt: rollout.createdAt, ongoing: rollout.phase === 'ongoing' };
    }
  }
  return undefined;
}

export const daemonHistory: DaemonSource<{ listed: DeploymentSummary[]; ended: Rollout[] }> = {
  actions: ['ecs:ListDaemonDeployments', 'ecs:DescribeDaemonDeployments'],
  need: 'required',
  async read(reader, { state, found, now }) {
    const memory = memoryOf(state, now);
    const listed = await listRollouts(reader, found.arn, memory.listAfter);
    const request = { daemonDeploymentArns: unseenRecent(listed, memory, now).map(({ arn }) => arn) };
    const ended = await reader.describe(
      'ecs:DescribeDaemonDeployments',
      request,
      'daemonDeployments',
      'daemonDeploymentArn',
    );
    return { listed, ended: ended.flatMap((record) => toRollout(record, now)) };
  },
};
