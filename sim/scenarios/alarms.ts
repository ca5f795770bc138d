import type { AlarmType } from '@aws-sdk/client-cloudwatch';
import { eightOfTenStarted, ordinarySuccess, startPending } from './openings';
import { at, type ExpectedAlert, opens, resolves, type Scenario } from './scenario';

const critical: ExpectedAlert = { kind: 'alarm-in-gap', severity: 'critical', cause: 'alarm' };
const warning: ExpectedAlert = { ...critical, severity: 'warning' };

function firesAfterEarlySuccess(adjective: string, type: AlarmType): Scenario {
  return {
    name: `${adjective}-alarm-in-the-gap`,
    summary: `A ${adjective} rollback alarm fires 4 minutes after an early success`,
    *story(ecs) {
      const alarm = ecs.alarms.create('web-5xx', type);
      const web = yield* eightOfTenStarted(ecs, { alarms: [alarm] });
      yield '2m';
      startPending(web);
      yield '4m';
      alarm.fire();
      yield '8m';
      alarm.clear();
    },
    lasts: '25m',
    messages: [opens(critical, at('4m'), { says: ['web-5xx'] }), resolves(critical, at('8m'))],
    watches: [{ outcome: 'converged', early: true, alarmsProtected: true }],
  };
}

export const alarms: Scenario[] = [
  firesAfterEarlySuccess('metric', 'MetricAlarm'),
  firesAfterEarlySuccess('composite', 'CompositeAlarm'),
  firesAfterEarlySuccess('log', 'LogAlarm'),
  {
    name: 'alarm-was-already-firing',
    summary: 'The rollback alarm has been firing since before the deployment, so ECS ignored it',
    *story(ecs) {
      const alarm = ecs.alarms.create('web-5xx');
      alarm.fire();
      yield { pause: '10m' };
      const web = yield* eightOfTenStarted(ecs, { alarms: [alarm] });
      yield '2m';
      startPending(web);
    },
    lasts: '20m',
    messages: [],
    watches: [{ outcome: 'converged', alarmsProtected: false }],
  },
  {
    name: 'alarm-after-ordinary-success',
    summary: 'A rollback alarm fires after an ordinary success, and is then deleted',
    *story(ecs) {
      const alarm = ecs.alarms.create('web-latency');
      yield* ordinarySuccess(ecs, 4, { alarms: [alarm] });
      yield '3m';
      alarm.fire();
      yield '15m';
      ecs.alarms.delete(alarm);
    },
    lasts: '30m',
    messages: [opens(warning, at('3m')), resolves(warning, at('15m'))],
    watches: [{ outcome: 'converged', early: false, closedAt: at('15m') }],
  },
  {
    name: 'alarm-recurs',
    summary: 'A rollback alarm fires, clears and fires again: two alerts',
    *story(ecs) {
      const alarm = ecs.alarms.create('web-latency');
      yield* ordinarySuccess(ecs, 4, { alarms: [alarm] });
      for (let round = 0; round < 2; round++) {
        yield { pause: '2m' };
        alarm.fire();
        yield { pause: '2m' };
        alarm.clear();
      }
    },
    lasts: '25m',
    messages: [
      opens(warning, at('2m')),
      resolves(warning, at('4m')),
      opens(warning, at('6m')),
      resolves(warning, at('8m')),
    ],
    watches: [{ outcome: 'converged' }],
  },
];
