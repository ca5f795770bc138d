import type { AlertMessage } from '../alerts/alert';
import { MINUTE, SECOND } from '../core/time';
import { DIGEST_NOTE, type DigestEntry, digestLines, digestTitle } from './format/digest';
import { fitted, severityIcon } from './format/markup';
import { noticeOf, type OwnAlarm } from './format/own-alarm';
import { accountLine, footer, type Link, linksOf, plain, type Site, sectionsOf, title } from './format/presentation';
import type { QueuedReceiver } from './receiver';
import { postJson, readWebhookUrl } from './webhook';

/** Teams posts about 28 KB at most, and a workflow answers 202 to a card that is too large. */
const MOST_BYTES = 26_000;
/** An alert's lines are cut to the first of these lengths at which its card fits. */
const LINE_LENGTHS = [2000, 600, 200];
const SHORTEST_LINE = 60;
const DIGEST_ROOM = 8000;

interface Font {
  readonly weight?: 'bolder';
  readonly size?: 'small' | 'medium';
  readonly fontType?: 'monospace';
  readonly isSubtle?: true;
}
const HEADING: Font = { weight: 'bolder', size: 'medium' };
const CODE: Font = { fontType: 'monospace', size: 'small' };
const FOOTER: Font = { size: 'small', isSubtle: true };

/** A `TextBlock` or a `FactSet` would render Markdown. A `TextRun` does not. */
interface Paragraph {
  readonly type: 'RichTextBlock';
  readonly inlines: readonly [Font & { readonly type: 'TextRun'; readonly text: string }];
}

interface TeamsMessage {
  readonly type: 'message';
  readonly attachments: readonly [{ readonly contentType: string; readonly content: object }];
}

/** The first character of what Teams acts on even in a `TextRun`: a mention's `<at>`, and `{{DATE()}}` or `{{TIME()}}`. */
const MARKUP = /<(?=\/?at\b)|\{(?=\{)/gi;

function paragraph(lines: readonly string[], font: Font = {}): Paragraph[] {
  const text = lines.join('\n').replace(MARKUP, '$&\u200b');
  return text ? [{ type: 'RichTextBlock', inlines: [{ type: 'TextRun', text, ...font }] }] : [];
}

/** Half a command is worse than none. Empty quotes break up markup in a quoted word, and the shell drops them. */
function wholeCommand(line: string, most: number): string {
  return line.length <= most ? line.replace(MARKUP, "$&''") : '# Too long to show here: see the SNS message.';
}

function teamsMessage(body: readonly Paragraph[], links: readonly Link[] = []): TeamsMessage {
  const content = {
    $schema: 'http://adaptivecards.io/schemas/adaptive-card.json',
    type: 'AdaptiveCard',
    version: '1.2',
    msteams: { width: 'Full' },
    body,
    actions:
      links.length > 0 ? links.map(({ label, url }) => ({ type: 'Action.OpenUrl', title: label, url })) : undefined,
  };
  return { type: 'message', attachments: [{ contentType: 'application/vnd.microsoft.card.adaptive', content }] };
}

/** Microsoft counts a bot's message in UTF-16, and it travels in UTF-8. */
function fits(message: TeamsMessage): boolean {
  const text = JSON.stringify(message);
  return Math.max(Buffer.byteLength(text), text.length * 2) <= MOST_BYTES;
}

function alertCard(message: AlertMessage, site: Site, lineLength: number): TeamsMessage {
  const body = sectionsOf(message, site).flatMap(([style, lines]) => {
    const shown =
      style === 'commands'
        ? lines.map((command) => wholeCommand(command, lineLength))
        : [fitted(lines.map((line) => fitted(line, lineLength)).join('\n'), lineLength * 4)];
    return paragraph(shown, style === 'prose' ? {} : CODE);
  });
  const heading = paragraph([fitted(`${severityIcon(message)} ${title(message, site)}`, 800)], HEADING);
  const ending = paragraph([fitted(footer(message, site), 400), plain(message.alertId)], FOOTER);
  return teamsMessage([...heading, ...body, ...ending], linksOf(message, site));
}

function alertMessage(message: AlertMessage, site: Site): TeamsMessage {
  const lineLength = LINE_LENGTHS.find((length) => fits(alertCard(message, site, length)));
  return alertCard(message, site, lineLength ?? SHORTEST_LINE);
}

function digestMessage(entries: readonly DigestEntry[], notes: readonly string[], site: Site): TeamsMessage {
  return teamsMessage([
    ...paragraph([`📋 ${digestTitle(entries)}`], HEADING),
    ...paragraph(notes),
    ...paragraph(digestLines(entries)),
    ...paragraph([accountLine(site), DIGEST_NOTE], FOOTER),
  ]);
}

function alarmMessage(alarm: OwnAlarm, site: Site): TeamsMessage {
  const { icon, title: heading, lines, links } = noticeOf(alarm, site);
  return teamsMessage([...paragraph([`${icon} ${heading}`], HEADING), ...paragraph(lines)], links);
}

export const teams: QueuedReceiver<TeamsMessage> = {
  type: 'queued',
  name: 'teams',
  label: 'Microsoft Teams',
  settings: { key: 'teams', enabledBy: 'teamsSecret', minSeverity: 'teamsMinSeverity', defaultMinSeverity: 'info' },
  variable: 'TEAMS_SECRET_ID',
  secret: {
    noun: 'webhook',
    holds: 'the Workflows URL',
    defaultNames: /^((ms)?teams)?(url|(webhook|workflows?)(url)?)$/,
    read: (text) => readWebhookUrl('Microsoft Teams', text),
  },
  joinsEnds: true,
  takesAbandoned: true,
  // Each post starts a run of the workflow, and runs that start together can post in any order.
  spacing: 2 * SECOND,
  // The workflow's bot posts 25 times in 5 minutes. Past that the call is still answered 202, and the post is lost.
  quota: { most: 24, within: 5 * MINUTE },
  render: alertMessage,
  renderAlarm: alarmMessage,
  digest: { room: DIGEST_ROOM, render: digestMessage },
  send: (message, url) => postJson('Microsoft Teams', url, message),
};
