/** Reads the events that EventBridge gives to Ingest and to the state machine. */

import * as z from 'zod/mini';
import { neverStarted, type Stop, tidyStop } from '../alerts/explain';
import { parseEcsArn } from '../aws/arn';
import type { AlarmFiring } from '../core/inbox/concerns';
import type { Caller } from '../core/inbox/inbox';
import type { StoppedTask } from '../core/inbox/stopped-tasks';
import {
  DAEMON_ROLLOUT_EVENT,
  DAEMON_START_EVENT,
  DEPLOYMENT_EVENT,
  INSTANCE_HEALTH_EVENT,
  PLACEMENT_EVENT,
  PRODUCT,
  TASK_EVENT,
  TASK_SET_EVENT,
} from '../core/names';
import type { Subject } from '../core/subject';
import { SECOND } from '../core/time';
import type { Claim } from '../core/watch';
import { clip, shortName } from '../core/words';
import { evaluatedFrom } from '../signals/alarms/onset';

/** An event can hold secrets, so the message names fields and quotes only the event's name. */
export class MalformedEventError extends Error {
  override readonly name = 'MalformedEventError';
}

const maybeText = z.nullish(z.string());

const ECS_NAME = /^[\w-]{1,255}$/;

function parseEvent<T>(shape: z.ZodMiniType<T>, input: unknown): T {
  const parsed = shape.safeParse(input);
  if (parsed.success) return parsed.data;
  const fields = parsed.error.issues.map(({ path }) => path.join('.') || 'the event itself');
  throw new MalformedEventError(`Missing or of the wrong type: ${fields.join(', ')}.`);
}

function serviceNamed(clusterArn: string, name: string): Subject {
  const cluster = shortName(clusterArn);
  if (ECS_NAME.test(cluster) && ECS_NAME.test(name)) return { type: 'service', cluster, name };
  throw new MalformedEventError('It names no service and cluster.');
}

/** The first of the times that can be read, and never later than now. */
function timeOf(times: readonly (string | null | undefined)[], now: number): number {
  return Math.min(now, times.map((time) => Date.parse(time ?? '')).find(Number.isFinite) ?? now);
}

const AlarmEvent = z.object({
  time: maybeText,
  detail: z.object({
    alarmName: z.string().check(z.minLength(1), z.maxLength(255)),
    state: z.object({ value: z.literal('ALARM'), reason: maybeText, reasonData: maybeText, timestamp: maybeText }),
  }),
});

/** Reads a `CloudWatch Alarm State Change` into `ALARM`. */
export function readAlarmEvent(input: unknown, now: number): AlarmFiring {
  const { time, detail } = parseEvent(AlarmEvent, input);
  const { reason, reasonData, timestamp } = detail.state;
  return {
    alarm: detail.alarmName,
    at: timeOf([timestamp, time], now),
    evaluatedFrom: evaluatedFrom(reasonData),
    reason: reason ? clip(reason, 300) : undefined,
  };
}

// Reads an `AWS API Call via CloudTrail`. It can hold secrets, so only the fields named here go any further.

const Identity = z.object({
  type: maybeText,
  arn: maybeText,
  invokedBy: maybeText,
  sessionContext: z.nullish(z.object({ sourceIdentity: maybeText })),
});

const CallEvent = z.object({
  detail: z.object({
    eventTime: z.string(),
    errorCode: maybeText,
    userIdentity: Identity,
    responseElements: z.nullish(
      z.object({
        service: z.nullish(
          z.object({
            serviceName: z.string(),
            clusterArn: z.string(),
            deployments: z.nullish(z.array(z.object({ id: z.string(), status: maybeText, createdAt: maybeText }))),
          }),
        ),
      }),
    ),
  }),
});

/** Both times are whole seconds, and the call itself takes a moment. */
const CREATED_WITHIN = 5 * SECOND;

const SERVICE_NAMES = new Map([
  ['cloudformation.amazonaws.com', 'CloudFormation'],
  ['codepipeline.amazonaws.com', 'CodePipeline'],
]);

/** CloudTrail writes a reply's times in ISO 8601, or as `Jan 31, 2027, 5:46:25 PM` in UTC. */
function replyTime(text: string): number {
  return Date.parse(/[AP]M$/.test(text) ? `${text.replace(/\s/g, ' ')} UTC` : text);
}

