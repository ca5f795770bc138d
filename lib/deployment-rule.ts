import { Duration } from 'aws-cdk-lib';
import { Rule } from 'aws-cdk-lib/aws-events';
import { SfnStateMachine } from 'aws-cdk-lib/aws-events-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import { DEPLOYMENT_EVENT } from '../lambda/core/names';

export function createDeploymentRule(
  scope: Construct,
  { stateMachine, deadLetters }: { stateMachine: IStateMachine; deadLetters: IQueue },
): Rule {
  return new Rule(scope, 'DeploymentEnded', {
    description: 'Starts a watch when an ECS service deployment ends.',
    eventPattern: {
      source: ['aws.ecs'],
      detailType: [DEPLOYMENT_EVENT.detailType],
      detail: { eventName: [...DEPLOYMENT_EVENT.completed, ...DEPLOYMENT_EVENT.failed] },
    },
    targets: [
      // The most that EventBridge allows: a late event still opens its watch.
      new SfnStateMachine(stateMachine, {
        retryAttempts: 185,
        maxEventAge: Duration.hours(24),
        deadLetterQueue: deadLetters,
      }),
    ],
  });
}
