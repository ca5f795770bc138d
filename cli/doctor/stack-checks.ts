/** The checks of the watchdog's own installation. */

import type { Subscription } from '@aws-sdk/client-sns';
import { count } from '../../lambda/core/words';
import type { Check, Diagnosis } from './finding';

export interface TopicFacts {
  readonly topicArn: string;
  readonly subscriptions: readonly Subscription[];
}

export interface RegionFacts {
  readonly region: string;
  readonly stack: string;
  readonly hasServices: boolean;
  readonly hasStack?: boolean;
}

/** In place of an ARN, SNS lists `PendingConfirmation` or `Deleted`. */
function noSubscriber({ topicArn, subscriptions }: TopicFacts): Diagnosis | undefined {
  if (subscriptions.some(({ SubscriptionArn }) => SubscriptionArn?.startsWith('arn:'))) return undefined;
  const pending = subscriptions.filter(({ SubscriptionArn = '' }) => /pending/i.test(SubscriptionArn)).length;
  const problem = 'The alert topic has no confirmed subscriber, so nothing that is sent to it reaches anyone.';
  if (pending > 0) {
    return {
      problem,
      fix: `Follow the link that SNS sent, to confirm ${count(pending, 'pending subscription')}.`,
      commands: [['sns', 'list-subscriptions-by-topic', '--topic-arn', topicArn]],
    };
  }
  return {
    problem,
    fix: 'Subscribe a pager, or an inbox in place of ADDRESS, and confirm it.',
    commands: [
      ['sns', 'subscribe', '--topic-arn', topicArn, '--protocol', 'email', '--notification-endpoint', 'ADDRESS'],
    ],
  };
}

function unwatchedRegion({ region, stack, hasServices, hasStack }: RegionFacts): Diagnosis | undefined {
  if (!hasServices || hasStack !== false) return undefined;
  return {
    problem: `${region} has ECS services and no stack ${stack}. A stack watches its own Region only.`,
    fix: `Add ${region} to the setting watchdog:regions, and run cdk deploy --all.`,
  };
}

export const TOPIC_CHECKS: readonly Check<TopicFacts>[] = [
  { id: 'no-subscriber', severity: 'warning', diagnose: noSubscriber },
];

export const REGION_CHECKS: readonly Check<RegionFacts>[] = [
  { id: 'region-unwatched', severity: 'warning', diagnose: unwatchedRegion },
];
