import { causeOfEvent, explainByReasons, faultOf, neverStarted } from '../../../lambda/alerts/explain';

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
  ['(service a) (instance i-1) is unhealthy in (elb web) due to (reason Instance has failed).', 'health-check'],
  ['(service a) has reached a steady state.', undefined],
  ['(service a) no container instance met its requirements. One encountered error "AGENT".', 'agent-disconnected'],
  ['(service a) failed to register targets in (target-group tg) with (error gone)', 'task-start'],
  ['(service a) deployment failed: hook execution failure(s) detected.', 'hook'],
  ['(service a) (taskSet ecs-svc/1) is not healthy in (target-group tg)', 'health-check'],
  ['(service a) (port 80) is unhealthy in (target-group tg) due to (reason Internal error)', 'health-check'],
  ['(service a) failed to launch a task with (error EssentialContainerExited).', 'crash'],
  ['(service a) registered 1 targets in (target-group tg)', undefined],
  ['(service AccessDeniedReporter) has reached a steady state.', undefined],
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
  [undefined, 'Task failed to start', [], 'task-start'],
  ['TaskFailedToStart', 'Something new', [], 'task-start'],
])('a stop with code %s and reason "%s" and containers %j is the fault %s', (code, reason, containers, cause) => {
  expect(faultOf({ code, reason, containers })).toBe(cause);
});

const NO_AUTH = 'ResourceInitializationError: unable to pull secrets or registry auth:';

test.each([
  [`${NO_AUTH} The task cannot pull registry auth from Amazon ECR: There is a connection issue`, 'image-pull'],
  [`${NO_AUTH} execution resource retrieval failed: unable to retrieve ecr registry auth`, 'image-pull'],
  [`${NO_AUTH} unable to retrieve secrets from ssm`, 'secrets'],
  ['Fetching secret data from SSM Parameter Store in eu-west-1: invalid parameters: /web/key', 'secrets'],
  ["Fetching secret data from AWS Secrets Manager in region eu-west-1: Secrets Manager can't find it", 'secrets'],
  ['ResourceInitializationError: failed to validate logger args: denied on resource: /ecs/assessment', 'task-start'],
  ['CannotStartContainerError: port is already allocated', 'task-start'],
  ["ECS was unable to assume the role 'web' that was provided for this task", 'permissions'],
  ['TaskFailedToStart: EMPTY CAPACITY PROVIDER', 'capacity'],
  ['TaskFailedToStart: RESOURCE:MEMORY', 'placement'],
])('the launch error "%s" means %s, as a stop reason and in an event', (reason, cause) => {
  expect(faultOf({ code: 'TaskFailedToStart', reason, containers: [] })).toBe(cause);
  expect(causeOfEvent(`(service a) was unable to place a task. Reason: ${reason}`)).toBe(cause);
});

const WRAPPERS = [
  'ResourceInitializationError: Unable to launch instance(s) for capacity provider secret-hosts.',
  "Unexpected EC2 error while attempting to Create Network Interface in subnet 'subnet-1':",
];

const WRAPPED = {
  capacity: [
    'InsufficientInstanceCapacity',
    'InsufficientHostCapacity',
    'InsufficientReservedInstanceCapacity',
    'InsufficientCapacityOnOutpost',
    'InsufficientVolumeCapacity',
    'InsufficientFreeAddressesInSubnet',
    'InsufficientCidrBlocks',
    'UnfulfillableCapacity',
    'ReservationCapacityExceeded',
    'SpotMaxPriceTooLow',
    'Unsupported: that type is not supported in your requested Availability Zone',
    'insufficient free addresses',
  ],
  quota: [
    'VcpuLimitExceeded',
    'InstanceLimitExceeded',
    'MaxSpotInstanceCountExceeded',
    'MaxIOPSLimitExceeded',
    'VolumeLimitExceeded',
    'NetworkInterfaceLimitExceeded',
    'PrivateIpAddressLimitExceeded',
  ],
  permissions: [
    'UnauthorizedOperation',
    'AuthFailure',
    'OptInRequired',
    'PendingVerification',
    'Client.InvalidKMSKey.InvalidState',
    'AccessDeniedException',
    'the role is not authorized to perform: ec2:CreateFleet',
  ],
  throttling: ['RequestLimitExceeded', 'ThrottlingException: Rate exceeded'],
};

