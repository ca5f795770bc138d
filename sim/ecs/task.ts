import { createHash } from 'node:crypto';
import type * as Sdk from '@aws-sdk/client-ecs';
import type { ContainerImage, DeploymentRolloutState, HealthStatus } from '@aws-sdk/client-ecs';
import { type Duration, millis } from '../duration';
import { type ContainerFates, Containers } from './containers';
import type { Context } from './context';
import type { TargetFate, TaskNetwork } from './target-group';
import type { TaskDefinition } from './task-definitions';
import { STOPS, type Stop, type StopKind } from './wording';

/** What becomes of a task when nobody interferes. A step that takes `forever` waits for the story. */
export interface Fate extends ContainerFates {
  /** @default 20s */
  readonly pendingFor?: Duration;
  /** It stops this way instead of starting. */
  readonly failsToStart?: StopKind;
  /** From `RUNNING` to the first passed container health check. @default 40s */
  readonly healthyAfter?: Duration;
  readonly target?: TargetFate;
  readonly dies?: { readonly after: Duration; readonly of: StopKind };
}

/** The fields of a task that depend on who started it. */
export interface TaskIdentity {
  readonly taskArn: string;
  readonly clusterArn: string;
  readonly group: string;
  readonly startedBy?: string;
  readonly containerInstanceArn?: string;
  readonly capacityProviderName?: string;
}

interface TaskBalancer {
  register(task: Task, fate?: TargetFate): void;
  deregister(tasks: readonly Task[]): void;
  serves(task: Task): boolean;
}

export interface TaskOwner {
  readonly loadBalancing?: TaskBalancer;
  identify(task: Task): TaskIdentity;
  changed(): void;
  taskFailed(task: Task): void;
  taskBecameHealthy(task: Task): void;
}

const HEALTHY_WITHOUT_CHECK = millis('40s');
const LONGEST_PROTECTION = millis('48h');

export class Task {
  readonly id: string;
  readonly createdAt: number;
  readonly containers: Containers;
  /** Those that have been worked out so far, by container. */
  readonly runtimeIds: Record<string, string> = {};
  phase: 'pending' | 'running' | 'stopping' | 'stopped' = 'pending';
  health: HealthStatus = 'UNKNOWN';
  /** Counts toward the deployment's success. */
  healthy = false;
  /** Only of a task behind a load balancer. */
  network?: TaskNetwork;
  startedAt?: number;
  stoppingAt?: number;
  stoppedAt?: number;
  stopped?: Stop;
  protectedUntil?: number;
  /** The service scheduler overlooks it, for no reason that the API shows. */
  lingers = false;
  drainsFor: Duration = '30s';
  /** Grows with each change of status. Repeats of an event share it. */
  version = 1;
  /** It has passed its container health check, or has run long enough with none. */
  private passed = false;
  private cancelProtectionTimer?: () => void;

  constructor(
    private readonly context: Context,
    private readonly owner: TaskOwner,
    readonly revision: Revision,
    private readonly fate: Fate,
    /** Makes a task that has been healthy since then. */
    runningSince?: number,
  ) {
    this.id = context.digits(32, 16);
    this.createdAt = runningSince ?? context.now();
    this.containers = new Containers(context, revision.taskDefinition, {
      isWanted: () => this.wanted,
      changed: () => owner.changed(),
    });
    this.containers.applyFates(fate.sidecars);
    if (runningSince === undefined) {
      context.after(millis(fate.pendingFor ?? '20s'), () => this.start());
      return;
    }
    this.phase = 'running';
    this.startedAt = runningSince;
    owner.loadBalancing?.register(this);
    this.passed = true;
    this.healthy = true;
    if (revision.taskDefinition.healthCheck) this.health = 'HEALTHY';
  }

  /** Its desired status is `RUNNING`. */
  get wanted(): boolean {
    return this.phase === 'pending' || this.phase === 'running';
  }

