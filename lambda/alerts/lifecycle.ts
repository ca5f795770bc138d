/** Turns a check's findings into alerts that open, remind and end. */

import type { Policy } from '../core/policy';
import { type Subject, subjectLabel } from '../core/subject';
import { type Clock, iso } from '../core/time';
import type { Watch } from '../core/watch';
import { lasting } from '../core/words';
import {
  type AlertMessage,
  type AlertState,
  blameFor,
  type Finding,
  findingFor,
  isAtLeast,
  type MessageState,
  type OpenAlert,
  type Report,
  type Severity,
  topicOf,
} from './alert';
import { noteTold, receiversFor } from './routing';

/** Everything that the lifecycle needs to know besides the alerts and the findings. */
export interface AlertScope {
  readonly subject: Subject;
  readonly clock: Clock;
  readonly policy: Policy;
  readonly muted: boolean;
}

/** A step in an alert's life. A muted one is recorded and not sent. */
export interface AlertChange {
  readonly message: AlertMessage;
  readonly muted: boolean;
}

/** Why a watch is closing with alerts open. */
export interface Ending {
  readonly state: 'resolved' | 'abandoned';
  readonly headline: string;
  readonly reason: string;
}

/** A problem that this check is the first to hold against a deployment with this cause, whether or not it is told. */
export interface Trouble extends Pick<Finding, 'alert' | 'watch' | 'blames' | 'goingBack' | 'onset'> {
  readonly cause: string;
  /** When its alert opened, if that was for the same trouble under an earlier deployment. */
  readonly openSince?: number;
}

/** The alerts and watches as the findings so far have left them, and each change on the way. */
interface Ledger<W extends Watch = Watch> {
  alerts: AlertState;
  watches: readonly W[];
  readonly changes: AlertChange[];
  readonly troubles: Trouble[];
}

/** Ends alerts, and then opens and reminds. A closing watch gets nothing new but notices. */
export function nextAlerts<W extends Watch>(
  { alerts, watches }: Pick<Ledger<W>, 'alerts' | 'watches'>,
  findings: readonly Finding[],
  scope: AlertScope,
  endingOf: (watchId: string | undefined) => Ending | undefined,
): Ledger<W> {
  const ledger: Ledger<W> = { alerts, watches, changes: [], troubles: [] };
  for (const alert of alerts.open) {
    const found = findingFor(findings, alert);
    // A deleted subject's alerts end with it, though its name is used again. Any other outlives its watch if another lists it.
    const finding =
      endingOf(alert.watchId)?.state === 'resolved' && found?.watch?.id !== alert.watchId ? undefined : found;
    const listed = { ...alert, watchId: finding?.watch?.id ?? alert.watchId };
    const end = endOf(finding) ?? endingOf(listed.watchId);
    if (end) close(ledger, listed, finding, end, scope);
    else update(ledger, listed);
  }
  const live = findings.filter(({ cleared, notice, watch }) => !cleared && (notice || !endingOf(watch?.id)));
  const stillOpen = ledger.alerts;
  for (const finding of live) {
    const isSilenced = live.some((larger) => speaksFor(larger, finding, stillOpen, scope.policy));
    const alert = alertFor(finding, ledger.alerts);
    if (alert) followUp(ledger, alert, finding, isSilenced, scope);
    else if (finding.holds) raise(ledger, finding, isSilenced, scope);
  }
  return ledger;
}

function alertFor(finding: Finding, { open }: AlertState): OpenAlert | undefined {
  return open.find((alert) => findingFor([finding], alert));
}

function endOf(finding: Finding | undefined): Ending | undefined {
  if (!finding?.cleared) return undefined;
  const { alert, cleared: reason, clearedHeadline: headline = alert.cleared, abandoned } = finding;
  return { state: abandoned ? 'abandoned' : 'resolved', headline, reason };
}

/** A larger problem silences a smaller one only if it is at least as severe now, and blames the same deployment. */
function speaksFor(larger: Finding, smaller: Finding, alerts: AlertState, policy: Policy): boolean {
  if (!smaller.alert.silencedBy.includes(larger.alert) || policy.severities[larger.alert.kind] === 'off') return false;
  const blamedBy = (finding: Finding): (string | undefined)[] => [
    ...(finding.holds ? finding.blames : []),
    alertFor(finding, alerts)?.blames,
  ];
  const [blamed] = blamedBy(smaller);
  return (
    blamed !== undefined &&
    blamedBy(larger).includes(blamed) &&
    isAtLeast(severityOf(larger, policy), severityOf(smaller, policy))
  );
}

