/**
 * Rebuilds watches and a subject's memory from their records. What a record lacks is left for the next check to read.
 * Discovery cannot reopen a watch instead: ECS has no record of a task set's deployment, an episode or a deleted service.
 */

import { type AlertState, blameFor, openAlert } from '../alerts/alert';
import { Cause } from '../alerts/causes';
import { alertOfKind } from '../alerts/kinds';
import type { ClusterWatch } from '../cluster/rules';
import { withVerdict } from '../core/inferred-verdict';
import type { RevisionRecord, TimelineEntry, WatchRecord } from '../core/record';
import { afterListing, type SeenDeployments } from '../core/seen-deployments';
import type { Subject } from '../core/subject';
import { HOUR } from '../core/time';
import { attemptedRevision, isRolloutEpisode } from '../core/verdict';
import { newWatch, type Watch } from '../core/watch';
import type { DaemonFailure, DaemonMemory, DaemonWatch, Rollout } from '../daemon/state';
import { Controller, type EndedDeployment } from '../service/observation';
import { isEpisode } from '../service/phase';
import { MOST_PAST_REVISIONS } from '../service/revisions';
import type { PastRevision, ServiceMemory, ServiceWatch, WatchedRevision, Window } from '../service/state';
import { withFailedDefinitions } from '../service/verdict';
import { TASKS_FAILING } from '../signals/failures/alerts';

function timeIfKnown(date: string | undefined): number | undefined {
  return date === undefined ? undefined : Date.parse(date);
}

/** A watch takes the ARN of its deployment's record as its id, where ECS had a record. */
function deploymentArnOf({ watchId }: WatchRecord): string | undefined {
  return watchId.startsWith('arn:') ? watchId : undefined;
}

/** Each recorded deployment has had its watch. Any that ended after the newest still needs one. */
function seenIn(records: readonly WatchRecord[], now: number): SeenDeployments {
  const seen = records
    .filter(({ deploymentId, followUpOf }) => deploymentId !== undefined && !followUpOf)
    .map((record) => ({
      arn: deploymentArnOf(record),
      watchId: record.watchId,
      deploymentId: record.deploymentId,
      endedAt: Date.parse(record.completedAt),
      result: record.result,
    }));
  const deployments = { horizon: Math.min(now - HOUR, seen.at(-1)?.endedAt ?? now), seen };
  return afterListing(deployments, []);
}

function revisionOf({ id, revisionArn, taskDefinition }: RevisionRecord): WatchedRevision {
  return { id, arn: revisionArn, taskDefinition };
}

/** The fields that a service's deployment and a daemon's have in common. */
function endOf(record: WatchRecord): Omit<Rollout, 'arn' | 'status' | 'targetArn' | 'sourceArns'> {
  const { result, startedAt, completedAt, monitors, statusReason } = record;
  return {
    result,
    startedAt: timeIfKnown(startedAt),
    endedAt: Date.parse(completedAt),
    breakerStatus: monitors?.circuitBreaker,
    alarmStatus: monitors?.alarms,
    alarmNames: monitors?.alarmNames ?? [],
    triggeredAlarms: [],
    reasons: statusReason ? [statusReason] : [],
  };
}

function deploymentOf(record: WatchRecord, { id, arn }: WatchedRevision): EndedDeployment {
  const { result, countsAtSuccess: counts, successCriteria: criteria, sources = [] } = record;
  return {
    ...endOf(record),
    arn: deploymentArnOf(record),
    target: { id, arn, requested: counts?.desired, running: counts?.targetRunning, pending: counts?.targetPending },
    // The record has only the sum of the sources' tasks.
    sources: sources.map((each, index) => ({
      id: each.id,
      arn: each.revisionArn,
      running: index === 0 ? counts?.sourceRunning : 0,
    })),
    failedId: result === 'failed' ? id : record.failedDeploymentId,
    controller: Controller.safeParse(record.controller).data,
    criteria: criteria?.enabled ? { healthyPercent: criteria.healthyPercent, cleanup: criteria.cleanup } : undefined,
  };
}

function rebuildServiceWatch(watch: Watch, record: WatchRecord): ServiceWatch {
  const revision = revisionOf(record.target ?? { id: record.deploymentId ?? record.watchId });
  const origin = { images: record.images, commit: record.commit, deployedBy: record.deployedBy };
  const { followUpOf, result, adopted, revertOf } = record;
  const sources = record.sources?.map(revisionOf);
  if (!result) return { ...watch, origin, revision, followUpOf, sources, startedAt: timeIfKnown(record.startedAt) };
  const firstFullAt = timeIfKnown(record.targetReachedAt);
  const goneAt = timeIfKnown(record.sourceGoneAt);
  const fullAtSuccess =
    firstFullAt === undefined ? (record.early ? false : undefined) : firstFullAt <= watch.completedAt;
  return {
    ...watch,
    result,
    adopted,
    revertOf,
    origin,
    deployment: deploymentOf(record, revision),
    target: { revision, fullAtSuccess, firstFullAt, everRan: (record.countsAtSuccess?.targetRunning ?? 0) > 0 },
    source: {
      revisions: (sources ?? []).map((each) => ({
        ...each,
        unproven: each.id === record.failedDeploymentId || undefined,
      })),
      running: 0,
      stopping: 0,
      goneAtSuccess: record.early && fullAtSuccess ? false : undefined,
      gone: goneAt === undefined ? undefined : true,
      goneAt,
      protectedCount: 0,
      unprotected: {},
      sample: [],
    },
    guardEndedAt: timeIfKnown(record.guardEndedAt),
    notes: {},
    alarmsIgnored: record.alarmsProtected === false || undefined,
  };
}

