/** The calls to the services around ECS. */

import { lineIn, lineReader } from '../../signals/logs/lines';
import { declareCalls } from '../call';

const ALARM = {
  AlarmName: 'string',
  AlarmArn: 'string',
  StateValue: 'string',
  StateReason: 'string',
  StateReasonData: 'string',
  StateTransitionedTimestamp: 'time',
  StateUpdatedTimestamp: 'time',
} as const;

const DIMENSIONS = [
  { Name: 'string', Value: 'string' },
  ({ Name }: { Name?: string }): boolean => Name === 'QueueName',
] as const;
const QUEUE_METRICS = {
  Dimensions: DIMENSIONS,
  Metrics: [{ MetricStat: { Metric: { Dimensions: DIMENSIONS } } }],
} as const;

export const MONITORING_CALLS = declareCalls({
  'cloudwatch:DescribeAlarms': {
    bucket: 'alarms',
    // Composite alarms are returned only to a caller that is allowed `*`.
    resources: [],
    recorded: {
      MetricAlarms: [{ ...ALARM, ...QUEUE_METRICS }],
      CompositeAlarms: [ALARM],
      LogAlarms: [ALARM],
      NextToken: 'string',
    },
  },
  'cloudwatch:GetMetricData': {
    bucket: 'metrics',
    resources: [],
    recorded: {
      MetricDataResults: [{ Id: 'string', StatusCode: 'string', Timestamps: ['time'], Values: ['number'] }],
      NextToken: 'string',
    },
  },
  'application-autoscaling:DescribeScalingPolicies': {
    // It calls DescribeAlarms on the caller's behalf, and passes on CloudWatch's throttling under a name of its own.
    bucket: 'alarms',
    isThrottling: ({ name, message }) => name.startsWith('FailedResourceAccess') && message.includes('Rate exceeded'),
    resources: [],
    recorded: {
      ScalingPolicies: [
        {
          PolicyType: 'string',
          Alarms: [{ AlarmName: 'string' }],
          TargetTrackingScalingPolicyConfiguration: { CustomizedMetricSpecification: QUEUE_METRICS },
        },
      ],
      NextToken: 'string',
    },
  },
  'sqs:GetQueueAttributes': {
    bucket: 'queues',
    resources: ['queue'],
    recorded: { Attributes: { RedrivePolicy: 'string', ApproximateNumberOfMessages: 'string' } },
  },
  'logs:FilterLogEvents': {
    bucket: 'logs',
    resources: ['log-group'],
    recorded: { nextToken: 'string' },
    standIn({ events = [] }) {
      const lineOf = lineReader();
      return {
        events: events.map((event) => {
          const { timestamp, logStreamName } = event;
          return { timestamp, logStreamName, line: lineIn(event, lineOf) };
        }),
      };
    },
  },
  'elasticloadbalancing:DescribeTargetHealth': {
    bucket: 'loadBalancing',
    resources: [],
    recorded: {
      TargetHealthDescriptions: [
        {
          Target: { Id: 'string', Port: 'number' },
          TargetHealth: { State: 'string', Reason: 'string', Description: 'string' },
        },
      ],
    },
  },
  'elasticloadbalancing:DescribeTargetGroups': {
    bucket: 'loadBalancing',
    resources: [],
    recorded: { TargetGroups: [{ TargetGroupArn: 'string', LoadBalancerArns: ['string'], ProtocolVersion: 'string' }] },
  },
});
