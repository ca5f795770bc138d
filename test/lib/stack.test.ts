import { Match, Template } from 'aws-cdk-lib/assertions';
import { EcsWatchdogStack } from '../../lib';
import { compilePattern } from '../../sim/engine/event-pattern';
import { eventRulesOf, newApp, permissionsOf } from './synthesize';

const template = Template.fromStack(new EcsWatchdogStack(newApp(), 'EcsWatchdog'));
const ecs = (type) => `arn:<AWS::Partition>:ecs:<AWS::Region>:<AWS::AccountId>:${type}/*`;

test('the table is on demand, recoverable, and outlives the stack', () => {
  template.hasResource('AWS::DynamoDB::Table', {
    DeletionPolicy: 'Retain',
    UpdateReplacePolicy: 'Retain',
    Properties: {
      BillingMode: 'PAY_PER_REQUEST',
      TimeToLiveSpecification: { AttributeName: 'expiresAt', Enabled: true },
      PointInTimeRecoverySpecification: { PointInTimeRecoveryEnabled: true },
    },
  });
});

test.each(['AWS::SNS::TopicPolicy', 'AWS::SQS::QueuePolicy'])('the %s demands TLS', (type) => {
  const denial = Match.objectLike({ Effect: 'Deny', Condition: { Bool: { 'aws:SecureTransport': 'false' } } });
  template.hasResourceProperties(type, { PolicyDocument: { Statement: Match.arrayWith([denial]) } });
});

test.each([
  [
    'DeploymentEnded',
    'ECS Deployment State Change',
    {
      eventName: [
        'SERVICE_DEPLOYMENT_IN_PROGRESS',
        'SERVICE_DEPLOYMENT_COMPLETED',
        'SERVICE_DEPLOYMENT_SUCCESSFUL',
        'SERVICE_DEPLOYMENT_FAILED',
      ],
    },
  ],
  ['TaskSetSteady', 'ECS Service Action', { eventName: ['TASKSET_STEADY_STATE'] }],
  [
    'DaemonRolloutEnded',
    'ECS Daemon Deployment State Change',
    {
      eventName: ['SUCCESSFUL', 'STOPPED', 'ROLLBACK_SUCCESSFUL', 'ROLLBACK_FAILED'].map(
        (end) => `DAEMON_DEPLOYMENT_${end}`,
      ),
    },
  ],
])('%s hands its events to the state machine as they came, or else to the dead-letter queue', (id, type, detail) => {
  const { EventPattern, Targets } = eventRulesOf(template)[id];
  expect(EventPattern).toEqual({ source: ['aws.ecs'], 'detail-type': [type], detail });
  expect(Targets).toEqual([
    {
      Id: expect.any(String),
      RoleArn: expect.anything(),
      Arn: { Ref: expect.stringContaining('StateMachine') },
      DeadLetterConfig: { Arn: { 'Fn::GetAtt': [expect.stringContaining('DeadLetters'), 'Arn'] } },
      RetryPolicy: { MaximumEventAgeInSeconds: 86_400, MaximumRetryAttempts: 185 },
    },
  ]);
});

test.each([
  ['DaemonStartImpaired', true],
  ['InstanceImpaired', true],
  ['PlacementFailed', true],
  ['AlarmFired', true],
  ['TaskStopped', false],
  ['ServiceDeployed', false],
])('%s hands its events to the inbox, and keeps dead letters unless they can hold secrets', (id, keeps) => {
  const [{ Arn, DeadLetterConfig }, ...others] = eventRulesOf(template)[id].Targets;
  expect([Arn, others]).toEqual([{ 'Fn::GetAtt': [expect.stringContaining('InboxQueue'), 'Arn'] }, []]);
  expect(DeadLetterConfig !== undefined).toBe(keeps);
});

