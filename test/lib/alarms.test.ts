import { Duration, Stack } from 'aws-cdk-lib';
import { Annotations, Match, Template } from 'aws-cdk-lib/assertions';
import { Key } from 'aws-cdk-lib/aws-kms';
import { METRIC } from '../../lambda/core/names';
import { EcsWatchdog } from '../../lib';
import { consumer, eventRulesOf, flatten, newApp, permissionsOf, propertiesOf, templateWith } from './synthesize';

const RUNBOOK = 'https://wiki.example.com/runbook';
const plain = templateWith({});
const full = templateWith({ slackWorkspaceId: 'T0123ABCD', slackChannelId: 'C0123ABCD', runbookUrl: RUNBOOK });

const alarmsOf = (template) =>
  Object.fromEntries(
    propertiesOf(template, 'AWS::CloudWatch::Alarm').map((each) => [
      /"alarm: (.+?)"/.exec(each.AlarmDescription)[1],
      each,
    ]),
  );

const metricsOf = (alarm) =>
  (alarm.Metrics?.flatMap(({ MetricStat }) => MetricStat?.Metric ?? []) ?? [alarm]).map(
    ({ Namespace, MetricName, Dimensions: [{ Value }] }) => `${Namespace} ${MetricName} ${flatten(Value)}`,
  );

const fromAlarms = (Action) =>
  Match.arrayWith([
    Match.objectLike({
      Effect: 'Allow',
      Principal: { Service: 'cloudwatch.amazonaws.com' },
      Action,
      Condition: {
        StringEquals: { 'aws:SourceAccount': { Ref: 'AWS::AccountId' } },
        ArnLike: { 'aws:SourceArn': { 'Fn::Join': ['', Match.arrayWith([':alarm:*'])] } },
      },
    }),
  ]);

test('each alarm reads the metric of its own resource', () => {
  expect(Object.fromEntries(Object.entries(alarmsOf(full)).map(([name, alarm]) => [name, metricsOf(alarm)]))).toEqual({
    'loops-failing': [
      'AWS/States ExecutionsFailed <LoopStateMachine>',
      'AWS/States ExecutionsTimedOut <LoopStateMachine>',
    ],
    'dead-letters': ['AWS/SQS ApproximateNumberOfMessagesVisible <DeadLetters>'],
    'chat-dead-letters': ['AWS/SQS ApproximateNumberOfMessagesVisible <ChatDeadLetters>'],
    'chat-late': ['AWS/SQS ApproximateAgeOfOldestMessage <ChatQueue>'],
    undelivered: ['EcsWatchdog Undelivered <AWS::StackName>'],
    'inbox-late': ['AWS/SQS ApproximateAgeOfOldestMessage <InboxQueue>'],
    backlog: ['EcsWatchdog Backlog <AWS::StackName>'],
    'damaged-state': ['EcsWatchdog DamagedItems <AWS::StackName>'],
    'sweep-incomplete': ['EcsWatchdog SweepFailures <AWS::StackName>'],
    'sweep-crashing': ['AWS/Lambda Errors <SweepFunction>'],
    'sweep-stopped': ['EcsWatchdog OpenWatches <AWS::StackName>'],
  });
  expect(alarmsOf(plain)).not.toHaveProperty('chat-dead-letters');
});

test('every alarm but sweep-stopped fires above its threshold, and is quiet with no data', () => {
  const { 'sweep-stopped': _, ...others } = alarmsOf(full);
  for (const alarm of Object.values(others))
    expect(alarm).toMatchObject({ ComparisonOperator: 'GreaterThanThreshold', TreatMissingData: 'notBreaching' });
});

test('sweep-stopped tells when 20 minutes have no data, by the state in which a new alarm silently starts', () => {
  const alarm = alarmsOf(full)['sweep-stopped'];
  expect(alarm).toMatchObject({ TreatMissingData: 'missing', InsufficientDataActions: alarm.AlarmActions });
  expect(alarm.Period * alarm.EvaluationPeriods).toBe(20 * 60);
  // A sweep that counts no open watch is still a sweep.
  expect(alarm.Statistic).toBe('SampleCount');
});

test.each([
  ['22 Minutes', 'rate(22 minutes)', 22, 54],
  [Duration.hours(1), 'rate(1 hour)', 60, 130],
])("the schedule and the sweep's alarms follow a sweepEvery of %s", (sweepEvery, rate, minutes, silentMinutes) => {
  const template = templateWith({ sweepEvery });
  template.hasResourceProperties('AWS::Events::Rule', { ScheduleExpression: rate });
  expect(alarmsOf(template)).toMatchObject({
    'sweep-incomplete': { Period: minutes * 60 },
    'sweep-crashing': { Period: minutes * 60 },
    'sweep-stopped': {
      Period: 60,
      EvaluationPeriods: silentMinutes,
      AlarmDescription: expect.stringContaining(`${silentMinutes} minutes`),
    },
    backlog: { Period: 300 },
  });
});

