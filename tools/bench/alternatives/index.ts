/** Plays a timeline to the alternatives, against the model alone. */

import type { Scheduler } from '../../../sim/contracts';
import { millis } from '../../../sim/duration';
import { Account } from '../../../sim/ecs/account';
import type { Service } from '../../../sim/ecs/service';
import { Clock } from '../../../sim/engine/clock';
import { Random } from '../../../sim/engine/random';
import { standalone } from '../../../sim/standalone';
import { Telling } from '../../../sim/story';
import { runToOrigin } from '../../../sim/world';
import type { Conduct, Timeline } from '../timeline';
import type { Alternative } from './alternative';
import { Forwarder, PlainLoop, WAITER_TIMEOUT_SECONDS, Waiter } from './ecs-watchers';
import { ExpressAlarm } from './express-alarm';

/** What the model knows, in milliseconds from T. */
export interface Truth {
  readonly startedAt: number;
  /** When a target first had all its tasks ready, from its deployment's success on. */
  readonly fullAt?: number;
  /** When each task that was not scaled in had stopped, from T on. */
  readonly lossesAt: readonly number[];
}

export interface ModelRun {
  readonly truth: Truth;
  readonly waiter: Conduct;
  readonly forwarder: Conduct;
  readonly plainLoop: Conduct;
  readonly expressAlarm: Conduct;
}

function isFull({ target, desired, spec, rollout, loadBalancing }: Service): boolean {
  const ready = target.running.filter(
    (task) => (!spec.healthCheck || task.health === 'HEALTHY') && (loadBalancing?.serves(task) ?? true),
  );
  return rollout?.deployment.status === 'SUCCESSFUL' && ready.length >= desired;
}

/** The waiter reads the global clock, timer and random numbers. */
async function onVirtualTime<T>(clock: Clock, random: Random, work: () => Promise<T>): Promise<T> {
  const real = { setTimeout, now: Date.now, random: Math.random };
  Object.assign(globalThis, { setTimeout: (action: () => void, delay: number) => clock.after(delay, action) });
  Date.now = () => clock.now();
  Math.random = random.next;
  try {
    return await work();
  } finally {
    globalThis.setTimeout = real.setTimeout;
    Date.now = real.now;
    Math.random = real.random;
  }
}

export function playToAlternatives({ name, story, lasts }: Timeline): Promise<ModelRun> {
  const base = standalone();
  const clock = new Clock(base.scheduler.now());
  const scheduler: Scheduler = {
    now: () => clock.now(),
    at: (time, action) =>
      clock.at(time, () => {
        action();
        look();
      }),
  };
  const account = new Account({ ...base, scheduler, emit: (event) => tell((each) => each.onEvent?.(event)) });
  const [waiter, forwarder, plainLoop] = [new Waiter(account), new Forwarder(account), new PlainLoop(account)];
  const expressAlarm = new ExpressAlarm(account, new Random(1, `${name} alarm`).between(0, 59) * 1000);
  const tell = (news: (each: Alternative) => void): void => [waiter, forwarder, plainLoop, expressAlarm].forEach(news);
  const seen = new WeakSet<object>();
  const isNew = (thing: object): boolean => !seen.has(thing) && Boolean(seen.add(thing));
  let startedAt: number | undefined;
  let fullAt: number | undefined;
  const losses: number[] = [];

  /** The model puts no task events on the bus, so stops are read from it after each of its steps. */
  function look(): void {
    for (const service of [...account.clusters.values()].flatMap(({ services }) => [...services.values()])) {
      if (service.rollout && isNew(service.rollout)) {
        startedAt ??= clock.now();
        tell((each) => each.onDeploymentStart?.(service));
      }
      for (const task of service.tasks) {
        if (task.phase !== 'stopped' || !isNew(task) || task.stopped?.reason.startsWith('Scaling activity')) continue;
        losses.push(clock.now());
        tell((each) => each.onTaskLost?.(task));
      }
      if (fullAt === undefined && isFull(service)) fullAt = clock.now();
    }
  }

  return onVirtualTime(clock, new Random(1, name), async () => {
    const origin = await runToOrigin(clock, (time) => clock.runUntil(time), new Telling(story, account));
    const conductOf = ({ pages, polls, dollars }: Alternative): Conduct => ({
      pages: pages.map((page) => ({ ...page, at: page.at - origin })),
      ecsCalls: polls,
      polls,
      dollars,
    });
    await clock.runUntil(origin + millis(lasts));
    const truth = {
      startedAt: (startedAt ?? origin) - origin,
      fullAt: fullAt && fullAt - origin,
      lossesAt: losses.filter((at) => at > origin).map((at) => at - origin),
    };
    const others = {
      forwarder: conductOf(forwarder),
      plainLoop: conductOf(plainLoop),
      expressAlarm: conductOf(expressAlarm),
    };
    // A waiter may outlast the timeline.
    await clock.runUntil(clock.now() + WAITER_TIMEOUT_SECONDS * 1000);
    return { truth, ...others, waiter: conductOf(waiter) };
  });
}
