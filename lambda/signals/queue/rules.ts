/** How a worker handled its queue when it was well, and the ways in which it can do worse. */

import * as z from 'zod/mini';
import { maybe, maybeNumber, number } from '../../core/schema';
import { HOUR, MINUTE } from '../../core/time';
import { excusedLevel } from '../metric/levels';
import { dayBefore, type Measure, type Past, type Rule } from '../metric/measure';
import { runsOf } from '../metric/runs';
import { idleQueue, QueueFigures, type QueueMinute, queueFiguresOf, total } from './minutes';

const RUN_MINUTES = 5;
const FEWEST_DEAD_LETTERS = 10;
const DEAD_LETTER_TIMES = 5;
const FEWEST_RECEIVES = 10;
/** Fewer deletes than this in a day are no past. */
const FEWEST_DELETES = 5;
/** Below this part of their normal share, deletes prove nothing. */
const NEARLY_NORMAL = 0.8;

export const QueueBaseline = z.object({
  before: maybe(QueueFigures),
  /** Deletes for each receive. Absent with no past. */
  share: maybeNumber,
  /** Deletes in a minute while messages waited. Absent unless there were some in every 5 such minutes. */
  pace: maybeNumber,
  /** Deletes in a minute, in the busiest tenth of the day. Batches and bursts that come all day are no rise in its work. */
  busiest: maybeNumber,
  /** How long a received message is normally in flight. */
  jobMinutes: maybeNumber,
  /** How long the worker may normally go without deleting what it has received. */
  patientMinutes: number,
  deadPerMinute: number,
});
export type QueueBaseline = z.infer<typeof QueueBaseline>;

type Minutes = readonly QueueMinute[];

function stretchesIn(day: Minutes): Minutes[] {
  return day.slice(RUN_MINUTES - 1).map((_, start) => day.slice(start, start + RUN_MINUTES));
}

function baselineOf(series: Minutes, past: Past): QueueBaseline {
  const whole = dayBefore(series, past, idleQueue);
  // A pause that is still going on may be trouble, and does not show a habit.
  const day = whole.slice(0, whole.findLastIndex(({ deleted, waiting }) => deleted > 0 || waiting === 0) + 1);
  const [deleted, stretches] = [total(day, 'deleted'), stretchesIn(day)];
  const deadLevels = stretches.map((each) => ({ at: each[0]?.at ?? 0, value: total(each, 'dead') / RUN_MINUTES }));
  const deadPerMinute = Math.max(excusedLevel(deadLevels, 0, past), total(day, 'dead') / (day.length || 1));
  if (deleted < FEWEST_DELETES) return { patientMinutes: RUN_MINUTES, deadPerMinute };
  const share = Math.min(1, deleted / (total(day, 'received') || 1));
  const waited = day.filter(({ waiting }) => waiting > 0);
  const busy = total(waited, 'deleted') > 0 ? waited : day.filter((minute) => minute.deleted > 0);
  const hadPause = stretches.some((each) => each.every(({ waiting }) => waiting > 0) && total(each, 'deleted') === 0);
  // New tasks all begin their first job together, so none is done for as long as a job takes. Little's law gives that.
  const jobMinutes = total(day, 'inFlight') / (total(day, 'received') || Infinity);
  const usualRuns = runsOf(day, failingRule({ share, patientMinutes: 0, deadPerMinute })).map((run) => ({
    at: run[0]?.at ?? 0,
    value: run.length,
  }));
  return {
    before: queueFiguresOf(day.slice(-HOUR / MINUTE)),
    share,
    pace: hadPause ? undefined : total(busy, 'deleted') / busy.length,
    busiest: stretches.map((each) => total(each, 'deleted') / RUN_MINUTES).sort((a, b) => b - a)[
      Math.floor(stretches.length / 10)
    ],
    jobMinutes,
    patientMinutes: Math.ceil(Math.max(RUN_MINUTES, 2 * jobMinutes, 1.5 * excusedLevel(usualRuns, 0, past))),
    deadPerMinute,
  };
}

/** A worker that still takes messages is failing them, and has not stalled. */
function isStalled({ waiting, received, deleted }: QueueMinute, { pace = 0 }: QueueBaseline): boolean {
  const done = Math.max(received, deleted);
  return waiting > 0 && done < Math.min(pace, waiting + done) / 10;
}

function isFailing(minute: QueueMinute, baseline: QueueBaseline): boolean {
  return minute.deleted < (minute.received * (baseline.share ?? 0)) / 2 && !isStalled(minute, baseline);
}

/** When producers stop, the messages that would fail under any revision keep coming back, with no others beside them. */
function areLeftovers(run: Minutes, { before, share = 1 }: QueueBaseline): boolean {
  const usualFailures = (before?.received ?? 0) * (1 - share) * run.length;
  return total(run, 'sent') === 0 && total(run, 'received') <= 2 * usualFailures;
}

function ruleFor(cause: string, minutes: number): Omit<Rule<QueueMinute>, 'isBad'> {
  // A run that cannot be confirmed soon must not keep the guard window open.
  const isSuspect = (run: Minutes): boolean => run.length > 1 && minutes <= 2 * RUN_MINUTES;
  // Trouble from before the deployment gets the same time again under the new tasks.
  const isEnough = (_: Minutes, unexcused: Minutes): boolean => unexcused.length >= minutes;
  return { cause, minutes, warmUpExcuses: 'never', isSuspect, isEnough, grade: () => ({ severity: 'critical' }) };
}

