/** Healthy deployments that each resemble one of the faults. */

import { millis } from '../../../sim/duration';
import type { Timeline } from '../timeline';
import { type Draw, lasting } from './draw';
import type { Twin } from './fault';
import { afterSuccess } from './fault';
import { TRAFFIC_TWINS } from './traffic';

const slowScaleOut: Twin = (draw) => {
  const [spec, fates, at, start] = [draw.service(), draw.usualFate(), draw.time('30s', '9m'), draw.time('10m', '25m')];
  const desired = spec.desired * draw.between(2, 3);
  return {
    summary: `${spec.desired} tasks scale out to ${desired}, which take ${start / 1000} s to start`,
    story: afterSuccess(spec, fates, at, (service) => {
      service.target.fates = { pendingFor: lasting(start) };
      service.scaleTo(desired);
    }),
  };
};

const jobWorkers: Twin = (draw) => {
  const spec = { ...draw.service(), desired: draw.between(1, 6) };
  const jobs = Array.from({ length: 7 }, () => lasting(draw.time('4m', '15m')));
  const fates = (launch: number) =>
    ({ dies: { after: jobs[launch % jobs.length] ?? '5m', of: 'clean-exit' } }) as const;
  const ranFor = lasting(draw.time('20m', '40m'));
  return {
    summary: `${spec.desired} workers exit 0 after each job, before the deployment and after`,
    *story(ecs) {
      const service = ecs.runningService(spec);
      service.target.fates = fates;
      for (const task of service.tasks) task.stop('clean-exit');
      yield { pause: ranFor };
      yield service.deploy({ fates });
    },
  };
};

const queueDrains: Twin = (draw) => {
  const [spec, fates, at] = [draw.service(8), draw.usualFate(), draw.time('10s', '3m')];
  return {
    summary: `A queue worker scales from ${spec.desired} tasks to none`,
    story: afterSuccess(spec, fates, at, (service) => service.scaleTo(0)),
  };
};

const longBake: Twin = (draw) => {
  const [spec, fates, wait] = [draw.service(), draw.usualFate(), lasting(draw.time('35m', '55m'))];
  const strategy = draw.pick(['BLUE_GREEN', 'CANARY', 'LINEAR'] as const);
  const traffic = draw.chance(0.5) ? { strategy, bake: wait } : { strategy, pause: wait };
  return {
    summary: `A ${strategy} deployment waits for ${Math.round(millis(wait) / millis('1m'))} minutes before it ends`,
    needsSweep: true,
    *story(ecs) {
      yield ecs.runningService(spec).deploy({ fates, traffic });
    },
  };
};

const strayCrashes: Twin = (draw) => {
  const [spec, fates] = [draw.service(), draw.usualFate()];
  const times = [draw.time('30s', '9m'), draw.time('20m', '90m')];
  return {
    summary: `One of ${spec.desired} tasks crashes in the soak, and another long after it`,
    *story(ecs) {
      const service = ecs.runningService(spec);
      yield service.deploy({ fates });
      for (const at of times) ecs.context.after(at, () => service.target.running[0]?.stop('crash'));
    },
  };
};

const TWINS = [
  slowScaleOut,
  slowScaleOut,
  jobWorkers,
  jobWorkers,
  queueDrains,
  longBake,
  strayCrashes,
  ...TRAFFIC_TWINS,
];

export function twinTimeline(draw: Draw): Timeline {
  const twin = draw.pick(TWINS)(draw);
  return { ...twin, name: draw.name, lasts: twin.needsSweep ? '20m' : '100m' };
}
