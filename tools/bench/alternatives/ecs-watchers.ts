/** The alternatives that go by what ECS says: its waiter, its events, and a loop that polls its counts. */

import { type ECSClient, waitUntilServicesStable } from '@aws-sdk/client-ecs';
import type { BusEvent } from '../../../sim/contracts';
import { AwsError } from '../../../sim/contracts';
import { millis } from '../../../sim/duration';
import type { Service } from '../../../sim/ecs/service';
import type { Task } from '../../../sim/ecs/task';
import { SHORTAGES, type ShortageKind, STOPS, type Stop } from '../../../sim/ecs/wording';
import { FAILURE_CAUSES, type FailureKind, SHORTAGE_CAUSES } from '../causes';
import { gbSecondsOf } from '../meter';
import type { Usage } from '../prices';
import { Alternative } from './alternative';

export const WAITER_TIMEOUT_SECONDS = 1800;

/** The SDK's own waiter with its default delays, as a pipeline calls it. A failed step counts as a page. */
export class Waiter extends Alternative {
  override onDeploymentStart(service: Service): void {
    // It cannot succeed on a service with task sets, so no pipeline would use it there.
    if (service.controller !== 'ECS') return;
    const client = { send: async ({ input }: { input: Record<string, unknown> }) => this.describeServices(input) };
    waitUntilServicesStable(
      { client: client as unknown as ECSClient, maxWaitTime: WAITER_TIMEOUT_SECONDS },
      { cluster: service.cluster.arn, services: [service.arn] },
    ).catch(() => this.page());
  }

  override get usage(): Record<string, never> {
    return {};
  }
}

const FAILURE_KINDS = Object.keys(FAILURE_CAUSES) as FailureKind[];
const SHORTAGE_KINDS = Object.keys(SHORTAGES) as ShortageKind[];

/** EventBridge rules that publish straight to SNS. It is credited with any cause that the forwarded words show. */
export class Forwarder extends Alternative {
  override onTaskLost({ stopped }: Task): void {
    const matches = ({ reason, exitCode }: Stop): boolean =>
      reason === stopped?.reason && exitCode === stopped.exitCode;
    const kind = FAILURE_KINDS.find((each) => matches(STOPS[each]));
    this.page(kind && FAILURE_CAUSES[kind]);
  }

  override onEvent({ 'detail-type': type, detail }: BusEvent): void {
    if (type !== 'ECS Service Action' || detail.eventType === 'INFO') return;
    // A lack of capacity and a quota share one reason, which reads as the former.
    const kind = SHORTAGE_KINDS.find((each) => SHORTAGES[each].reason === detail.reason);
    this.page(kind && SHORTAGE_CAUSES[kind]);
  }
}

const PERIOD = millis('60s');
const PATIENCE = millis('10m');
/** Task, Choice and Wait. */
const TRANSITIONS_A_POLL = 3;

/** A state machine that a deployment's success starts. It polls until the counts match, and alerts once on the way. */
export class PlainLoop extends Alternative {
  private readonly running = new Set<string>();

  /** The event of a `DEFERRED` success waits for the old tasks, so the loop is credited with knowing of it at once. */
  override onDeploymentStart({ rollout, arn, cluster }: Service): void {
    const deployment = rollout?.deployment;
    if (!deployment?.defersCleanup) return;
    deployment.onEnd(() => {
      if (deployment.status === 'SUCCESSFUL') this.start(arn, cluster.arn);
    });
  }

  override onEvent({ detail, resources: [service] }: BusEvent): void {
    if (detail.eventName !== 'SERVICE_DEPLOYMENT_COMPLETED' || !service?.startsWith('arn:')) return;
    this.start(service, detail.clusterArn);
  }

  override get usage(): Partial<Usage> {
    const { polls } = this;
    return {
      ...super.usage,
      transitions: polls * TRANSITIONS_A_POLL,
      lambdaRequests: polls,
      lambdaGbSeconds: polls * gbSecondsOf([0]),
    };
  }

  private start(service: string, cluster: unknown): void {
    if (this.running.has(service)) return;
    this.running.add(service);
    const poll = (waited: number): void => {
      if (this.isDone(service, cluster)) {
        this.running.delete(service);
        return;
      }
      if (waited === PATIENCE) this.page();
      this.account.context.after(PERIOD, () => poll(waited + PERIOD));
    };
    poll(0);
  }

  private isDone(arn: string, cluster: unknown): boolean {
    try {
      const [service] = this.describeServices({ cluster, services: [arn] }).services ?? [];
      if (service?.status !== 'ACTIVE') return true;
      const target = service.deployments?.find(({ status }) => status === 'PRIMARY') ?? service;
      return target.runningCount === service.desiredCount && service.runningCount === service.desiredCount;
    } catch (error) {
      if (error instanceof AwsError) return false;
      throw error;
    }
  }
}