test.each([
  [{ stoppedReason: 'Essential container in task exited' }, true],
  [{}, true],
  [{ stoppedReason: 'Scaling activity initiated by (deployment ecs-svc/1)' }, false],
  [{ desiredStatus: 'RUNNING' }, false],
  [{ group: 'family:nightly-job' }, false],
])('a task event with %j reaches the inbox: %s', (detail, matches) => {
  const event = {
    source: 'aws.ecs',
    'detail-type': 'ECS Task State Change',
    detail: { desiredStatus: 'STOPPED', group: 'service:web', ...detail },
  };
  expect(compilePattern(eventRulesOf(template).TaskStopped.EventPattern)(event)).toBe(matches);
});

test.each([
  [{ requestParameters: { taskDefinition: 'web:2', desiredCount: 3 } }, true],
  [{ requestParameters: { forceNewDeployment: true, desiredCount: 3 } }, true],
  [{ requestParameters: { platformVersion: '1.4.0' } }, true],
  [{ requestParameters: { forceNewDeployment: false, desiredCount: 3 } }, false],
  [{ requestParameters: { taskDefinition: 'web:2' }, errorCode: 'AccessDenied' }, false],
  [{ requestParameters: { taskDefinition: 'web:2' }, eventName: 'RunTask' }, false],
])('a call with %j reaches the inbox: %s', (detail, matches) => {
  const event = {
    source: 'aws.ecs',
    'detail-type': 'AWS API Call via CloudTrail',
    detail: { eventName: 'UpdateService', ...detail },
  };
  expect(compilePattern(eventRulesOf(template).ServiceDeployed.EventPattern)(event)).toBe(matches);
});

test('every function runs on Node 24 and arm64, with no reserved concurrency and a log group of the stack', () => {
  template.allResourcesProperties('AWS::Lambda::Function', {
    Runtime: 'nodejs24.x',
    Architectures: ['arm64'],
    Handler: 'index.handler',
    ReservedConcurrentExecutions: Match.absent(),
    LoggingConfig: { LogGroup: Match.anyValue() },
  });
});

test('the sweep never runs beside itself', () => {
  const FunctionName = { Ref: Match.stringLikeRegexp('SweepFunction') };
  template.hasResourceProperties('AWS::Lambda::EventInvokeConfig', { FunctionName, MaximumRetryAttempts: 0 });
  template.hasResourceProperties('AWS::Lambda::Function', { Timeout: 285 });
});

