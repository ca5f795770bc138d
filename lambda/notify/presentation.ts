/** The parts of an alert that every channel shows, as plain and safe text. */

import type { AlertMessage, AwsCommand } from '../core/alert';
import { type Subject, subjectLabel } from '../core/subject';

/** Where the watchdog runs. */
export interface Site {
  readonly partition: string;
  readonly account: string;
  readonly region: string;
}

/** Text from ECS becomes one line with no control, escape or direction-changing character. */
export function plain(text: string): string {
  return text
    .replace(/[\p{Cc}\p{Zl}\p{Zp}]+/gu, ' ')
    .replace(/[\p{Bidi_Control}\p{Cs}\ufffe\uffff]/gu, '\ufffd')
    .trim();
}

function quoted(word: string): string {
  const text = plain(word);
  return /^[\w@%+:,./-][\w@%+=:,./-]*$/.test(text) ? text : `'${text.replaceAll("'", String.raw`'\''`)}'`;
}

/** Safe to paste into a POSIX shell. */
export function commandLine([service, operation, ...rest]: AwsCommand, { region }: Pick<Site, 'region'>): string {
  return ['aws', service, operation, '--region', region, ...rest].map(quoted).join(' ');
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

export function badge({ state, severity }: AlertMessage): string {
  if (state === 'open') return severity.toUpperCase();
  return state === 'reminder' ? `${severity.toUpperCase()}, STILL OPEN` : state.toUpperCase();
}

export function title(message: AlertMessage): string {
  return plain(`[${badge(message)}] ${subjectLabel(message.subject)} ${message.report.headline}`);
}

export function causeLine({ report: { cause, evidence } }: AlertMessage): string {
  return plain(`Cause: ${cause}. ${evidence}`);
}

export function factLines({ report }: AlertMessage): string[] {
  const width = Math.max(0, ...report.facts.map(({ label }) => label.length));
  return report.facts.map(({ label, text }) => `${label.padEnd(width)}  ${plain(text)}`);
}

export function runbookEntry({ kind }: AlertMessage): string {
  return `docs/runbook.md#${kind}`;
}
