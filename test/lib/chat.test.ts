import { Match, Template } from 'aws-cdk-lib/assertions';
import { Secret } from 'aws-cdk-lib/aws-secretsmanager';
import { addStacks } from '../../lib/app';
import { checkedApp, flatten, newApp, permissionsOf, prefixed, propertiesOf, templateWith } from './synthesize';

const AMAZON_Q = { slackWorkspaceId: 'T0123ABCDEF', slackChannelId: 'C0123ABCDEF' };
const CHANNEL = 'AWS::Chatbot::SlackChannelConfiguration';
const NAMED = 'arn:<AWS::Partition>:secretsmanager:<AWS::Region>:<AWS::AccountId>:secret:ops/slack-??????';
const ARN = 'arn:aws:secretsmanager:eu-west-1:111122223333:secret:ops/slack-alerts';

const both = templateWith({ slackSecret: 'ops/slack', ...AMAZON_Q });

function variablesOf(template, role) {
  const { Environment } = propertiesOf(template, 'AWS::Lambda::Function').find(({ Role }) => flatten(Role) === role);
  return Object.fromEntries(Object.entries(Environment.Variables).map(([name, value]) => [name, flatten(value)]));
}

test('with neither a webhook nor Amazon Q there is nothing for chat', () => {
  expect(JSON.stringify(templateWith({ slackMinSeverity: 'critical' }).toJSON())).not.toMatch(/chat|slack/i);
});

test('Chat empties a FIFO queue, which hides a message for longer than Chat can run', () => {
  both.hasResourceProperties('AWS::SQS::Queue', {
    FifoQueue: true,
    ContentBasedDeduplication: true,
    MessageRetentionPeriod: 4 * 86_400,
    VisibilityTimeout: 150,
    RedrivePolicy: { maxReceiveCount: 1000 },
  });
  both.hasResourceProperties('AWS::SQS::Queue', { FifoQueue: true, MessageRetentionPeriod: 14 * 86_400 });
  both.hasResourceProperties('AWS::Lambda::Function', { Timeout: 120 });
  both.hasResourceProperties('AWS::Lambda::EventSourceMapping', {
    BatchSize: 10,
    FunctionResponseTypes: ['ReportBatchItemFailures'],
  });
});

test('Lambda lets a function loop if, and only if, it sends to a queue that it reads', () => {
  const template = templateWith({ slackSecret: 'ops/slack', rollback: 'on', rollbackRoles: ['web'] });
  const functions = propertiesOf(template, 'AWS::Lambda::Function');
  const looping = functions.filter(({ Role }) => {
    const may = permissionsOf(template, flatten(Role).slice(1, -1));
    return may.some((line) => line.startsWith('sqs:Receive') && may.includes(line.replace('Receive', 'Send')));
  });
  expect(looping.map(({ Role }) => flatten(Role))).toEqual(['<ChatRole>']);
  expect(functions.filter(({ RecursiveLoop }) => RecursiveLoop === 'Allow')).toEqual(looping);
});

test('no queue has a name, which would replace the deployed one', () => {
  both.allResourcesProperties('AWS::SQS::Queue', { QueueName: Match.absent() });
});

test('Check may send to the queue, and read no secret', () => {
  expect(permissionsOf(both, 'CheckRole').filter((line) => /^(sqs|secretsmanager):/.test(line))).toEqual([
    expect.stringMatching(/^sqs:GetQueueAttributes /),
    'sqs:SendMessage <ChatQueue>',
  ]);
});

test('Chat has only what it needs', () => {
  expect(permissionsOf(both, 'ChatRole')).toEqual([
    'dynamodb:GetItem <AuditTable>',
    'dynamodb:PutItem <AuditTable>',
    'kms:Decrypt *',
    'logs:CreateLogStream <ChatLogs>',
    'logs:PutLogEvents <ChatLogs>',
    `secretsmanager:GetSecretValue ${NAMED}`,
    'sns:Publish <AlertTopic>',
    'sns:Publish <AmazonQTopic>',
    'sqs:ChangeMessageVisibility <ChatQueue>',
    'sqs:DeleteMessage <ChatQueue>',
    'sqs:GetQueueAttributes <ChatQueue>',
    'sqs:ReceiveMessage <ChatQueue>',
    'sqs:SendMessage <ChatDeadLetters>',
    'sqs:SendMessage <ChatQueue>',
  ]);
});

