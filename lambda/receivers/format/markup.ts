/** Slack's markup, for the webhook and for Amazon Q. It keeps text from ECS or a tag from becoming markup. */

import type { AlertMessage } from '../../alerts/alert';
import type { Link } from './presentation';

/** Slack takes about one message a second in a channel. */
export const SLACK_SPACING = 1100;

export function escaped(text: string): string {
  return text.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
}

/** Cuts escaped text to a length, never within an entity or a surrogate pair. */
export function fitted(text: string, most: number): string {
  return text.length <= most ? text : `${text.slice(0, most - 1).replace(/&\w*$|[\ud800-\udbff]$/, '')}…`;
}

/** Nothing is formatted inside a code block, and nothing inside can end it. */
export function codeBlock(lines: readonly string[], most: number): string {
  const body = escaped(lines.join('\n')).replace(/`(?=`)/g, '`\u200b');
  return `\`\`\`\n${fitted(body, most - 8)}\n\`\`\``;
}

/** Half a command is worse than none, so one that does not fit is left out. */
export function commandBlock(commands: readonly string[], most: number): string {
  const kept: string[] = [];
  for (const command of commands) if (escaped([...kept, command].join('\n')).length <= most - 100) kept.push(command);
  const note = kept.length < commands.length ? ['# Too long to show here: see the SNS message for the rest.'] : [];
  return codeBlock([...kept, ...note], most);
}

export function link({ url, label }: Link): string {
  return `<${escaped(url).replaceAll('|', '%7C')}|${label}>`;
}

export function severityIcon({ state, severity }: Pick<AlertMessage, 'state' | 'severity'>): string {
  if (state === 'resolved') return '✅';
  return { critical: '🔴', warning: '🟠', info: '🔵' }[severity];
}
