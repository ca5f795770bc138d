/** The timelines whose cost is stated. They are played with the sweep paused, whose cost belongs to the idle Region. */

import type { Account } from '../../sim/ecs/account';
import type { Service, ServiceSpec } from '../../sim/ecs/service';
import { afterTheFirst, early, oneWorkerProtectedForever, startPending } from '../../sim/scenarios/openings';
import { withLogsAndLoad } from './random/draw';
import type { Timeline } from './timeline';

export interface PricedTimeline extends Timeline {
  /** The most that it should cost, in dollars. */
  readonly budget: number;
}

const running = (ecs: Account, spec: Partial<ServiceSpec> = {}): Service =>
  withLogsAndLoad(ecs, ecs.runningService({ name: 'web', desired: 4, ...spec }));

export const PROTECTED_CLEANUP: PricedTimeline = {
  name: 'protected-for-14-days',
  summary: 'An old task that is protected for 14 days',
  budget: 0.03,
  *story(ecs) {
    const workers = yield* oneWorkerProtectedForever(ecs);
    yield '14d';
    for (const task of workers.sources.flatMap((source) => source.running)) task.stop('operator');
  },
  lasts: '14d2h',
};

export const PRICED: readonly PricedTimeline[] = [
  {
    name: 'plain',
    summary: 'A healthy deployment with logs and load',
    budget: 0.0006,
    *story(ecs) {
      yield running(ecs).deploy();
    },
    lasts: '30m',
  },
  {
    name: 'behind-a-balancer',
    summary: 'A healthy deployment with logs and load, behind a balancer',
    budget: 0.001,
    *story(ecs) {
      const web = running(ecs, { loadBalancing: { groups: [ecs.targetGroup({ name: 'web' })] } });
      ecs.traffic(web, { dailySwing: 0.6 });
      yield web.deploy();
    },
    lasts: '30m',
  },
  {
    name: 'on-a-queue',
    summary: 'A healthy deployment with logs and load, on a queue',
    budget: 0.001,
    *story(ecs) {
      const worker = running(ecs, { tags: { 'watchdog:queues': 'jobs' } });
      ecs.queue('jobs', { consumer: worker, deadLetters: true });
      yield worker.deploy();
    },
    lasts: '30m',
  },
  {
    name: 'early-success',
    summary: 'A healthy deployment with logs and load, at 90 of 100 tasks for 3 minutes',
    budget: 0.00094,
    *story(ecs) {
      const web = running(ecs, { desired: 100 });
      yield web.deploy({ early: early(90), fates: afterTheFirst(90) });
      yield '3m';
      startPending(web);
    },
    lasts: '30m',
  },
  PROTECTED_CLEANUP,
];
