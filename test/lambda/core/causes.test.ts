import { causeOfEvent, faultOf } from '../../../lambda/core/causes';

test.each([
  ['(service a) was unable to place a task. Reason: Capacity is unavailable at this time.', 'capacity'],
  [
    'service (a) was unable to place a task because no container instance met all of its requirements. Reason: No Container Instances were found in your cluster.',
    'capacity',
  ],
  [
    'service (a) was unable to place a task because no container instance met all of its requirements. The closest has insufficient memory',
    'placement',
  ],
  [
    "(service a) was unable to place a task. Reason: You've reached the limit on the number of vCPUs you can run concurrently",
    'quota',
  ],
  ['(service a) IS UNABLE TO CONSISTENTLY START TASKS SUCCESSFULLY.', 'task-start'],
  ['(service a) (port 80) is unhealthy in (target-group tg) due to (reason Request timed out).', 'health-check'],
  [
    '(service a) was unable to stop or start tasks during a deployment because of the service deployment configuration.',
    'deployment-limits',
  ],
  ['(service a) was unable to scale in due to (reason 1 task under protection)', 'task-protection'],
  ['(service a) IAM permissions policies have been misconfigured or changed', 'permissions'],
  ['(service a) operations are being throttled. Will try again later.', 'throttling'],
  ['(service a) has reached a steady state.', undefined],
])('the event "%s" means %s', (message, cause) => {
  expect(causeOfEvent(message)).toBe(cause);
});

const killed = [{ name: 'app', exitCode: 137 }];
const outOfMemory = [{ name: 'app', exitCode: 137, reason: 'OutOfMemoryError: Container killed due to memory usage' }];

test.each([
  ['ServiceSchedulerInitiated', 'Scaling activity initiated by (deployment ecs-svc/1)', killed, undefined],
  ['ServiceSchedulerInitiated', 'Scaling activity initiated by (deployment ecs-svc/1)', outOfMemory, undefined],
  ['ServiceSchedulerInitiated', 'Task failed ELB health checks in (target-group tg)', killed, 'health-check'],
  ['ServiceSchedulerInitiated', undefined, killed, undefined],
  [undefined, 'Your Spot Task was interrupted.', killed, undefined],
  [undefined, 'Host EC2 (instance i-1) terminated.', [], undefined],
  ['UserInitiated', 'Essential container in task exited, says my runbook', [], undefined],
  [undefined, 'Essential container in task exited', killed, 'crash'],
  ['EssentialContainerExited', undefined, [], 'crash'],
  ['EssentialContainerExited', 'Essential container in task exited', outOfMemory, 'out-of-memory'],
  ['TaskFailedToStart', 'CannotPullContainerError: not found', [], 'image-pull'],
  [
    'TaskFailedToStart',
    'Task failed to start',
    [{ name: 'app', reason: 'CannotPullContainerError: denied' }],
    'image-pull',
  ],
  [
    'TaskFailedToStart',
    'ResourceInitializationError: unable to pull secrets or registry auth: unable to retrieve secret from asm',
    [],
    'secrets',
  ],
  [
    'TaskFailedToStart',
    'ResourceInitializationError: unable to pull secrets or registry auth: unable to retrieve ecr registry auth',
    [],
    'image-pull',
  ],
  ['TaskFailedToStart', 'ResourceInitializationError: failed to invoke EFS utils', [], 'task-start'],
  ['TaskFailedToStart', 'Something new', [], 'task-start'],
])('a stop with code %s and reason "%s" and containers %j is the fault %s', (code, reason, containers, cause) => {
  expect(faultOf({ code, reason, containers })).toBe(cause);
});
