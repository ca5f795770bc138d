import { PublishCommand, type PublishCommandInput, type SNSClient } from '@aws-sdk/client-sns';
import type { AlertMessage } from '../core/alert';
import type { Effect } from '../core/judge';
import type { Channel } from '../core/outbox';
import { type Site, title } from './presentation';
import { renderText } from './text';

/** SNS wants a subject under 100 characters, and no empty attribute. */
export function renderSns(message: AlertMessage, site: Site): Omit<PublishCommandInput, 'TopicArn'> {
  const { kind, severity, state, alertId, report, subject } = message;
  const attributes = {
    kind,
    severity,
    state,
    cause: report.cause,
    cluster: subject.cluster,
    subject: subject.name,
    alertId,
  };
  const line = title(message).replace(/[^\x20-\x7e]/g, '?');
  return {
    Subject: line.length < 100 ? line : `${line.slice(0, 96)}...`,
    Message: renderText(message, site),
    MessageAttributes: Object.fromEntries(
      Object.entries(attributes).flatMap(([name, StringValue]) =>
        StringValue ? [[name, { DataType: 'String', StringValue }]] : [],
      ),
    ),
  };
}

export function snsChannel(client: SNSClient, topicArn: string, site: Site): Channel {
  return {
    name: 'sns',
    accepts: (effect: Effect): boolean => effect.type === 'message',
    async deliver(effect: Effect): Promise<void> {
      if (effect.type === 'message')
        await client.send(new PublishCommand({ TopicArn: topicArn, ...renderSns(effect.message, site) }));
    },
  };
}
