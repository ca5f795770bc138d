import { Names, Stack } from 'aws-cdk-lib';
import { SlackChannelConfiguration } from 'aws-cdk-lib/aws-chatbot';
import { ManagedPolicy } from 'aws-cdk-lib/aws-iam';
import { type ITopic, Topic } from 'aws-cdk-lib/aws-sns';
import { Construct } from 'constructs';
import type { Settings } from './settings/table';

/**
 * Amazon Q takes only its own format, so it has a topic of its own. An account may configure a Slack channel only once,
 * so the first of `amazonQRegions` subscribes to the topics of all, which share a name.
 */
export function createAmazonQTopic(parent: Construct, settings: Settings): ITopic | undefined {
  const { slackWorkspaceId, slackChannelId, topicKey, amazonQRegions = [] } = settings;
  if (slackWorkspaceId === undefined || slackChannelId === undefined) return undefined;

  const scope = new Construct(parent, 'AmazonQ');
  const stack = Stack.of(scope);
  const name = Names.uniqueResourceName(scope, { maxLength: 80, separator: '-', allowedSpecialCharacters: '-' });
  const topic = new Topic(scope, 'Topic', { topicName: name, enforceSSL: true, masterKey: topicKey });

  const [home = stack.region, ...others] = amazonQRegions;
  if (home !== stack.region) return topic;
  const otherTopics = others.map((region) =>
    Topic.fromTopicArn(scope, region, stack.formatArn({ service: 'sns', region, resource: name })),
  );
  // Its role is given no permissions: posting a notification needs none.
  new SlackChannelConfiguration(scope, 'Channel', {
    // The name is unique in the account, and must change when CloudFormation replaces the configuration.
    slackChannelConfigurationName: `${name}-${slackWorkspaceId}-${slackChannelId}`,
    slackWorkspaceId,
    slackChannelId,
    notificationTopics: [topic, ...otherTopics],
    // Left out, the guardrail is AdministratorAccess.
    guardrailPolicies: [ManagedPolicy.fromAwsManagedPolicyName('ReadOnlyAccess')],
  });
  return topic;
}
