import { CfnParameter, Duration } from 'aws-cdk-lib';
import { Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { Construct } from 'constructs';
import { DEFAULT_TIMING } from '../../lambda/core/settings/timing';
import { DAY, MINUTE } from '../../lambda/core/time';
import { EcsWatchdog } from '../../lib';
import { consumer, flatten, handedOver, permissionsOf, propertiesOf, templateWith } from './synthesize';

const KEY_ARN = 'arn:aws:kms:eu-west-1:111122223333:key/1234abcd-12ab-34cd-56ef-1234567890ab';

const DEFAULTS = { timing: DEFAULT_TIMING, scope: {}, minSeverity: { sns: 'info', events: 'info' } };

test('with no props the handlers get the defaults, and nobody is subscribed', () => {
  const template = templateWith({});
  expect(handedOver(template)).toEqual([DEFAULTS, DEFAULTS, DEFAULTS, DEFAULTS]);
  template.resourceCountIs('AWS::SNS::Subscription', 0);
});

test('props reach the handlers and the topic', () => {
  const template = templateWith({
    soak: Duration.minutes(22),
    stallAfter: '1h30m',
    blindAfter: undefined,
    failureThreshold: 7,
    retention: Duration.days(90),
    email: ['ops@example.com', ' ops@example.com, oncall+ecs@example.org'],
  });
  expect(handedOver(template)[1]).toEqual({
    ...DEFAULTS,
    timing: { ...DEFAULT_TIMING, soak: 22 * MINUTE, stallAfter: 90 * MINUTE, failureThreshold: 7 },
    retention: 90 * DAY,
  });
  expect(propertiesOf(template, 'AWS::SNS::Subscription')).toMatchObject([
    { Protocol: 'email', Endpoint: 'ops@example.com' },
    { Protocol: 'email', Endpoint: 'oncall+ecs@example.org' },
  ]);
});

test('an address may be a parameter of the stack', () => {
  const template = templateWith((stack) => ({ email: new CfnParameter(stack, 'Address').valueAsString }));
  template.hasResourceProperties('AWS::SNS::Subscription', { Endpoint: { Ref: 'Address' } });
});

test.each([
  ['imported', (stack) => Key.fromKeyArn(stack, 'Key', KEY_ARN), KEY_ARN],
  ['new', (stack) => new Key(stack, 'Key'), '<Key>'],
])('a topic key that is %s encrypts the topic, and Check may use it', (_, createKey, arn) => {
  const template = templateWith((stack) => ({ topicKey: createKey(stack) }), 'eu-west-1');
  expect(flatten(propertiesOf(template, 'AWS::SNS::Topic')[0].KmsMasterKeyId)).toBe(arn);
  expect(permissionsOf(template, 'CheckRole').filter((line) => line.startsWith('kms:'))).toEqual([
    `kms:Decrypt ${arn}`,
    `kms:GenerateDataKey* ${arn}`,
  ]);
});

test('it can be placed anywhere in a stack, even twice, and adds no output', () => {
  const { stack } = consumer();
  new EcsWatchdog(new Construct(stack, 'Platform'), 'Watchdog');
  const template = Template.fromStack(stack);
  template.resourceCountIs('AWS::DynamoDB::Table', 2);
  expect(template.findOutputs('*')).toEqual({});
});

test.each([
  [() => ({ soak: Duration.seconds(30) }), "soak is '30s'. Expected a duration with its unit, from 1m to 1d"],
  [() => ({ soak: 600 }), 'soak is 600. Expected a duration with its unit'],
  [
    (stack) => ({ soak: Duration.minutes(new CfnParameter(stack, 'P', { type: 'Number' }).valueAsNumber) }),
    'not known',
  ],
  [() => ({ emails: 'ops@example.com' }), 'emails is not a setting. Did you mean email?'],
  [() => ({ topicKey: KEY_ARN }), 'Expected a KMS key construct'],
  [
    (stack) => ({ topicKey: Key.fromKeyArn(stack, 'Key', KEY_ARN) }),
    "in eu-west-1. Expected a key in the stack's Region",
  ],
])('a wrong prop stops the synth (%#)', (props, message) => {
  expect(() => consumer(props, 'us-east-1')).toThrow(message);
});
