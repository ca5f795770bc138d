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
    service: () => call('DescribeServices', { cluster, services: ['web'] }).services[0],
    taskArns: (desiredStatus) => call('ListTasks', { cluster, serviceName: 'web', desiredStatus }).taskArns,
    completions: () => world.events.filter(({ detail }) => detail.eventName === 'SERVICE_DEPLOYMENT_COMPLETED'),
    record: (deployment) =>
      call('DescribeServiceDeployments', {
        serviceDeploymentArns: [account.context.arn(`service-deployment/prod/web/${deployment.id}`)],
      }).serviceDeployments[0],
  };
}
