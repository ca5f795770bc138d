import { Duration, type Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { AccountRootPrincipal, Role } from 'aws-cdk-lib/aws-iam';
import { Key } from 'aws-cdk-lib/aws-kms';
import { SqsSubscription } from 'aws-cdk-lib/aws-sns-subscriptions';
import { Queue } from 'aws-cdk-lib/aws-sqs';
import { addStacks } from '../../lib/app';
import { plainTemplate } from '../../lib/plain-template';
import { settingsFromContext } from '../../lib/settings/from-context';
import { settingsFromProps } from '../../lib/settings/from-props';
import { keyIn, securityIn } from './security-settings';
import {
  checkedApp,
  consumer,
  flatten,
  newApp,
  permissionsOf,
  prefixed,
  propertiesOf,
  templateWith,
} from './synthesize';

const EVERY_ROLE = {
  'watchdog:slackWorkspaceId': 'T0123ABCD',
  'watchdog:slackChannelId': 'C0123ABCD',
  'watchdog:eventBusArn': 'arn:aws:events:us-east-1:111122223333:event-bus/all',
  'watchdog:rollback': 'on',
  'watchdog:rollbackRoles': 'web-*',
};

describe('with all five settings', () => {
  const { stacks } = checkedApp({ ...EVERY_ROLE, ...securityIn('eu-west-1', 'us-east-1') });
  const template = Template.fromStack(stacks[0]);
  const unset = Template.fromStack(addStacks(newApp(EVERY_ROLE))[0]);

  test("every role has the path, and its own account's boundary", () => {
    const roles = propertiesOf(template, 'AWS::IAM::Role');
    const applied = roles.map(({ Path, PermissionsBoundary }) => `${Path} ${flatten(PermissionsBoundary)}`);
    expect(new Set(applied)).toEqual(
      new Set(['/platform/watchdog/ arn:<AWS::Partition>:iam::<AWS::AccountId>:policy/platform/Boundary']),
    );
    const trusted = roles.map((role) => role.AssumeRolePolicyDocument.Statement[0].Principal.Service.split('.')[0]);
    expect(new Set(trusted)).toEqual(new Set(['lambda', 'states', 'events', 'chatbot']));
  });

  test.each(stacks.map((stack) => [stack.region, stack]))('%s uses its own keys', (region, stack) => {
    const regional = Template.fromStack(stack);
    regional.allResourcesProperties('AWS::Logs::LogGroup', { KmsKeyId: keyIn(region, 'logs'), RetentionInDays: 365 });
    regional.hasResourceProperties('AWS::DynamoDB::Table', {
      SSESpecification: { SSEEnabled: true, SSEType: 'KMS', KMSMasterKeyId: keyIn(region, 'table') },
    });
  });

  test.each([
    ['AWS::DynamoDB::Table', 'dynamodb', 'table', ['kms:Decrypt']],
    ['AWS::Logs::LogGroup', 'logs', 'logs', ['kms:Decrypt', 'kms:GenerateDataKey']],
  ])('each %s waits until every function that needs its key may use it through %s', (type, service, key, actions) => {
    const { Resources } = template.toJSON();
    const [policyId, ...others] = new Set(
      Object.values(template.findResources(type)).flatMap((each) => each.DependsOn),
    );
    const { Roles, PolicyDocument } = Resources[policyId].Properties;
    const functionRoles = propertiesOf(template, 'AWS::Lambda::Function').map(({ Role }) => flatten(Role));
    const users = functionRoles.filter((role) => key === 'logs' || role !== '<ForwardRole>');
    expect([others, Roles.map(flatten).sort()]).toEqual([[], users.sort()]);
    const [{ Action, Resource, Condition }] = PolicyDocument.Statement;
    expect([[Action].flat(), Resource, Condition]).toEqual([
      expect.arrayContaining(actions),
      keyIn('eu-west-1', key),
      { StringEquals: { 'kms:ViaService': `${service}.eu-west-1.amazonaws.com` } },
    ]);
  });

  test('every resource keeps its logical id', () => {
    const ids = (each: Template) => Object.keys(each.toJSON().Resources);
    expect(ids(template)).toEqual(expect.arrayContaining(ids(unset).filter((id) => !id.includes('AllowEventRule'))));
  });

  test('without them, no resource has their properties, and logs stay 30 days', () => {
    expect(JSON.stringify(unset.toJSON())).not.toMatch(/"(Path|PermissionsBoundary|SSESpecification|KmsKeyId)"|kms:/);
    unset.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: 30 });
  });
});

