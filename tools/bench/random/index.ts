import type { Timeline } from '../timeline';
import { COUNT_FAULTS } from './count-faults';
import { Draw, lasting } from './draw';
import { PATIENCE, pickFault } from './fault';
import { HIDDEN_FAULTS } from './hidden-faults';
import { ROLLOUT_FAULTS } from './rollout-faults';
import { TRAFFIC_FAULTS } from './traffic';
import { twinTimeline } from './twins';
import { untidyTimeline } from './untidy';

const FAULTS = [...COUNT_FAULTS, ...HIDDEN_FAULTS, ...ROLLOUT_FAULTS, ...TRAFFIC_FAULTS];

function faultyTimeline(draw: Draw): Timeline {
  const { persistsFor = 0, ...fault } = pickFault(draw, FAULTS);
  return { ...fault, name: draw.name, lasts: lasting(fault.problem.deadline + PATIENCE + persistsFor) };
}

/** Odd seeds are healthy, and even ones have one fault. */
export function randomTimeline(seed: number): Timeline {
  const draw = new Draw(seed);
  if (seed % 2 === 0) return faultyTimeline(draw);
  return draw.chance(0.4) ? twinTimeline(draw) : untidyTimeline(draw);
}
