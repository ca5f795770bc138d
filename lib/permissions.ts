import { Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { Policy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { Handler } from './handler';

function allow(handler: Handler, actions: string[], resources: string[]): void {
  handler.role.addToPrincipalPolicy(new PolicyStatement({ actions, resources }));
}

/** `service/*` also matches the short ARNs, which have no cluster in them. */
function everyEcs(handler: Handler, ...types: string[]): string[] {
  return types.map((resource) => Stack.of(handler).formatArn({ service: 'ecs', resource, resourceName: '*' }));
}

export function permitOpen(open: Handler, { table, deadLetters }: { table: ITable; deadLetters: IQueue }): void {
  allow(open, ['dynamodb:GetItem', 'dynamodb:PutItem'], [table.tableArn]);
  allow(open, ['sqs:SendMessage'], [deadLetters.queueArn]);
  allow(open, ['ecs:DescribeServices'], everyEcs(open, 'service'));
  allow(open, ['ecs:ListClusters'], ['*']);
}

export function permitCheck(
  check: Handler,
  { table, topic, topicKey }: { table: ITable; topic: ITopic; topicKey?: IKey },
): void {
  allow(check, ['dynamodb:GetItem', 'dynamodb:PutItem', 'dynamodb:UpdateItem'], [table.tableArn]);
  allow(check, ['sns:Publish'], [topic.topicArn]);
  topicKey?.grant(check.role, 'kms:Decrypt', 'kms:GenerateDataKey*');
  allow(check, ['ecs:DescribeServices', 'ecs:ListServiceDeployments'], everyEcs(check, 'service'));
  allow(check, ['ecs:DescribeServiceDeployments'], everyEcs(check, 'service', 'service-deployment'));
  allow(check, ['ecs:DescribeServiceRevisions'], everyEcs(check, 'service', 'service-revision'));
  allow(check, ['ecs:DescribeTasks', 'ecs:GetTaskProtection'], everyEcs(check, 'task'));
  // ListTasks authorizes against a container instance, which a listing by service does not have. DescribeTaskDefinition
  // takes no resource, and DescribeAlarms returns composite alarms only to a caller that is allowed `*`.
  allow(check, ['ecs:ListTasks', 'ecs:DescribeTaskDefinition', 'cloudwatch:DescribeAlarms'], ['*']);
}

/** The function waits for its role's default policy and the machine for the function, so this grant must stand apart. */
export function permitHandOver(check: Handler, stateMachine: IStateMachine): void {
  new Policy(check, 'HandOver', {
    roles: [check.role],
    statements: [
      new PolicyStatement({ actions: ['states:StartExecution'], resources: [stateMachine.stateMachineArn] }),
    ],
  });
}
