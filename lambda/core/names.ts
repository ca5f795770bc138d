/** Names that the stack and the handlers must agree on. Users and running executions depend on them: never change one. */

export const PRODUCT = 'ecs-watchdog';
/** Where the package is not installed, `npx` without `--no` would run whatever has its name on the public registry. */
export const PRINTED_COMMAND = `npx --no ${PRODUCT}`;

/** The stack that the app deploys, and that the command line looks for. */
export const DEFAULT_STACK_NAME = 'EcsWatchdog';

/** The prefix of CDK context keys and of ECS tags. */
export const SETTING_PREFIX = 'watchdog:';

export const ENV = {
  table: 'TABLE_NAME',
  topic: 'ALERT_TOPIC_ARN',
  deadLetters: 'DEAD_LETTER_QUEUE_URL',
  /** The FIFO queue in front of the chat receivers and the pager. Set only where one of them is configured. */
  chatQueue: 'CHAT_QUEUE_URL',
  chatDeadLetters: 'CHAT_DEAD_LETTER_QUEUE_URL',
  /** On Check and Forward, and only where `eventBusArn` is set. */
  centralBus: 'CENTRAL_BUS_ARN',
  /** On Check, and only where `rollback` is `on`. */
  rollbackQueue: 'ROLLBACK_QUEUE_URL',
  /** On Ingest, and only where `rollback` is `on`: the name of the Rollback function's role. */
  rollbackRole: 'ROLLBACK_ROLE_NAME',
  /** On Sweep, Ingest and Deliver. Check learns it from its payload, or CloudFormation would find a cycle. */
  stateMachine: 'STATE_MACHINE_ARN',
  /** Set only where the stack has the outputs by which the command line finds the watchdog. */
  stack: 'STACK_NAME',
  /** Stands in for the setting `accountName`. Only the plain template sets it. */
  defaultAccountName: 'DEFAULT_ACCOUNT_NAME',
  /** JSON of the settings that the handlers need, already checked at synth. */
  settings: 'WATCHDOG_SETTINGS',
} as const;

/** Every key attribute is a string. The table's own keys are `pk` and `sk`. */
export const INDEX = {
  /** Sparse: open watches (`live = "watch"`), running loops (`live = "loop"`) and inboxes with a mute (`live = "mute"`). */
  live: { name: 'live', partitionKey: 'live', sortKey: 'pk' },
  /** Watches by the month, `YYYY-MM`, in which their deployment ended. */
  byMonth: { name: 'by-month', partitionKey: 'month', sortKey: 'completedAt' },
} as const;

/** Starts the `pk` of every item that the Rollback function may write. */
export const ROLLBACK_KEY_PREFIX = 'rollback#';

export const TTL_ATTRIBUTE = 'expiresAt';

export const STACK_OUTPUT = {
  table: 'AuditTableName',
  topic: 'AlertTopicArn',
  stateMachine: 'StateMachineArn',
  receiversWithSecrets: 'ReceiversWithSecrets',
  rollbackMode: 'RollbackMode',
  rollbackRoles: 'RollbackRoleArns',
} as const;

export const DEPLOYMENT_EVENT = {
  detailType: 'ECS Deployment State Change',
  started: ['SERVICE_DEPLOYMENT_IN_PROGRESS'],
  /** ECS documents `COMPLETED`; `SUCCESSFUL` is its API's word for the same thing. */
  completed: ['SERVICE_DEPLOYMENT_COMPLETED', 'SERVICE_DEPLOYMENT_SUCCESSFUL'],
  failed: ['SERVICE_DEPLOYMENT_FAILED'],
} as const;

export const TASK_SET_EVENT = { detailType: 'ECS Service Action', names: ['TASKSET_STEADY_STATE'] } as const;

/** A scale-out that finds no room stops no task, so this is the only event that it sends. */
export const PLACEMENT_EVENT = { detailType: 'ECS Service Action', names: ['SERVICE_TASK_PLACEMENT_FAILURE'] } as const;

export const DAEMON_ROLLOUT_EVENT = {
  detailType: 'ECS Daemon Deployment State Change',
  names: [
    'DAEMON_DEPLOYMENT_SUCCESSFUL',
    'DAEMON_DEPLOYMENT_STOPPED',
    'DAEMON_DEPLOYMENT_ROLLBACK_SUCCESSFUL',
    'DAEMON_DEPLOYMENT_ROLLBACK_FAILED',
  ],
} as const;

export const DAEMON_START_EVENT = {
  detailType: 'ECS Daemon Service Action',
  names: ['DAEMON_TASK_START_IMPAIRED'],
} as const;

/** It has no `eventName`. Its rule matches `overallStatus`. */
export const INSTANCE_HEALTH_EVENT = {
  detailType: 'ECS Container Instance Health Change',
  status: 'IMPAIRED',
} as const;

/** ECS sends one for each status that a task passes through on its way to `STOPPED`. */
export const TASK_EVENT = { detailType: 'ECS Task State Change', servicePrefix: 'service:' } as const;

/** It comes only where a trail is logging, and its delivery is best effort. */
export const CALL_EVENT = {
  detailType: 'AWS API Call via CloudTrail',
  names: ['CreateService', 'UpdateService'],
} as const;

/** A task's overrides and a call's parameters can hold secrets, so these are never logged or kept as dead letters. */
export const EVENTS_WITH_SECRETS: readonly unknown[] = [TASK_EVENT.detailType, CALL_EVENT.detailType];

export const ALARM_EVENT = { source: 'aws.cloudwatch', detailType: 'CloudWatch Alarm State Change' } as const;

export const OWN_ALARMS = {
  /** The message group in which EventBridge puts their events on the chat queue. */
  group: 'own-alarms',
  /** The alarm on the age of that queue's messages. */
  queueAge: 'chat-late',
} as const;

/** The longest that one Check may run. */
export const CHECK_TIMEOUT_SECONDS = 90;

/** Under its shortest period, so that two sweeps never run together. */
export const SWEEP_TIMEOUT_SECONDS = 285;

/** In the namespace `EcsWatchdog`. */
export const METRIC = {
  alertsOpened: 'AlertsOpened',
  unprotectedSeconds: 'UnprotectedSeconds',
  undelivered: 'Undelivered',
  /** An attempt to put an event on the central bus failed, and will be repeated. */
  centralBusFailures: 'CentralBusFailures',
  /** Written by each sweep, so its absence means that the sweep has stopped. */
  openWatches: 'OpenWatches',
  /** Written only by a sweep that could not read some cluster, service or item, or get some loop going. */
  sweepFailures: 'SweepFailures',
  /** A subject's state item was damaged, and has been rebuilt. */
  damagedItems: 'DamagedItems',
  /** How long a routine look waits for its turn, in seconds. Written only while that is over 5 minutes. */
  backlog: 'Backlog',
} as const;

export type Tags = Readonly<Record<string, string>>;

/** `Watchdog : stall-after` is `watchdog:stallAfter`. */
export function folded(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

export function isWatchdogTag(key: string): boolean {
  return folded(key).startsWith(SETTING_PREFIX);
}
