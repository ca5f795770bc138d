import './quiet';
import type { Surroundings } from '../../sim/contracts';
import { DEFAULT_LOCATION, DEFAULT_START } from '../../sim/defaults';
import { millis } from '../../sim/duration';
import { Account } from '../../sim/ecs/account';
import { endpointsOf } from '../../sim/ecs/api';
import { synthesize } from '../../sim/engine';
import { Clock } from '../../sim/engine/clock';
import { Random } from '../../sim/engine/random';
import { Telling } from '../../sim/story';
import {
  type Outcome,
  outcomeOf,
  type Playable,
  type PlayOptions,
  runToOrigin,
  sweepsThroughout,
} from '../../sim/world';
import { type Alter, DirectStack } from './direct-stack';
import { type Wiring, wiringOf } from './wiring';

export interface DirectOptions extends Pick<PlayOptions, 'seed' | 'assumptions' | 'schedules'> {
  /** Runs before the story starts. */
  readonly prepare?: (account: Account) => void;
  readonly alter?: (account: Account, clock: Clock) => Alter;
}

const wirings = new Map<string, Wiring>();

/** Reading a template takes longer than a short scenario, so it is done once for each set of settings. */
async function wiringFor(settings: Playable['settings']): Promise<Wiring> {
  const key = JSON.stringify(settings ?? {});
  const wiring = wirings.get(key) ?? wiringOf(await synthesize(settings), DEFAULT_LOCATION);
  wirings.set(key, wiring);
  return wiring;
}

/** Plays a scenario directly against the model. It takes a twentieth of the time that the synthesized stack does. */
export async function playDirectly(scenario: Playable, options: DirectOptions = {}): Promise<Outcome> {
  const { seed = 1, schedules = sweepsThroughout(scenario) } = options;
  const clock = new Clock(DEFAULT_START);
  const surroundings: Surroundings = {
    scheduler: clock,
    location: DEFAULT_LOCATION,
    random: new Random(seed, 'models').next,
    emit: (event) => stack.receive(event),
  };
  const account = new Account(surroundings, options.assumptions);
  const wiring = await wiringFor(scenario.settings);
  const stack = new DirectStack(
    clock,
    surroundings,
    wiring,
    { ...endpointsOf(account) },
    options.alter?.(account, clock),
  );
  if (schedules) stack.startSweeping();
  options.prepare?.(account);

  const origin = await runToOrigin(clock, (time) => clock.runUntil(time), new Telling(scenario.story, account));
  if (scenario.sweepsFrom) {
    await clock.runUntil(origin + millis(scenario.sweepsFrom));
    stack.startSweeping();
  }
  await clock.runUntil(origin + millis(scenario.lasts));
  const { outputs, deadLetters: queued, executions, calls } = stack;
  return {
    ...outcomeOf(account, origin, outputs.items),
    published: outputs.published,
    queued,
    executions,
    calls,
    violations: [],
  };
}
