/** Finds the watch that a name, an id or an alert's id means, and the watches that followed from it. */

import type { WatchRecord } from '../../lambda/core/record';
import type { Subject } from '../../lambda/core/subject';
import { deployedIdOf, isDeployment, isRolloutEpisode } from '../../lambda/core/verdict';
import { shortName } from '../../lambda/core/words';
import type { Table } from '../../lambda/store/table';
import { subjectOf, timeline, watches } from '../audit';
import { first } from '../iterables';
import { findInTable, lookUp } from '../names/in-table';
import { ALERT_ID } from '../names/origin';
import { parseName } from '../names/typed';
import { progress } from '../output';
import { inAnyCase, suggest, typosBetween } from '../suggest';

/** `wait` raises its own alerts, whose ids are in no table. For those, the watch that was the newest at the id's time. */
async function watchOfAlert(table: Table, typedSubject: string, id: string): Promise<WatchRecord | undefined> {
  const stamp = id.match(/\d{8}T\d{6}/g)?.at(-1) ?? '';
  let atTheTime: WatchRecord | undefined;
  for await (const watch of watches(table, await findInTable(table, parseName(typedSubject)))) {
    if (await first(timeline(table, subjectOf(watch), watch.watchId), ({ alertId }) => alertId === id)) return watch;
    if ((watch.startedAt ?? watch.completedAt).replace(/[-:]|\..*/g, '') <= stamp) atTheTime ??= watch;
  }
  if (atTheTime)
    progress("The stack has no alert with that id: wait makes its own. This is the service's watch at that time.");
  return atTheTime;
}

interface FoundWatch {
  readonly watch?: WatchRecord;
  readonly hint?: string;
}

/** A follow-up shares its deployment's id, and is newer, so that id does not name it. */
function idsOfWatch({ watchId, deploymentId, failedDeploymentId, followUpOf }: WatchRecord): string[] {
  return [watchId, shortName(watchId), ...(followUpOf ? [] : [deploymentId, failedDeploymentId])].flatMap(
    (id) => id ?? [],
  );
}

async function watchWithId(table: Table, subject: Subject | undefined, id: string): Promise<FoundWatch> {
  const near: string[] = [];
  for await (const watch of watches(table, subject)) {
    const ids = idsOfWatch(watch);
    if (inAnyCase(id, ids) || ids.includes(`ecs-svc/${id}`)) return { watch };
    near.push(...ids.filter((each) => typosBetween(id, each) < Infinity));
  }
  return { hint: suggest(id, near) };
}

export async function findWatch(table: Table, text: string): Promise<FoundWatch> {
  const [, type, label] = ALERT_ID.exec(text) ?? [];
  if (label) return { watch: await watchOfAlert(table, `${type}:${label}`, text), hint: ` Try "show ${label}".` };
  if (/^ecs-svc\/|@/i.test(text)) return watchWithId(table, undefined, text);
  const name = parseName(text);
  if (/^arn:.*-deployment\//.test(text)) return watchWithId(table, await findInTable(table, name), text);
  const { subject, hint } = await lookUp(table, name);
  if (subject) return { watch: await first(watches(table, subject)) };
  // A bare word that names no subject may be the end of a deployment's ARN.
  const byId = name.cluster ? {} : await watchWithId(table, undefined, text);
  return { ...byId, hint: hint || byId.hint };
}

/** The watches of this deployment's rollout, and those that followed it up or undid it. */
export async function relatedWatchesOf(table: Table, watch: WatchRecord): Promise<WatchRecord[]> {
  if (watch.subjectType !== 'service' || !isDeployment(watch)) return [];
  const related: WatchRecord[] = [];
  const since = Date.parse(watch.startedAt ?? watch.completedAt);
  for await (const other of watches(table, subjectOf(watch), { since })) {
    const isOfRollout = isRolloutEpisode(other) && other.deploymentId === deployedIdOf(watch);
    if (isOfRollout || [other.followUpOf, other.revertOf].includes(watch.watchId)) related.unshift(other);
  }
  return related;
}
