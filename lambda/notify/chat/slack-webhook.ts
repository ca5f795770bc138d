import { SECOND } from '../../core/time';
import type { Site } from '../presentation';
import { DeliveryError, type Destination, type Post } from './destination';
import { renderSlack } from './slack-blocks';
import { DEFAULT_LANE, parseWebhooks, type Webhooks } from './webhook-secret';

/** Gives the secret's text. Unless `fresh`, it may be from a short-lived cache. */
export type SecretSource = (fresh: boolean) => Promise<string | undefined>;

const TIMEOUT = 6 * SECOND;

async function send(url: string, body: string): Promise<void> {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), TIMEOUT);
  let response: Response;
  let answer: string;
  try {
    const headers = { 'content-type': 'application/json; charset=utf-8' };
    response = await fetch(url, { method: 'POST', headers, body, redirect: 'manual', signal: abort.signal });
    answer = await response.text();
  } catch {
    // Not kept as a cause: errors from `fetch` can quote the URL.
    throw new DeliveryError(
      'busy',
      abort.signal.aborted ? 'Slack did not answer in time.' : 'Slack could not be reached.',
    );
  } finally {
    clearTimeout(timer);
  }
  if (response.ok) return;
  const { status } = response;
  // Slack answers with one word. Anything else may be a page that quotes the URL.
  const said = `Slack answered ${status}${/^[a-z_]{1,60}$/.test(answer.trim()) ? ` ${answer.trim()}` : ''}.`;
  if (status === 429 || status === 408 || status >= 500) throw new DeliveryError('busy', said, retryAfter(response));
  throw new DeliveryError('refused', said);
}

function retryAfter({ headers }: Response): number {
  const value = headers.get('retry-after') ?? '0';
  return Math.max(0, (/^\d+$/.test(value) ? Number(value) * SECOND : Date.parse(value) - Date.now()) || 0);
}

export function slackWebhook(readSecret: SecretSource, site: Site): Destination {
  async function webhooks(fresh: boolean): Promise<Webhooks> {
    const secret = await readSecret(fresh).catch((error: Error) => {
      const { name } = error.cause instanceof Error ? error.cause : error;
      const needsPerson = /NotFound|AccessDenied|Decryption|InvalidRequest/.test(name);
      throw new DeliveryError(needsPerson ? 'misconfigured' : 'busy', `The secret could not be read: ${name}.`);
    });
    return parseWebhooks(secret ?? '');
  }

  async function urlOf(lane: string, fresh: boolean): Promise<string> {
    const known = await webhooks(fresh);
    const url = known.get(lane) ?? known.get(DEFAULT_LANE);
    // Refused rather than held, or one untagged service would keep every team's alerts waiting.
    if (!url) throw new DeliveryError('refused', 'The secret has no default webhook, and none for this team.');
    return url;
  }

  return {
    // Slack takes 50 blocks of 3,000 characters, but cuts a message at 40,000.
    digestRoom: 24_000,
    /** Teams that share a webhook share a lane, and with it Slack's rate limit. */
    async laneOf(team: string | undefined): Promise<string> {
      const known = await webhooks(false);
      const url = known.get(team ?? DEFAULT_LANE) ?? known.get(DEFAULT_LANE);
      return url === known.get(DEFAULT_LANE)
        ? DEFAULT_LANE
        : ([...known].find(([, each]) => each === url)?.[0] ?? DEFAULT_LANE);
    },
    async post(lane: string, post: Post): Promise<void> {
      const body = JSON.stringify(renderSlack(post, site));
      const url = await urlOf(lane, false);
      try {
        await send(url, body);
      } catch (error) {
        // The webhook may have been revoked because the secret was rotated.
        const rotated = error instanceof DeliveryError && error.condition === 'refused' ? await urlOf(lane, true) : url;
        if (rotated === url) throw error;
        await send(rotated, body);
      }
    },
  };
}
