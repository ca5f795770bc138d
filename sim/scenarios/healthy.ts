import { afterTheFirst, early, eightOfTenStarted, ordinarySuccess, startPending } from './openings';
import { at, exactly, gapNotice, type Scenario } from './scenario';

export const healthy: Scenario[] = [
  {
    name: 'ordinary-deployment',
    summary: 'A rolling deployment succeeds with 4 of 4 tasks',
    *story(ecs) {
      yield* ordinarySuccess(ecs, 4);
    },
    lasts: '20m',
    messages: [],
    watches: [{ outcome: 'converged', early: false, unprotected: exactly('0s'), closedAt: at('10m') }],
  },
  {
    name: 'healthy-early-success',
    summary: 'A deployment succeeds at 90 of 100 tasks, and the rest start 3 minutes later',
    *story(ecs) {
      const web = ecs.runningService({ name: 'web', desired: 100 });
      yield web.deploy({ early: early(90), fates: afterTheFirst(90) });
      yield '3m';
      startPending(web);
    },
    lasts: '20m',
    messages: [],
    watches: [
      {
        outcome: 'converged',
        early: true,
        unprotected: exactly('3m'),
        targetReachedAt: exactly('3m'),
        closedAt: at('13m'),
      },
    ],
  },
  {
    name: 'slow-but-steady-fleet',
    summary: 'All 100 GPU tasks run, 90 are healthy, and one more becomes so every 7 minutes',
    *story(ecs) {
      const fleet = ecs.runningService({ name: 'inference', desired: 100, healthCheck: true });
      yield fleet.deploy({ early: early(90), fates: afterTheFirst(90, { healthyAfter: 'forever' }) });
      for (const task of fleet.target.running.filter(({ healthy }) => !healthy)) {
        yield { pause: '7m' };
        task.becomeHealthy();
      }
    },
    lasts: '100m',
    messages: [gapNotice('unknown')],
    // No timestamp tells when a task became healthy, so the time is that of a poll.
    watches: [{ outcome: 'converged', early: true, unprotected: at('70m', '5m30s') }],
  },
  {
    name: 'brief-placement-trouble',
    summary: 'Two tasks cannot be placed at first, and run after 8 minutes',
    *story(ecs) {
      const web = ecs.runningService({ name: 'web', desired: 10 });
      web.runShort({ of: 'memory', room: 8 });
      yield web.deploy({ early: early(80) });
      yield '7m40s';
      web.endShortage();
    },
    lasts: '30m',
    messages: [gapNotice('placement')],
    watches: [{ outcome: 'converged', early: true, unprotected: exactly('8m'), closedAt: at('18m') }],
  },
  {
    name: 'one-crash-in-the-soak',
    summary: 'One task of 20 crashes once, which only restarts the soak',
    *story(ecs) {
      const web = yield* ordinarySuccess(ecs, 20);
      yield '5m';
      web.target.running[0]?.stop('crash');
    },
    lasts: '30m',
    messages: [],
    watches: [{ outcome: 'converged', unprotected: exactly('0s'), closedAt: at('15m', '2m') }],
  },
  {
    name: 'interruptions-are-not-failures',
    summary: 'Spot, maintenance, a lost host and an operator each stop three tasks',
    *story(ecs) {
      const web = yield* ordinarySuccess(ecs, 10);
      for (const kind of ['spot', 'maintenance', 'host-lost', 'operator'] as const) {
        yield { pause: '2m' };
        for (const task of web.target.running.slice(0, 3)) task.stop(kind);
      }
    },
    lasts: '30m',
    messages: [],
    watches: [{ outcome: 'converged' }],
  },
  {
    name: 'autoscaling-in-the-soak',
    summary: 'Autoscaling moves the desired count from 10 to 21 to 12, and tasks follow',
    *story(ecs) {
      const web = yield* ordinarySuccess(ecs, 10);
      yield '2m';
      web.scaleTo(21);
      yield '6m';
      web.scaleTo(12);
    },
    lasts: '30m',
    messages: [],
    watches: [{ outcome: 'converged', desiredCounts: [10, 21, 12] }],
  },
  {
    name: 'superseded-at-once',
    summary: 'A deployment succeeds at 8 of 10, and the next starts 10 seconds later',
    *story(ecs) {
      const web = yield* eightOfTenStarted(ecs);
      yield '10s';
      yield web.deploy();
    },
    lasts: '30m',
    messages: [],
    watches: [
      { outcome: 'superseded', early: true, closedAt: at('1m40s') },
      { outcome: 'converged', early: false },
    ],
  },
  {
    name: 'replaced-before-it-ends',
    summary: 'A newer deployment stops one in progress, which gets no watch',
    *story(ecs) {
      const web = ecs.runningService({ name: 'web', desired: 4 });
      web.deploy();
      yield { pause: '30s' };
      yield web.deploy();
    },
    lasts: '20m',
    messages: [],
    watches: [{ outcome: 'converged', early: false }],
  },
  {
    name: 'scaled-to-zero',
    summary: 'A service with a desired count of 0 is deployed',
    *story(ecs) {
      yield* ordinarySuccess(ecs, 0);
    },
    lasts: '20m',
    messages: [],
    watches: [{ outcome: 'scaled-to-zero', closedAt: at('10m') }],
  },
  {
    name: 'first-deployment',
    summary: 'A new service has no source',
    *story(ecs) {
      yield ecs.newService({ name: 'web', desired: 3 }).deploy();
    },
    lasts: '20m',
    messages: [],
    watches: [{ outcome: 'converged', early: false, closedAt: at('10m') }],
  },
  {
    name: 'daemon-strategy-starts-empty',
    summary: 'A DAEMON-strategy service shows 0 of 0 for a minute, then follows its 5 instances',
    *story(ecs) {
      const agent = ecs.newService({ name: 'log-agent', desired: 0, schedulingStrategy: 'DAEMON' });
      yield agent.deploy();
      yield '1m';
      agent.scaleTo(5);
    },
    lasts: '30m',
    messages: [],
    watches: [{ outcome: 'converged' }],
  },
];