/** A session's name is a person's only under IAM Identity Center, or where it is an email address. */
function principalOf(
  { type, arn, sessionContext }: z.infer<typeof Identity>,
  rollbackRole?: string,
): string | undefined {
  const resource = arn?.split(':').slice(5).join(':');
  if (!resource) return undefined;
  const [kind, role = '', session = ''] = resource.split('/');
  if (type !== 'AssumedRole') return role ? `${kind}/${shortName(resource)}` : resource;
  if (role === rollbackRole) return `${PRODUCT}'s automatic rollback`;
  const isPerson = role.startsWith('AWSReservedSSO_') || /^[^@]+@[^@]+\.[a-z]+$/i.test(session);
  const person = sessionContext?.sourceIdentity ?? (isPerson ? session : undefined);
  return person ? `role/${role} (${person})` : `role/${role}`;
}

function nameOf(identity: z.infer<typeof Identity>, rollbackRole?: string): string | undefined {
  const { invokedBy } = identity;
  // The console's own calls can be marked `AWS Internal`, which names no service.
  const service = invokedBy?.includes('.') ? (SERVICE_NAMES.get(invokedBy) ?? invokedBy) : undefined;
  const name = [principalOf(identity, rollbackRole), service].filter(Boolean).join(' through ');
  return name ? clip(name, 200) : undefined;
}

/** Gives nothing for a call that started no deployment. Its reply then shows one that was created earlier. */
export function readCallEvent(input: unknown, rollbackRole?: string): { subject: Subject; caller: Caller } | undefined {
  const { eventTime, errorCode, userIdentity, responseElements } = parseEvent(CallEvent, input).detail;
  const service = responseElements?.service;
  const primary = service?.deployments?.find(({ status }) => status === 'PRIMARY');
  const at = Date.parse(eventTime);
  const isNew = Math.abs(replyTime(primary?.createdAt ?? '') - at) <= CREATED_WITHIN;
  if (errorCode || !service || !primary || !isNew) return undefined;
  return {
    subject: serviceNamed(service.clusterArn, service.serviceName),
    caller: { deploymentId: primary.id.slice(0, 40), at, by: nameOf(userIdentity, rollbackRole) },
  };
}

// Reads an `ECS Task State Change`. Its `overrides` can hold secrets, so only the fields named here go any further.

const TaskEvent = z.object({
  time: maybeText,
  detail: z.object({
    taskArn: z.string(),
    clusterArn: z.string(),
    group: z.string(),
    startedBy: maybeText,
    lastStatus: maybeText,
    stopCode: maybeText,
    stoppedReason: maybeText,
    createdAt: maybeText,
    startedAt: maybeText,
    stoppingAt: maybeText,
    stoppedAt: maybeText,
    containers: z.nullish(z.array(z.object({ name: maybeText, exitCode: z.nullish(z.number()), reason: maybeText }))),
  }),
});

export function readTaskEvent(input: unknown, now: number): { subject: Subject; task: StoppedTask } {
  const { time, detail } = parseEvent(TaskEvent, input);
  const { servicePrefix } = TASK_EVENT;
  const name = detail.group.startsWith(servicePrefix) ? detail.group.slice(servicePrefix.length) : '';
  const stop: Stop = {
    code: detail.stopCode ?? undefined,
    reason: detail.stoppedReason ?? undefined,
    neverStarted: neverStarted(detail, detail.containers ?? []),
    containers: (detail.containers ?? []).map((container) => ({
      name: container.name ?? 'unnamed',
      exitCode: container.exitCode ?? undefined,
      reason: container.reason ?? undefined,
    })),
  };
  return {
    subject: serviceNamed(detail.clusterArn, name),
    task: {
      taskId: shortName(detail.taskArn).slice(-40),
      revisionId: detail.startedBy?.startsWith('ecs-svc/') ? detail.startedBy.slice(0, 40) : undefined,
      at: timeOf([detail.stoppingAt, detail.stoppedAt, time], now),
      stop: tidyStop(stop),
      hasStopped: detail.lastStatus === 'STOPPED',
    },
  };
}

// Reads ECS's events about deployments, daemons and instances: whose they are, and what they claim.

