/** The faults whose time to an alert has a target. Each one's onset is its first failing request, line, task or alarm. */

import { millis } from '../../../sim/duration';
import type { Account } from '../../../sim/ecs/account';
import type { Service } from '../../../sim/ecs/service';
import { DEFERRED, startCrashing } from '../../../sim/scenarios/openings';
import type { Timeline } from '../timeline';
import { Draw, lasting, withLogsAndLoad } from './draw';
import { type Fault, failureThreshold, PATIENCE, pickFault, type WeightedFaults } from './fault';
import { HEAVY_FAILURES, TRAFFIC_FAULTS } from './traffic';

const newErrorRecurs: Fault = (draw) => {
  const [spec, fates, onset] = [draw.service(), draw.usualFate(), draw.time('0s', '7m')];
  const every = draw.pick(['2s', '10s', '20s', '1m'] as const);
  return {
    summary: `Each of ${spec.desired} tasks logs a new error every ${every}`,
    problem: { kind: 'log-errors', cause: 'new-error', onset, deadline: onset + millis('3m') },
    *story(ecs) {
      const service = withLogsAndLoad(ecs, ecs.runningService(spec));
      yield service.deploy({ fates });
      yield lasting(onset);
      ecs.logs(service.target, { line: (job) => `ERROR KeyError: no price for sku ${7000 + job}`, every, from: '0s' });
    },
  };
};

/** A protected old task holds back the completed event for longer than the timeline lasts. */
function slowToComplete(ecs: Account, spec: Service['spec']): Service {
  const service = ecs.runningService(spec);
  service.tasks[0]?.protect('1h');
  return service;
}

const crashesBeforeTheEvent: Fault = (draw) => {
  const [spec, fates, onset] = [draw.service(3), draw.usualFate(), draw.time('1m', '9m')];
  return {
    summary: `All ${spec.desired} tasks crash before the completed event`,
    needsSweep: true,
    problem: { kind: 'tasks-failing', onset, deadline: onset, dueOn: { failures: failureThreshold(spec.desired) } },
    *story(ecs) {
      const service = slowToComplete(ecs, spec);
      yield service.deploy({ fates, early: DEFERRED });
      yield lasting(onset);
      startCrashing(service);
    },
  };
};

const alarmFiresBeforeTheEvent: Fault = (draw) => {
  const [spec, fates, onset] = [draw.service(), draw.usualFate(), draw.time('1m', '9m')];
  return {
    summary: 'A rollback alarm fires before the completed event',
    needsSweep: true,
    problem: { kind: 'alarm-in-gap', onset, deadline: onset, dueOn: 'alarm' },
    *story(ecs) {
      const alarm = ecs.alarms.create(`${spec.name}-5xx`);
      yield slowToComplete(ecs, spec).deploy({ fates, early: DEFERRED, alarms: [alarm] });
      yield lasting(onset);
      alarm.fire();
    },
  };
};

const FAULTS = {
  heavy: HEAVY_FAILURES,
  traffic: TRAFFIC_FAULTS,
  logs: [[newErrorRecurs, 1]],
  late: [
    [crashesBeforeTheEvent, 1],
    [alarmFiresBeforeTheEvent, 1],
  ],
} as const satisfies Record<string, WeightedFaults>;

export type TimedGroup = keyof typeof FAULTS;
export const TIMED_GROUPS = Object.keys(FAULTS) as TimedGroup[];

export function timedTimeline(group: TimedGroup, seed: number): Timeline & Required<Pick<Timeline, 'problem'>> {
  const draw = new Draw(seed);
  const fault = pickFault(draw, FAULTS[group]);
  return { ...fault, name: draw.name, lasts: lasting(fault.problem.deadline + PATIENCE) };
}
