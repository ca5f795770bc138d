import { Stack } from 'aws-cdk-lib';
import type { ITable } from 'aws-cdk-lib/aws-dynamodb';
import { type Conditions, Policy, PolicyStatement } from 'aws-cdk-lib/aws-iam';
import type { IKey } from 'aws-cdk-lib/aws-kms';
import type { ITopic } from 'aws-cdk-lib/aws-sns';
import type { IQueue } from 'aws-cdk-lib/aws-sqs';
import type { IStateMachine } from 'aws-cdk-lib/aws-stepfunctions';
import type { IConstruct } from 'constructs';
import { type Action, actionsToObserve, type Permission, permissionsFor } from '../lambda/aws/permissions';
import { INDEX, PRODUCT } from '../lambda/core/names';
import type { SubjectKind } from '../lambda/core/settings/scope';
import type { Handler } from './handler';
import { signalsOff } from './settings/signals';
import type { Settings } from './settings/table';

export function allow(handler: Handler, actions: string[], resources: string[], conditions?: Conditions): void {
  handler.role.addToPrincipalPolicy(new PolicyStatement({ actions, resources, conditions }));
}

export function allowPublishing(handler: Handler, topics: readonly ITopic[], topicKey: IKey | undefined): void {
  allow(
    handler,
    ['sns:Publish'],
    topics.map((topic) => topic.topicArn),
  );
  topicKey?.grant(handler.role, 'kms:Decrypt', 'kms:GenerateDataKey*');
}

interface Watching {
  readonly kinds: readonly SubjectKind[];
  readonly table: ITable;
}

/** What `StateStore` needs. It queries a subject's audit records to rebuild a damaged state item. */
export function allowKeepingState(handler: Handler, table: ITable): void {
  allow(handler, ['dynamodb:GetItem', 'dynamodb:PutItem', 'dynamodb:Query'], [table.tableArn]);
}

export function permitOpen(open: Handler, { kinds, table, deadLetters }: Watching & { deadLetters: IQueue }): void {
  allowKeepingState(open, table);
  allow(open, ['sqs:SendMessage'], [deadLetters.queueArn]);
  allowReads(open, ...readsOfOpen(kinds));
}

export function permitCheck(
  check: Handler,
  { kinds, table, topic, settings, chatQueue }: Watching & { topic: ITopic; settings: Settings; chatQueue?: IQueue },
): void {
  allowKeepingState(check, table);
  allow(check, ['dynamodb:UpdateItem'], [table.tableArn]);
  allow(check, ['dynamodb:Query'], [`${table.tableArn}/index/${INDEX.live.name}`]);
  allowPublishing(check, [topic], settings.topicKey);
  if (chatQueue) allow(check, ['sqs:SendMessage'], [chatQueue.queueArn]);
  const defaultBus = Stack.of(check).formatArn({ service: 'events', resource: 'event-bus', resourceName: 'default' });
  allow(check, ['events:PutEvents'], [defaultBus], { StringEquals: { 'events:source': PRODUCT } });
  const reads = kinds.flatMap((kind) => actionsToObserve(kind, kinds, signalsOff(settings)));
  for (const permission of permissionsFor(reads)) {
    allow(check, [permission.action], arnsOf(check, permission, settings.logGroups));
  }
}

export function permitSweep(
  sweep: Handler,
  { kinds, table, stateMachine }: Watching & { stateMachine: IStateMachine },
): void {
  allowKeepingState(sweep, table);
  allow(sweep, ['dynamodb:BatchGetItem'], [table.tableArn]);
  allow(sweep, ['dynamodb:Query'], [`${table.tableArn}/index/${INDEX.live.name}`]);
  allow(sweep, ['states:StartExecution'], [stateMachine.stateMachineArn]);
  allowReads(sweep, ...readsOfSweep(kinds));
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

/** Every resource of the types that a call declares, or the log groups named. `service/*` also matches the short ARNs. */
function arnsOf(scope: IConstruct, { action, resources }: Permission, logGroups: readonly string[] = []): string[] {
  const service = action.slice(0, action.indexOf(':'));
  const groups = logGroups.length > 0 ? logGroups.map((name) => `log-group:${name}:*`) : ['log-group:*'];
  const arns = resources
    .flatMap((type) => ({ 'log-group': groups, queue: '*' })[type] ?? `${type}/*`)
    .map((resource) => Stack.of(scope).formatArn({ service, resource }));
  return arns.length > 0 ? arns : ['*'];
}

export function allowReads(handler: Handler, ...actions: readonly Action[]): void {
  for (const permission of permissionsFor(actions)) allow(handler, [permission.action], arnsOf(handler, permission));
}

/** Open reads only to find the cluster of a service whose ARN does not name it. */
function readsOfOpen(kinds: readonly SubjectKind[]): Action[] {
  return kinds.includes('services') ? ['ecs:DescribeServices', 'ecs:ListClusters'] : [];
}

/** The sweep only glances at services. It looks at daemons and instances in full. */
function readsOfSweep(kinds: readonly SubjectKind[]): Action[] {
  const reads: Record<SubjectKind, Action[]> = {
    services: ['ecs:ListServices', 'ecs:DescribeServices', 'ecs:ListServiceDeployments'],
    taskSets: [],
    daemons: ['ecs:ListDaemons', ...actionsToObserve('daemons', kinds)],
    instances: actionsToObserve('instances', kinds),
  };
  return ['ecs:ListClusters', ...kinds.flatMap((kind) => reads[kind])];
}