test.each(Object.entries(WRAPPED).flatMap(([cause, errors]) => errors.map((error) => [error, cause])))(
  '"%s" inside a wrapper means %s',
  (error, cause) => {
    for (const reason of WRAPPERS.map((wrapper) => `${wrapper} ${error}`)) {
      expect(faultOf({ code: 'TaskFailedToStart', reason, containers: [] })).toBe(cause);
      expect(causeOfEvent(`(service a) was unable to place a task. Reason: ${reason}`)).toBe(cause);
    }
  },
);

test.each([
  ['TaskFailedToStart: AGENT', 'agent-disconnected'],
  ['Timed out waiting for Amazon ECS Agent to start', 'agent-disconnected'],
  ['TaskFailedToStart: ATTRIBUTE', 'placement'],
  ['TaskFailedToStart: MemberOf placement constraint unsatisfied', 'placement'],
  ['Unable to attach network interface to unused device index', 'placement'],
  ["attempting to Create Network Interface with public IP assignment enabled in subnet 'subnet-1'", 'capacity'],
  [`${WRAPPERS[1]} InvalidSubnetID.NotFound`, 'task-start'],
  ['Timeout waiting for network interface provisioning', 'task-start'],
  ['DockerTimeoutError: Could not transition to created', 'task-start'],
  ['CannotCreateVolumeError: no such driver', 'task-start'],
  ['Internal error.', 'task-start'],
  ['ResourceInitializationError: failed to pull image', 'image-pull'],
  ['CannotPullContainerError: AccessDeniedException', 'image-pull'],
  ['CannotPullContainerError: toomanyrequests: context deadline exceeded', 'image-pull'],
  [`${NO_AUTH} unable to retrieve secret from asm: AccessDeniedException`, 'secrets'],
  ['ResourceInitializationError: failed to validate logger args: AccessDeniedException', 'permissions'],
])('"%s" means %s, as a stop reason with no code and in an event', (reason, cause) => {
  expect(faultOf({ reason, containers: [] })).toBe(cause);
  expect(causeOfEvent(`(service a) was unable to place a task. Reason: ${reason}`)).toBe(cause);
});

test.each([
  ['Something new', true, 'task-start'],
  [undefined, true, 'task-start'],
  ['Something new', false, undefined],
  ['Scaling activity initiated by (deployment ecs-svc/1)', true, undefined],
  ['SpotInterruptionError', true, undefined],
  ['Stopped for AZ rebalancing', true, undefined],
  ['Stopped due to instance termination', true, undefined],
])('a stop with no code, the reason "%s" and neverStarted %s is the fault %s', (reason, never, cause) => {
  expect(faultOf({ reason, neverStarted: never, containers: [] })).toBe(cause);
});

test.each([
  [{ createdAt: 1, startedAt: 2 }, [], false],
  [{ createdAt: 1 }, [{ exitCode: 1 }], true],
  [{}, [{}], true],
  [{}, [{ exitCode: 143 }], false],
])('a task with the times %j and the containers %j never started: %s', (times, containers, never) => {
  expect(neverStarted(times, containers)).toBe(never);
});

test('a failed hook explains a deployment whatever its events say', () => {
  const reasons = ['Rolled back because POST_SCALE_UP lifecycle hook(s) failed.'];
  const found = { cause: 'health-check', evidence: '1 service event:', quotes: ['is unhealthy'] } as const;
  expect(explainByReasons(found, reasons)).toMatchObject({ cause: 'hook', quotes: reasons });
});
