import { Reader } from '../aws/reader';
import { isOverdue, type LoopState } from '../core/loop-state';
import { SWEEP_TIMEOUT_SECONDS } from '../core/names';
import { type Subject, subjectKey } from '../core/subject';
import {
  hasLookedSince,
  isStartDue,
  isStuck,
  type Start,
  type SweepProgress,
  startsToKeep,
  withStart,
} from '../core/sweep-progress';
import { MINUTE, SECOND } from '../core/time';
import { isFollowed, type SubjectState, sweepTrigger } from '../core/watch';
import type { Runtime } from './runtime';
import { logger } from './telemetry';

/** All that the sweep needs from outside. */
export interface SweepRuntime extends Pick<Runtime, 'port' | 'settings' | 'arnPrefix' | 'states' | 'startLoop'> {
  readonly progress: {
    load(): Promise<SweepProgress | undefined>;
    save(progress: SweepProgress): Promise<void>;
  };
  readonly live: {
    loopsDueBefore(time: number): Promise<Subject[]>;
    countOpenWatches(): Promise<number>;
  };
}

/** One cluster's turn at being swept. */
export interface Turn {
  /** Does one piece of the work. If it fails, that is logged and counted, and the sweep goes on. */
  isolated(what: string, work: () => Promise<void>): Promise<void>;
  isOver(): boolean;
}

/** A call that hangs takes about 20 seconds to fail. This leaves time for one to start a loop and one to save. */
const READS_END_AFTER = (SWEEP_TIMEOUT_SECONDS - 40) * SECOND;
/** Leaves time for the work that is under way. */
const WORK_BEGINS_WITHIN = READS_END_AFTER - 30 * SECOND;
/** In each of ECS's rate limits. The rest of the watchdog's share is for the loops. */
const CALLS_A_SECOND = 8;

const SOON = 5 * MINUTE;

/** A loop that is about to check finds any change by itself, and a restart would cost it its time slot. */
function looksSoon({ owner, dueAt = 0, firstLookDueSince, state }: LoopState, now: number): boolean {
  const awaitsLook = state.triggers.length > 0 || firstLookDueSince !== undefined;
  return owner !== undefined && (awaitsLook || (isFollowed(state) && dueAt <= now + SOON));
}

/** One run of the sweep: its time, its failures, and the loops that it starts. */
export class SweepRun {
  readonly reader: Reader;
  readonly failures: string[] = [];
  /** The subjects that have been started several times for the same reason. */
  readonly stuck: string[] = [];
  readonly startedAt: number;
  #starts = new Map<string, Start>();
  /** The subjects for which this run has already decided whether to start a loop. */
  readonly #decided = new Set<string>();

  constructor(readonly runtime: SweepRuntime) {
    const { port, arnPrefix } = runtime;
    this.startedAt = port.now();
    const deadline = this.startedAt + READS_END_AFTER;
    this.reader = new Reader(port, { deadline, callsASecond: CALLS_A_SECOND, arnPrefix });
  }

  get starts(): Record<string, Start> {
    return Object.fromEntries(startsToKeep(this.#starts, this.now(), this.runtime.settings.sweepEvery));
  }

  recallStarts(starts: SweepProgress['starts'] = {}): void {
    this.#starts = new Map(startsToKeep(Object.entries(starts), this.now(), this.runtime.settings.sweepEvery));
  }

  now(): number {
    return this.runtime.port.now();
  }

  /** The state as a loop would have it if this run started one, so that both look equally far back. */
  withTrigger<State extends Pick<SubjectState, 'triggers'>>(state: State): State {
    const trigger = sweepTrigger(this.now(), this.runtime.settings.sweepEvery);
    return { ...state, triggers: [...state.triggers, trigger] };
  }

  isOutOfTime(): boolean {
    return this.now() > this.startedAt + WORK_BEGINS_WITHIN;
  }

  /** Tells whether the work succeeded. A failure is logged and counted. */
  async isolated(what: string, work: () => Promise<void>): Promise<boolean> {
    try {
      await work();
      return true;
    } catch (error) {
      this.failures.push(what);
      logger.error('Could not be swept', { subject: what, error });
      return false;
    }
  }

  /** Restarts the loop if it has died. True if a loop is about to look at the subject, so that the sweep need not ask ECS. */
  async leaveToLoop(loop: LoopState): Promise<boolean> {
    if (!isOverdue(loop, this.now())) return looksSoon(loop, this.now());
    const key = subjectKey(loop.state.subject);
    const last = this.#starts.get(key);
    if (last && hasLookedSince(loop, last.lastAt)) this.#starts.delete(key);
    await this.start(loop.state.subject, 'overdue');
    return true;
  }

  /** Starts the subject's loop. Repeated starts for the same `reason` back off. */
  async start(subject: Subject, reason: string): Promise<void> {
    const key = subjectKey(subject);
    if (this.#decided.has(key)) return;
    this.#decided.add(key);
    const last = this.#starts.get(key);
    const earlier = last?.reason === reason ? last : undefined;
    if (earlier) this.#starts.set(key, { ...earlier, wantedAt: this.now() });
    if (earlier && isStuck(earlier)) {
      this.stuck.push(key);
      logger.error('Its starts lead to nothing, and are being spaced out', { subject: key, starts: earlier.count });
    }
    if (earlier && !isStartDue(earlier, this.now())) return;
    logger.info('Starting a loop', { subject: key, reason });
    const start = withStart(earlier, reason, this.now());
    await this.runtime.startLoop(subject);
    this.#starts.set(key, start);
  }
}
