/** Tells people that a receiver is failing or that its secret is wrong: in the log, in the table and on SNS. */

import * as z from 'zod/mini';
import { type Refusal, type Retry, retryDelay } from '../../core/delivery';
import { subjectKey } from '../../core/subject';
import { HOUR, iso } from '../../core/time';
import { count } from '../../core/words';

import { accountLine, idSuffixOf, plain, runbookLine } from '../format/presentation';
import { RetryError } from '../receiver';
import { type Addresses, DEFAULT_ROUTE } from '../routes';
import type { Notification } from '../sns';
import { alertsOf, type PostEnvelope, type Queued } from './envelope';
import { SECRET_FINDINGS, type SecretFindings, secretKey } from './findings';
import type { GroupContext } from './group-store';

const KIND = 'delivery-failed';
const REPORT_EVERY = HOUR;
const LastReport = z.object({ at: z.number() });

interface Warning {
  /** Follows "ecs-watchdog" in the title. */
  readonly headline: string;
  readonly lines: readonly string[];
  /** Names what is wrong in the alert's id. */
  readonly about: string;
  readonly attributes?: Notification['attributes'];
}

/** Publishes on SNS, unless the same `key` was reported in the last hour, by this process or by another. */
async function warnHourly({ store, ports }: GroupContext, key: string, warning: Warning): Promise<void> {
  const { site } = ports;
  const now = Date.now();
  const isRecent = (at = 0): boolean => now - at < REPORT_EVERY;
  const itemKey = `reported#${key}`;
  if (isRecent(ports.reportedAt.get(key)) || isRecent((await store.load(itemKey, LastReport, { at: 0 }))?.at)) return;
  const title = plain(`[WARNING] ecs-watchdog ${warning.headline}`);
  const text = [title, '', ...warning.lines, accountLine(site), runbookLine(KIND, site)].join('\n');
  const alertId = plain(`${KIND}/${warning.about}/${iso(now)}/${idSuffixOf(site)}`);
  const attributes = { kind: KIND, severity: 'warning', state: 'open', cause: 'unknown', alertId };
  try {
    await ports.publish({ title, text, attributes: { ...attributes, ...warning.attributes } });
    ports.reportedAt.set(key, now);
    await store.save(itemKey, { at: now }, now + REPORT_EVERY);
  } catch (error) {
    ports.log.warn('The failure could not be reported on SNS', { error });
  }
}

/** Warns on SNS that a receiver is not getting its alerts. */
export function reportFailure(context: GroupContext, answer: Retry | Refusal, post: PostEnvelope): Promise<void> {
  const { label, secret } = context.receiver;
  const route = post.route?.name ?? DEFAULT_ROUTE;
  const alerts = alertsOf(post);
  const [first] = alerts;
  return warnHourly(context, context.store.group, {
    headline: `cannot post to ${label} (${route} ${secret?.noun ?? 'webhook'})`,
    lines: [
      answer.reason,
      answer.outcome === 'refused'
        ? `${count(alerts.length, 'alert')} went to the chat dead-letter queue, as will any more that are refused.`
        : 'Alerts wait in order for up to 24 hours, and are posted once this is mended.',
      'SNS and the audit table still get them. This is reported at most once an hour.',
      '',
      `First alert: ${first?.alertId}`,
    ],
    about: route,
    attributes: {
      cluster: first?.subject.cluster,
      subject: first?.subject.name,
      team: route === DEFAULT_ROUTE ? undefined : route,
    },
  });
}

/** Logs a failed try, and reports it if a person is needed. Gives the wait before the next try. */
export async function backOff(context: GroupContext, error: unknown, { envelope, since }: Queued): Promise<number> {
  const [first] = alertsOf(envelope);
  await context.store.noteTestFailure(envelope, error);
  context.ports.log.warn('Delivery failed and will be tried again', {
    destination: context.receiver.name,
    route: envelope.route?.name,
    subject: first && subjectKey(first.subject),
    error,
  });
  const answer = error instanceof RetryError ? error.answer : undefined;
  if (answer?.needsPerson) await reportFailure(context, answer, envelope);
  return retryDelay(since, Date.now(), answer?.after);
}

/** Reads a receiver's addresses for its router, and reports the mistakes in its secret: in the table, and on SNS. */
export async function checkedAddresses(context: GroupContext, fresh: boolean): Promise<Addresses> {
  const { receiver, store, ports } = context;
  const key = secretKey(receiver.name);
  const save = async (findings: SecretFindings): Promise<void> => {
    const stored = await store.load(key, z.optional(SECRET_FINDINGS), undefined);
    if (JSON.stringify(stored) !== JSON.stringify(findings)) await store.save(key, findings);
  };
  const addresses = await ports.addresses(receiver, fresh).catch(async (error: unknown) => {
    if (error instanceof RetryError && error.answer.needsPerson)
      await save({ problems: [error.answer.reason], notes: [] });
    throw error;
  });
  const { problems, notes = [] } = addresses;
  // A receiver with no secret has no findings.
  if (problems) await save({ problems, notes });
  if (!problems?.length) return addresses;
  await warnHourly(context, key, {
    headline: `found a mistake in the secret for ${receiver.label}`,
    lines: [
      ...[...problems, ...notes].map(plain),
      ...(addresses.has(DEFAULT_ROUTE) ? ['The alerts of a team that has no valid entry go to the default.'] : []),
      'A mended secret is used within a minute. This is reported at most once an hour.',
      '',
    ],
    about: `${receiver.name}-secret`,
  });
  return addresses;
}
