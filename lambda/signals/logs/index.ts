/** Errors that the new revision logs and the service did not log before. */

import { type Finding, isOpen, type OpenAlert, openAlert, toldUntil } from '../../alerts/alert';
import { SECOND_LOOK } from '../../core/cadence';
import { known, type Read, type ReadFailure } from '../../core/read';
import { earliest, HOUR, MINUTE, SECOND } from '../../core/time';
import { count, lasting } from '../../core/words';
import { endOfUnresolved } from '../../service/endings';
import type { Look } from '../../service/look';
import { isInWindow } from '../../service/phase';
import type { DeploymentWatch, SignalNote } from '../../service/state';
import { PATIENCE } from '../metric/schedule';
import { backOff, nextInSoak } from '../read-times';
import type { Signal, SignalResult } from '../signal';
import { isMoreFrequent, type Kind, merged, recurs } from './kinds';
import { nextNormal } from './past';
import { logSource, probeLogs } from './read';
import { evidenceOf, LOG_ERRORS, logReport, REFUSED, summarize, toRecord } from './report';
import { silenceOf, WORK_SILENT } from './silence';
import { type LogReading, LogState } from './state';
import { whereaboutsOf } from './streams';

/** Most new errors begin with the revision, and are told within 3 minutes of its success. */
const FIRST_READ_BY = 170 * SECOND;
const READ_EVERY = 3 * MINUTE;
const READ_AFTER_AN_HOUR = 15 * MINUTE;
/** The alert resolves once complete reads have shown none of its errors for this long. */
const QUIET_FOR = 10 * MINUTE;
/** A new kind that may yet recur keeps the guard window open for this long. */
const SUSPECTED_FOR = 2 * MINUTE;
/** The longest that reads which wait their turn keep the guard window open. */
const LONGEST_WAIT = 30 * MINUTE;
const MOST_KINDS = 40;
const MOST_NEW_KINDS = 20;

export const logsSignal: Signal<LogState, LogReading | undefined> = {
  name: 'logs',
  alerts: [LOG_ERRORS, WORK_SILENT],
  canBeOff: true,
  provesBy: 'lines in CloudWatch Logs with no new error, from a service with no traffic or queue to be judged by',
  provesLast: true,
  recordsAs: 'newErrors',
  state: LogState,
  source: { name: 'logs', ...logSource },
  judge,
  summarize,
  probe: probeLogs,
};

function judge(
  stored: LogState = {},
  read: Read<LogReading | undefined> | undefined,
  look: Look,
): SignalResult<LogState> {
  const {
    current,
    state: { alerts },
    clock,
  } = look;
  const isAlerting = isOpen(alerts, LOG_ERRORS, WORK_SILENT);
  const carried: LogState = {
    normal: stored.normal,
    alerting: isOpen(alerts, LOG_ERRORS) ? stored.alerting : undefined,
  };
  const unread = (state: LogState): SignalResult<LogState> => ({
    state,
    findings: [findingOf(state, false, look), silenceOf(state, look)],
  });
  if (!current?.isSeen) return unread(stored);
  const { watch, inWindow } = current;
  const { readable, whyUnreadable } = whereaboutsOf(watch.target.containers, watch.target.revision.taskDefinition);
  if (look.signalsOff.includes('logs') || !(inWindow || isAlerting)) return unread(carried);
  const unchecked = { unchecked: ['logs'], hasPassed: false, lacking: whyUnreadable ?? 'Its logs could not be read.' };
  if (readable.length === 0) return { ...unread(carried), note: inWindow && whyUnreadable ? unchecked : undefined };

  const kept = stored.watchId === watch.id ? { ...stored, ...carried } : { ...carried, watchId: watch.id };
  const reading = known(read)?.watchId === watch.id ? known(read) : undefined;
  const failure = stored.watchId === watch.id && read?.ok === false ? failureIn(read.failure) : undefined;
  const failed = failure && { failure, failures: (kept.failures ?? 0) + 1, triedAt: clock.now };
  const next = reading ? withReading(kept, reading, look) : { ...kept, ...failed };
  const soakEndsAt = isInWindow(watch) ? look.soakEndsAt : Infinity;
  const suspected = inWindow ? (next.news ?? []).filter((kind) => !recurs(kind)) : [];
  const isSuspected = suspected.some(({ firstAt }) => firstAt + SUSPECTED_FOR > clock.now && firstAt < soakEndsAt);
  const dueAt = nextReadAt(next, watch, isSuspected, soakEndsAt);
  if (next.failure !== 'refused') clock.wakeAt(Math.max(dueAt, clock.now + SECOND_LOOK));
  const state = { ...next, dueAt, soakEndsAt: soakEndsAt < Infinity ? soakEndsAt : undefined };

  const patience = { refused: 0, waiting: LONGEST_WAIT, other: PATIENCE }[next.failure ?? 'other'];
  const isOwed = (next.readAt ?? 0) < soakEndsAt || next.hasLines === undefined || isSuspected;
  const note = reading && noteOf(state, reading, watch, look);
  return {
    state,
    findings: [findingOf(state, inWindow, look), silenceOf(state, look)],
    note: inWindow && (reading || failure) ? { ...note, ...((failure || whyUnreadable) && unchecked) } : undefined,
    holdsWindow: clock.now >= soakEndsAt && isOwed && !clock.reached(Math.max(soakEndsAt, watch.openedAt) + patience),
  };
}