  start(): void {
    if (this.phase !== 'pending') return;
    const { failsToStart, healthyAfter = '40s', dies } = this.fate;
    if (failsToStart) {
      this.stop(failsToStart);
      return;
    }
    this.phase = 'running';
    this.startedAt = this.context.now();
    this.owner.loadBalancing?.register(this, this.fate.target ?? {});
    this.announce();
    const wait = this.revision.taskDefinition.healthCheck ? millis(healthyAfter) : HEALTHY_WITHOUT_CHECK;
    this.context.after(wait, () => this.becomeHealthy());
    if (this.fate.restarts) this.containers.keepRestarting(this.fate.restarts);
    if (dies) this.context.after(millis(dies.after), () => this.stop(dies.of));
    this.owner.changed();
  }

  becomeHealthy(): void {
    if (this.phase !== 'running') return;
    this.passed = true;
    if (this.revision.taskDefinition.healthCheck) this.health = 'HEALTHY';
    this.reassessHealth();
  }

  reassessHealth(): void {
    const wasHealthy = this.healthy;
    this.healthy = this.passed && (this.owner.loadBalancing?.serves(this) ?? true);
    if (this.healthy && !wasHealthy) this.owner.taskBecameHealthy(this);
    this.owner.changed();
  }

  stop(kind: StopKind): void {
    if (!this.wanted) return;
    const stop: Stop = STOPS[kind];
    const drains = stop.drains && this.phase === 'running';
    this.stopped = { ...stop, reason: stop.reason.replace('DEPLOYMENT', this.revision.deploymentId) };
    this.phase = 'stopping';
    this.stoppingAt = this.context.now();
    this.healthy = false;
    if (kind === 'container-health') this.health = 'UNHEALTHY';
    this.release();
    this.announce();
    if (drains) this.context.after(millis(this.drainsFor), () => this.finishStopping());
    else this.finishStopping();
    if ((stop.code ?? 'TaskFailedToStart') === 'TaskFailedToStart' || kind.endsWith('-health'))
      this.owner.taskFailed(this);
  }

  /** One grant lasts 48 hours at most, so `forever` is a worker that renews its grant every day. */
  protect(period: Duration): void {
    const renews = period === 'forever';
    const length = renews ? LONGEST_PROTECTION : millis(period);
    if (length > LONGEST_PROTECTION) throw new Error(`Task protection lasts 48 hours at most, not ${period}`);
    this.cancelProtectionTimer?.();
    this.protectedUntil = this.context.now() + length;
    this.cancelProtectionTimer = renews
      ? this.context.after(length / 2, () => this.protect(period))
      : this.context.after(length, () => this.release());
    this.owner.changed();
  }

  /** Ends protection and lingering, which leaves the task to the service scheduler. */
  release(): void {
    this.cancelProtectionTimer?.();
    this.protectedUntil = undefined;
    this.lingers = false;
    this.owner.changed();
  }

  private finishStopping(): void {
    this.phase = 'stopped';
    this.stoppedAt = this.context.now();
    this.owner.loadBalancing?.deregister([this]);
    this.announce();
    this.owner.changed();
  }

  private announce(): void {
    this.version++;
    const identity = this.owner.identify(this);
    const detail = taskEventDetail(this, identity, this.context.now());
    this.context.emitStateChange('aws.ecs', 'ECS Task State Change', identity.taskArn, detail);
  }
}

/** One fate for all, or one for each launch, counted from 0. */
export type Fates = Fate | ((launch: number) => Fate);

/** A service revision, which is also an entry of the service's `deployments`. */
export class Revision {
  /** With those that have stopped, while ECS remembers them. */
  tasks: Task[] = [];
  launches = 0;
  /** Launch failures before any task ran. */
  failedTasks = 0;
  rolloutState: DeploymentRolloutState = 'IN_PROGRESS';
  updatedAt: number;
  /** When ECS gives up stopping its tasks. */
  cleanupEndsAt = Number.POSITIVE_INFINITY;

  constructor(
    /** 19 digits, shared by the revision's ARN and the deployment id. */
    readonly number: string,
    readonly taskDefinition: TaskDefinition,
    readonly createdAt: number,
    public fates: Fates,
    /** What each container's tag meant when a service's revision was created. `app` is first. */
    readonly images: readonly ContainerImage[] = [],
  ) {
    this.updatedAt = createdAt;
  }

