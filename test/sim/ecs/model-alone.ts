import { millis } from '../../../sim/duration';
import { Account } from '../../../sim/ecs/account';
import { endpointsOf } from '../../../sim/ecs/api';
import { standalone } from '../../../sim/standalone';

/** The model alone, with a clock to turn. */
export function modelAlone(assumptions = {}) {
  const world = standalone();
  const account = new Account(world, assumptions);
  const endpoints = endpointsOf(account);
  const call = (operation, input = {}) => endpoints.ecs.handle(operation, input);
  const cluster = 'prod';
  return {
    ...endpoints,
    account,
    world,
    call,
    pass: (duration) => world.runUntil(world.scheduler.now() + millis(duration)),
    /** The points of one metric from `span` ago on, the newest first. */
    metric(Namespace, MetricName, dimensions, span, Stat = 'Sum') {
      const Metric = {
        Namespace,
        MetricName,
        Dimensions: Object.entries(dimensions).map(([Name, Value]) => ({ Name, Value })),
      };
      return endpoints.cloudwatch.handle('GetMetricData', {
        MetricDataQueries: [{ Id: 'q', MetricStat: { Metric, Period: 60, Stat } }],
        StartTime: new Date(world.scheduler.now() - millis(span)),
        EndTime: new Date(world.scheduler.now()),
      }).MetricDataResults[0].Values;
    },
    service: () => call('DescribeServices', { cluster, services: ['web'] }).services[0],
    taskArns: (desiredStatus) => call('ListTasks', { cluster, serviceName: 'web', desiredStatus }).taskArns,
    completions: () => world.events.filter(({ detail }) => detail.eventName === 'SERVICE_DEPLOYMENT_COMPLETED'),
    record: (deployment) =>
      call('DescribeServiceDeployments', {
        serviceDeploymentArns: [account.context.arn(`service-deployment/prod/web/${deployment.id}`)],
      }).serviceDeployments[0],
  };
}

/** The same with the service prod/web. */
export function withWeb(spec = {}, assumptions = {}) {
  const model = modelAlone(assumptions);
  return { ...model, web: model.account.runningService({ name: 'web', desired: 2, ...spec }) };
}