function failureIn({ reason, error }: ReadFailure): LogState['failure'] {
  if (REFUSED.test(error)) return 'refused';
  return reason === 'throttled' ? 'waiting' : 'other';
}

function nextReadAt(
  { triedAt, failure, failures = 1 }: LogState,
  watch: DeploymentWatch,
  isSuspected: boolean,
  soakEndsAt: number,
): number {
  const since = triedAt ?? watch.completedAt;
  const left = soakEndsAt - since;
  if (failure === 'waiting') return since + backOff(watch.id, failures);
  if (isSuspected || (failure === 'other' && left <= 0)) return since + MINUTE;
  const latest = triedAt === undefined ? since + FIRST_READ_BY : Infinity;
  if (left > 0 && left <= HOUR) return Math.min(latest, nextInSoak(since, soakEndsAt));
  if (left <= 0 && !failure) return since + SECOND_LOOK;
  return since + (since > watch.completedAt + HOUR ? READ_AFTER_AN_HOUR : READ_EVERY);
}

function isIgnored({ id }: Kind, { ignoreErrors = [] }: Look): boolean {
  return ignoreErrors.includes(id);
}

function withReading(kept: LogState, reading: LogReading, look: Look): LogState {
  const normal = reading.past ? nextNormal(kept, reading.past.rates) : (kept.normal ?? {});
  const shared = [...new Set([...(kept.shared ?? []), ...reading.shared])].slice(0, MOST_KINDS);
  const isNew = (kind: Kind): boolean => !(kind.id in normal) && !shared.includes(kind.id) && !isIgnored(kind, look);
  const all = merged([...(kept.settled ?? []), ...reading.settled]);
  const settled = [...all.filter(isNew).slice(0, MOST_NEW_KINDS), ...all.filter((kind) => !isNew(kind))];
  const next = {
    ...kept,
    normal,
    shared,
    hasPast: reading.past?.isEnough ?? kept.hasPast,
    settled: settled.slice(0, MOST_KINDS),
    settledUntil: reading.settledUntil,
    news: merged([...settled, ...reading.recent])
      .filter(isNew)
      .slice(0, MOST_NEW_KINDS),
    isPartial: kept.isPartial || reading.isPartial,
    hasLines: kept.hasLines || (reading.hasLines ?? kept.hasLines),
    isSilent: reading.isSilent ?? kept.isSilent,
    readAt: Math.max(reading.until, reading.settledUntil),
    triedAt: look.clock.now,
    failure: undefined,
    failures: undefined,
  };
  return { ...next, alerting: nextAlerting(next, reading, look) };
}

