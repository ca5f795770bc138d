/** The parts of an alert that every channel shows, as plain and safe text. */

import type { AlertMessage, AwsCommand } from '../../alerts/alert';
import { CAUSES, Cause } from '../../alerts/causes';
import { alertOfKind } from '../../alerts/kinds';
import { DEFAULT_STACK_NAME, PRINTED_COMMAND, PRODUCT } from '../../core/names';
import { type Subject, spell, subjectLabel } from '../../core/subject';
import { MINUTE } from '../../core/time';
import { lasting, moment } from '../../core/words';

/** How the command line finds a watchdog: by the outputs of its stack or, where there are none, by its resources. */
type Locator = { readonly stack: string } | { readonly table: string; readonly stateMachine?: string };

/** The flags that lead `command` to this watchdog. A StackSet's stack is named in full, which needs no right to list stacks. */
function locatorFlags(command: string | undefined, locator: Locator | undefined): string[] {
  if (!locator) return [];
  if ('stack' in locator) return locator.stack === DEFAULT_STACK_NAME ? [] : ['--stack', locator.stack];
  const { table, stateMachine } = locator;
  return ['--table', table, ...(command === 'mute' && stateMachine ? ['--state-machine', stateMachine] : [])];
}

/** Where the watchdog runs. */
export interface Site {
  readonly partition: string;
  readonly account: string;
  readonly accountName?: string;
  readonly region: string;
  readonly runbookUrl?: string;
  /** Absent for the command line's default stack. */
  readonly locator?: Locator;
}

