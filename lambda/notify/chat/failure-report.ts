import { iso } from '../../core/time';
import { count } from '../../core/words';
import { plain, runbookLink, type Site, whereabouts } from '../presentation';
import type { Notification } from '../sns';
import type { DeliveryError } from './destination';
import type { DigestEntry } from './digest';

const KIND = 'delivery-failed';

/** Tells SNS's readers that Slack's are not being told. */
export function failureReport(
  error: DeliveryError,
  lane: string,
  alerts: readonly DigestEntry[],
  site: Site,
  now: number,
): Notification {
  const title = plain(`[WARNING] ecs-watchdog cannot post to Slack (${lane} webhook)`);
  const fate =
    error.condition === 'refused'
      ? `${count(alerts.length, 'alert')} went to the chat dead-letter queue, as will any more that are refused.`
      : 'Alerts wait in order for up to 24 hours, and are posted once this is mended.';
  const [first] = alerts;
  const lines = [
    title,
    '',
    error.message,
    fate,
    'SNS and the audit table still get them. This is reported at most once an hour.',
    '',
  ];
  return {
    title,
    text: [...lines, `First alert: ${first?.alertId}`, whereabouts(site), `Runbook: ${runbookLink(KIND, site)}`].join(
      '\n',
    ),
    attributes: {
      kind: KIND,
      severity: 'warning',
      state: 'open',
      cause: 'unknown',
      cluster: first?.subject.cluster,
      subject: first?.subject.name,
      alertId: plain(`${KIND}/${lane}/${iso(now)}`),
      team: lane === 'default' ? undefined : lane,
    },
  };
}
