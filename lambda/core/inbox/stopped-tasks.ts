/** Decides whether a stopped task's event is counted, and whether it brings a look forward. */

import { isOpen } from '../../alerts/alert';
import type { TaskFailure } from '../../alerts/causes';
import { describeStop, faultOf, type Stop } from '../../alerts/explain';
import { isCleanExit, mayBeCleanExit } from '../../service/counts/clean-exits';
import { exitsCleanly, reportedFailures } from '../../service/counts/failures';
import { currentOf, newestOf } from '../../service/phase';
import { asServiceState } from '../../service/state';
import { TASKS_FAILING } from '../../signals/failures/alerts';
import { failuresThatAlert } from '../../signals/failures/follow-up';
import { type JudgeSettings, policyOf } from '../policy';
import type { SubjectState } from '../watch';
import { concernsStoppedTask } from './concerns';
import type { NewNote } from './inbox';
import { type CountedStop, countStop, type StopCounts, shortTaskId, tallyFailure } from './stop-counts';

/** A task that ECS is stopping, or has stopped. */
export interface StoppedTask extends Omit<CountedStop, 'how'> {
  readonly stop: Stop;
  /** It is `STOPPED`, so its exit codes are known. */
  readonly hasStopped: boolean;
}

/** A task that failed or exited by itself, as opposed to one that ECS or a person stopped. */
interface OwnStop extends CountedStop {
  /** Failures under an open alert are not what is normal for the service. */
  readonly isUnderAlert: boolean;
  /** Present where a watch or a follow-up counts it. */
  readonly failure?: TaskFailure;
}

/** What is known of the deployment whose revision started the task. */
interface DeploymentFacts {
  readonly isFollowed: boolean;
  readonly excusesCleanExits?: boolean;
  readonly nonEssential?: readonly string[];
}

function deploymentFactsOf(
  { revisionId, at }: StoppedTask,
  state: SubjectState,
  settings: JudgeSettings,
): DeploymentFacts {
  const service = asServiceState(state);
  const watch = service && newestOf(service);
  const isAwaited = concernsStoppedTask(state, revisionId);
  if (!service || !watch || watch.target.revision.id !== revisionId) return { isFollowed: isAwaited };
  const isInTime = at <= watch.completedAt + policyOf(state, settings).timing.followUpFor;
  return {
    isFollowed: isAwaited || isInTime || currentOf(service) !== undefined,
    excusesCleanExits: exitsCleanly(service.memory, watch),
    nonEssential: watch.target.containers?.nonEssential,
  };
}

/** In the guard window every stop brings a look, except a worker's clean exit. */
export function noteOfStop(task: StoppedTask, state: SubjectState, settings: JudgeSettings): NewNote | undefined {
  const { excusesCleanExits, nonEssential } = deploymentFactsOf(task, state, settings);
  if (excusesCleanExits && mayBeCleanExit(task.stop, nonEssential, task.hasStopped)) return undefined;
  return concernsStoppedTask(state, task.revisionId) ? { key: shortTaskId(task.taskId) } : undefined;
}

export function ownStopOf(task: StoppedTask, state: SubjectState, settings: JudgeSettings): OwnStop | undefined {
  const { taskId, revisionId, at, stop, hasStopped } = task;
  const cause = hasStopped ? faultOf(stop) : undefined;
  if (!cause) return undefined;
  const { isFollowed, excusesCleanExits, nonEssential } = deploymentFactsOf(task, state, settings);
  const isClean = isCleanExit(stop, nonEssential);
  const isExcused = isClean && excusesCleanExits;
  return {
    taskId,
    revisionId,
    at,
    how: isClean ? 'clean-exit' : 'failure',
    isUnderAlert: !isExcused && isOpen(state.alerts, TASKS_FAILING),
    failure: isFollowed && !isExcused ? { task: taskId, at, cause, quotes: describeStop(stop) } : undefined,
  };
}

/** Gives the same counts if the stop is a duplicate. */
export function withOwnStop(counts: StopCounts, stop: OwnStop, now: number): StopCounts {
  const counted = countStop(counts, stop, now);
  const { revisionId, failure, how, isUnderAlert } = stop;
  if (counted === counts) return counts;
  const { tallies = [] } = counts;
  return {
    counted: counted.counted,
    hours: isUnderAlert ? counts.hours : counted.hours,
    tallies:
      failure && revisionId ? tallyFailure(tallies, { revisionId, clean: how === 'clean-exit' }, failure) : tallies,
  };
}

/** After the guard window only failures that would open an alert bring a look. The others cost no execution and no call. */
export function noteOfFollowUp(stops: StopCounts, state: SubjectState, settings: JudgeSettings): NewNote | undefined {
  const service = asServiceState(state);
  const watch = service && newestOf(service);
  const { timing, ignored } = policyOf(state, settings);
  if (!service || !watch || ignored || isOpen(state.alerts, TASKS_FAILING)) return undefined;
  const failures = reportedFailures(stops, watch.target.revision.id, exitsCleanly(service.memory, watch));
  const last = failuresThatAlert(failures, watch, service, timing)?.at(-1);
  return last && { key: `failing@${last.task}`, claim: { says: 'tasks-failing', at: last.at } };
}
