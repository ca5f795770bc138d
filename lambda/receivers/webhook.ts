/** Posting to a webhook, and checking its URL. */

import { type Answer, DELIVERED } from '../core/delivery';
import { SECOND } from '../core/time';
import type { AddressReading } from './receiver';

const TIMEOUT = 6 * SECOND;
/** Slack's one-word answer, or the code of a Teams workflow's error. Anything longer may repeat the URL. */
const ERROR_WORD = /^([a-z_]{1,60})$|^\{\s*"error":\s*\{\s*"code":\s*"((?:[A-Z][a-z]{1,15}){1,8})"/;

function retryAfter({ headers }: Response): number {
  const value = headers.get('retry-after') ?? '0';
  return Math.max(0, (/^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - Date.now()) || 0);
}

function answerOf(label: string, response: Response, text: string): Answer {
  if (response.ok) return DELIVERED;
  const { status } = response;
  const word = ERROR_WORD.exec(text)?.slice(1).join('');
  const reason = `${label} answered ${status}${word ? ` ${word}` : ''}.`;
  const isTemporary = status === 429 || status === 408 || status >= 500;
  return isTemporary ? { outcome: 'retry', reason, after: retryAfter(response) } : { outcome: 'refused', reason };
}

/** Posts JSON once. The URL is a credential, so no answer quotes it. */
export async function postJson(label: string, url: string, payload: unknown): Promise<Answer> {
  const signal = AbortSignal.timeout(TIMEOUT);
  try {
    const headers = { 'content-type': 'application/json; charset=utf-8' };
    const body = JSON.stringify(payload);
    const response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal });
    return answerOf(label, response, (await response.text()).trim());
  } catch {
    // Errors from `fetch` can quote the URL.
    return {
      outcome: 'retry',
      reason: `${label} ${signal.aborted ? 'did not answer in time' : 'could not be reached'}.`,
    };
  }
}

/** Hosts whose URLs people paste into the wrong secret. A receiver need not be listed. */
const HOSTS = {
  Slack: /(^|\.)slack(-gov)?\.com$/,
  'Microsoft Teams': /\.(logic\.azure\.(com|us)|powerplatform\.com|office\.com)$|^teams\.microsoft\.com$/,
  PagerDuty: /(^|\.)pagerduty\.com$/,
};
const LOOPBACK = ['127.0.0.1', 'localhost', '[::1]'];

/** Accepts any host except another receiver's, because a proxy or a compatible service may stand in. */
export function readWebhookUrl(receiver: string, text: string): AddressReading {
  if (/^[a-z\d]{32}$/i.test(text)) return { wrong: 'looks like a PagerDuty routing key, not a URL' };
  if (!URL.canParse(text)) return { wrong: 'is not an https URL' };
  if (/\s|[,;]https?:/.test(text)) return { wrong: 'has a space in it, or more than one URL' };
  const { protocol, hostname } = new URL(text);
  // The URL is the credential, so it travels in the clear only on loopback.
  if (protocol !== 'https:' && !(protocol === 'http:' && LOOPBACK.includes(hostname)))
    return { wrong: 'is not an https URL' };
  if (/(\.\.\.|…)$/.test(text)) return { wrong: 'ends in dots, so it was cut short' };
  const [owner = receiver] = Object.entries(HOSTS).find(([, hosts]) => hosts.test(hostname)) ?? [];
  return owner === receiver ? { address: text } : { wrong: `is a URL of ${owner}, not of ${receiver}` };
}
