/** What an incoming webhook accepts, by Block Kit's reference. A block or field that is not listed here is refused. */

import * as z from 'zod';

const plainText = (most: number) =>
  z.strictObject({ type: z.literal('plain_text'), text: z.string().min(1).max(most), emoji: z.boolean().optional() });
const anyText = (most: number) =>
  z.union([
    plainText(most),
    z.strictObject({ type: z.literal('mrkdwn'), text: z.string().min(1).max(most), verbatim: z.boolean().optional() }),
  ]);

const style = z.partialRecord(z.enum(['bold', 'italic', 'strike', 'code']), z.boolean()).optional();
const span = z.union([
  z.strictObject({ type: z.literal('text'), text: z.string().min(1), style }),
  z.strictObject({ type: z.literal('link'), url: z.url(), text: z.string().min(1).optional(), style }),
]);
const paragraph = z.strictObject({
  type: z.enum(['rich_text_section', 'rich_text_preformatted', 'rich_text_quote']),
  elements: z.array(span).min(1),
});
const button = z.strictObject({ type: z.literal('button'), text: plainText(75), url: z.url().max(3000) });

const block = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('header'), text: plainText(150) }),
  z
    .strictObject({
      type: z.literal('section'),
      text: anyText(3000).optional(),
      fields: z.array(anyText(2000)).min(1).max(10).optional(),
      expand: z.boolean().optional(),
    })
    .refine(({ text, fields }) => text || fields, 'A section needs text or fields'),
  z.strictObject({ type: z.literal('context'), elements: z.array(anyText(3000)).min(1).max(10) }),
  z.strictObject({ type: z.literal('actions'), elements: z.array(button).min(1).max(25) }),
  z.strictObject({ type: z.literal('rich_text'), elements: z.array(paragraph).min(1) }),
  z.strictObject({ type: z.literal('divider') }),
]);

export const SLACK_MESSAGE = z.strictObject({
  text: z.string().max(40_000).optional(),
  blocks: z.array(block).max(50).optional(),
  mrkdwn: z.boolean().optional(),
  parse: z.enum(['none', 'full']).optional(),
  link_names: z.boolean().optional(),
  unfurl_links: z.boolean().optional(),
  unfurl_media: z.boolean().optional(),
});

export type SlackMessage = z.infer<typeof SLACK_MESSAGE>;
export type Block = z.infer<typeof block>;
export type SlackText = z.infer<ReturnType<typeof anyText>>;

/** The text objects of a block. Rich text has none: Slack never parses it. */
export function textsOf(each: Block): SlackText[] {
  if (each.type === 'header') return [each.text];
  if (each.type === 'section') return [...(each.text ? [each.text] : []), ...(each.fields ?? [])];
  return each.type === 'context' ? each.elements : [];
}

const MENTION = /<[!@#][^>]*>/g;
const BARE_MENTION = /(?<!\w)@(?:channel|here|everyone)\b/g;

/** Whom Slack's markup would notify. Unless it is `verbatim`, Slack also finds mentions in bare words. */
export function mentionsInMarkup(text: string, verbatim = false): string[] {
  return [...(text.match(MENTION) ?? []), ...((!verbatim && text.match(BARE_MENTION)) || [])];
}

export function mentionsIn({ text = '', blocks = [], link_names, parse }: SlackMessage): string[] {
  return [
    ...mentionsInMarkup(text, !link_names && parse !== 'full'),
    ...blocks
      .flatMap(textsOf)
      .flatMap((each) => (each.type === 'mrkdwn' ? mentionsInMarkup(each.text, each.verbatim) : [])),
  ];
}