test('the plain template looks the keys up by Region, and names no account in its boundary', () => {
  const template = Template.fromJSON(plainTemplate(securityIn('eu-west-1', 'us-east-1'), 'zips').template);
  const lookUp = (mapping: string) => ({ 'Fn::FindInMap': [mapping, { Ref: 'AWS::Region' }, 'Arn'] });
  template.hasMapping('TableKeys', { 'us-east-1': { Arn: keyIn('us-east-1', 'table') } });
  template.hasMapping('LogKeys', { 'eu-west-1': { Arn: keyIn('eu-west-1', 'logs') } });
  template.allResourcesProperties('AWS::Logs::LogGroup', { KmsKeyId: lookUp('LogKeys') });
  template.hasResourceProperties('AWS::DynamoDB::Table', { SSESpecification: { KMSMasterKeyId: lookUp('TableKeys') } });
  expect(JSON.stringify(template.toJSON().Resources)).not.toMatch(/\d{12}:/);
});

test("a key of the same app admits CloudWatch Logs, and an imported key's policy gets a warning", () => {
  const { stack } = consumer((scope) => {
    const key = new Key(scope, 'Key');
    return { logKeyArn: key, tableKeyArn: key, topicKey: key };
  });
  const [{ KeyPolicy }] = propertiesOf(Template.fromStack(stack), 'AWS::KMS::Key');
  const services = KeyPolicy.Statement.flatMap(({ Principal }) => Principal.Service ?? []);
  expect(services.map(flatten)).toContain('logs.<AWS::Region>.amazonaws.com');
  const warning = Match.stringLikeRegexp("logs' key is imported");
  Annotations.fromStack(stack).hasNoWarning('*', warning);
  Annotations.fromStack(consumer({ logKeyArn: keyIn('us-east-1', 'logs') }).stack).hasWarning('*', warning);
});

test.each(['grantQuery', 'grantMute'])("%s covers the table's key", (grant) => {
  const { stack, watchdog } = consumer({ tableKeyArn: keyIn('us-east-1', 'table') });
  watchdog[grant](new Role(stack, 'Reader', { assumedBy: new AccountRootPrincipal() }));
  expect(permissionsOf(Template.fromStack(stack), 'Reader')).toContain(`kms:Decrypt ${keyIn('us-east-1', 'table')}`);
});

test('a boundary can be an ARN, and logs can stay for ever', () => {
  const permissionsBoundary = 'arn:aws:iam::aws:policy/PowerUserAccess';
  const template = templateWith({ permissionsBoundary, logRetention: 'forever' });
  template.allResourcesProperties('AWS::IAM::Role', { PermissionsBoundary: permissionsBoundary });
  template.allResourcesProperties('AWS::Logs::LogGroup', { RetentionInDays: Match.absent() });
});

test.each([
  ['rolePath', '/', '/'],
  ['rolePath', ' /a/b ', '/a/b/'],
  ['logRetention', '2 weeks', 14],
  ['logRetention', Duration.days(90), 90],
])('%s reads %j', (name, value, read) => {
  expect(settingsFromProps({ [name]: value }, 'us-east-1')[name]).toBe(read);
});

test.each([
  ['rolePath', '', /an IAM path/],
  ['rolePath', '/a//b/', /an IAM path/],
  ['rolePath', '/aws-service-role/a/', /an IAM path/],
  ['permissionsBoundary', 'arn:aws:iam::111122223333:role/Boundary', /managed policy/],
  ['permissionsBoundary', 'arn:aws-cn:iam::111122223333:policy/Boundary', /partition aws-cn/],
  ['logRetention', '45d', /30d, 60d/],
  ['logRetention', '30', /30d, 60d/],
  ['tableKeyArn', 'arn:aws:kms:us-east-1:111122223333:alias/table', /not of an alias/],
  ['tableKeyArn', keyIn('eu-west-1', 'table'), /Expected (a|one) key in/],
  ['logKeyArn', keyIn('eu-west-1', 'logs'), /Expected (a|one) key in/],
])('%s refuses %j, as a prop and as context', (name, value, cause) => {
  expect(() => settingsFromProps({ [name]: value }, 'us-east-1')).toThrow(cause);
  expect(() => settingsFromContext({ [`watchdog:${name}`]: value }, 'us-east-1')).toThrow(cause);
});

describe('the warning that there is no receiver', () => {
  const warnings = (stack: Stack) =>
    Annotations.fromStack(stack).findWarning('*', Match.stringLikeRegexp('No receiver'));

  test.each([
    [{}, 1],
    [{ email: '' }, 1],
    [{ email: 'ops@example.com' }, 0],
    [{ pagerDutySecret: 'pager' }, 0],
  ])('with %j is given %i times', (props, count) => {
    expect(warnings(consumer(props).stack)).toHaveLength(count);
    expect(plainTemplate(prefixed(props), 'zips').warnings).toHaveLength(count);
  });

  test('is not given where the app subscribes to the topic', () => {
    const { stack, watchdog } = consumer();
    watchdog.topic.addSubscription(new SqsSubscription(new Queue(stack, 'Alerts')));
    expect(warnings(stack)).toEqual([]);
  });
});