function failingRule(baseline: QueueBaseline): Rule<QueueMinute> {
  return {
    ...ruleFor('queue-failing', baseline.patientMinutes),
    tells: (minute) => minute.received + minute.deleted > 0 && !isStalled(minute, baseline),
    isBad: (minute) => isFailing(minute, baseline),
    isEnough: (_, run) =>
      run.length >= baseline.patientMinutes &&
      total(run, 'received') >= FEWEST_RECEIVES &&
      !areLeftovers(run, baseline),
    isNormal: (recent) => total(recent, 'deleted') >= (total(recent, 'received') * (baseline.share ?? 0)) / 2,
  };
}

function deadLetterRule({ deadPerMinute }: QueueBaseline): Rule<QueueMinute> {
  return {
    ...ruleFor('queue-failing', RUN_MINUTES),
    isBad: ({ dead, deadBefore }) => dead + deadBefore >= 2 * Math.max(1, DEAD_LETTER_TIMES * deadPerMinute),
    isEnough(_, run) {
      // Dead letters lag their failures, so those that no failed receive explains are an earlier revision's.
      const [dead, failed] = [total(run, 'dead'), total(run, 'received') - total(run, 'deleted')];
      return run.length >= RUN_MINUTES && dead >= FEWEST_DEAD_LETTERS && failed >= dead / 2;
    },
    grade: () => ({ severity: 'critical', details: ['dead-letters'] }),
  };
}

function stalledRule(baseline: QueueBaseline): Rule<QueueMinute> {
  return {
    ...ruleFor('queue-stalled', baseline.patientMinutes),
    tells: (minute) => !isFailing(minute, baseline),
    isBad: (minute) => isStalled(minute, baseline),
  };
}

/** Messages in flight may yet be deleted, unless they have been so for twice a job's length: failed ones stay in flight too. */
function deletesTooFew(minutes: Minutes, { share = 1, jobMinutes = Infinity }: QueueBaseline): boolean {
  const recent = total(minutes.slice(-Math.ceil(2 * jobMinutes)), 'received') * Math.min(1, 2 * jobMinutes);
  const settled = total(minutes, 'received') - Math.min(minutes.at(-1)?.inFlight ?? 0, recent);
  return total(minutes, 'deleted') < Math.floor(NEARLY_NORMAL * share * settled) - 1;
}

/** It has had messages for half of its patience since its last delete. Those that wait count only if it never pauses. */
function hasStoppedDeleting(minutes: Minutes, { pace, patientMinutes }: QueueBaseline): boolean {
  const since = minutes.slice(minutes.findLastIndex(({ deleted }) => deleted > 0) + 1);
  return (
    since.filter(({ received, inFlight, waiting }) => received + inFlight + (pace ? waiting : 0) > 0).length >
    patientMinutes / 2
  );
}

function fallsBehind(minutes: Minutes, { pace, before }: QueueBaseline): boolean {
  const deleted = total(minutes, 'deleted');
  const growth = (minutes.at(-1)?.waiting ?? 0) - (minutes[0]?.waiting ?? 0);
  const isSlower = deleted < NEARLY_NORMAL * (before?.deleted ?? 0) * minutes.length;
  return !!pace && isSlower && growth > Math.max(FEWEST_DELETES, (1 - NEARLY_NORMAL) * deleted);
}

/** Signs of trouble that are too weak, or too short, for an alert. */
function doubtOf(minutes: Minutes, baseline: QueueBaseline): string | undefined {
  const [deleted, received, dead] = [
    total(minutes, 'deleted'),
    total(minutes, 'received'),
    Math.round(total(minutes, 'dead')),
  ];
  if (deletesTooFew(minutes, baseline))
    return `It deleted only ${deleted} of the ${received} messages that it received.`;
  if (dead > Math.max(deleted / 20, DEAD_LETTER_TIMES * baseline.deadPerMinute * minutes.length, 1))
    return `${dead} of its messages became dead letters.`;
  if (fallsBehind(minutes, baseline)) return 'It deleted fewer messages than before, and its backlog grew.';
  return hasStoppedDeleting(minutes, baseline)
    ? 'It had messages at the end of its guard window, and deleted none.'
    : undefined;
}

export const QUEUE: Measure<QueueMinute, QueueBaseline, QueueFigures> = {
  idle: idleQueue,
  volumeOf: (minutes) =>
    minutes.filter(({ received, deleted, waiting, inFlight }) => received + deleted + waiting + inFlight > 0).length,
  leastVolume: 1,
  baselineOf,
  rulesOf: (baseline) => [failingRule(baseline), deadLetterRule(baseline), stalledRule(baseline)],
  workOf: (minutes) => total(minutes, 'deleted'),
  keepsUp: (minutes, { share = 1 }) => total(minutes, 'deleted') >= NEARLY_NORMAL * share * total(minutes, 'received'),
  doubtOf,
  figuresOf: queueFiguresOf,
};
