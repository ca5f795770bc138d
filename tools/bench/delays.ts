/** The benchmark's part that times alerts, on faults played directly to the stack's rules. */

import { millis } from '../../sim/duration';
import { collectJobs } from '../batch';
import { playDirectly } from '../direct/play';
import { playToAlternatives } from './alternatives';
import { TIMED_GROUPS, type TimedGroup, timedTimeline } from './random/timed-faults';
import { dueAtOf } from './score';
import { REACTS_WITHIN, within } from './targets';
import { type Figure, figureTable, median, type Report, share, span } from './text';

const MEDIAN_TARGETS = { heavy: millis('3m30s'), traffic: millis('4m30s'), logs: millis('3m') };

interface Job {
  readonly group: TimedGroup;
  readonly seed: number;
}

/** A delay is absent where no alert came. */
interface Timed extends Job {
  readonly summary: string;
  readonly watchdog?: number;
  /** Also absent where it had fired before the onset, since it then tells nothing of the fault. */
  readonly alarm?: number;
}

export async function runJob(job: Job): Promise<Timed> {
  const timeline = timedTimeline(job.group, job.seed);
  const { problem, summary, needsSweep = false } = timeline;
  const { published, origin } = await playDirectly(timeline, { schedules: needsSweep });
  const { truth, expressAlarm } = await playToAlternatives(timeline);
  const onset = problem.onset ?? truth.startedAt;
  const alert = published.find(
    ({ at, attributes: { kind, state, severity } }) =>
      kind === problem.kind && state === 'open' && severity !== 'info' && at - origin >= onset,
  );
  const [fired] = expressAlarm.pages;
  return {
    ...job,
    summary,
    watchdog: alert && Math.max(0, alert.at - origin - (dueAtOf(problem, truth) ?? onset)),
    alarm: fired && fired.at >= onset ? fired.at - onset : undefined,
  };
}

const delaysOf = (all: readonly Timed[]): number[] => all.map(({ watchdog }) => watchdog ?? Number.POSITIVE_INFINITY);

function medianFigure(name: string, target: number, all: readonly Timed[]): Figure {
  const delays = delaysOf(all);
  const caught = delays.filter(Number.isFinite);
  return {
    name,
    target: `median ${span(target)}`,
    measured: `median ${span(median(delays))}, worst ${span(Math.max(...delays))}; ${share(caught, delays)} caught`,
    met: median(delays) <= target && caught.length === delays.length,
  };
}

function besideTheAlarm(all: readonly Timed[]): Figure {
  const fired = all.filter(({ alarm }) => alarm !== undefined);
  const [ours, theirs] = [median(delaysOf(fired)), median(fired.flatMap(({ alarm }) => alarm ?? []))];
  const name = `The same, on the ${share(fired, all)} that the Express alarm caught`;
  const target = 'no later than the alarm';
  if (fired.length === 0) return { name, measured: 'none to compare' };
  return { name, target, measured: `median ${span(ours)}; the alarm ${span(theirs)}`, met: ours <= theirs };
}

function figuresOf(all: readonly Timed[]): Figure[] {
  const of = (group: TimedGroup): Timed[] => all.filter((each) => each.group === group);
  const { heavy, traffic, logs } = MEDIAN_TARGETS;
  return [
    medianFigure('From the first failing request to the alert, with 25% or more failing', heavy, of('heavy')),
    besideTheAlarm(of('heavy')),
    medianFigure('From the onset of any traffic fault to the alert', traffic, of('traffic')),
    medianFigure('From the first line of a recurring new error to the alert', logs, of('logs')),
    within(
      'From a failure or an alarm to the alert, with the completed event late and success a minute old',
      REACTS_WITHIN,
      delaysOf(of('late')),
    ),
  ];
}

/** Plays each seed once for each group of faults. A shortfall is a fault with no alert, or a seed that could not be played. */
export async function delays(seeds: readonly number[], workers: number): Promise<Report> {
  const jobs = TIMED_GROUPS.flatMap((group) => seeds.map((seed): Job => ({ group, seed })));
  const { results, errors } = await collectJobs<Job, Timed>(jobs, { file: __filename, workers });
  const missed = results.filter(({ watchdog }) => watchdog === undefined);
  const shortfalls = [
    ...missed.map(({ seed, group, summary }) => `Seed ${seed}, ${group}: missed. ${summary}`),
    ...errors,
  ];
  return { text: [figureTable(figuresOf(results)), ...shortfalls].join('\n\n'), isRight: shortfalls.length === 0 };
}
