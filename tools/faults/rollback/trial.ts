import '../../direct/quiet';
import { subjectKey } from '../../../lambda/core/subject';
import { check } from '../../../lambda/loop/check';
import { started } from '../../../lambda/loop/payload';
import type { Runtime } from '../../../lambda/loop/runtime';
import type { Account } from '../../../sim/ecs/account';
import type { Clock } from '../../../sim/engine/clock';
import { playDirectly } from '../../direct/play';
import { type Call, FaultyFunction } from './faulty-function';
import type { Plan } from './plan';
import { SETTINGS, type Stage, SUBJECT, storyOf } from './stories';

/** What happened under one plan. */
export interface Trial {
  readonly plan: Plan;
  readonly calls: readonly Call[];
  /** When ECS took each `UpdateService`. */
  readonly updates: readonly number[];
  readonly alerts: readonly { readonly at: number; readonly kind: string; readonly text: string }[];
  readonly requestedAt?: number;
  readonly fixedAt?: number;
}

/** Starts the plan's rival once, just before the commit that holds a request. */
function racing(runtime: Runtime, clock: Clock, { race }: Plan): Runtime['states'] {
  const { states } = runtime;
  let hasRaced = false;
  return {
    load: states.load.bind(states),
    loadMany: states.loadMany.bind(states),
    update: states.update.bind(states),
    async save(loop) {
      if (race && !hasRaced && loop.rollback?.pending) {
        hasRaced = true;
        const repeat = { loop: started(subjectKey(SUBJECT)), executionId: loop.owner ?? '', stateMachineArn: '' };
        const rival = race.rival === 'new execution' ? runtime.startLoop(SUBJECT) : check(runtime, repeat);
        rival.catch((error: unknown) => clock.hold(Promise.reject(error)));
        await clock.sleep(race.commitTakes);
      }
      return states.save(loop);
    },
  };
}

export async function runTrial(plan: Plan): Promise<Trial> {
  const { seed, trouble, deliveries, callFaults, fix, readLag } = plan;
  const seen: { requestedAt?: number; fixedAt?: number } = {};
  // The player sets it before the story starts.
  let world!: { account: Account; clock: Clock; faulty: FaultyFunction; runtime: Runtime };
  let stage: Stage | undefined;

  const deployFix = (moment: 'onset' | number): void => {
    if (fix?.after !== moment) return;
    world.clock.after(fix.delay, () => {
      seen.fixedAt = world.clock.now();
      stage?.service.deploy().onEnd(() => {
        stage?.traffic?.recover();
        stage?.alarm.clear();
      });
    });
  };
  const begin = (given: Stage): void => {
    stage = given;
    const { account, clock, faulty, runtime } = world;
    if (readLag > 0) account.lagReads(`${readLag}ms`);
    trouble.begin(stage);
    deployFix('onset');
    // A stray message and a second execution come whether or not the loop asks for anything.
    if (plan.race) {
      clock.after(20_000, () => void runtime.startLoop(SUBJECT));
      faulty.deliverAfter(21_000);
    }
  };
  const story = storyOf({ ...trouble, begin }, plan);
  const { published } = await playDirectly(
    { settings: SETTINGS, story, lasts: `${plan.onsetSeconds + (trouble.isInTraffic ? 660 : 420)}s` },
    {
      seed,
      schedules: false,
      alter: (account, clock) => (runtime) => {
        const faulty = new FaultyFunction(runtime, clock, callFaults, deployFix);
        const requestRollback = async (): Promise<void> => {
          seen.requestedAt ??= clock.now();
          for (const delay of deliveries) faulty.deliverAfter(delay);
        };
        world = { account, clock, faulty, runtime };
        return { requestRollback, states: racing({ ...runtime, requestRollback }, clock, plan) };
      },
    },
  );
  return {
    plan,
    ...seen,
    calls: world.faulty.calls,
    updates: world.account.writes.filter(({ operation }) => operation === 'UpdateService').map(({ at }) => at),
    alerts: published
      .filter(({ attributes }) => attributes.state !== 'resolved')
      .map(({ at, attributes, message }) => ({ at, kind: String(attributes.kind), text: message })),
  };
}
