import { sinceT } from '../sim/duration';
import type { Json, PublishedMessage } from '../sim/engine';
import type { SlackPost } from '../sim/slack/slack';
import type { Playback } from '../sim/world';
import { colors } from './output';
import { slackLines } from './slack-message';

const TIME_WIDTH = 16;
const RECORD_ATTRIBUTES = [
  'cluster',
  'subject',
  'deploymentId',
  'result',
  'early',
  'completedAt',
  'targetReachedAt',
  'sourceGoneAt',
  'unprotectedSeconds',
  'outcome',
  'closedAt',
];

function stamped(offset: number, text: string): string {
  return `  ${colors.dim(sinceT(offset).padEnd(TIME_WIDTH))}${text}`;
}

function colorOf({ state, severity }: Record<string, string>): (text: string) => string {
  if (state === 'resolved') return colors.green;
  if (severity === 'info') return colors.cyan;
  return severity === 'critical' ? colors.red : colors.yellow;
}

/** A reminder repeats its alert, so only its subject is shown. */
function messageLines({ at, subject = '', message, attributes }: PublishedMessage, origin: number): string[] {
  const heading = stamped(at - origin, colorOf(attributes)(subject));
  if (attributes.state === 'reminder') return [heading];
  const body = message.startsWith(subject) ? message.slice(subject.length).trim() : message;
  return [heading, ...body.split('\n').map((line) => `    ${colors.dim('│')} ${line}`), ''];
}

/** The other messages say what SNS has said, so one is shown whole: the first that asks for action. */
function postLines(posts: readonly SlackPost[], origin: number): string[] {
  const shown = posts.find(({ message }) => /WARNING|CRITICAL/.test(message.text ?? '')) ?? posts[0];
  if (!shown) return [];
  return [
    stamped(shown.at - origin, `#${shown.channel}, message ${posts.indexOf(shown) + 1} of ${posts.length}`),
    ...slackLines(shown.message).map((line) => `    ${colors.dim('┃')} ${line}`),
  ];
}

function recordLines(watch: Json): string[] {
  const present = RECORD_ATTRIBUTES.filter((name) => watch[name] !== undefined);
  return [...present.map((name) => `  ${colors.dim(name.padEnd(20))}${watch[name]}`), ''];
}

function section(title: string, lines: string[]): string {
  return `${colors.bold(title)}\n${lines.join('\n').trimEnd() || '  none'}`;
}

export function describePlayback({ origin, timeline, published, slack, watches }: Playback): string {
  const entries = timeline
    .filter(({ entry }) => entry !== 'delivery')
    .map(({ at, text }) => ({ offset: Date.parse(String(at)) - origin, text: String(text) }))
    .sort((a, b) => a.offset - b.offset);
  return [
    section(
      'Timeline',
      entries.map(({ offset, text }) => stamped(offset, text)),
    ),
    section(
      'Published to SNS',
      published.flatMap((message) => messageLines(message, origin)),
    ),
    section('Posted to Slack', postLines(slack, origin)),
    section('Audit records', watches.flatMap(recordLines)),
  ].join('\n\n');
}
