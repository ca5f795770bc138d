/** Faults behind counts that look right. */

import { millis } from '../../../sim/duration';
import { FAILURE_CAUSES } from '../causes';
import { lasting, neededFor } from './draw';
import { afterSuccess, type Fault, failureThreshold, QUIET_LOOK, STALL_AFTER, type WeightedFaults } from './fault';

/** The newest minutes of a metric are incomplete. */
const METRIC_DELAY = millis('3m');

const targetsFailTheirCheck: Fault = (draw) => {
  const [spec, usual, early, balanced] = [
    draw.service(4),
    draw.usualFate(),
    draw.earlyRule([50, 60, 75]),
    draw.balanced(),
  ];
  const serving = neededFor(spec.desired, early.percent);
  const failing = { ...usual, target: { fails: { with: draw.pick(['bad-status', 'timeout', 'refused'] as const) } } };
  return {
    summary: `All ${spec.desired} tasks run, and only ${serving} pass the balancer's check`,
    problem: { kind: 'stall', cause: 'health-check', deadline: STALL_AFTER },
    *story(ecs) {
      yield balanced(ecs, spec).deploy({ early, fates: (launch) => (launch < serving ? usual : failing) });
    },
  };
};

const tasksDieAfterTheSoak: Fault = (draw) => {
  const [spec, fates, life] = [draw.service(), draw.usualFate(), draw.time('15m', '50m')];
  const [kind, pending] = [draw.pick(['out-of-memory', 'crash'] as const), draw.time('10s', '40s')];
  const rounds = Math.ceil(Math.max(3, spec.desired) / spec.desired);
  return {
    summary: `All ${spec.desired} tasks die every ${Math.round(life / millis('1m'))} minutes: ${kind}`,
    problem: {
      kind: 'tasks-failing',
      cause: FAILURE_CAUSES[kind],
      onset: life,
      deadline: life + (rounds - 1) * (life + pending),
      dueOn: { failures: failureThreshold(spec.desired) },
    },
    story: afterSuccess(spec, fates, life, (service) => {
      service.target.fates = { pendingFor: lasting(pending), dies: { after: lasting(life), of: kind } };
      for (const task of service.target.running) task.stop(kind);
    }),
  };
};

const serverExitsCleanly: Fault = (draw) => {
  const [spec, fates, onset] = [draw.service(3), draw.usualFate(), draw.time('30s', '6m')];
  const life = draw.time('1m', '3m');
  return {
    summary: `All ${spec.desired} tasks of a server keep exiting 0, which the old ones never did`,
    problem: { kind: 'tasks-failing', onset, deadline: onset, dueOn: { failures: failureThreshold(spec.desired) } },
    persistsFor: millis('15m'),
    story: afterSuccess(spec, fates, onset, (service) => {
      service.target.fates = { dies: { after: lasting(life), of: 'clean-exit' } };
      for (const task of service.target.running) task.stop('clean-exit');
    }),
  };
};

const containersRestartInPlace: Fault = (draw) => {
  const [spec, fates, onset, every] = [draw.service(), draw.usualFate(), draw.time('10s', '3m'), draw.time('1m', '3m')];
  const rounds = Math.ceil(failureThreshold(spec.desired) / spec.desired);
  return {
    summary: `The container of all ${spec.desired} tasks is restarted in place every ${every / 1000} s`,
    problem: {
      kind: 'tasks-failing',
      cause: 'crash',
      onset: onset + every,
      deadline: onset + rounds * every + METRIC_DELAY + QUIET_LOOK,
    },
    *story(ecs) {
      ecs.cluster('prod').containerInsights = true;
      const service = ecs.runningService({ ...spec, restartPolicy: true });
      yield service.deploy({ fates });
      yield lasting(onset);
      for (const task of service.target.running) task.containers.keepRestarting({ every: lasting(every) });
    },
  };
};

const sidecarIsDown: Fault = (draw) => {
  const [spec, fates, onset, exits] = [draw.service(), draw.usualFate(), draw.time('10s', '8m'), draw.chance(0.6)];
  const down = draw.between(Math.ceil(spec.desired / 2), spec.desired);
  const fate = exits ? ({ exits: { after: '0s', code: 1 } } as const) : ({ unhealthy: { after: '0s' } } as const);
  return {
    summary: `The proxy ${exits ? 'exits 1' : 'is unhealthy'} in ${down} of ${spec.desired} tasks`,
    problem: {
      kind: 'container-down',
      cause: exits ? 'crash' : 'health-check',
      onset,
      deadline: onset + QUIET_LOOK + millis('2m'),
    },
    story: afterSuccess({ ...spec, sidecars: [{ name: 'proxy', healthCheck: true }] }, fates, onset, (service) => {
      for (const task of service.target.running.slice(0, down)) task.containers.applyFates({ proxy: fate });
    }),
  };
};

const taggedAlarmFlaps: Fault = (draw) => {
  const [spec, fates, onset] = [draw.service(), draw.usualFate(), draw.time('20s', '9m')];
  const [fires, rests] = [draw.time('10s', '2m'), draw.time('30s', '4m')];
  return {
    summary: `An alarm named in a tag fires for ${fires / 1000} s and rests for ${rests / 1000} s, over and over`,
    problem: { kind: 'alarm-in-gap', cause: 'alarm', onset, deadline: onset, dueOn: 'alarm' },
    persistsFor: millis('15m'),
    *story(ecs) {
      const name = `${spec.name}-queue-age`;
      const alarm = ecs.alarms.create(name);
      yield ecs.runningService({ ...spec, tags: { 'watchdog:alarms': name } }).deploy({ fates });
      for (let at = onset; at < onset + millis('25m'); at += fires + rests) {
        ecs.context.after(at, () => alarm.fire());
        ecs.context.after(at + fires, () => alarm.clear());
      }
    },
  };
};

export const HIDDEN_FAULTS: WeightedFaults = [
  [targetsFailTheirCheck, 5],
  [tasksDieAfterTheSoak, 4],
  [serverExitsCleanly, 2],
  [containersRestartInPlace, 3],
  [sidecarIsDown, 3],
  [taggedAlarmFlaps, 3],
];
