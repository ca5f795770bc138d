import type * as Sdk from '@aws-sdk/client-ecs';
import { breakerThreshold, type Counts, countsOf, type Deployment } from './deployment';
import type { LoadBalancing } from './load-balancing';
import type { Rollout } from './rollout';
import { type ConnectPortSpec, connectConfiguration } from './service-connect';
import type { ServiceCore } from './service-core';
import { date, describeTaskState, type Revision, type Task } from './task';
import { Promotion, type TaskSet, type TaskSetController, type TaskSets } from './task-sets';
import { trafficConfiguration } from './traffic-shift';

export interface DescribedService extends ServiceCore {
  readonly arn: string;
  readonly cluster: { readonly arn: string };
  readonly spec: {
    readonly name: string;
    readonly schedulingStrategy?: Sdk.SchedulingStrategy;
    readonly serviceConnect?: readonly ConnectPortSpec[];
  };
  readonly createdAt: number;
  readonly tags: Readonly<Record<string, string>>;
  readonly controller: Sdk.DeploymentControllerType;
  readonly revisions: readonly Revision[];
  readonly rollout?: Rollout;
  readonly loadBalancing?: LoadBalancing;
  readonly taskSets: TaskSets;
}

/** All that the API can tell of one service at one moment, in the SDK's shapes. */
export interface Snapshot {
  readonly service: Sdk.Service;
  readonly deployments: readonly Sdk.ServiceDeployment[];
  readonly revisions: readonly Sdk.ServiceRevision[];
  /** By task id. */
  readonly tasks: ReadonlyMap<string, { readonly task: Sdk.Task; readonly protection: Sdk.ProtectedTask }>;
}

const revisionArn = (service: DescribedService, revision: Revision): string =>
  service.context.arn(`service-revision/${service.path}/${revision.number}`);

const deploymentArn = (service: DescribedService, deployment: Deployment): string =>
  service.context.arn(`service-deployment/${service.path}/${deployment.id}`);

function summary(
  service: DescribedService,
  revision: Revision,
  counts: Counts | undefined,
): Sdk.ServiceRevisionSummary {
  return {
    arn: revisionArn(service, revision),
    requestedTaskCount: counts?.requested,
    runningTaskCount: counts?.running,
    pendingTaskCount: counts?.pending,
  };
}

function configuration({ rules, minimumHealthyPercent, maximumPercent }: Deployment): Sdk.DeploymentConfiguration {
  const { breaker = 'rollback', alarms = [], early } = rules;
  return {
    strategy: 'ROLLING',
    maximumPercent,
    minimumHealthyPercent,
    deploymentCircuitBreaker: { enable: breaker !== 'off', rollback: breaker === 'rollback' },
    alarms: { alarmNames: alarms.map(({ name }) => name), enable: alarms.length > 0, rollback: alarms.length > 0 },
    // Real replies carry the object even when the feature is off.
    earlySuccessCriteria: early
      ? { enable: true, healthyPercent: early.percent, sourceServiceRevisionCleanup: early.cleanup }
      : { enable: false },
    ...(rules.traffic && trafficConfiguration(rules.traffic)),
  };
}

function endField(service: DescribedService, { status }: Deployment): 'finishedAt' | 'stoppedAt' | 'updatedAt' {
  if (status === 'SUCCESSFUL') return 'finishedAt';
  return status === 'STOPPED' ? 'stoppedAt' : service.context.assumptions.rollbackEndTime;
}

function describeDeployment(service: DescribedService, deployment: Deployment): Sdk.ServiceDeployment {
  const { rollback, endedAt, startedAt, rules } = deployment;
  const counts = deployment.counts(service.desired);
  return {
    serviceDeploymentArn: deploymentArn(service, deployment),
    serviceArn: service.arn,
    clusterArn: service.cluster.arn,
    createdAt: date(startedAt),
    startedAt: date(startedAt),
    updatedAt: date(endedAt ?? rollback?.startedAt ?? startedAt),
    ...(endedAt !== undefined && { [endField(service, deployment)]: date(endedAt) }),
    status: deployment.status,
    statusReason: deployment.statusReason,
    lifecycleStage: deployment.status === 'IN_PROGRESS' ? service.rollout?.traffic?.stage : undefined,
    lifecycleHookDetails: deployment.status === 'IN_PROGRESS' ? service.rollout?.traffic?.hookDetails : undefined,
    targetServiceRevision: summary(service, deployment.target, counts.get(deployment.target)),
    sourceServiceRevisions: deployment.sources.map((source) => summary(service, source, counts.get(source))),
    deploymentConfiguration: configuration(deployment),
    deploymentCircuitBreaker: {
      status: deployment.breakerStatus,
      failureCount: deployment.consecutiveFailures,
      threshold: breakerThreshold(deployment.frozen?.desired ?? service.desired),
    },
    alarms: {
      status: deployment.alarmsStatus,
      alarmNames: rules.alarms?.map(({ name }) => name),
      triggeredAlarmNames: rules.alarms && deployment.triggeredAlarms,
    },
    rollback: rollback && {
      reason: rollback.reason,
      startedAt: date(rollback.startedAt),
      serviceRevisionArn: revisionArn(service, rollback.to),
    },
  };
}

/** A service's own description has no such field: only its deployments and revisions do. */
function connectFields({ spec }: DescribedService): Pick<Sdk.Deployment, 'serviceConnectConfiguration'> {
  return spec.serviceConnect ? { serviceConnectConfiguration: connectConfiguration(spec.serviceConnect) } : {};
}

