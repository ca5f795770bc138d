/** With automatic rollback on, the time from a fault's onset until the good revision is full again. */

import { SECOND } from '../../lambda/core/time';
import type { Account } from '../../sim/ecs/account';
import { Random } from '../../sim/engine/random';
import { play } from '../../sim/world';
import { BAD, drawSetting, SETTINGS, storyOf, type Trouble } from '../faults/rollback/stories';
import type { Report } from './text';
import { median, share, span, table } from './text';

const RUNS_PER_FAULT = 5;

/** From the onset. What never happened is `Infinity`. */
interface Times {
  readonly paged: number;
  readonly updated: number;
  readonly full: number;
}

/** Full is every desired task healthy, on the image that ran before the deployment. */
function isBackToFull({ services: [service] }: Account): boolean {
  if (!service) return false;
  const { target, revisions, desired } = service;
  return (
    target !== revisions[0] && target.imageDigest === revisions[0]?.imageDigest && target.healthy.length >= desired
  );
}

async function measure(trouble: Trouble, seed: number): Promise<Times> {
  const setting = drawSetting(new Random(seed, trouble.name));
  let [updatedAt, fullAt] = [Infinity, Infinity];
  const poll = (account: Account): void => {
    updatedAt = account.writes.find(({ operation }) => operation === 'UpdateService')?.at ?? Infinity;
    if (isBackToFull(account)) fullAt = account.context.now();
    else account.context.after(SECOND, () => poll(account));
  };
  const { origin, published } = await play(
    { settings: SETTINGS, story: storyOf(trouble, setting), lasts: '14m' },
    { seed, schedules: false, prepare: poll },
  );
  const onset = origin + setting.onsetSeconds * SECOND;
  return { paged: (published[0]?.at ?? Infinity) - onset, updated: updatedAt - onset, full: fullAt - onset };
}

export async function recovery(firstSeed: number): Promise<Report> {
  const rows: string[][] = [];
  let isRight = true;
  for (const trouble of BAD) {
    const runs: Times[] = [];
    for (let index = 0; index < RUNS_PER_FAULT; index += 1) runs.push(await measure(trouble, firstSeed + index));
    const recovered = runs.filter(({ full }) => full < Infinity);
    const medians = (['paged', 'updated', 'full'] as const).map((time) => span(median(runs.map((run) => run[time]))));
    rows.push([trouble.name, share(recovered, runs), ...medians, span(Math.max(...runs.map(({ full }) => full)))]);
    isRight &&= recovered.length === runs.length;
  }
  return { text: table(['Fault', 'Undone', 'Page', '`UpdateService`', 'Full again', 'Worst'], rows), isRight };
}
