/** Each fault knows its own answer, from the default settings in docs/reference.md. */

import { millis } from '../../../sim/duration';
import type { Service, ServiceSpec } from '../../../sim/ecs/service';
import type { Fate } from '../../../sim/ecs/task';
import type { Story } from '../../../sim/story';
import type { Problem, Timeline } from '../timeline';
import type { Draw } from './draw';
import { lasting } from './draw';

export type Fault = (draw: Draw) => Pick<Timeline, 'summary' | 'story' | 'needsSweep'> & {
  readonly problem: Problem;
  /** How long to go on after the deadline, to see that nothing resolves the alert. */
  readonly persistsFor?: number;
};

/** A healthy deployment that resembles a fault. */
export type Twin = (draw: Draw) => Pick<Timeline, 'summary' | 'story' | 'needsSweep'>;

export type WeightedFaults = readonly (readonly [Fault, number])[];

export function pickFault(draw: Draw, faults: WeightedFaults): ReturnType<Fault> {
  return draw.pick(faults.flatMap(([fault, weight]) => Array<Fault>(weight).fill(fault)))(draw);
}

/** An alert that is later than this after its deadline has been missed. */
export const PATIENCE = millis('5m');
export const STALL_AFTER = millis('10m');
/** A full, quiet target is looked at this often, and so is a deployment in progress. It delays what sends no event. */
export const QUIET_LOOK = millis('5m');
export const SHORTAGE_KINDS = ['capacity', 'quota', 'memory', 'port'] as const;
export const START_FAILURES = ['image-pull', 'secrets', 'cannot-start'] as const;

export const failureThreshold = (desired: number): number => Math.min(20, Math.max(3, Math.ceil(desired / 10)));

/** Deploys the service, and acts on it `onset` after T. */
export function afterSuccess(spec: ServiceSpec, fates: Fate, onset: number, act: (service: Service) => void): Story {
  return function* (ecs) {
    const service = ecs.runningService(spec);
    yield service.deploy({ fates });
    yield lasting(onset);
    act(service);
  };
}
