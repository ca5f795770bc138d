/** Which of a service's deployments are news. */

import { DAY, earliest, HOUR, latest, MINUTE } from '../time';
import type { Nudge } from '../watch';
import type { DeploymentSummary, Revision, Service } from './observation';
import type { SeenDeployment, ServiceMemory, ServiceState } from './state';

/** However long the watchdog was down, a deployment older than this can only be adopted. */
const LONGEST_CATCH_UP = DAY;
/** Each of ECS's reads is eventually consistent on its own, so a service can show a deployment that its records do not. */
const RECORDS_CATCH_UP_WITHIN = 5 * MINUTE;
const MOST_SEEN = 30;
const ADOPT_SHORT_WITHIN = 14 * DAY;

/** A new subject looks back an hour, or as far as the event that brought it. */
export function memoryOf({ memory, nudges }: ServiceState, now: number): ServiceMemory {
  const hinted = earliest(nudges.map(({ event, receivedAt }) => (event ? event.at - 10 * MINUTE : receivedAt - HOUR)));
  return memory ?? { horizon: Math.min(now - HOUR, hinted ?? now), seen: [], claimed: [], failedTaskDefinitions: [] };
}

export function isRecent(endedAt: number, memory: ServiceMemory, now: number): boolean {
  return endedAt > Math.max(memory.horizon, now - LONGEST_CATCH_UP);
}

export function fingerprintOf({ primary, revisions }: Service): string {
  return [primary?.id, primary?.rollout, primary?.updatedAt, revisions.length].join(' ');
}

/** ECS lists in no promised order. */
export function newestFirst(listed: readonly DeploymentSummary[]): DeploymentSummary[] {
  return [...listed].sort((a, b) => (b.createdAt ?? b.finishedAt ?? 0) - (a.createdAt ?? a.finishedAt ?? 0));
}

/** The ended records that have not been dealt with and may be recent. */
export function unseenRecent(
  listed: readonly DeploymentSummary[],
  memory: ServiceMemory,
  now: number,
): DeploymentSummary[] {
  return newestFirst(listed).filter((summary, index, all) => {
    // A summary may have no end time, but a deployment is over by the time that the next one has taken its place.
    const endedBy = summary.finishedAt ?? (all[index - 1]?.createdAt ?? now) + MINUTE;
    return isUnseen(summary, memory) && isRecent(endedBy, memory, now);
  });
}

function isUnseen({ arn, phase }: DeploymentSummary, memory: ServiceMemory): boolean {
  return phase !== 'ongoing' && !memory.seen.some((seen) => seen.arn === arn);
}

/** The records worth describing: the recent ones, and the newest, which may be adopted. */
export function recordsToDescribe(listed: readonly DeploymentSummary[], memory: ServiceMemory, now: number): string[] {
  const newest = newestFirst(listed).find(({ phase }) => phase !== 'ongoing');
  const wanted = [...unseenRecent(listed, memory, now), ...(newest && isUnseen(newest, memory) ? [newest] : [])];
  return [...new Set(wanted.map(({ arn }) => arn))];
}

export function remember(memory: ServiceMemory, deployment: SeenDeployment): void {
  memory.seen = [...memory.seen, deployment].sort((a, b) => a.endedAt - b.endedAt);
}

/** Keeps the memory, and the next listing, short. Nothing that is forgotten can be taken for news again. */
export function noteListing(
  memory: ServiceMemory,
  listed: readonly DeploymentSummary[],
  service: Service,
  now: number,
): void {
  const forgotten = memory.seen.splice(0, Math.max(0, memory.seen.length - MOST_SEEN));
  memory.horizon = latest([memory.horizon, forgotten.at(-1)?.endedAt]) ?? memory.horizon;
  const ongoing = listed.filter(({ phase }) => phase === 'ongoing').map(({ createdAt }) => createdAt);
  const newestSeen = latest(
    listed.filter((each) => memory.seen.some(({ arn }) => arn === each.arn)).map((each) => each.createdAt),
  );
  // The margin is for a listing that shows a newer record before an older one.
  if (newestSeen !== undefined) memory.listAfter = (earliest([newestSeen, ...ongoing]) ?? newestSeen) - HOUR;
  memory.ongoingSince = latest(ongoing);
  const fingerprint = fingerprintOf(service);
  if (fingerprint !== memory.fingerprint) memory.relistAt = now + RECORDS_CATCH_UP_WITHIN;
  else if (isRelistDue(memory, now)) memory.relistAt = undefined;
  memory.fingerprint = fingerprint;
}

export function isRelistDue({ relistAt }: ServiceMemory, now: number): boolean {
  return relistAt !== undefined && now >= relistAt;
}

/** A rollback completes an old id for a second time, so the id alone confirms nothing. */
export function confirms(seen: SeenDeployment, { event }: Nudge): boolean {
  if (!event || seen.endedAt < event.at - MINUTE) return false;
  if (event.says === 'failed') return seen.result !== 'succeeded';
  return event.deploymentId === undefined || event.deploymentId === seen.deploymentId;
}

export function hasTasks({ running, pending }: Pick<Revision, 'running' | 'pending'>): boolean {
  return (running ?? 0) + (pending ?? 0) > 0;
}

/** An old deployment is adopted only if source tasks remain, or if it is under 14 days old and its target is short. */
export function isWorthAdopting(service: Service, targetId: string, endedAt: number, now: number): boolean {
  const { primary, revisions, desired = 0 } = service;
  const isSource = (revision: Revision): boolean =>
    revision.id !== targetId && revision.id !== primary?.id && (revision.createdAt ?? 0) <= endedAt;
  const short = primary?.id === targetId && (primary.running ?? desired) < desired;
  return (
    revisions.some((revision) => isSource(revision) && hasTasks(revision)) ||
    (short && now - endedAt < ADOPT_SHORT_WITHIN)
  );
}

/** A rollback, failed or not, leaves an older deployment as the primary, and its record speaks for that one too. */
export function isAccountedFor({ id, createdAt = Infinity }: Revision, { accountedId, seen }: ServiceMemory): boolean {
  return (
    id === accountedId ||
    seen.some(({ deploymentId, endedAt, result }) => deploymentId === id || (result && endedAt > createdAt))
  );
}
