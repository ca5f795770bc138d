/** Since when the target has been short, and its progress. */

import { clamp, latest } from '../time';
import type { Reading } from './levels';
import type { Task } from './observation';
import type { Levels, ServiceWatch } from './state';

/** Progress is more tasks than at any time since the shortfall began. */
export function noteShortfall(
  watch: ServiceWatch,
  reading: Reading,
  displaced: boolean,
  tasks: readonly Task[] | undefined,
  now: number,
): void {
  const { target } = watch;
  // The target filled between two readings, so this is another shortfall.
  const isNew = !displaced && reading.filledAt !== undefined;
  if (isNew) target.shortfall = undefined;
  // Readings that could not tell how many tasks were ready do not move the shortfall's start.
  const unbroken = !target.counts || (!displaced && !watch.alerts.raised.includes('stall'));
  const shortSinceSuccess = !isNew && !watch.adopted && target.firstFullAt === undefined && unbroken;
  const since = shortSinceSuccess ? watch.completedAt : becameShortAt(watch, reading, tasks, now);
  target.shortfall ??= {
    since,
    progressAt: since,
    best: shortSinceSuccess ? levelsAtSuccess(watch, reading) : levelsOf(reading),
  };

  const { shortfall } = target;
  const measure = displaced ? 'allRevisions' : reading.readyKnown ? 'ready' : 'running';
  if (reading[measure] > shortfall.best[measure]) {
    const gainedAt = measure === 'ready' ? reading.readyTimes.at(-1) : undefined;
    shortfall.progressAt = clamp(gainedAt ?? now, shortfall.progressAt, now);
  }
  const best = (of: keyof Levels): number => Math.max(shortfall.best[of], reading[of]);
  shortfall.best = {
    ready: reading.readyKnown ? best('ready') : shortfall.best.ready,
    running: best('running'),
    allRevisions: best('allRevisions'),
  };
}

function levelsOf({ ready, running, allRevisions }: Levels): Levels {
  return { ready, running, allRevisions };
}

/** ECS freezes only the running count. With a health check, what was ready at success is what the percentage asked for. */
function levelsAtSuccess({ deployment, target }: ServiceWatch, reading: Reading): Levels {
  const { running = 0, requested = reading.desired } = deployment.target ?? {};
  const demanded = Math.ceil((requested * (deployment.criteria?.healthyPercent ?? 100)) / 100);
  return {
    ready: target.healthChecked === false ? running : Math.min(demanded, running || demanded),
    running,
    allRevisions: running,
  };
}

function becameShortAt(
  { target, completedAt, adopted }: ServiceWatch,
  { desired, desiredBefore }: Reading,
  tasks: readonly Task[] | undefined,
  now: number,
): number {
  if (adopted || desired > desiredBefore) return now;
  const lastLossAt = latest((tasks ?? []).map(({ stoppingAt }) => stoppingAt));
  return lastLossAt !== undefined && lastLossAt >= (target.counts?.at ?? completedAt) ? Math.min(lastLossAt, now) : now;
}
