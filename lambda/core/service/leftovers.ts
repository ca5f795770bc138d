/** Whose leftover tasks are whose. */

import { earliest } from '../time';
import { hasTasks } from './history';
import type { Service, Task } from './observation';
import type { ServiceCheck, ServiceMemory, ServiceWatch } from './state';

const MOST_CLAIMED = 200;

/** A revision that was there before the deployment ended is its source, unless an older watch left it first. */
export function claimLeftovers(
  watch: ServiceWatch,
  service: Service,
  tasks: readonly Task[],
  { state }: ServiceCheck,
  memory: ServiceMemory,
): void {
  const { source, target, completedAt } = watch;
  const others = state.watches.filter((other) => other !== watch && other.result !== 'failed');
  const isTakenBack = (id: string): boolean =>
    others.some((other) => other.completedAt > completedAt && other.target.revision.id === id);
  const isOlderWatchs = (id: string): boolean =>
    others.some(
      (other) => other.completedAt < completedAt && other.source.revisions.some((revision) => revision.id === id),
    );
  const isActiveSet = (id: string): boolean =>
    service.revisions.some((revision) => revision.id === id && revision.activeSet);
  const isPermanent = (id: string): boolean => service.controller === 'EXTERNAL' && isActiveSet(id);
  source.revisions = source.revisions.filter(({ id }) => !isTakenBack(id) && !isOlderWatchs(id) && !isPermanent(id));

  const live = tasks.filter(({ phase }) => phase !== 'stopped');
  const present = new Set([
    ...service.revisions.filter(hasTasks).map(({ id }) => id),
    ...live.flatMap(({ revisionId }) => revisionId ?? []),
  ]);
  const isCurrent = watch.supersededAt === undefined && service.primary?.id === target.revision.id;
  for (const id of present) {
    const isOwn = source.revisions.some((revision) => revision.id === id);
    if (!isOwn) {
      if (
        id === target.revision.id ||
        id === service.primary?.id ||
        memory.claimed.includes(id) ||
        isActiveSet(id) ||
        isTakenBack(id) ||
        isOlderWatchs(id)
      )
        continue;
      const bornAt =
        service.revisions.find((revision) => revision.id === id)?.createdAt ??
        earliest(live.filter(({ revisionId }) => revisionId === id).map(({ createdAt }) => createdAt));
      if (bornAt === undefined ? !isCurrent : bornAt >= completedAt) continue;
      source.revisions.push({ id });
    }
    if (!memory.claimed.includes(id)) memory.claimed = [...memory.claimed, id].slice(-MOST_CLAIMED);
  }
}

/** Forgets the claims on revisions that have no task left, or that run the service again. */
export function releaseClaims(memory: ServiceMemory, service: Service, tasks: readonly Task[]): void {
  const hasLiveTask = (id: string): boolean =>
    service.revisions.some((revision) => revision.id === id && hasTasks(revision)) ||
    tasks.some(({ revisionId, phase }) => revisionId === id && phase !== 'stopped');
  memory.claimed = memory.claimed.filter((id) => id !== service.primary?.id && hasLiveTask(id));
}
