/** Reads the tasks of a service or a daemon, and their protection. */

import type { Task as EcsTask, ListTasksCommandInput } from '@aws-sdk/client-ecs';
import { neverStarted, type Stop, tidyStop } from '../alerts/explain';
import { known } from '../core/read';
import { clip, shortName } from '../core/words';
import type { DaemonTask } from '../daemon/state';
import { type DownContainer, newlyEnded, type Protection, type Service, type Task } from '../service/observation';
import { tasksToAskProtectionOf } from '../service/reads';
import { networkOf } from './load-balancers';
import { followedInProgress } from './ongoing-deployment';
import type { Reader } from './reader';
import type { DaemonSource, ServiceSource } from './source';

type TaskFilter = Pick<ListTasksCommandInput, 'serviceName' | 'daemonName'> & { readonly cluster: string };

/** A stopping task shows only under `desiredStatus: STOPPED`. Those are listed last, to catch a task that stops between the calls. */
export async function readTasks<T>(
  reader: Reader,
  filter: TaskFilter,
  shape: (task: Task, raw: EcsTask) => T,
): Promise<T[]> {
  const { cluster } = filter;
  const running = await reader.list('ecs:ListTasks', { ...filter, desiredStatus: 'RUNNING' }, 'taskArns');
  const stopped = new Set(await reader.list('ecs:ListTasks', { ...filter, desiredStatus: 'STOPPED' }, 'taskArns'));
  const all = [...new Set([...running, ...stopped])];
  return reader.batches('ecs:DescribeTasks', { cluster, tasks: all }, ({ tasks = [] }, arns) =>
    tasks.map((raw, index) => {
      const arn = raw.taskArn ?? raw.containers?.[0]?.taskArn ?? arns[index] ?? '';
      return shape(toTask(raw, arn, stopped.has(arn)), raw);
    }),
  );
}

function toTask(task: EcsTask, arn: string, listedAsStopped: boolean): Task {
  const phase = phaseOf(task, listedAsStopped);
  return {
    id: shortName(arn),
    phase,
    healthy: task.healthStatus === 'HEALTHY' ? true : task.healthStatus === 'UNHEALTHY' ? false : undefined,
    createdAt: task.createdAt?.getTime(),
    startedAt: task.startedAt?.getTime(),
    stoppingAt: (task.stoppingAt ?? task.executionStoppedAt)?.getTime(),
    stoppedAt: task.stoppedAt?.getTime(),
    stop: phase === 'stopping' || phase === 'stopped' ? stopOf(task, phase) : undefined,
    downContainers: phase === 'starting' || phase === 'running' ? downContainersOf(task) : undefined,
  };
}

function downContainersOf({ containers = [] }: EcsTask): DownContainer[] | undefined {
  const down = containers.flatMap(
    ({ name = 'unnamed', lastStatus, healthStatus, exitCode, reason }): DownContainer[] => {
      const hasStopped = lastStatus ? lastStatus === 'STOPPED' : exitCode !== undefined;
      if (!hasStopped) return healthStatus === 'UNHEALTHY' ? [{ name, state: 'unhealthy' }] : [];
      // A container that could not start has a reason and no exit code.
      const hasFailed = exitCode === undefined ? !!reason : exitCode !== 0;
      return hasFailed ? [{ name, state: 'stopped', exitCode, reason: reason && clip(reason, 300) }] : [];
    },
  );
  return down.length > 0 ? down : undefined;
}

function phaseOf(task: EcsTask, listedAsStopped: boolean): Task['phase'] {
  const { lastStatus, desiredStatus, startedAt, stoppedAt } = task;
  if (lastStatus ? ['STOPPED', 'DELETED'].includes(lastStatus) : stoppedAt) return 'stopped';
  const isLeaving = ['DEACTIVATING', 'STOPPING', 'DEPROVISIONING'].includes(lastStatus ?? '');
  if (isLeaving || desiredStatus === 'STOPPED' || listedAsStopped) return 'stopping';
  return (lastStatus ? lastStatus === 'RUNNING' : startedAt) ? 'running' : 'starting';
}

function stopOf(task: EcsTask, phase: Task['phase']): Stop {
  const { stopCode, stoppedReason, containers = [] } = task;
  return tidyStop({
    code: stopCode,
    reason: stoppedReason,
    // Until the task has stopped, a blameless reason may still be on its way.
    neverStarted: ((phase === 'stopped' || !!stoppedReason) && neverStarted(task, containers)) || undefined,
    containers: containers.map(({ name = 'unnamed', exitCode, reason }) => ({ name, exitCode, reason })),
  });
}

/** The tasks that are protected now. */
export async function readProtection(
  reader: Reader,
  cluster: string,
  ids: string[],
  now: number,
): Promise<Protection[]> {
  const tasks = await reader.describe('ecs:GetTaskProtection', { cluster, tasks: ids }, 'protectedTasks', 'taskArn');
  return tasks.flatMap(({ taskArn = '', protectionEnabled, expirationDate }) => {
    const expiresAt = expirationDate?.getTime();
    const isProtected = (protectionEnabled ?? expiresAt !== undefined) && (expiresAt ?? Infinity) > now;
    return isProtected ? [{ taskId: shortName(taskArn), expiresAt }] : [];
  });
}

export const serviceTasks: ServiceSource<Task[]> = {
  actions: ['ecs:ListTasks', 'ecs:DescribeTasks'],
  need: 'required',
  read: (reader, { state: { subject }, found }) =>
    readTasks(reader, { cluster: subject.cluster, serviceName: subject.name }, (task, raw) => ({
      ...task,
      revisionId: revisionOf(raw, found),
      runtimeIds: Object.fromEntries(raw.containers?.map(({ name, runtimeId }) => [name, runtimeId]) ?? []),
      network: task.phase === 'running' ? networkOf(raw) : undefined,
    })),
};

export const daemonTasks: DaemonSource<DaemonTask[]> = {
  actions: ['ecs:ListTasks', 'ecs:DescribeTasks'],
  need: 'required',
  read: (reader, { state: { subject } }) =>
    readTasks(reader, { cluster: subject.cluster, daemonName: subject.name }, (task, raw) => ({
      ...task,
      instance: raw.containerInstanceArn && shortName(raw.containerInstanceArn),
      taskDefinition: raw.taskDefinitionArn,
    })),
};

export const leftoverProtection: ServiceSource<Protection[]> = {
  actions: ['ecs:GetTaskProtection'],
  need: 'required',
  dependsOn: 'tasks',
  read(reader, context) {
    const { state, found, seen, now } = context;
    const isOverlong = followedInProgress(context)?.isOverlong ?? false;
    const asked = tasksToAskProtectionOf(state, found, known(seen.tasks) ?? [], newlyEnded(seen), isOverlong);
    const ids = asked.map(({ id }) => id);
    return readProtection(reader, state.subject.cluster, ids, now);
  },
};

/** A task's `startedBy` is its deployment id. Without one, it is the newest revision that could have started it. */
function revisionOf({ startedBy, taskDefinitionArn, createdAt }: EcsTask, { revisions }: Service): string | undefined {
  if (startedBy?.startsWith('ecs-svc/') || revisions.some(({ id }) => id === startedBy)) return startedBy;
  return revisions
    .filter((each) => !taskDefinitionArn || (each.taskDefinition ?? taskDefinitionArn) === taskDefinitionArn)
    .filter((each) => !createdAt || (each.createdAt ?? 0) <= createdAt.getTime())
    .sort((a, b) => (b.createdAt ?? 0) - (a.createdAt ?? 0))[0]?.id;
}
