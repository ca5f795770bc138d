import type { TrafficRules } from '../ecs/traffic-shift';
import { eightOfTenStarted, ordinarySuccess } from './openings';
import { at, type ExpectedAlert, opens, resolves, type Scenario } from './scenario';

const stall: ExpectedAlert = { kind: 'stall', severity: 'warning', cause: 'capacity' };

function stallsAfterCompletion(name: string, strategy: TrafficRules['strategy']): Scenario {
  return {
    name: `${name}-stalls-after-completion`,
    summary: `A ${name} deployment completes and then loses a task that cannot be replaced; its neighbour's goes well`,
    *story(ecs) {
      const neighbour = ecs.runningService({ name: 'api', desired: 2 });
      const web = yield* ordinarySuccess(ecs, 4, { traffic: { strategy } });
      neighbour.deploy({ traffic: { strategy } });
      yield '2m';
      web.runShort({ of: 'capacity', room: 3 });
      web.target.running[0]?.stop('spot');
      yield '20m';
      web.endShortage();
    },
    lasts: '40m',
    messages: [opens(stall, at('12m'), { says: ['prod/web', '3 of 4'] }), resolves(stall, at('20m', '3m'))],
    watches: [
      { outcome: 'converged', early: false },
      { outcome: 'converged', early: false },
    ],
  };
}

export const trafficShifts: Scenario[] = [
  stallsAfterCompletion('blue-green', 'BLUE_GREEN'),
  stallsAfterCompletion('linear', 'LINEAR'),
  stallsAfterCompletion('canary', 'CANARY'),
  {
    name: 'long-bake',
    summary: 'A blue/green deployment starts 2 minutes after the last one, and keeps both revisions for a 2-hour bake',
    *story(ecs) {
      const web = yield* ordinarySuccess(ecs, 4);
      yield '2m';
      yield web.deploy({ traffic: { strategy: 'BLUE_GREEN', bake: '2h' } });
    },
    lasts: '2h20m',
    messages: [],
    watches: [
      // Beside a newer deployment the soak cannot end the guard window, so its one-hour limit does.
      { outcome: 'converged', closedAt: at('1h') },
      { outcome: 'converged', early: false, closedAt: at('2h13m30s') },
    ],
  },
  {
    name: 'pause-hook-beside-open-watch',
    summary: 'A canary waits 90 minutes at a pause hook, while the deployment before it is still at 8 of 10',
    *story(ecs) {
      const web = yield* eightOfTenStarted(ecs);
      yield '1m';
      yield web.deploy({ traffic: { strategy: 'CANARY', pause: '90m' } });
    },
    lasts: '2h',
    messages: [],
    watches: [
      { outcome: 'superseded', early: true },
      { outcome: 'converged', early: false },
    ],
  },
  {
    name: 'alarm-during-bake',
    summary: 'An alarm fires during the bake of a linear deployment, and ECS goes back to the revision that it kept',
    *story(ecs) {
      const alarm = ecs.alarms.create('web-5xx');
      const web = ecs.runningService({ name: 'web', desired: 4 });
      const bad = web.deploy({ alarms: [alarm], traffic: { strategy: 'LINEAR', bake: '1h' } });
      yield { pause: '30m' };
      alarm.fire();
      yield bad;
      yield ecs.runningService({ name: 'api', desired: 2 }).deploy({ traffic: { strategy: 'LINEAR' } });
    },
    lasts: '30m',
    messages: [
      opens({ kind: 'deployment-failed', severity: 'warning', cause: 'alarm' }, at('0s'), { says: ['web-5xx'] }),
    ],
    watches: [{ outcome: 'converged', result: 'rolled-back' }, { outcome: 'converged' }],
  },
];