test('conditions hold decryption to the secret, and events to our source', () => {
  const statements = propertiesOf(both, 'AWS::IAM::Policy').flatMap((policy) => policy.PolicyDocument.Statement);
  const conditionOf = (action) => statements.find(({ Action }) => Action === action).Condition;
  expect(conditionOf('kms:Decrypt').StringLike['kms:EncryptionContext:SecretARN'].map(flatten)).toEqual([NAMED]);
  expect(conditionOf('events:PutEvents')).toEqual({ StringEquals: { 'events:source': 'ecs-watchdog' } });
});

test.each([
  ['an ARN', () => ARN, ARN, [ARN, `${ARN}-??????`]],
  ['a new secret', (stack) => new Secret(stack, 'Hook'), '<Hook>', ['<Hook>']],
  ['a secret imported by name', (stack) => Secret.fromSecretNameV2(stack, 'Hook', 'ops/slack'), 'ops/slack', [NAMED]],
  ['a secret of another account', (stack) => Secret.fromSecretPartialArn(stack, 'Hook', ARN), ARN, [`${ARN}-??????`]],
])('slackSecret may be %s', (_, secretIn, id, arns) => {
  const template = templateWith((stack) => ({ slackSecret: secretIn(stack) }));
  expect(variablesOf(template, '<ChatRole>').SLACK_SECRET_ID).toBe(id);
  expect(permissionsOf(template, 'ChatRole').filter((line) => line.startsWith('secretsmanager:'))).toEqual(
    arns.map((arn) => `secretsmanager:GetSecretValue ${arn}`),
  );
  template.resourceCountIs(CHANNEL, 0);
});

test('Amazon Q hears only its own topic, which demands TLS, and can change nothing', () => {
  const [{ SnsTopicArns, GuardrailPolicies, IamRoleArn }] = propertiesOf(both, CHANNEL);
  expect(SnsTopicArns.map(flatten)).toEqual(['<AmazonQTopic>']);
  expect(GuardrailPolicies.map(flatten)).toEqual(['arn:<AWS::Partition>:iam::aws:policy/ReadOnlyAccess']);
  expect(permissionsOf(both, flatten(IamRoleArn).slice(1, -1))).toEqual([]);
  both.allResourcesProperties('AWS::IAM::Role', { ManagedPolicyArns: Match.absent() });
  both.hasResourceProperties('AWS::SNS::TopicPolicy', {
    Topics: SnsTopicArns,
    PolicyDocument: {
      Statement: [
        { Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } },
        { Effect: 'Allow', Principal: { Service: 'cloudwatch.amazonaws.com' } },
      ],
    },
  });
});

test("the first Region alone configures the channel, for every Region's topic, and is deployed last", () => {
  const stacks = addStacks(newApp(prefixed({ ...AMAZON_Q, regions: 'eu-west-1,us-east-1' })));
  const [first, second] = stacks.map((stack) => Template.fromStack(stack));
  const { TopicName } = propertiesOf(second, 'AWS::SNS::Topic').find((topic) => topic.TopicName);
  expect(propertiesOf(first, CHANNEL)[0].SnsTopicArns.map(flatten)).toEqual([
    '<AmazonQTopic>',
    expect.stringMatching(new RegExp(`:sns:us-east-1:<AWS::AccountId>:${TopicName}$`)),
  ]);
  second.resourceCountIs(CHANNEL, 0);
  expect(stacks[0].dependencies.map(({ region }) => region)).toEqual(['us-east-1']);
});

test('amazonQRegions must have the Region of the stack', () => {
  expect(() => templateWith({ ...AMAZON_Q, amazonQRegions: ['eu-west-1'] })).toThrow("the Region of the stack's env");
});

const KEYS = ['eu-west-1', 'us-east-1'].map((region) => `arn:aws:kms:${region}:111122223333:key/one`);

test.each([
  { slackSecret: 'ops/slack' },
  { slackSecret: 'ops/slack', eventBusArn: 'arn:aws:events:eu-west-1:999988887777:event-bus/deployments' },
  { slackSecret: ARN, topicKeyArn: KEYS[0] },
  AMAZON_Q,
  { slackSecret: 'ops/slack', ...AMAZON_Q, regions: 'eu-west-1,us-east-1', topicKeyArn: KEYS },
])('cdk-nag passes with %j', (settings) => {
  const { app } = checkedApp(prefixed(settings));
  expect(() => app.synth()).not.toThrow();
});