/** A return to these revisions is known only by its task definition. */
function pastRevisionsIn(records: readonly WatchRecord[]): PastRevision[] {
  return records.flatMap((record) => {
    const { watchId, result, verdict, outcome } = record;
    const revision = attemptedRevision(record);
    if (!result || !revision) return [];
    const isUndone = result === 'rolled-back' || records.some(({ revertOf }) => revertOf === watchId);
    const at = Date.parse(record.completedAt);
    return [
      { ...revisionOf(revision), at, watchId, verdict, undone: isUndone || undefined, record: outcome && record },
    ];
  });
}

/** Whether the record is of a rollout in progress, not of a deployment that ended. */
function isOfRollout(record: WatchRecord): boolean {
  return !!record.stuck || isRolloutEpisode(record);
}

/** The blame that a deployment earned during its rollout, before it had a record. A critical alert always blames one. */
function windowsIn(records: readonly WatchRecord[], entries: readonly TimelineEntry[]): Window[] {
  const episodes = records.slice(records.findLastIndex(({ result }) => result) + 1).filter(isOfRollout);
  return episodes.flatMap(({ watchId, deploymentId, startedAt, completedAt }) => {
    const alerts = entries
      .filter((each) => each.watchId === watchId && each.severity === 'critical')
      .flatMap(({ kind = '' }) => alertOfKind(kind) ?? [])
      .filter(({ about }) => about === 'subject');
    const blame = alerts.map((alert) => blameFor(alert, 'critical')).find(Boolean);
    const raised = [...new Set(alerts.map(({ kind }) => kind))];
    return deploymentId && blame
      ? [{ id: deploymentId, from: Date.parse(startedAt ?? completedAt), raised, blame }]
      : [];
  });
}

function rebuildServiceMemory(
  all: readonly WatchRecord[],
  entries: readonly TimelineEntry[],
  now: number,
): ServiceMemory {
  const records = all.filter((each) => !isOfRollout(each)).map((each) => (each.outcome ? withVerdict(each) : each));
  const last = records.findLast(({ result }) => result);
  const closed =
    last?.outcome &&
    last.guardEndedAt &&
    rebuildServiceWatch(
      { ...newWatch(last.watchId, 0, Date.parse(last.completedAt), now), raised: last.alertsRaised },
      last,
    );
  const mayHaveLeftovers = records.filter(({ outcome }) => outcome === undefined || outcome === 'expired');
  return {
    ...seenIn(records, now),
    accountedId: records.at(-1)?.deploymentId,
    claimed: mayHaveLeftovers.flatMap(({ sources = [] }) => sources.map(({ id }) => id)),
    failedTaskDefinitions: withFailedDefinitions([], records),
    windows: windowsIn(all, entries),
    closed: closed && !isEpisode(closed) ? closed : undefined,
    tasks: { failures: [] },
    signals: {},
    pastRevisions: pastRevisionsIn(records).slice(-MOST_PAST_REVISIONS),
  };
}

function rebuildDaemonWatch(watch: Watch, record: WatchRecord): DaemonWatch {
  const { deploymentId: arn, rolloutStatus: status, result, critical, target, sources = [], instances = [] } = record;
  const sourceArns = sources.flatMap(({ revisionArn }) => revisionArn ?? []);
  return {
    ...watch,
    rollout: arn && status ? { ...endOf(record), arn, status, targetArn: target?.revisionArn, sourceArns } : undefined,
    result,
    revision: critical === undefined ? undefined : { critical, taskDefinition: target?.taskDefinition },
    wholeAt: timeIfKnown(record.targetReachedAt),
    named: instances,
  };
}

/** A failed start that only an event told of cannot be read again, so an open alert needs a whole clean soak from now. */
function assumedFailures(alerts: AlertState, now: number): DaemonFailure[] {
  const alert = openAlert(alerts, TASKS_FAILING);
  const cause = Cause.safeParse(alert?.cause).data ?? 'unknown';
  return alert ? [{ instance: 'unknown', at: now, cause, quotes: [], atStart: true }] : [];
}

export function rebuildWatch(
  { type }: Subject,
  record: WatchRecord,
  serial: number,
): ServiceWatch | DaemonWatch | ClusterWatch {
  const { watchId, openedAt, completedAt, alertsRaised: raised, verdict, verdictReason, provenBy, soaked } = record;
  const suspicion = raised.find((kind) => alertOfKind(kind)?.verdict === 'unproven');
  const doubt = suspicion && `It raised ${suspicion}.`;
  const opened = newWatch(watchId, serial, Date.parse(completedAt), Date.parse(openedAt));
  const watch = { ...opened, raised, doubt, verdict, verdictReason, provenBy, soaked };
  if (type === 'service') return rebuildServiceWatch(watch, record);
  return type === 'daemon'
    ? rebuildDaemonWatch(watch, record)
    : { ...watch, impaired: [], named: record.instances ?? [] };
}

export function rebuildMemory(
  { type }: Subject,
  records: readonly WatchRecord[],
  entries: readonly TimelineEntry[],
  alerts: AlertState,
  now: number,
): ServiceMemory | DaemonMemory | undefined {
  if (type === 'cluster' || records.length === 0) return undefined;
  if (type === 'service') return rebuildServiceMemory(records, entries, now);
  return {
    ...seenIn(records, now),
    expectedRevision: records.findLast(({ target }) => target)?.target?.revisionArn,
    revisions: {},
    running: [],
    gaps: [],
    failures: assumedFailures(alerts, now),
  };
}
