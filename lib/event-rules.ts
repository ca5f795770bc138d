import { Duration } from 'aws-cdk-lib';
import { Rule } from 'aws-cdk-lib/aws-events';
import { SfnStateMachine } from 'aws-cdk-lib/aws-events-targets';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Construct } from 'constructs';
import {
  DAEMON_ROLLOUT_EVENT,
  DAEMON_START_EVENT,
  DEPLOYMENT_EVENT,
  INSTANCE_HEALTH_EVENT,
  TASK_SET_EVENT,
} from '../lambda/core/names';
import type { SubjectKind } from '../lambda/core/settings/scope';

interface EventRule {
  readonly id: string;
  readonly kind: SubjectKind;
  readonly when: string;
  readonly detailType: string;
  readonly detail: Readonly<Record<string, readonly string[]>>;
}

const RULES: readonly EventRule[] = [
  {
    id: 'DeploymentEnded',
    kind: 'services',
    when: 'an ECS service deployment ends',
    detailType: DEPLOYMENT_EVENT.detailType,
    detail: { eventName: [...DEPLOYMENT_EVENT.completed, ...DEPLOYMENT_EVENT.failed] },
  },
  {
    id: 'TaskSetSteady',
    kind: 'taskSets',
    when: 'an ECS task set reaches a steady state',
    detailType: TASK_SET_EVENT.detailType,
    detail: { eventName: TASK_SET_EVENT.names },
  },
  {
    id: 'DaemonRolloutEnded',
    kind: 'daemons',
    when: 'the rollout of an ECS Managed Daemon ends',
    detailType: DAEMON_ROLLOUT_EVENT.detailType,
    detail: { eventName: DAEMON_ROLLOUT_EVENT.names },
  },
  {
    id: 'DaemonStartImpaired',
    kind: 'daemons',
    when: 'an ECS Managed Daemon cannot start a task',
    detailType: DAEMON_START_EVENT.detailType,
    detail: { eventName: DAEMON_START_EVENT.names },
  },
  {
    id: 'InstanceImpaired',
    kind: 'instances',
    when: 'an ECS container instance is impaired',
    detailType: INSTANCE_HEALTH_EVENT.detailType,
    detail: { overallStatus: [INSTANCE_HEALTH_EVENT.status] },
  },
];

interface EventRulesProps {
  readonly kinds: readonly SubjectKind[];
  readonly stateMachine: IStateMachine;
  readonly deadLetters: IQueue;
}

export function createEventRules(scope: Construct, { kinds, stateMachine, deadLetters }: EventRulesProps): void {
  for (const { id, when, detailType, detail } of RULES.filter(({ kind }) => kinds.includes(kind))) {
    new Rule(scope, id, {
      description: `Starts a watch when ${when}.`,
      eventPattern: { source: ['aws.ecs'], detailType: [detailType], detail },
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
}