  get deploymentId(): string {
    return `ecs-svc/${this.number}`;
  }

  /** Of `app`. */
  get imageDigest(): string | undefined {
    return this.images[0]?.imageDigest;
  }

  get wanted(): Task[] {
    return this.tasks.filter((task) => task.wanted);
  }

  get pending(): Task[] {
    return this.tasks.filter((task) => task.phase === 'pending');
  }

  get running(): Task[] {
    return this.tasks.filter((task) => task.phase === 'running');
  }

  get healthy(): Task[] {
    return this.tasks.filter((task) => task.healthy);
  }

  nextFate(): Fate {
    const launch = this.launches++;
    return typeof this.fates === 'function' ? this.fates(launch) : this.fates;
  }
}

const LAST_STATUS = { pending: 'PENDING', running: 'RUNNING', stopping: 'DEACTIVATING', stopped: 'STOPPED' } as const;

export const date = (time: number | undefined): Date | undefined => (time === undefined ? undefined : new Date(time));

/** Docker's id of a container: 64 hexadecimal digits, which do not show the task's id. */
export function runtimeIdOf({ id, runtimeIds }: Task, container: string): string {
  runtimeIds[container] ??= createHash('sha256').update(`${id}/${container}`).digest('hex');
  return runtimeIds[container];
}

/** What the tasks of services and of daemons have in common. */
export function describeTaskState(task: Task, phase: Task['phase'] = task.phase): Sdk.Task {
  const exited = phase === 'stopped' && task.startedAt !== undefined;
  return {
    taskDefinitionArn: task.revision.taskDefinition.arn,
    desiredStatus: task.wanted ? 'RUNNING' : 'STOPPED',
    lastStatus: LAST_STATUS[phase],
    healthStatus: task.health,
    createdAt: date(task.createdAt),
    startedAt: date(task.startedAt),
    stoppingAt: date(task.stoppingAt),
    stoppedAt: date(task.stoppedAt),
    stopCode: task.stopped?.code,
    stoppedReason: task.stopped?.reason,
    containers: [
      {
        name: 'app',
        lastStatus: phase === 'stopping' ? 'RUNNING' : LAST_STATUS[phase],
        healthStatus: task.health,
        exitCode: exited ? task.stopped?.exitCode : undefined,
        reason: exited ? task.stopped?.containerReason : undefined,
        ...task.network?.container,
      },
      ...task.containers.describe(phase === 'stopped'),
    ].map((container) =>
      task.startedAt === undefined
        ? container
        : Object.assign(container, { runtimeId: runtimeIdOf(task, container.name ?? '') }),
    ),
  };
}

/** In the `overrides` of every task event, as a user's secret can be. It must reach no log, item or alert. */
export const PLANTED_SECRET = 'planted-secret-7c1e94d2';

const OVERRIDES = {
  containerOverrides: [{ name: 'app', environment: [{ name: 'DATABASE_PASSWORD', value: PLANTED_SECRET }] }],
};

/** The detail of an `ECS Task State Change`: the task as `DescribeTasks` gives it, without health. */
function taskEventDetail(task: Task, identity: TaskIdentity, now: number): Record<string, unknown> {
  // A task that ECS finds dead, or cannot start, is deprovisioned with its containers already stopped.
  const isDeprovisioning = task.phase === 'stopping' && !(task.stopped?.drains && task.startedAt !== undefined);
  const state = describeTaskState(task, isDeprovisioning ? 'stopped' : task.phase);
  for (const container of state.containers ?? [])
    Object.assign(container, { healthStatus: undefined, taskArn: identity.taskArn });
  return Object.assign<Record<string, unknown>, TaskIdentity, Sdk.Task, object>({}, identity, state, {
    healthStatus: undefined,
    lastStatus: isDeprovisioning ? 'DEPROVISIONING' : state.lastStatus,
    overrides: OVERRIDES,
    updatedAt: new Date(now),
    version: task.version,
  });
}
