import { Duration } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import { type IQueue, Queue, QueueEncryption } from 'aws-cdk-lib/aws-sqs';
import type { Construct } from 'constructs';
import { ENV } from '../lambda/core/names';
import { createAmazonQTopic } from './amazon-q';
import { Handler } from './handler';
import { permitChat } from './permissions';
import type { Settings } from './settings/table';
import { locateSecret } from './slack-secret';

const FIFO = { fifo: true, encryption: QueueEncryption.SQS_MANAGED, enforceSSL: true };

interface ChatProps {
  readonly settings: Settings;
  readonly table: ITable;
  readonly topic: ITopic;
  readonly environment: Readonly<Record<string, string>>;
}

export interface Chat {
  readonly handler: Handler;
  readonly queue: IQueue;
  readonly deadLetters: IQueue;
  readonly amazonQTopic?: ITopic;
}

/** The queue in front of Slack and the function that empties it, where a webhook or Amazon Q is configured. */
export function createChat(scope: Construct, { settings, table, topic, environment }: ChatProps): Chat | undefined {
  const secret = settings.slackSecret === undefined ? undefined : locateSecret(scope, settings.slackSecret);
  const amazonQTopic = createAmazonQTopic(scope, settings);
  if (secret === undefined && amazonQTopic === undefined) return undefined;

  const deadLetters = new Queue(scope, 'ChatDeadLetters', { ...FIFO, retentionPeriod: Duration.days(14) });
  const queue = new Queue(scope, 'ChatQueue', {
    ...FIFO,
    retentionPeriod: Duration.days(4),
    visibilityTimeout: Duration.seconds(150),
    // The most that SQS allows: each wait for Slack counts as a receive, and Chat itself decides when to give up.
    deadLetterQueue: { queue: deadLetters, maxReceiveCount: 1000 },
  });
  const chat = new Handler(scope, 'Chat', {
    bundle: 'chat',
    description: 'Posts queued alerts to Slack, by webhook or through Amazon Q.',
    timeout: Duration.seconds(120),
    environment: {
      ...environment,
      [ENV.chatQueue]: queue.queueUrl,
      [ENV.chatDeadLetters]: deadLetters.queueUrl,
      ...(secret && { [ENV.slackSecret]: secret.id }),
      ...(amazonQTopic && { [ENV.amazonQTopic]: amazonQTopic.topicArn }),
    },
  });
  chat.function.addEventSourceMapping('Queue', {
    eventSourceArn: queue.queueArn,
    batchSize: 10,
    reportBatchItemFailures: true,
  });
  const topics = amazonQTopic ? [topic, amazonQTopic] : [topic];
  permitChat(chat, { table, queue, deadLetters, topics, topicKey: settings.topicKey, secret });
  return { handler: chat, queue, deadLetters, amazonQTopic };
}