test.each([
  [plain, ['<AlertTopic>']],
  [full, ['<AlertTopic>', '<AmazonQTopic>']],
])('alarms and their recoveries go straight to each topic, whose policy lets them (%#)', (template, topics) => {
  for (const { AlarmActions, OKActions } of Object.values(alarmsOf(template))) {
    expect([AlarmActions.map(flatten), OKActions.map(flatten)]).toEqual([topics, topics]);
  }
  template.resourcePropertiesCountIs(
    'AWS::SNS::TopicPolicy',
    { PolicyDocument: { Statement: fromAlarms('sns:Publish') } },
    topics.length,
  );
});

const BUS = 'arn:aws:events:eu-west-1:999988887777:event-bus/deployments';
const ownRulesOf = (template) =>
  Object.entries(eventRulesOf(template)).flatMap(([id, rule]) => (id.startsWith('OwnAlarms') ? rule : []));

test('no rule passes the alarms on where only the topics would hear of them', () => {
  expect([ownRulesOf(plain), ownRulesOf(full)]).toEqual([[], []]);
});

test('the rules name each alarm once, fit EventBridge with the longest names, and keep no dead letters', () => {
  const template = templateWith({ pagerDutySecret: 'pager', eventBusArn: BUS });
  const rules = ownRulesOf(template);
  expect(rules.flatMap(({ EventPattern }) => EventPattern.detail.alarmName.map(({ Ref }) => Ref)).sort()).toEqual(
    Object.keys(template.findResources('AWS::CloudWatch::Alarm')).sort(),
  );
  for (const { EventPattern, Targets } of rules) {
    const longest = JSON.stringify(EventPattern, (_, value) => (value.Ref ? 'a'.repeat(255) : value));
    expect(longest.length).toBeLessThanOrEqual(2048);
    expect(Targets.map(({ Arn, DeadLetterConfig }) => [flatten(Arn), DeadLetterConfig])).toEqual([
      ['<ForwardFunction>', undefined],
      ['<ChatQueue>', undefined],
    ]);
  }
  expect(permissionsOf(template, 'ForwardRole').filter((line) => !line.startsWith('logs:'))).toEqual([
    `events:PutEvents ${BUS}`,
  ]);
});

test('a description links to its entry, unless the link would take it past what CloudWatch allows', () => {
  expect(alarmsOf(full).undelivered.AlarmDescription).toContain(`${RUNBOOK}#alarm-undelivered`);
  const long = Object.values(alarmsOf(templateWith({ runbookUrl: `${RUNBOOK}/${'a'.repeat(1000)}` })));
  expect(Math.max(...long.map(({ AlarmDescription }) => AlarmDescription.length))).toBeLessThanOrEqual(1024);
  expect(long[0].AlarmDescription).toContain('in the ecs-watchdog package');
});

test('a key of the same app lets the alarms in, even from another stack', () => {
  const app = newApp();
  const [keys, stack] = [new Stack(app, 'Keys'), new Stack(app, 'Consumer')];
  new EcsWatchdog(stack, 'Watchdog', { topicKey: new Key(keys, 'Key') });
  Template.fromStack(keys).hasResourceProperties('AWS::KMS::Key', {
    KeyPolicy: { Statement: fromAlarms(['kms:Decrypt', 'kms:GenerateDataKey*']) },
  });
  Annotations.fromStack(stack).hasNoWarning('*', Match.stringLikeRegexp('imported'));
});

test('an imported key, whose policy the stack cannot change, gets a warning', () => {
  const { stack } = consumer((scope) => ({
    topicKey: Key.fromKeyArn(scope, 'Key', 'arn:aws:kms:eu-west-1:111122223333:key/1234'),
  }));
  Annotations.fromStack(stack).hasWarning('*', Match.stringLikeRegexp('imported.*cloudwatch.amazonaws.com'));
});

test('the dashboard shows every metric of the handlers and every alarm, under a name that no Region shares', () => {
  const [{ DashboardBody, DashboardName }, ...others] = propertiesOf(full, 'AWS::CloudWatch::Dashboard');
  const widgets = JSON.parse(flatten(DashboardBody)).widgets.map(({ properties }) => properties);
  const own = widgets.flatMap(({ metrics = [] }) => metrics).filter(([namespace]) => namespace === 'EcsWatchdog');
  expect(new Set(own.map((metric) => metric.slice(1, 4).join(' ')))).toEqual(
    new Set(Object.values(METRIC).map((name) => `${name} service <AWS::StackName>`)),
  );
  expect(widgets.flatMap(({ alarms = [] }) => alarms)).toHaveLength(Object.keys(alarmsOf(full)).length);
  expect([DashboardName, others]).toEqual([undefined, []]);
});

test('the dashboard can be switched off, and the alarms stay', () => {
  const template = templateWith({ dashboard: false });
  template.resourceCountIs('AWS::CloudWatch::Dashboard', 0);
  expect(alarmsOf(template)).toEqual(alarmsOf(plain));
});