function describeService(service: DescribedService): Sdk.Service {
  const { target, spec, rollout } = service;
  const latest = service.deployments.at(-1);
  const sources = service.sources.filter((source) => source.tasks.some((task) => task.phase !== 'stopped')).reverse();
  const shownIn = (list: 'deployments' | 'currentServiceRevisions'): Revision[] => {
    if (service.status === 'INACTIVE') return [];
    const shown = rollout?.ongoing || ['both', list].includes(service.context.assumptions.sourceShownIn);
    return shown ? [target, ...sources] : [target];
  };
  const counts = (revision: Revision): Counts => countsOf(revision, revision === target ? service.desired : 0);
  const total = (phase: Task['phase']): number => service.tasks.filter((task) => task.phase === phase).length;
  return {
    serviceArn: service.arn,
    serviceName: spec.name,
    clusterArn: service.cluster.arn,
    status: service.status,
    createdAt: date(service.createdAt),
    desiredCount: service.desired,
    runningCount: total('running'),
    pendingCount: total('pending'),
    taskDefinition: target.taskDefinition.arn,
    loadBalancers: service.loadBalancing?.configured(),
    ...(service.loadBalancing?.isExpress && { resourceManagementType: 'ECS' }),
    schedulingStrategy: spec.schedulingStrategy ?? 'REPLICA',
    deploymentController: { type: 'ECS' },
    deploymentConfiguration: latest && configuration(latest),
    currentServiceDeployment: rollout?.ongoing ? deploymentArn(service, rollout.deployment) : undefined,
    currentServiceRevisions: shownIn('currentServiceRevisions').map((each) => summary(service, each, counts(each))),
    deployments: shownIn('deployments').map((revision) => ({
      id: revision.deploymentId,
      status: revision === target ? 'PRIMARY' : revision.wanted.length > 0 ? 'ACTIVE' : 'DRAINING',
      taskDefinition: revision.taskDefinition.arn,
      desiredCount: counts(revision).requested,
      runningCount: counts(revision).running,
      pendingCount: counts(revision).pending,
      failedTasks: revision.failedTasks,
      createdAt: date(revision.createdAt),
      updatedAt: date(revision.updatedAt),
      rolloutState: revision.rolloutState,
      ...connectFields(service),
    })),
    events: service.log.events,
    tags: Object.entries(service.tags).map(([key, value]) => ({ key, value })),
    ...taskSetFields(service),
  };
}

export function snapshotOf(service: DescribedService): Snapshot {
  const recorded = service.deployments.filter((each) => !(each instanceof Promotion));
  return {
    service: describeService(service),
    // ECS erases a service's history with the service.
    deployments: service.status === 'INACTIVE' ? [] : recorded.map((each) => describeDeployment(service, each)),
    revisions: service.revisions.map((revision) => ({
      serviceRevisionArn: revisionArn(service, revision),
      serviceArn: service.arn,
      clusterArn: service.cluster.arn,
      taskDefinition: revision.taskDefinition.arn,
      containerImages: [...revision.images],
      createdAt: date(revision.createdAt),
      loadBalancers: service.loadBalancing?.configured(revision),
      resolvedConfiguration: service.loadBalancing?.resolved(revision),
      ...service.loadBalancing?.gatewayFields(revision),
      ...connectFields(service),
    })),
    tasks: new Map(
      service.tasks.map((task) => {
        // Spreading two objects is several times slower, and this is the model's most frequent step.
        const described = Object.assign(service.identify(task), describeTaskState(task));
        const { taskArn } = described;
        const expirationDate = date(task.protectedUntil);
        const protection = { taskArn, protectionEnabled: expirationDate !== undefined, expirationDate };
        return [task.id, { task: described, protection }];
      }),
    ),
  };
}

function describeTaskSet(service: DescribedService, set: TaskSet, controller: TaskSetController): Sdk.TaskSet {
  const { revision } = set;
  return {
    id: revision.deploymentId,
    taskSetArn: service.context.arn(`task-set/${service.path}/${revision.deploymentId}`),
    serviceArn: service.arn,
    clusterArn: service.cluster.arn,
    ...(controller === 'CODE_DEPLOY' && { startedBy: 'CODE_DEPLOY', externalId: `d-${revision.number.slice(0, 9)}` }),
    status: set.status,
    taskDefinition: revision.taskDefinition.arn,
    loadBalancers: service.loadBalancing?.ofTaskSet(revision),
    scale: { unit: 'PERCENT', value: set.status === 'DRAINING' ? 0 : set.percent },
    computedDesiredCount: set.computedDesired(service.desired),
    runningCount: revision.running.length,
    pendingCount: revision.pending.length,
    createdAt: new Date(revision.createdAt),
    updatedAt: new Date(revision.updatedAt),
    stabilityStatus: set.steady ? 'STEADY_STATE' : 'STABILIZING',
    stabilityStatusAt: new Date(set.stabilityAt),
  };
}

/** The fields of `DescribeServices` in which a service with task sets differs from one that ECS deploys. */
function taskSetFields(service: DescribedService): Sdk.Service {
  if (service.controller === 'ECS') return {};
  const { controller, sets } = service.taskSets;
  return {
    deploymentController: { type: controller },
    deploymentConfiguration: { maximumPercent: 200, minimumHealthyPercent: 100 },
    currentServiceDeployment: undefined,
    currentServiceRevisions: undefined,
    loadBalancers: service.loadBalancing?.ofTaskSet(service.target),
    deployments: [],
    taskSets: service.status === 'INACTIVE' ? [] : sets.map((set) => describeTaskSet(service, set, controller)),
  };
}
