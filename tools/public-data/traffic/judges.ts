/** Three ways to decide whether a deployment's traffic deserves a page. */

import { play, type Series } from '../../../cli/backtest/play';
import { HOUR, MINUTE } from '../../../lambda/core/time';
import { PATIENCE } from '../../../lambda/signals/metric/schedule';
import { TRAFFIC_METRIC } from '../../../lambda/signals/traffic';
import type { Entrance } from '../../../lambda/signals/traffic/entrances';
import type { TrafficMinute } from '../../../lambda/signals/traffic/minutes';
import { sum } from '../../../lambda/signals/traffic/minutes';
import type { Flags } from '../score';

export const WATCHDOG = 'Watchdog';
export const POINT = 5 * MINUTE;

export interface Point {
  readonly requests: number;
  readonly failingShare: number;
  readonly meanMs: number;
  readonly p90Ms: number;
}

/** The first point of `after` begins at success. */
export interface Deployment {
  readonly name: string;
  readonly past: readonly Point[];
  readonly after: readonly Point[];
}

const SUCCESS = Date.UTC(2026, 0, 5);
const SOAK = 10;
const MINUTES_PER_POINT = POINT / MINUTE;

function spread(points: readonly Point[], from: number): TrafficMinute[] {
  return points.flatMap(({ requests: total, failingShare, meanMs, p90Ms }, index) =>
    Array.from({ length: MINUTES_PER_POINT }, (_, minute) => {
      const requests = total / MINUTES_PER_POINT;
      const at = from + index * POINT + minute * MINUTE;
      return {
        at,
        requests,
        errors: requests * failingShare,
        rejections: 0,
        unanswered: 0,
        balancerErrors: 0,
        meanMs,
        p90Ms,
      };
    }),
  );
}

/** As `backtest` would play it. */
function watchdog({ past, after }: Deployment): boolean {
  const series = [...spread(past, SUCCESS - past.length * POINT), ...spread(after, SUCCESS)];
  const traffic: Series<Entrance, TrafficMinute> = {
    partsOf: ({ entrances }) => entrances,
    minutesOf: (_, from, to) => series.filter(({ at }) => at >= from && at < to),
  };
  const entrances = [{ groups: [], pastGroups: [] }];
  const deployment = { startedAt: SUCCESS, succeededAt: SUCCESS, scaledToZero: false, entrances };
  const [played] = play(TRAFFIC_METRIC, traffic, [deployment], SOAK * MINUTE, SUCCESS + SOAK * MINUTE + PATIENCE);
  return played?.alert !== undefined;
}

/** Errors over 1% in 2 of 3 one-minute points, within the soak. */
function fixedAlarm({ after }: Deployment): boolean {
  const isOver = spread(after, SUCCESS)
    .slice(0, SOAK)
    .map(({ errors, requests }) => errors > requests / 100);
  return isOver.some((_, end) => isOver.slice(Math.max(0, end - 2), end + 1).filter(Boolean).length >= 2);
}

/** On the points as they were recorded, since five equal minutes would count one observation five times. */
function mannWhitney({ past, after }: Deployment): boolean {
  const before = past.slice(-HOUR / POINT);
  return (['failingShare', 'meanMs', 'p90Ms'] as const).some((name) =>
    ranksHigher(
      before.map((point) => point[name]),
      after.map((point) => point[name]),
    ),
  );
}

export function judgeTraffic(deployment: Deployment): Flags {
  return {
    [WATCHDOG]: watchdog(deployment),
    'Fixed alarm': fixedAlarm(deployment),
    'Mann-Whitney alone': mannWhitney(deployment),
  };
}

/** The normal deviate that 5% of chance results exceed. */
const ONE_SIDED_5_PERCENT = 1.645;

/** Whether `after` ranks above `before` at p < 0.05, by the normal approximation with corrections for ties and continuity. */
function ranksHigher(before: readonly number[], after: readonly number[]): boolean {
  const all = [...before, ...after];
  const wins = sum(after.flatMap((a) => before.map((b) => (Math.sign(a - b) + 1) / 2)));
  const ties = sum(
    [...new Set(all)].map((value) => all.filter((each) => each === value).length).map((n) => n ** 3 - n),
  );
  const pairs = before.length * after.length;
  const variance = (pairs / 12) * (all.length + 1 - ties / (all.length * (all.length - 1)));
  return variance > 0 && (wins - pairs / 2 - 0.5) / Math.sqrt(variance) > ONE_SIDED_5_PERCENT;
}
