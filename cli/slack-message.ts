import { type Block, type SlackMessage, type SlackText, textsOf } from '../sim/slack/message';
import { colors } from './output';

const EMOJI: Readonly<Record<string, string>> = {
  information_source: 'ℹ️',
  large_blue_circle: '🔵',
  large_green_circle: '🟢',
  large_orange_circle: '🟠',
  large_yellow_circle: '🟡',
  red_circle: '🔴',
  rotating_light: '🚨',
  warning: '⚠️',
  white_check_mark: '✅',
};

function styled(markup: string): string {
  const parts = markup.split(/```\n?(.*?)\n?```/s);
  const prose = (text: string): string =>
    text
      .replace(/\*([^*\n]+)\*/g, (_, words: string) => colors.bold(words))
      .replace(/<([^|>]+)\|([^>]+)>/g, (_, __, label: string) => colors.underline(label))
      .replace(/`([^`\n]+)`/g, (_, code: string) => colors.cyan(code))
      .replace(/^> ?/gm, '▏ ');
  const code = (text: string): string => text.replace(/^.+$/gm, (line) => `  ${colors.cyan(line)}`);
  return parts.map((part, index) => (index % 2 ? code(part) : prose(part))).join('');
}

function shown({ type, text }: SlackText): string {
  return (type === 'mrkdwn' ? styled(text) : text)
    .replace(/:(\w+):/g, (code, name: string) => EMOJI[name] ?? code)
    .replaceAll('&lt;', '<')
    .replaceAll('&gt;', '>')
    .replaceAll('&amp;', '&');
}

function blockText(block: Block): string {
  switch (block.type) {
    case 'header':
      return colors.bold(shown(block.text));
    case 'section':
      return textsOf(block).map(shown).join('\n');
    case 'context':
      return colors.dim(block.elements.map(shown).join('  '));
    case 'actions':
      return block.elements.map(({ text }) => `[ ${text.text} ]`).join(' ');
    case 'rich_text':
      return block.elements
        .map(({ type, elements }) => {
          const words = elements.map((span) => (span.type === 'link' ? (span.text ?? span.url) : span.text)).join('');
          return type === 'rich_text_section' ? words : words.replace(/^/gm, type === 'rich_text_quote' ? '▏ ' : '  ');
        })
        .join('\n');
    case 'divider':
      return colors.dim('─'.repeat(40));
  }
}

/** A Block Kit message, as near as a terminal comes to how Slack shows it. */
export function slackLines({ text = '', blocks = [] }: SlackMessage): string[] {
  return (blocks.map(blockText).join('\n\n') || text).split('\n');
}
