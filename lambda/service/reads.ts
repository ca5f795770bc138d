/** Which reads a check needs. Each one that is left out saves a call from the rate limit that the user's pipelines share. */

import { isAlarmTrigger } from '../core/watch';
import { fingerprintOf, isRelistDue } from './discovery/history';
import { usesTaskSets } from './discovery/task-sets';
import type { EndedDeployment, Service, Task } from './observation';
import { currentOf, deploymentsOf } from './phase';
import type { ServiceState } from './state';

/** The records change only when the service's deployments do, or a little after. */
export function needsHistory({ memory, triggers, failingReads }: ServiceState, service: Service, now: number): boolean {
  if (usesTaskSets(service)) return false;
  const inProgress = (memory?.ongoingSince ?? memory?.rollout ?? memory?.progress) !== undefined;
  const unsettled = !triggers.every(isAlarmTrigger) || inProgress || 'history' in failingReads;
  return unsettled || memory?.fingerprint !== fingerprintOf(service) || isRelistDue(memory, now);
}

/**
 * The revisions that the service no longer shows, and whose task definition the record still lacks. With them go those of
 * a deployment that has just ended, since only a revision tells its image digests.
 */
export function revisionsToDescribe(
  state: ServiceState,
  service: Service,
  ended: readonly EndedDeployment[],
): string[] {
  const watched = deploymentsOf(state).flatMap(({ target, source }) => [target.revision, ...source.revisions]);
  const isShown = (id: string): boolean =>
    service.revisions.some((revision) => revision.id === id && revision.taskDefinition);
  const isLacking = watched.some(
    ({ id, arn, taskDefinition, lookedUp }) => arn && !taskDefinition && !lookedUp && !isShown(id),
  );
  const wanted = [
    ...(isLacking ? watched : []),
    ...ended.flatMap(({ target, sources }) => (target ? [target, ...sources] : sources)),
  ];
  return [...new Set(wanted.flatMap(({ arn }) => arn ?? []))];
}

export function needsContainerRoles(
  state: ServiceState,
  { primary }: Service,
  ended: readonly EndedDeployment[],
): boolean {
  const current = currentOf(state);
  if (current && current.target.revision.id === primary?.id) return current.target.containers === undefined;
  return ended.length > 0 || !state.triggers.every(isAlarmTrigger);
}

/** The tasks that a deployment in progress is replacing are not leftovers yet, but may be why it is overlong. */
export function tasksToAskProtectionOf(
  state: ServiceState,
  { primary }: Service,
  tasks: readonly Task[],
  ended: readonly EndedDeployment[],
  isOverlong: boolean,
): Task[] {
  if (ended.length === 0 && !isOverlong && deploymentsOf(state).length === 0) return [];
  const newest = ended.toSorted((a, b) => a.endedAt - b.endedAt).at(-1);
  const standing = newest ? newest.result === 'succeeded' && newest.target?.id : currentOf(state)?.target.revision.id;
  const current = isOverlong ? undefined : standing;
  return tasks.filter(
    ({ phase, revisionId }) => phase === 'running' && revisionId !== primary?.id && revisionId !== current,
  );
}
