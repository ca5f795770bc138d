/**
 * Rebuilds a damaged state item. The audit trail has the open watches and the ids of their alerts, and the next check reads
 * the rest again.
 */

import { type AlertState, type OpenAlert, SEVERITIES, type Severity, topicOf } from '../alerts/alert';
import { BLIND } from '../alerts/blind';
import { alertOfKind } from '../alerts/kinds';
import { TEST_SUBJECT } from '../alerts/test-alert';
import type { Effect } from '../core/effects';
import { type LoopState, OVERDUE_AFTER } from '../core/loop-state';
import { append, EMPTY_OUTBOX, type Outbox } from '../core/outbox';
import type { TimelineEntry, WatchRecord } from '../core/record';
import { type Subject, subjectKey } from '../core/subject';
import { iso } from '../core/time';
import { newState, type SubjectState, type Trigger } from '../core/watch';
import { rebuildMemory, rebuildWatch } from './rebuild-watches';

function isEnd({ state }: TimelineEntry): boolean {
  return state === 'resolved' || state === 'abandoned';
}

function severityOf({ severity }: TimelineEntry): Severity {
  return SEVERITIES.find((each) => each === severity) ?? 'critical';
}

/** `entries` are of one kind, oldest first. They show a notice as an alert that never ended, so pass only a kind that is open. */
function openAlertOf(
  entries: readonly TimelineEntry[],
  record: WatchRecord | undefined,
  team: string | undefined,
): OpenAlert[] {
  const last = entries.at(-1);
  if (!last?.alertId || !last.kind || isEnd(last)) return [];
  const own = entries.filter(({ alertId }) => alertId === last.alertId);
  const sent = own.findLast(({ muted }) => !muted);
  return [
    {
      id: last.alertId,
      kind: last.kind,
      openedAt: Date.parse((own[0] ?? last).at),
      severity: severityOf(last),
      cause: last.cause ?? 'unknown',
      watchId: record?.watchId,
      blames: record?.alertsRaised.includes(last.kind) ? (record.followUpOf ?? record.watchId) : undefined,
      topics: own.map(({ cause = 'unknown' }) => topicOf(cause)),
      told: sent ? [{ team, severity: severityOf(sent) }] : [],
      sentAt: sent && Date.parse(sent.at),
    },
  ];
}

function rebuildAlerts(records: readonly WatchRecord[], timeline: readonly TimelineEntry[]): AlertState {
  const entries = timeline.filter(({ entry }) => entry === 'alert');
  const listed = records
    .filter(({ outcome }) => !outcome)
    .flatMap((record) =>
      record.alertsOpen.flatMap((kind) => {
        // An alert can have begun on an earlier watch's timeline.
        const isOwn = ({ watchId }: TimelineEntry): boolean =>
          alertOfKind(kind)?.about !== 'deployment' || watchId === record.watchId;
        const own = entries.filter((entry) => entry.kind === kind && isOwn(entry));
        return openAlertOf(own, record, record.team);
      }),
    );
  // No record lists `blind`.
  const ofBlind = entries.filter(({ kind }) => kind === BLIND.kind);
  const blind = openAlertOf(ofBlind, undefined, records.at(-1)?.team);
  const ends = entries.filter(isEnd).map(({ kind, at }) => [kind, Date.parse(at)]);
  return { open: [...listed, ...blind], endedAt: Object.fromEntries(ends) };
}

/** What is left of a subject whose state item is damaged. */
export interface Remains {
  readonly subject: Subject;
  /** These four are the parts of the damaged item that are still sound. */
  readonly owner?: string;
  readonly state?: SubjectState;
  readonly triggers: readonly Trigger[];
  readonly outbox?: Outbox;
  /** These two are from the audit trail. */
  readonly records: readonly WatchRecord[];
  readonly entries: readonly TimelineEntry[];
}

/** No execution has this id, so whichever one was running ends and the sweep starts another. */
const UNKNOWN_OWNER = 'unknown';

/** The latest record of each watch, oldest first, and the timeline. What waits in the outbox is newer than the audit trail. */
function wholeTrail({ records, entries, outbox }: Remains): Pick<Remains, 'records' | 'entries'> {
  const waiting = (outbox?.items ?? []).filter(({ pending }) => pending.includes('audit')).map(({ effect }) => effect);
  const all = [...records, ...waiting.flatMap((effect) => (effect.type === 'record' ? [effect.record] : []))];
  const latest = new Map(all.map((record) => [record.watchId, record]));
  return {
    records: [...latest.values()].sort((a, b) => Date.parse(a.completedAt) - Date.parse(b.completedAt)),
    entries: [...entries, ...waiting.flatMap((effect) => (effect.type === 'timeline' ? [effect.entry] : []))],
  };
}

function stateFromAudit(remains: Remains, now: number): SubjectState {
  const { subject } = remains;
  const { records, entries } = wholeTrail(remains);
  const alerts = rebuildAlerts(records, entries);

  return {
    ...newState(subject),
    watches: records.flatMap((record, index) => (record.outcome ? [] : rebuildWatch(subject, record, index + 1))),
    watchesOpened: records.length,
    alerts,
    memory: rebuildMemory(subject, records, entries, alerts, now),
  };
}

function repairEntries({ watches }: SubjectState, fault: string, now: number): Effect[] {
  const text = `The stored state was damaged (${fault}). It was kept aside and rebuilt.`;
  const watchIds = watches.length > 0 ? watches.map(({ id }) => id) : [undefined];
  return watchIds.map((watchId) => ({ type: 'timeline', entry: { watchId, at: iso(now), entry: 'repaired', text } }));
}

export function rebuildLoop(remains: Remains, fault: string, now: number): Omit<LoopState, 'version'> {
  const found = remains.state ?? stateFromAudit(remains, now);
  const isInEcs = subjectKey(remains.subject) !== subjectKey(TEST_SUBJECT);
  // A lost outbox may have held an open alert's first message, so each is made due for a reminder.
  const open = found.alerts.open.map((alert) => (remains.outbox ? alert : { ...alert, sentAt: 0 }));
  const state = {
    ...found,
    alerts: { ...found.alerts, open },
    triggers: isInEcs ? [...remains.triggers, { receivedAt: now }] : [],
  };
  const outbox = remains.outbox ?? EMPTY_OUTBOX;
  // The audit trail refuses a lower number than it has seen, and the time is above any that a lost outbox had used.
  const sequence = Math.max(outbox.sequence, Math.floor(now));
  return {
    owner: remains.owner ?? UNKNOWN_OWNER,
    // Overdue from the start, so the sweep restarts it unless its owner checks first.
    dueAt: now - OVERDUE_AFTER,
    state,
    outbox: append({ ...outbox, sequence }, repairEntries(state, fault, now), () => ['audit'], now),
  };
}