const EcsEvent = z.object({
  'detail-type': z.string(),
  time: maybeText,
  resources: z.nullish(z.array(z.string())),
  detail: z.object({
    eventName: maybeText,
    deploymentId: maybeText,
    clusterArn: maybeText,
    daemonArn: maybeText,
    daemonDeploymentArn: maybeText,
    daemonTaskDefinitionArn: maybeText,
    containerInstanceArn: maybeText,
    reason: maybeText,
  }),
});
type EcsEvent = z.infer<typeof EcsEvent>;

/** A service whose event names no cluster, as with a short ARN. */
interface UnplacedService {
  readonly type: 'unplaced';
  readonly arn: string;
}

export interface SubjectEvent {
  readonly subject: Subject | UnplacedService;
  /** Absent for an event that is worth one look and no waiting. */
  readonly claim?: Claim;
}

/** The first ARN of this kind that the event holds, with what follows its kind. */
function findArn(kind: string, { resources, detail }: EcsEvent): { arn: string; path: readonly string[] } | undefined {
  for (const arn of [...(resources ?? []), detail.daemonArn, detail.clusterArn, detail.containerInstanceArn]) {
    const parsed = parseEcsArn(arn ?? undefined);
    if (arn && parsed?.kind === kind && parsed.path.length <= 2 && parsed.path.every((part) => ECS_NAME.test(part)))
      return { arn, path: parsed.path };
  }
  return undefined;
}

/** A long ARN names its cluster. A short one leaves that to `clusterArn`, which is optional. */
function clusterOf(kind: string, event: EcsEvent): string | undefined {
  const path = findArn(kind, event)?.path;
  return path?.length === 2 ? path[0] : findArn('cluster', event)?.path[0];
}

function serviceOf(event: EcsEvent): Subject | UnplacedService {
  const [arn, cluster] = [findArn('service', event)?.arn, clusterOf('service', event)];
  if (!arn) throw new MalformedEventError('resources holds no ARN of an ECS service.');
  return cluster ? { type: 'service', cluster, name: shortName(arn) } : { type: 'unplaced', arn };
}

function daemonOf(event: EcsEvent): Subject {
  const [arn, cluster] = [findArn('daemon', event)?.arn, clusterOf('daemon', event)];
  if (!arn || !cluster) throw new MalformedEventError('It holds no ARN of a daemon.');
  return { type: 'daemon', cluster, name: shortName(arn) };
}

function instancesOf(event: EcsEvent): Subject {
  const cluster = clusterOf('container-instance', event);
  if (!cluster) throw new MalformedEventError('It names no cluster.');
  return { type: 'cluster', cluster, name: cluster };
}

export function readEcsEvent(input: unknown, now: number): SubjectEvent {
  const event = parseEvent(EcsEvent, input);
  const { eventName, deploymentId: id, daemonDeploymentArn, daemonTaskDefinitionArn, reason } = event.detail;
  const isOneOf = (names: readonly string[]): boolean => names.includes(eventName ?? '');
  // The envelope's time, since `detail.updatedAt` can be minutes before the completion.
  const at = timeOf([event.time], now);
  const deploymentId = (id ?? daemonDeploymentArn)?.slice(0, 700);
  const instance = findArn('container-instance', event)?.path.at(-1);
  const says = (['started', 'completed', 'failed'] as const).find((each) => isOneOf(DEPLOYMENT_EVENT[each]));
  if (says) return { subject: serviceOf(event), claim: { at, says, deploymentId } };
  // These repeat, whenever a task set scales or ECS tries again.
  if (isOneOf([...TASK_SET_EVENT.names, ...PLACEMENT_EVENT.names])) return { subject: serviceOf(event) };
  if (isOneOf(DAEMON_ROLLOUT_EVENT.names))
    return { subject: daemonOf(event), claim: { at, says: 'ended', deploymentId } };
  if (isOneOf(DAEMON_START_EVENT.names)) {
    const taskDefinition = daemonTaskDefinitionArn?.slice(0, 700);
    return {
      subject: daemonOf(event),
      claim: { at, says: 'start-impaired', instance, taskDefinition, reason: reason ? clip(reason, 600) : undefined },
    };
  }
  if (event['detail-type'] === INSTANCE_HEALTH_EVENT.detailType)
    return { subject: instancesOf(event), claim: { at, says: 'impaired', instance } };
  throw new MalformedEventError(
    `${clip(eventName ?? 'An event with no eventName', 100)} is none that the watchdog acts on.`,
  );
}
