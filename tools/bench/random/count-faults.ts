/** Faults that the counts, the stopped tasks or a rollback alarm show soon after success. */

import { type Duration, millis } from '../../../sim/duration';
import type { Task } from '../../../sim/ecs/task';
import { STOPS, type Stop } from '../../../sim/ecs/wording';
import { DEFERRED } from '../../../sim/scenarios/openings';
import { FAILURE_CAUSES, SHORTAGE_CAUSES } from '../causes';
import { lasting, neededFor } from './draw';
import {
  afterSuccess,
  type Fault,
  failureThreshold,
  SHORTAGE_KINDS,
  STALL_AFTER,
  START_FAILURES,
  type WeightedFaults,
} from './fault';

const DRAIN = millis('30s');

const noRoomForTheRest: Fault = (draw) => {
  const [spec, fates, of] = [draw.service(4), draw.usualFate(), draw.pick(SHORTAGE_KINDS)];
  const early = draw.earlyRule([50, 60, 75]);
  const room = neededFor(spec.desired, early.percent);
  return {
    summary: `${room} of ${spec.desired} tasks fit, for lack of ${of}`,
    problem: { kind: 'stall', cause: SHORTAGE_CAUSES[of], deadline: STALL_AFTER },
    *story(ecs) {
      const service = ecs.runningService(spec);
      service.runShort({ of, room });
      yield service.deploy({ early, fates });
    },
  };
};

const restStayPending: Fault = (draw) => {
  const [spec, usual, early] = [draw.service(4), draw.usualFate(), draw.earlyRule([50, 60, 75])];
  const started = neededFor(spec.desired, early.percent);
  return {
    summary: `${started} of ${spec.desired} tasks start, and the rest stay pending`,
    problem: { kind: 'stall', deadline: STALL_AFTER },
    *story(ecs) {
      yield ecs
        .runningService(spec)
        .deploy({ early, fates: (launch) => (launch < started ? usual : { pendingFor: 'forever' }) });
    },
  };
};

const lostTasksFindNoRoom: Fault = (draw) => {
  const [spec, fates, of, onset] = [
    draw.service(),
    draw.usualFate(),
    draw.pick(SHORTAGE_KINDS),
    draw.time('30s', '8m'),
  ];
  const lost = draw.between(1, Math.ceil(spec.desired / 2));
  return {
    summary: `Spot takes ${lost} of ${spec.desired} tasks, which cannot be replaced for lack of ${of}`,
    problem: { kind: 'stall', cause: SHORTAGE_CAUSES[of], onset, deadline: onset + STALL_AFTER },
    story: afterSuccess(spec, fates, onset, (service) => {
      service.runShort({ of, room: spec.desired - lost });
      for (const task of service.target.running.slice(0, lost)) task.stop('spot');
    }),
  };
};

const scaleOutCannotStart: Fault = (draw) => {
  const [spec, fates, kind] = [draw.service(), draw.usualFate(), draw.pick(START_FAILURES)];
  const [scaledAt, attempt, added] = [draw.time('30s', '6m'), draw.time('15s', '60s'), draw.between(1, 4)];
  const rounds = Math.ceil(failureThreshold(spec.desired + added) / added);
  return {
    summary: `${added} tasks added to ${spec.desired} keep failing to start: ${kind}`,
    problem: {
      kind: 'tasks-failing',
      cause: FAILURE_CAUSES[kind],
      onset: scaledAt + attempt,
      deadline: scaledAt + rounds * attempt,
      dueOn: { failures: failureThreshold(spec.desired + added) },
    },
    story: afterSuccess(spec, fates, scaledAt, (service) => {
      service.target.fates = { pendingFor: lasting(attempt), failsToStart: kind };
      service.scaleTo(spec.desired + added);
    }),
  };
};

const tasksKeepDying: Fault = (draw) => {
  const kind = draw.pick(['crash', 'out-of-memory', 'container-health', 'load-balancer-health'] as const);
  const spec = { ...draw.service(), ...(kind === 'container-health' && { healthCheck: true }) };
  const [fates, onset] = [draw.usualFate(), draw.time('30s', '6m')];
  const [pending, life, dying] = [draw.time('5s', '30s'), draw.time('20s', '90s'), draw.between(1, 2)];
  const rounds = Math.ceil(failureThreshold(spec.desired) / dying);
  const stop: Stop = STOPS[kind];
  return {
    summary: `${dying} of ${spec.desired} tasks keep dying: ${kind}`,
    problem: {
      kind: 'tasks-failing',
      cause: FAILURE_CAUSES[kind],
      onset,
      deadline: onset + (rounds - 1) * (pending + life) + (stop.drains ? DRAIN : 0),
      dueOn: { failures: failureThreshold(spec.desired) },
    },
    story: afterSuccess(spec, fates, onset, (service) => {
      service.target.fates = { pendingFor: lasting(pending), dies: { after: lasting(life), of: kind } };
      for (const task of service.target.running.slice(0, dying)) task.stop(kind);
    }),
  };
};

const alarmFires: Fault = (draw) => {
  const [spec, fates, onset] = [draw.service(), draw.usualFate(), draw.time('20s', '9m')];
  const early = draw.chance(0.6) ? draw.earlyRule([50, 80, 90]) : undefined;
  return {
    summary: 'A rollback alarm fires after success',
    problem: { kind: 'alarm-in-gap', cause: 'alarm', onset, deadline: onset, dueOn: 'alarm' },
    *story(ecs) {
      const alarm = ecs.alarms.create(`${spec.name}-5xx`);
      yield ecs.runningService(spec).deploy({ early, fates, alarms: [alarm] });
      yield lasting(onset);
      alarm.fire();
    },
  };
};

const breakerTrips: Fault = (draw) => {
  const [spec, kind, breaker] = [draw.service(), draw.pick(START_FAILURES), draw.pick(['rollback', 'stop'] as const)];
  const fates = { ...draw.usualFate(), failsToStart: kind };
  return {
    summary: `No task starts (${kind}), and the breaker is set to ${breaker}`,
    problem: { kind: 'deployment-failed', cause: FAILURE_CAUSES[kind], deadline: 0 },
    *story(ecs) {
      yield ecs.runningService(spec).deploy({ breaker, fates });
    },
  };
};

function sourceStays(how: string, limit: Duration, cause: string | undefined, hold: (task: Task) => void): Fault {
  return (draw) => {
    const [spec, fates] = [draw.service(), draw.usualFate()];
    const held = draw.between(1, spec.desired);
    return {
      summary: `${held} of ${spec.desired} source tasks ${how}`,
      problem: { kind: 'cleanup-stall', cause, onset: 0, deadline: millis(limit) },
      *story(ecs) {
        const service = ecs.runningService(spec);
        service.tasks.slice(0, held).forEach(hold);
        yield service.deploy({ early: DEFERRED, fates });
      },
    };
  };
}

export const COUNT_FAULTS: WeightedFaults = [
  [noRoomForTheRest, 8],
  [restStayPending, 2],
  [lostTasksFindNoRoom, 4],
  [scaleOutCannotStart, 6],
  [tasksKeepDying, 7],
  [alarmFires, 4],
  [breakerTrips, 4],
  [sourceStays('linger', '1h', undefined, (task) => Object.assign(task, { lingers: true })), 2],
  [sourceStays('never stop', '3h', 'still-stopping', (task) => Object.assign(task, { drainsFor: 'forever' })), 2],
  [sourceStays('stay protected', '48h', 'task-protection', (task) => task.protect('forever')), 1],
];