/** Text from ECS becomes one line with no control, escape or direction-changing character. */
export function plain(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ')
    .replace(/[\p{Bidi_Control}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .trim();
}

/** One word for a POSIX shell. */
export function quoted(word: string): string {
  const text = plain(word);
  if (/^[\w%+:,./-][\w%+=:,./-]*$/.test(text)) return text;
  // Empty quotes between backticks keep them from ending a code block in chat, and the shell drops them.
  return `'${text.replaceAll("'", "'\\''").replace(/`(?=`)/g, "`''")}'`;
}

/** Safe to paste into a POSIX shell. */
export function commandLine([service, operation, ...rest]: AwsCommand, { region }: Pick<Site, 'region'>): string {
  // A container can send its logs to another Region.
  const where = service === 'logs' && rest.includes('--region') ? [] : ['--region', region];
  return ['aws', service, operation, ...where, ...rest].map(quoted).join(' ');
}

/** A step as it is shown. Its commands are safe to paste into a POSIX shell. */
interface ShownStep {
  readonly text: string;
  readonly commands: readonly string[];
}

function ownCommandLine(words: readonly string[], { account, region, locator }: Site): string {
  const where = [...locatorFlags(words[0], locator), '--account', account, '--region', region];
  return [PRINTED_COMMAND, ...[...words, ...where].map(quoted)].join(' ');
}

function muteStep({ subject }: AlertMessage, site: Site): ShownStep {
  const command = ownCommandLine(['mute', spell(subject), '--for', '2h'], site);
  return { text: `To mute its alerts, where ${PRODUCT} is installed:`, commands: [command] };
}

/** The report's steps and, while the alert is open, how to mute it. */
function stepsOf(message: AlertMessage, site: Site): ShownStep[] {
  const { kind, state, report } = message;
  const steps = report.steps.map(({ text, commands, ownCommand }) => ({
    text: plain(text),
    commands: [
      ...commands.map((command) => commandLine(command, site)),
      ...(ownCommand ? [ownCommandLine(ownCommand, site)] : []),
    ],
  }));
  const canMute = kind !== 'test' && (state === 'open' || state === 'reminder');
  return canMute ? [...steps, muteStep(message, site)] : steps;
}

const CONSOLE_HOSTS: Readonly<Record<string, string>> = {
  'aws-us-gov': 'console.amazonaws-us-gov.com',
  'aws-cn': 'console.amazonaws.cn',
};

export function consoleLink({ type, cluster, name }: Subject, { partition, region }: Site): string {
  const host = CONSOLE_HOSTS[partition] ?? `${region}.console.aws.amazon.com`;
  const page = {
    service: `services/${encodeURIComponent(name)}/deployments`,
    daemon: 'daemons',
    cluster: 'infrastructure',
  }[type];
  return `https://${host}/ecs/v2/clusters/${encodeURIComponent(cluster)}/${page}?region=${region}`;
}

export function badge({ state, severity }: Pick<AlertMessage, 'state' | 'severity'>): string {
  if (state === 'open') return severity.toUpperCase();
  return state === 'reminder' ? `${severity.toUpperCase()}, STILL OPEN` : state.toUpperCase();
}

export function title(message: AlertMessage, { accountName }: Pick<Site, 'accountName'> = {}): string {
  const account = accountName ? `${accountName}: ` : '';
  return plain(`[${badge(message)}] ${account}${subjectLabel(message.subject)} ${message.report.headline}`);
}

export interface Link {
  readonly label: string;
  readonly url: string;
}

/** The runbook's entries for the alert's kind and its cause. Empty without `runbookUrl`: see `adviceLines`. */
function runbookLinks({ kind, report: { cause } }: AlertMessage, { runbookUrl }: Site): Link[] {
  const entries = cause === 'unknown' ? [kind] : [kind, `cause-${cause}`];
  return runbookUrl ? entries.map((entry) => ({ label: `Runbook: ${entry}`, url: `${runbookUrl}#${entry}` })) : [];
}

export function linksOf(message: AlertMessage, site: Site): Link[] {
  return [{ label: 'Console', url: consoleLink(message.subject, site) }, ...runbookLinks(message, site)];
}

/** `delivery-failed` comes from no rule, so it is the one kind that has no definition. */
export function adviceOn(kind: string, cause?: string): string {
  return (
    alertOfKind(kind, cause)?.advice ??
    'Put a working address in the secret: it is used within a minute, with no deploy. Then redrive the ChatDeadLetters queue, which keeps refused alerts for 14 days.'
  );
}

/** The runbook's advice in short, where there is no link to it and something is left to do. */
function adviceLines({ kind, state, subject, report: { cause } }: AlertMessage, { runbookUrl }: Site): string[] {
  if (runbookUrl || state === 'resolved' || kind === 'test') return [];
  // Other reports have the remedy among their steps, or leave it out because it does not apply.
  const { remedy } = CAUSES[Cause.safeParse(cause).data ?? 'unknown'];
  const needsRemedy = subject.type === 'daemon' && kind !== 'blind' && cause !== 'unknown';
  return [`Advice: ${needsRemedy ? `${remedy} ` : ''}${adviceOn(kind, cause)}`];
}

/** The link to a runbook entry or, without `runbookUrl`, its advice. */
export function runbookLine(kind: string, { runbookUrl }: Site): string {
  return runbookUrl ? `Runbook: ${runbookUrl}#${kind}` : `Advice: ${adviceOn(kind)}`;
}

/** Makes an id unique across accounts and Regions. */
export function idSuffixOf({ account, region }: Pick<Site, 'account' | 'region'>): string {
  return `${account}/${region}`;
}

export function accountLine({ account, region }: Site): string {
  return `Account ${account}, ${region}`;
}

/** Whose alert it is, and where it comes from. */
export function footer({ team }: AlertMessage, site: Site): string {
  return plain(`${team ? `Team ${team}. ` : ''}${accountLine(site)}`);
}

// A message is retried for up to a day, and says "6 minutes ago" and "now" of the time at which it was written.

/** Longer than a digest is held, or a few retries take. */
const LATE_AFTER = 5 * MINUTE;

/** One line if what was ready at `since` is late by `now`, and none otherwise. */
export function lateLines(since: number, now: number): string[] {
  const delay = now - since;
  return delay >= LATE_AFTER ? [`Delivered ${lasting(delay)} late: this is from ${moment(since)}.`] : [];
}

export function withLateness(message: AlertMessage, now: number): AlertMessage {
  const { report, at } = message;
  return { ...message, report: { ...report, summary: [...lateLines(at, now), ...report.summary] } };
}

type Body = Record<'summary' | 'facts' | 'quotes' | 'advice' | 'tagNotes', string[]> & {
  cause: string;
  steps: ShownStep[];
};

/** What an alert says between its title and its footer. */
export function bodyOf(message: AlertMessage, site: Site): Body {
  const { summary, facts, cause, evidence, quotes } = message.report;
  const width = Math.max(0, ...facts.map(({ label }) => label.length));
  return {
    summary: summary.map(plain),
    facts: facts.map(({ label, text }) => `${label.padEnd(width)}  ${plain(text)}`),
    cause: plain(`Cause: ${cause}. ${evidence}`),
    quotes: quotes.map(plain),
    steps: stepsOf(message, site),
    advice: adviceLines(message, site),
    tagNotes: message.ignoredTags.map((tag) => plain(`Ignored the tag ${tag}.`)),
  };
}

type Section = readonly [style: 'prose' | 'code' | 'commands', lines: readonly string[]];

function stepSections(steps: readonly ShownStep[]): Section[] {
  return steps.flatMap(({ text, commands }, index): Section[] => [
    ['prose', [`${index === 0 ? 'Next: ' : ''}${text}`]],
    ['commands', commands],
  ]);
}

/** The body in order, for a receiver whose messages are made of blocks. A section may be empty. */
export function sectionsOf(message: AlertMessage, site: Site): Section[] {
  const { summary, facts, cause, quotes, steps, advice, tagNotes } = bodyOf(message, site);
  return [
    ['prose', summary],
    ['code', facts],
    ['prose', [cause]],
    ['code', quotes],
    ...stepSections(steps),
    ['prose', [...advice, ...tagNotes]],
  ];
}

/** The whole alert as plain text for a person. */
export function renderText(message: AlertMessage, site: Site): string {
  const { summary, facts, cause, quotes, steps, advice, tagNotes } = bodyOf(message, site);
  const paragraphs = [
    [title(message, site)],
    summary,
    facts,
    [cause, ...quotes.map((quote) => `  "${quote}"`)],
    stepSections(steps).flatMap(([style, lines]) => (style === 'commands' ? lines.map((line) => `  ${line}`) : lines)),
    advice,
    tagNotes,
    [
      footer(message, site),
      `Console: ${consoleLink(message.subject, site)}`,
      ...runbookLinks(message, site).map(({ url }) => `Runbook: ${url}`),
      `Alert:   ${plain(message.alertId)}`,
    ],
  ];
  return paragraphs
    .filter((lines) => lines.length > 0)
    .map((lines) => lines.join('\n'))
    .join('\n\n');
}