function severityOf({ alert, severity }: Finding, { severities }: Policy): Severity {
  const set = severities[alert.kind];
  return set === undefined || set === 'off' ? severity : set;
}

function isMuted(kind: string, { muted, policy }: AlertScope): boolean {
  return muted || policy.severities[kind] === 'off';
}

function update(ledger: Ledger, alert: OpenAlert): void {
  ledger.alerts = { ...ledger.alerts, open: ledger.alerts.open.map((each) => (each.id === alert.id ? alert : each)) };
}

/**
 * Notes the kind on the watches in `ids`. The deployments that are blamed take the blame at the severity that the rule
 * gives, whatever the settings make of that.
 */
function note(ledger: Ledger, finding: Finding, as: 'raised' | 'silenced', ids: readonly (string | undefined)[]): void {
  const { alert, severity, blames } = finding;
  ledger.watches = ledger.watches.map((watch) => ({
    ...watch,
    ...(ids.includes(watch.id) && { [as]: [...new Set([...(watch[as] ?? []), alert.kind])] }),
    ...(blames.includes(watch.id) && {
      blame: watch.blame ?? blameFor(alert, severity),
      doubt: watch.doubt ?? (alert.verdict === 'unproven' ? `It raised ${alert.kind}.` : undefined),
    }),
  }));
}

function troubleOf({ alert, watch, blames, goingBack, onset }: Finding, cause: string, openSince?: number): Trouble {
  return { alert, cause, watch, blames, goingBack, onset, openSince };
}

function heldAs({ watch, blames }: Finding, cause: string): string {
  return `${watch?.serial} ${blames[0]} ${cause}`;
}

function raise(ledger: Ledger, finding: Finding, isSilenced: boolean, scope: AlertScope): void {
  const { kind } = finding.alert;
  const { raised = [], silenced = [] } = ledger.watches.find(({ id }) => id === finding.watch?.id) ?? {};
  if (finding.notice && [...raised, ...silenced].includes(kind)) return;
  if (isSilenced) {
    note(ledger, finding, 'silenced', [finding.watch?.id]);
    if (!silenced.includes(kind)) ledger.troubles.push(troubleOf(finding, finding.report().cause));
    return;
  }
  const { alert, change } = opening(finding, scope);
  if (!finding.notice) ledger.alerts = { ...ledger.alerts, open: [...ledger.alerts.open, alert] };
  note(ledger, finding, 'raised', [finding.watch?.id, ...finding.blames]);
  ledger.changes.push(change);
  ledger.troubles.push(troubleOf(finding, alert.cause));
}

/** A finding's new alert, and its first message. */
export function opening(finding: Finding, scope: AlertScope): { alert: OpenAlert; change: AlertChange } {
  const { subject, clock, policy } = scope;
  const { alert: definition, watch, blames, notice } = finding;
  const report = finding.report();
  const stamp = iso(clock.now).replace(/[-:]|\.\d+/g, '');
  // One pipeline can deploy the same names to many accounts in the same second. Every receiver's key comes from this id.
  const place = policy.place ? `/${policy.place}` : '';
  const unsent: OpenAlert = {
    id: `${subject.type}/${subjectLabel(subject)}/${watch?.serial ?? 0}/${definition.kind}/${stamp}${place}`,
    kind: definition.kind,
    severity: severityOf(finding, policy),
    cause: report.cause,
    openedAt: clock.now,
    watchId: watch?.id,
    blames: blames[0],
    heldAs: heldAs(finding, report.cause),
    topics: [],
    told: [],
  };
  const muted = isMuted(definition.kind, scope);
  const alert = muted || notice ? unsent : asSent(unsent, finding, report, scope);
  const message = messageOf(alert, 'open', report, scope);
  return { alert, change: { muted, message: notice ? { ...message, notice: true } : message } };
}

