import * as Scaling from '@aws-sdk/client-application-auto-scaling';
import * as CloudWatch from '@aws-sdk/client-cloudwatch';
import * as Logs from '@aws-sdk/client-cloudwatch-logs';
import * as Ecs from '@aws-sdk/client-ecs';
import * as Elb from '@aws-sdk/client-elastic-load-balancing-v2';
import * as Sqs from '@aws-sdk/client-sqs';
import { sleep } from '../sleep';
import { CLIENT_CONFIG, type CommandClass, namedError } from './call';
import type { Action, Input, Output, Port } from './port';

/** Named one by one, so that the bundles hold no other command. `CALLS` cannot name them, since the construct imports it. */
const COMMANDS: { readonly [A in Action]: CommandClass<A> } = {
  'ecs:ListClusters': Ecs.ListClustersCommand,
  'ecs:ListServices': Ecs.ListServicesCommand,
  'ecs:DescribeServices': Ecs.DescribeServicesCommand,
  'ecs:ListServiceDeployments': Ecs.ListServiceDeploymentsCommand,
  'ecs:DescribeServiceDeployments': Ecs.DescribeServiceDeploymentsCommand,
  'ecs:DescribeServiceRevisions': Ecs.DescribeServiceRevisionsCommand,
  'ecs:DescribeTaskDefinition': Ecs.DescribeTaskDefinitionCommand,
  'ecs:ListTagsForResource': Ecs.ListTagsForResourceCommand,
  'ecs:ListTasks': Ecs.ListTasksCommand,
  'ecs:DescribeTasks': Ecs.DescribeTasksCommand,
  'ecs:GetTaskProtection': Ecs.GetTaskProtectionCommand,
  'cloudwatch:DescribeAlarms': CloudWatch.DescribeAlarmsCommand,
  'cloudwatch:GetMetricData': CloudWatch.GetMetricDataCommand,
  'application-autoscaling:DescribeScalingPolicies': Scaling.DescribeScalingPoliciesCommand,
  'sqs:GetQueueAttributes': Sqs.GetQueueAttributesCommand,
  'logs:FilterLogEvents': Logs.FilterLogEventsCommand,
  'elasticloadbalancing:DescribeTargetGroups': Elb.DescribeTargetGroupsCommand,
  'elasticloadbalancing:DescribeTargetHealth': Elb.DescribeTargetHealthCommand,
  'ecs:ListDaemons': Ecs.ListDaemonsCommand,
  'ecs:DescribeDaemon': Ecs.DescribeDaemonCommand,
  'ecs:ListDaemonDeployments': Ecs.ListDaemonDeploymentsCommand,
  'ecs:DescribeDaemonDeployments': Ecs.DescribeDaemonDeploymentsCommand,
  'ecs:DescribeDaemonRevisions': Ecs.DescribeDaemonRevisionsCommand,
  'ecs:ListContainerInstances': Ecs.ListContainerInstancesCommand,
  'ecs:DescribeContainerInstances': Ecs.DescribeContainerInstancesCommand,
  'ecs:DescribeCapacityProviders': Ecs.DescribeCapacityProvidersCommand,
};

interface Client {
  send(command: object, options: { abortSignal?: AbortSignal }): Promise<unknown>;
}

/** The port to the real AWS and the real clock. */
export function awsPort(
  config: Ecs.ECSClientConfig &
    Sqs.SQSClientConfig &
    Scaling.ApplicationAutoScalingClientConfig &
    Logs.CloudWatchLogsClientConfig &
    CloudWatch.CloudWatchClientConfig &
    Elb.ElasticLoadBalancingV2ClientConfig = {},
): Port {
  const shared = { ...CLIENT_CONFIG, ...config };
  const clients = {
    ecs: new Ecs.ECSClient(shared),
    cloudwatch: new CloudWatch.CloudWatchClient(shared),
    elasticloadbalancing: new Elb.ElasticLoadBalancingV2Client(shared),
    // A retry would not be paced.
    logs: new Logs.CloudWatchLogsClient({ ...shared, maxAttempts: 1 }),
    sqs: new Sqs.SQSClient({ ...shared, useQueueUrlAsEndpoint: false }),
    'application-autoscaling': new Scaling.ApplicationAutoScalingClient(shared),
  };
  return {
    now: () => Date.now(),
    sleep,
    call<A extends Action>(action: A, input: Input<A>, deadline = Infinity): Promise<Output<A>> {
      const client: Client = clients[action.split(':')[0] as keyof typeof clients];
      const Command: new (input: never) => object = COMMANDS[action];
      const command = new Command(input as never);
      const reply = until(deadline, (abortSignal) => client.send(command, { abortSignal }).catch(withoutReply));
      return reply as Promise<Output<A>>;
    },
  };
}

/** The SDK does not heed the signal while it waits between retries or for credentials, so the deadline does not wait for it. */
function until<T>(deadline: number, send: (signal?: AbortSignal) => Promise<T>): Promise<T> {
  if (deadline === Infinity) return send();
  const controller = new AbortController();
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => {
      reject(namedError('TimeoutError', 'AWS had not answered when the time ran out.'));
      controller.abort();
    }, deadline - Date.now());
    send(controller.signal)
      .finally(() => clearTimeout(timer))
      .then(resolve, reject);
  });
}

/** The parser's error quotes the reply, which can hold log lines or environment values. */
function withoutReply(error: unknown): never {
  throw error instanceof Error && error.name === 'SyntaxError'
    ? new SyntaxError('The reply was not valid JSON.')
    : error;
}