describe('permissions', () => {
  const forDaemonsAndInstances = [
    `ecs:DescribeCapacityProviders ${ecs('capacity-provider')}`,
    `ecs:DescribeContainerInstances ${ecs('container-instance')}`,
    `ecs:DescribeDaemon ${ecs('daemon')}`,
    `ecs:DescribeDaemonDeployments ${ecs('daemon-deployment')}`,
    `ecs:DescribeDaemonDeployments ${ecs('daemon')}`,
    `ecs:DescribeDaemonRevisions ${ecs('daemon-revision')}`,
    `ecs:DescribeDaemonRevisions ${ecs('daemon')}`,
    `ecs:DescribeTasks ${ecs('task')}`,
    `ecs:ListContainerInstances ${ecs('cluster')}`,
    `ecs:ListDaemonDeployments ${ecs('daemon')}`,
    'ecs:ListDaemons *',
    `ecs:ListTagsForResource ${ecs('cluster')}`,
    `ecs:ListTagsForResource ${ecs('daemon')}`,
    'ecs:ListTasks *',
  ];

  test('Sweep has only what it needs', () => {
    expect(permissionsOf(template, 'SweepRole')).toEqual(
      [
        'dynamodb:BatchGetItem <AuditTable>',
        'dynamodb:GetItem <AuditTable>',
        'dynamodb:PutItem <AuditTable>',
        'dynamodb:Query <AuditTable>',
        'dynamodb:Query <AuditTable>/index/live',
        `ecs:DescribeServices ${ecs('service')}`,
        'ecs:ListClusters *',
        `ecs:ListServiceDeployments ${ecs('service')}`,
        'ecs:ListServices *',
        `ecs:ListTagsForResource ${ecs('service')}`,
        'logs:CreateLogStream <SweepLogs>',
        'logs:PutLogEvents <SweepLogs>',
        'states:StartExecution <LoopStateMachine>',
        ...forDaemonsAndInstances,
      ].sort(),
    );
  });

  test('Open has only what it needs', () => {
    expect(permissionsOf(template, 'OpenRole')).toEqual([
      'dynamodb:GetItem <AuditTable>',
      'dynamodb:PutItem <AuditTable>',
      'dynamodb:Query <AuditTable>',
      `ecs:DescribeServices ${ecs('service')}`,
      'ecs:ListClusters *',
      `ecs:ListTagsForResource ${ecs('service')}`,
      'logs:CreateLogStream <OpenLogs>',
      'logs:PutLogEvents <OpenLogs>',
      'sqs:SendMessage <DeadLetters>',
    ]);
  });

  test('Check has only what it needs', () => {
    expect(permissionsOf(template, 'CheckRole')).toEqual(
      [
        'application-autoscaling:DescribeScalingPolicies *',
        'sqs:GetQueueAttributes arn:<AWS::Partition>:sqs:<AWS::Region>:<AWS::AccountId>:*',
        'cloudwatch:DescribeAlarms *',
        'cloudwatch:GetMetricData *',
        'dynamodb:GetItem <AuditTable>',
        'dynamodb:PutItem <AuditTable>',
        'dynamodb:Query <AuditTable>',
        'dynamodb:Query <AuditTable>/index/live',
        'dynamodb:UpdateItem <AuditTable>',
        `ecs:DescribeServiceDeployments ${ecs('service-deployment')}`,
        `ecs:DescribeServiceDeployments ${ecs('service')}`,
        `ecs:DescribeServiceRevisions ${ecs('service-revision')}`,
        `ecs:DescribeServiceRevisions ${ecs('service')}`,
        `ecs:DescribeServices ${ecs('service')}`,
        'ecs:DescribeTaskDefinition *',
        `ecs:GetTaskProtection ${ecs('task')}`,
        `ecs:ListServiceDeployments ${ecs('service')}`,
        `ecs:ListTagsForResource ${ecs('service')}`,
        'elasticloadbalancing:DescribeTargetGroups *',
        'elasticloadbalancing:DescribeTargetHealth *',
        'events:PutEvents arn:<AWS::Partition>:events:<AWS::Region>:<AWS::AccountId>:event-bus/default',
        'logs:CreateLogStream <CheckLogs>',
        'logs:FilterLogEvents arn:<AWS::Partition>:logs:<AWS::Region>:<AWS::AccountId>:log-group:*',
        'logs:PutLogEvents <CheckLogs>',
        'sns:Publish <AlertTopic>',
        'states:StartExecution <LoopStateMachine>',
        ...forDaemonsAndInstances,
      ].sort(),
    );
  });

  test('the state machine can only invoke the two functions', () => {
    expect(permissionsOf(template, 'LoopRole')).toEqual([
      'lambda:InvokeFunction <CheckFunction>',
      'lambda:InvokeFunction <OpenFunction>',
    ]);
  });

  test('nothing in the stack can write to ECS, or has a managed policy', () => {
    const actions = JSON.stringify(template.toJSON()).match(/(?<=")ecs:[^"]+/g) ?? [];
    expect(new Set(actions.map((action) => /^ecs:[A-Z][a-z]+/.exec(action)?.[0]))).toEqual(
      new Set(['ecs:Describe', 'ecs:Get', 'ecs:List']),
    );
    template.allResourcesProperties('AWS::IAM::Role', { ManagedPolicyArns: Match.absent() });
  });

  test('no ARN assumes a partition', () => {
    expect(JSON.stringify(template.toJSON())).not.toContain('arn:aws');
  });
});
