import { millis } from './duration';
import { Account } from './ecs/account';
import { endpointsOf } from './ecs/api';
import type { Assumptions } from './ecs/assumptions';
import type { Engine, Execution, Json, PublishedMessage, QueueMessage, Violation } from './engine';
import { startEngine, synthesize } from './engine';
import type { Scenario } from './scenarios/scenario';
import { Telling } from './story';

export interface PlayOptions {
  readonly seed?: number;
  readonly assumptions?: Partial<Assumptions>;
  /** Runs before the story starts, to add faults or bystanders. */
  readonly prepare?: (account: Account, engine: Engine) => void;
}

/** What a scenario left behind. */
export interface Playback {
  /** T. */
  readonly origin: number;
  /** What the model knows of each deployment that ended from T on, but for those that a newer one replaced. */
  readonly endings: readonly { readonly at: number; readonly deploymentId: string }[];
  readonly published: readonly PublishedMessage[];
  /** Oldest first. */
  readonly watches: readonly Json[];
  readonly timeline: readonly Json[];
  readonly queued: readonly QueueMessage[];
  readonly executions: readonly Readonly<Execution>[];
  readonly violations: readonly Violation[];
}

const STEP = millis('1m');
const LONGEST_PROLOGUE = millis('1d');

async function runToOrigin(engine: Engine, telling: Telling): Promise<number> {
  const { scheduler } = engine.surroundings;
  const limit = scheduler.now() + LONGEST_PROLOGUE;
  while (telling.origin === undefined) {
    if (scheduler.now() > limit) throw new Error('No deployment of the story ended within a day');
    await engine.runUntil(scheduler.now() + STEP);
  }
  return telling.origin;
}

function itemsOf(table: Json[], type: string, order: string): Json[] {
  return table.filter((item) => item.type === type).sort((a, b) => (String(a[order]) < String(b[order]) ? -1 : 1));
}

/** Plays a scenario through the synthesized stack. */
export async function play(scenario: Scenario, options: PlayOptions = {}): Promise<Playback> {
  const assembly = await synthesize(scenario.settings);
  const engine = await startEngine({ assembly, seed: options.seed, schedules: false });
  try {
    const account = new Account(engine.surroundings, options.assumptions);
    const { ecs, cloudwatch } = endpointsOf(account);
    engine.register('ecs', ecs);
    engine.register('cloudwatch', cloudwatch);
    options.prepare?.(account, engine);
    const origin = await runToOrigin(engine, new Telling(scenario.story, account));
    await engine.runUntil(origin + millis(scenario.lasts));
    const table = await engine.scanTable();
    const endings = account.deployments.flatMap(({ endedAt: at, replaced, destination }) =>
      at === undefined || at < origin || replaced ? [] : [{ at, deploymentId: destination.deploymentId }],
    );
    return {
      origin,
      endings: endings.sort((a, b) => a.at - b.at),
      published: engine.published,
      watches: itemsOf(table, 'watch', 'completedAt'),
      timeline: itemsOf(table, 'timeline', 'sk'),
      queued: engine.queueMessages(),
      executions: engine.executions.map((execution) => ({ ...execution })),
      violations: engine.violations,
    };
  } finally {
    await engine.stop();
  }
}