/** The new kinds that recur, and have done so since the last alert ended. */
function recurring({ hasPast, news = [] }: LogState, look: Look): Kind[] {
  const since = toldUntil(look.state.alerts, LOG_ERRORS);
  const kinds = hasPast ? news.filter((kind) => recurs(kind) && kind.lastAt > since) : [];
  return kinds.filter((kind) => !isIgnored(kind, look));
}

function nextAlerting(state: LogState, reading: LogReading, look: Look): LogState['alerting'] {
  const { kinds: told = [], quietSince = 0 } = state.alerting ?? {};
  const ids = [...told, ...(look.current?.inWindow ? recurring(state, look) : [])].map(({ id }) => id);
  const live = (state.news ?? []).filter(({ id }) => ids.includes(id));
  const kinds = [...live, ...told.filter(({ id }) => !live.some((kind) => kind.id === id))].slice(0, MOST_NEW_KINDS);
  // Only a complete read of tasks that run shows that an error has stopped.
  const isUnseen =
    reading.isPartial || reading.settledUntil > reading.until || !look.current?.watch.target.counts?.running;
  const seenAt = [...reading.settled, ...reading.recent]
    .filter(({ id }) => ids.includes(id))
    .map(({ lastAt }) => lastAt);
  const since = isUnseen ? look.clock.now : Math.max(quietSince, ...seenAt, ...kinds.map(({ lastAt }) => lastAt));
  return kinds.length > 0 ? { kinds, quietSince: since } : undefined;
}

function noteOf(
  state: LogState,
  { recent, until }: LogReading,
  { completedAt }: DeploymentWatch,
  look: Look,
): SignalNote {
  const { news = [], settled = [], normal = {}, isPartial, hasLines } = state;
  const frequent = merged([...settled, ...recent]).find(
    (kind) => isMoreFrequent(kind, normal, until - completedAt) && !isIgnored(kind, look),
  );
  const lacking = [
    news.length > 0 && `It logged ${count(news.length, 'new error')}.`,
    frequent && `It logged the error ${frequent.id} at least 3 times as often as before.`,
    isPartial && 'Its logs could not be read in full.',
    !hasLines && 'Its new tasks logged nothing after their first 2 minutes.',
  ].find((reason) => typeof reason === 'string');
  return { unchecked: isPartial ? ['logs'] : [], hasPassed: !lacking, lacking, recorded: news.map(toRecord) };
}

function findingOf(state: LogState, inWindow: boolean, look: Look): Finding {
  const { current } = look;
  const open = openAlert(look.state.alerts, LOG_ERRORS);
  const { alerting, readAt = 0, news = [] } = state;
  const kinds = alerting?.kinds.filter((kind) => !isIgnored(kind, look)) ?? [];
  const quietFor = readAt - (alerting?.quietSince ?? readAt);
  const own = inWindow && quietFor < QUIET_FOR ? recurring(state, look) : [];
  const endOf = (alert: OpenAlert): Partial<Finding> => {
    if (alerting && kinds.length === 0)
      return { cleared: 'The tag watchdog:ignoreErrors names them.', clearedHeadline: 'has its new errors ignored' };
    if (quietFor >= QUIET_FOR) return { cleared: `None of them has been logged for ${lasting(QUIET_FOR)}.` };
    return endOfUnresolved('logs', alert, look);
  };
  return {
    alert: LOG_ERRORS,
    severity: 'warning',
    holds: own.length > 0,
    blames: current && own.length > 0 ? [current.watch.id] : [],
    onset: earliest((own.length > 0 ? own : kinds).map(({ firstAt }) => firstAt)),
    isRecovering: quietFor >= READ_EVERY,
    ...(open && endOf(open)),
    lends: state.hasPast && news.length > 0 ? evidenceOf(news, 1) : undefined,
    report: () => logReport(kinds.length > 0 ? kinds : own, look),
  };
}
