import type { AlertMessage } from '../alerts/alert';
import { DIGEST_NOTE, type DigestEntry, digestLines, digestTitle } from './format/digest';
import { stableId } from './format/ids';
import { codeBlock, commandBlock, escaped, fitted, link, SLACK_SPACING, severityIcon } from './format/markup';
import { accountLine, bodyOf, footer, linksOf, plain, type Site, title } from './format/presentation';
import type { QueuedReceiver } from './receiver';
import { publish } from './sns';

const LIMIT = { title: 250, description: 8000, step: 350 };

/** Amazon Q drops any message that is not in this shape. */
interface CustomNotification {
  readonly version: '1.0';
  readonly source: 'custom';
  readonly content: { textType: 'client-markdown'; title: string; description: string; nextSteps?: string[] };
  readonly metadata?: { threadId: string };
}

/** Amazon Q turns `@name` into a mention, and has no plain text. */
function unmentioned(text: string): string {
  return text.replaceAll('@', '@\u200b');
}

/** A zero-width space on each side of `*`, `~`, `_` or a backtick keeps it from formatting the text beside it. */
function literal(text: string, most: number): string {
  return fitted(unmentioned(escaped(plain(text))).replace(/[*~`]|\b_|_\b/g, '\u200b$&\u200b'), most);
}

function alertContent(message: AlertMessage, site: Site): Omit<CustomNotification['content'], 'textType'> {
  const { summary, facts, cause, quotes, steps, advice, tagNotes } = bodyOf(message, site);
  // Empty quotes break up a mention in a quoted word, and the shell drops them.
  const commands = steps.flatMap((step) => step.commands).map((command) => command.replaceAll('@', "@''"));

  const paragraphs = [
    literal(summary.join(' '), 900),
    facts.length > 0 ? codeBlock(facts.map(unmentioned), 1300) : '',
    literal(cause, 300),
    quotes.length > 0 ? codeBlock(quotes.map(unmentioned), 1200) : '',
    commands.length > 0 ? commandBlock(commands, 2400) : '',
    literal(advice.join(' '), 400),
    literal(tagNotes.join(' '), 500),
    [literal(footer(message, site), 200), ...linksOf(message, site).map(link)].join(' · '),
  ];
  return {
    title: `${severityIcon(message)} ${literal(title(message, site), LIMIT.title - 3)}`,
    description: fitted(paragraphs.filter(Boolean).join('\n'), LIMIT.description),
    nextSteps: steps.length > 0 ? steps.map(({ text }) => literal(text.replace(/:$/, '.'), LIMIT.step)) : undefined,
  };
}

const FRAME = { version: '1.0', source: 'custom' } as const;

function digestNotification(entries: readonly DigestEntry[], notes: readonly string[], site: Site): CustomNotification {
  const description = [
    ...notes,
    codeBlock(digestLines(entries), LIMIT.description - 250),
    `${accountLine(site)}. ${DIGEST_NOTE}`,
  ].join('\n');
  return { ...FRAME, content: { textType: 'client-markdown', title: `📋 ${digestTitle(entries)}`, description } };
}

export const amazonQ: QueuedReceiver<CustomNotification> = {
  type: 'queued',
  name: 'amazon-q',
  label: 'Amazon Q',
  settings: {
    key: 'amazonQ',
    enabledBy: 'slackChannelId',
    minSeverity: 'amazonQMinSeverity',
    defaultMinSeverity: 'info',
  },
  variable: 'AMAZON_Q_TOPIC_ARN',
  joinsEnds: true,
  takesAbandoned: true,
  spacing: SLACK_SPACING,
  render: (message, site) => ({
    ...FRAME,
    content: { textType: 'client-markdown', ...alertContent(message, site) },
    metadata: { threadId: stableId(message.alertId) },
  }),
  digest: { room: LIMIT.description - 300, render: digestNotification },
  send: (notification, TopicArn, aws) => publish(aws, { TopicArn, Message: JSON.stringify(notification) }),
};
