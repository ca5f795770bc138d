/** How a watch's record reads in a terminal. */

import { SECOND } from '../lambda/core/time';
import type { WatchRecord } from '../lambda/core/watch';
import { lasting, shortName } from '../lambda/core/words';
import { type Cell, colors } from './output';

export function resultCell({ result, early, rolloutStatus }: WatchRecord): Cell {
  if (result === 'succeeded') return early ? 'early' : 'succeeded';
  return result ? [result, colors.red] : rolloutStatus?.toLowerCase();
}

export function outcomeCell({ outcome }: WatchRecord): Cell {
  if (!outcome) return ['open', colors.yellow];
  return outcome === 'converged' ? [outcome, colors.green] : outcome === 'expired' ? [outcome, colors.red] : outcome;
}

export function unprotectedCell({ unprotectedSeconds }: WatchRecord): string | undefined {
  return unprotectedSeconds === undefined
    ? undefined
    : unprotectedSeconds === 0
      ? 'none'
      : lasting(unprotectedSeconds * SECOND);
}

/** Short, and enough for `show` to find the watch. */
export function idCell({ watchId }: WatchRecord): string {
  return watchId.startsWith('arn:') ? shortName(watchId) : watchId;
}
