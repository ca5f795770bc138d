import type { PublishInput } from '@aws-sdk/client-sns';
import type { AlertMessage } from '../alerts/alert';
import { type Answer, DELIVERED } from '../core/delivery';
import { ENV } from '../core/names';
import { renderText, type Site, title, withLateness } from './format/presentation';
import type { AwsCalls, DirectReceiver } from './receiver';

export interface Notification {
  readonly title: string;
  readonly text: string;
  readonly attributes: Readonly<Record<string, string | undefined>>;
}

export function attributesOf(message: AlertMessage): Notification['attributes'] {
  const { kind, severity, state, alertId, report, subject, team } = message;
  return { kind, severity, state, cause: report.cause, cluster: subject.cluster, subject: subject.name, alertId, team };
}

/**
 * SNS wants a subject of under 100 printable characters, and no empty attribute. With `account` and `region` there are
 * 10 attributes, and SNS drops a message with more for a queue that subscribes with raw delivery.
 */
export function publishInput(notification: Notification, { account, region }: Site): PublishInput {
  const line = notification.title.replace(/[^\x20-\x7e]/g, '?');
  const attributes = Object.entries({ ...notification.attributes, account, region }).filter(([, value]) => value);
  return {
    Subject: line.length < 100 ? line : `${line.slice(0, 96)}...`,
    Message: notification.text,
    MessageAttributes: Object.fromEntries(
      attributes.map(([name, StringValue]) => [name, { DataType: 'String', StringValue }]),
    ),
  };
}

/** Only a message that SNS calls invalid is refused. A denial is thrown and retried, because a person can fix it. */
export async function publish(aws: Pick<AwsCalls, 'publish'>, input: PublishInput): Promise<Answer> {
  try {
    await aws.publish(input);
    return DELIVERED;
  } catch (error) {
    if (!(error instanceof Error && error.name.startsWith('InvalidParameter'))) throw error;
    return { outcome: 'refused', reason: `SNS answered ${error.name}: ${error.message}` };
  }
}

export const sns: DirectReceiver<PublishInput> = {
  type: 'direct',
  name: 'sns',
  settings: { key: 'sns', minSeverity: 'snsMinSeverity', defaultMinSeverity: 'info' },
  joinsEnds: false,
  takesAbandoned: true,
  address: (environment) => environment[ENV.topic],
  render(message, site, now) {
    const text = renderText(withLateness(message, now), site);
    return publishInput({ title: title(message, site), text, attributes: attributesOf(message) }, site);
  },
  send: (input, TopicArn, aws) => publish(aws, { TopicArn, ...input }),
};
