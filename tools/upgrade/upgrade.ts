/** Plays the story once: on a release until the chosen moment, and on today's stack from then. */

import { millis } from '../../sim/duration';
import type { Engine } from '../../sim/engine';
import { inWorld } from '../../sim/world';
import { breaches } from './breaches';
import type { Moment } from './moments';
import type { Release } from './releases';
import { alertsNotOpen, countUnfinished, takeSnapshot, type Unfinished } from './snapshot';
import { arrangeStory, LASTS, SUBJECTS } from './story';

export interface Upgrade {
  readonly release: Release;
  readonly moment: Moment;
  readonly seed: number;
  readonly assemblies: { readonly from: string; readonly to: string };
}

export interface Verdict {
  readonly unfinished: Record<Unfinished, number>;
  readonly breaches: readonly string[];
}

/** Shorter than the way back of any reply, so the caller is still waiting for it. */
const STEP = 4;
const LONGEST_WAIT = millis('2m');

async function runIntoCall(engine: Engine, { by, call }: NonNullable<Moment['amid']>): Promise<void> {
  const { scheduler } = engine.surroundings;
  const limit = scheduler.now() + LONGEST_WAIT;
  while (scheduler.now() < limit) {
    const seen = engine.calls.length;
    await engine.runUntil(scheduler.now() + STEP);
    const made = engine.calls.slice(seen);
    if (made.some(({ caller, service, operation }) => caller.includes(by) && `${service}:${operation}` === call))
      return;
  }
  throw new Error(`The release's ${by} function did not call ${call}`);
}

export function runJob({ release, moment, seed, assemblies }: Upgrade): Promise<Verdict> {
  return inWorld({ assembly: assemblies.from, seed }, async ({ engine, account, outside }) => {
    const start = engine.surroundings.scheduler.now();
    const subjects = SUBJECTS.filter(({ fromFormat = 1 }) => fromFormat <= release.format);
    arrangeStory(subjects, account, engine, outside);

    await engine.runUntil(start + millis(moment.at));
    if (moment.amid) await runIntoCall(engine, moment.amid);
    const atUpgrade = await takeSnapshot(engine, outside.slack);
    await engine.update(assemblies.to, { codeLag: millis(moment.codeLag ?? '0s') });
    await engine.runUntil(start + millis(LASTS));

    const unfinished = countUnfinished(atUpgrade);
    const missing = [
      ...moment.leaves.filter((what) => unfinished[what] === 0),
      ...(moment.leaves.includes('open alert') ? alertsNotOpen(subjects, atUpgrade) : []),
    ].map((what) => `the release left no ${what}`);
    const end = await takeSnapshot(engine, outside.slack);
    return { unfinished, breaches: [...missing, ...breaches(subjects, end, atUpgrade)] };
  });
}
