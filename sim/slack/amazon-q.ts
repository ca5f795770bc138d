import * as z from 'zod';
import type { PublishedMessage } from '../engine';

/** The custom notification format of Amazon Q Developer in chat applications. */
const CUSTOM_NOTIFICATION = z.strictObject({
  version: z.literal('1.0'),
  source: z.literal('custom'),
  id: z.string().optional(),
  content: z.strictObject({
    textType: z.literal('client-markdown').optional(),
    title: z.string().max(250).optional(),
    description: z.string().min(1).max(8000),
    nextSteps: z.array(z.string().max(350)).optional(),
    keywords: z.array(z.string().max(75)).optional(),
  }),
  metadata: z
    .strictObject({
      threadId: z.string().optional(),
      summary: z.string().optional(),
      eventType: z.string().optional(),
      relatedResources: z.array(z.string()).optional(),
      additionalContext: z.record(z.string(), z.string()).optional(),
      enableCustomActions: z.boolean().optional(),
    })
    .optional(),
});

export type Notification = z.infer<typeof CUSTOM_NOTIFICATION> & { readonly at: number };

/** Amazon Q drops any other message without telling the publisher, so here one fails the run. */
export function notificationOf({ at, message }: Pick<PublishedMessage, 'at' | 'message'>): Notification {
  const { data, error } = CUSTOM_NOTIFICATION.safeParse(JSON.parse(message));
  if (error) throw new Error(`Amazon Q would drop a message: ${z.prettifyError(error)}`);
  return { ...data, at };
}
