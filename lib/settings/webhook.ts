import { inspect } from 'node:util';

/** The path alone is enough to post to the channel. */
const WEBHOOK = /hooks\.slack(?:-gov)?\.com|\bT[A-Z\d]{6,}\/B[A-Z\d]{6,}\//i;

function inFull(value: unknown): string {
  return inspect(value, { depth: 3, maxStringLength: null, maxArrayLength: null });
}

export function holdsWebhook(value: unknown): boolean {
  return WEBHOOK.test(inFull(value));
}

/** Synth output ends up in CI logs, and a webhook may be on any host, such as a proxy's. */
export function mayHoldWebhook(value: unknown): boolean {
  return holdsWebhook(value) || /:\/\/|https?:/i.test(inFull(value));
}
