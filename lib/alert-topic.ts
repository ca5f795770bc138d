import { Topic } from 'aws-cdk-lib/aws-sns';
import { EmailSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import type { Construct } from 'constructs';
import type { Settings } from './settings/table';

export function createAlertTopic(scope: Construct, { email = [], topicKey }: Settings): Topic {
  const topic = new Topic(scope, 'AlertTopic', { displayName: 'ECS Watchdog', enforceSSL: true, masterKey: topicKey });
  for (const address of email) topic.addSubscription(new EmailSubscription(address));
  return topic;
}