function followUp(ledger: Ledger, previous: OpenAlert, finding: Finding, isSilenced: boolean, scope: AlertScope): void {
  const { holds, blames, isRecovering } = finding;
  const found = severityOf(finding, scope.policy);
  const cause = holds && !isRecovering ? finding.report().cause : undefined;
  const alert: OpenAlert = {
    ...previous,
    heldAs: cause ? heldAs(finding, cause) : previous.heldAs,
    severity: isAtLeast(found, previous.severity) ? found : previous.severity,
    blames: (holds ? blames[0] : undefined) ?? previous.blames,
    isRecovering: isRecovering || undefined,
  };
  const report = isSilenced || isMuted(alert.kind, scope) ? undefined : reportIfDue(alert, finding, scope);
  const sent = report ? asSent(alert, finding, report, scope) : alert;
  const state = previous.told.length > 0 ? 'reminder' : 'open';
  update(ledger, sent);
  if (holds) note(ledger, finding, 'raised', blames);
  if (report) ledger.changes.push({ muted: false, message: messageOf(sent, state, report, scope) });
  const isOlder = previous.blames !== alert.blames && cause === previous.cause;
  // An alert whose past is not known may have been acted on.
  if (cause && blames.length > 0 && alert.heldAs !== (previous.heldAs ?? alert.heldAs))
    ledger.troubles.push(troubleOf(finding, cause, isOlder ? alert.openedAt : undefined));
}

/** News goes out as a reminder, whose title says only that the alert is still open. So its first line tells the news. */
function reportIfDue(alert: OpenAlert, finding: Finding, { clock, policy }: AlertScope): Report | undefined {
  const last = alert.told.at(-1);
  if (!last) return finding.report();
  const hasRisen = last.severity !== alert.severity;
  const isDue = hasRisen || clock.reached((alert.sentAt ?? 0) + remindEvery(alert, finding, policy));
  if (!isDue && !finding.holds) return undefined;
  const report = finding.report();
  const isNew =
    finding.holds && report.cause !== 'unknown' && !alert.topics.includes(topicOf(report.cause, finding.part));
  const news = [
    ...(hasRisen ? [`It got worse: this alert rose from ${last.severity} to ${alert.severity}.`] : []),
    ...(isNew && report.cause !== alert.cause ? [`It has a new cause: ${report.cause}.`] : []),
    ...(isNew && report.cause === alert.cause ? ['It has spread.'] : []),
  ];
  return isDue || isNew ? { ...report, summary: [...news, ...report.summary] } : undefined;
}

function remindEvery({ severity }: OpenAlert, { alert }: Finding, { timing }: Policy): number {
  if (alert.remindEvery !== 'by-severity') return alert.remindEvery;
  return severity === 'critical' ? timing.remindCritical : timing.remindWarning;
}

function asSent(alert: OpenAlert, finding: Finding, { cause }: Report, { clock, policy }: AlertScope): OpenAlert {
  const { team } = policy;
  const { severity } = alert;
  const receivers = policy.receivers && receiversFor(severity, policy.receivers);
  clock.wakeAt(clock.now + remindEvery(alert, finding, policy));
  return {
    ...alert,
    cause,
    topics: [...new Set([...alert.topics, topicOf(cause, finding.part)])],
    told: noteTold(alert.told, { team, severity, receivers }),
    sentAt: clock.now,
  };
}

function close(ledger: Ledger, alert: OpenAlert, finding: Finding | undefined, end: Ending, scope: AlertScope): void {
  const { now } = scope.clock;
  const current = finding?.report();
  const report: Report = {
    headline: end.state === 'abandoned' && current ? current.headline : end.headline,
    summary: [end.reason, `The ${alert.kind} alert was open for ${lasting(now - alert.openedAt)}.`],
    facts: current?.facts ?? [],
    cause: alert.cause,
    evidence: '',
    quotes: [],
    steps: end.state === 'abandoned' ? (current?.steps ?? []) : [],
  };
  const { told } = alert;
  // A rise that was never sent must not bring a resolution to a channel that has not heard of the alert.
  const message = messageOf({ ...alert, severity: told.at(-1)?.severity ?? alert.severity }, end.state, report, scope);
  const { open, endedAt } = ledger.alerts;
  ledger.alerts = { open: open.filter(({ id }) => id !== alert.id), endedAt: { ...endedAt, [alert.kind]: now } };
  // The end goes to everyone who was told, even during a mute, and to nobody else.
  ledger.changes.push({ muted: told.length === 0, message: { ...message, told } });
}

function messageOf(alert: OpenAlert, state: MessageState, report: Report, scope: AlertScope): AlertMessage {
  const { id: alertId, kind, severity, openedAt, watchId, told } = alert;
  const { subject, clock, policy } = scope;
  const { team } = told.at(-1) ?? policy;
  const { ignoredTags } = policy;
  return { alertId, kind, severity, state, subject, watchId, team, ignoredTags, at: clock.now, openedAt, report };
}
