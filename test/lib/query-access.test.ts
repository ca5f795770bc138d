import { Stack } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Construct } from 'constructs';
import { EcsWatchdog } from '../../lib';
import { consumer, newApp, permissionsOf } from './synthesize';

function allowedBy(grant: 'grantQuery' | 'grantMute') {
  const { stack, watchdog } = consumer();
  watchdog[grant](new Role(stack, 'Person', { assumedBy: new AccountRootPrincipal() })).assertSuccess();
  return permissionsOf(Template.fromStack(stack), 'Person');
}

test('grantQuery allows the reads of the command line, and nothing else', () => {
  expect(allowedBy('grantQuery')).toEqual([
    'cloudformation:DescribeStacks <AWS::StackId>',
    'cloudwatch:DescribeAlarms *',
    'dynamodb:GetItem <AuditTable>',
    'dynamodb:Query <AuditTable>',
    'dynamodb:Query <AuditTable>/index/*',
  ]);
});

test('grantMute allows no write to the table or to ECS', () => {
  const actions = allowedBy('grantMute').map((line) => line.split(' ')[0]);
  expect([...new Set(actions)]).toEqual([
    'cloudformation:DescribeStacks',
    'dynamodb:GetItem',
    'dynamodb:Query',
    'ecs:ListClusters',
    'ecs:ListDaemons',
    'ecs:ListServices',
    'states:StartExecution',
  ]);
});

test("a reader in another stack may describe the watchdog's stack, not its own", () => {
  const app = newApp();
  const people = new Stack(app, 'People');
  const reader = new Role(people, 'Reader', { assumedBy: new AccountRootPrincipal() });
  new EcsWatchdog(new Stack(app, 'Platform'), 'Watchdog').grantQuery(reader);
  const [policy] = Object.values(Template.fromStack(people).findResources('AWS::IAM::Policy'));
  expect(policy.Properties.PolicyDocument.Statement).toContainEqual({
    Effect: 'Allow',
    Action: 'cloudformation:DescribeStacks',
    Resource: { 'Fn::ImportValue': expect.stringMatching(/^Platform:.*StackId/) },
  });
});

test('the outputs have the keys that the command line reads, however deep the construct is', () => {
  const stack = new Stack(newApp(), 'Consumer');
  new EcsWatchdog(new Construct(stack, 'Monitoring'), 'Watchdog').addOutputs();
  expect(Object.keys(Template.fromStack(stack).findOutputs('*'))).toEqual([
    'AuditTableName',
    'AlertTopicArn',
    'StateMachineArn',
  ]);
});
