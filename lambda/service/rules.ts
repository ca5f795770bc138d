/** One check of a service: deployments and counts, then each signal, then the guard window, the alerts and the watches. */

import { failed, known } from '../core/read';
import type { WatchRecord } from '../core/record';
import {
  type Assessment,
  isDeleted,
  type Observation,
  type Review,
  type SubjectRules,
  type WatchStatus,
} from '../core/rules';
import type { Counts } from '../core/watch';
import { SIGNALS } from '../signals';
import type { SignalResult } from '../signals/signal';
import { cadence } from './cadence';
import { discover } from './discovery/discover';
import { listFindings } from './findings';
import { withFitness } from './fitness';
import { follow } from './follow';
import { hasSoaked } from './guard';
import type { Look } from './look';
import type { ServiceObservation } from './observation';
import { isEpisode, phaseOf, withDeployment } from './phase';
import { serviceRecord } from './record';
import type { DeploymentWatch, ServiceContext, ServiceMemory, ServiceState, ServiceWatch } from './state';
import { reviewVerdicts, verdictFacts } from './verdict';
import { withBlame } from './windows';

export const serviceRules: SubjectRules<ServiceWatch, ServiceMemory, ServiceObservation> = {
  discover,
  assess,
  cadence,
  record: serviceRecord,
  review,
};

function assess(context: ServiceContext): Assessment<ServiceWatch, ServiceMemory> {
  const { look, results } = judgeSignals(follow(context));
  const answered = results.flatMap((result) => result.answered ?? []);
  const found = results.flatMap((result) => result.findings);
  const judged = withFitness(found, { ...look, state: withSoakEnd(look, results) });
  const { state, findings } = listFindings(found, { ...look, state: judged });
  const awaited = results.flatMap(({ keepsOpen = [] }) => keepsOpen);
  return {
    state: { ...withBlame(state, findings), triggers: state.triggers.filter((trigger) => !answered.includes(trigger)) },
    findings,
    statusOf: (watch) => statusOf(watch, awaited, { ...look, state }),
  };
}

/** Runs the signals in their order. Each is told when the soak ends and what is noted, as far as those before it have found. */
function judgeSignals(followed: Look): { look: Look; results: SignalResult<unknown>[] } {
  const { state, current } = followed;
  const observation: Observation = followed.observation;
  const results: SignalResult<unknown>[] = [];
  const signals = { ...state.memory?.signals };
  const notes = { ...current?.watch.notes };
  let { soakEndsAt } = followed;
  for (const signal of SIGNALS) {
    const { name, source } = signal;
    const noted = current && { ...current, watch: { ...current.watch, notes: { ...notes } } };
    const result = signal.judge(signals[name], source && observation[source.name], {
      ...followed,
      current: noted,
      soakEndsAt,
    });
    results.push(result);
    signals[name] = result.state;
    if (result.note) notes[name] = { ...notes[name], ...result.note };
    soakEndsAt = Math.max(soakEndsAt, result.soakedAt ?? 0);
  }
  const judged = { ...state, memory: state.memory && { ...state.memory, signals } };
  if (!current) return { look: { ...followed, state: judged }, results };
  const watch = { ...current.watch, notes };
  return {
    look: { ...followed, state: withDeployment(judged, watch), current: { ...current, watch }, soakEndsAt },
    results,
  };
}

/** The guard window ends after a clean soak, unless a signal still has something to see. */
function withSoakEnd(look: Look, results: readonly SignalResult<unknown>[]): ServiceState {
  const { state, current, observation, clock, soakEndsAt } = look;
  if (!current || !state.memory) return state;
  const { watch, view } = current;
  // Records that cannot be read may hold a newer deployment that has already ended.
  const ends =
    phaseOf(watch) === 'guarding' &&
    !failed(observation.history) &&
    hasSoaked(view, soakEndsAt, clock) &&
    !results.some(({ holdsWindow }) => holdsWindow);
  const guardEndedAt = ends ? clock.now : watch.guardEndedAt;
  const { normal } = state.memory;
  const soaked = normal?.watchId === watch.id ? { ...normal, soaked: guardEndedAt !== undefined } : normal;
  return withDeployment({ ...state, memory: { ...state.memory, normal: soaked } }, { ...watch, guardEndedAt });
}

function statusOf(watch: ServiceWatch, awaited: readonly string[], look: Look): WatchStatus {
  const { state, observation } = look;
  const service = known(observation.subject);
  const isGone = service && isDeleted(service, watch.serviceCreatedAt);
  if (!isEpisode(watch)) {
    return {
      isDeleted: isGone,
      closesAs: service && !awaited.includes(watch.id) ? outcomeOf(watch, look) : undefined,
      counts: countsOf(watch),
      verdictFacts: verdictFacts(watch, state.memory),
    };
  }
  // A rule that waits for a converged watch must not take the episode of a rollout for a deployment's.
  if (phaseOf(watch) === 'rolling-out')
    return { isDeleted: isGone, closesAs: 'superseded', counts: look.rolloutReading?.counts };
  const followed = state.memory?.closed;
  return {
    isDeleted: isGone,
    closesAs: watch.leftAlertOpen ? 'superseded' : 'converged',
    counts: followed && countsOf(followed),
  };
}

/** The first that fits, once the deployment's old tasks are gone. */
function outcomeOf(watch: DeploymentWatch, { state, sources, timing, clock }: Look): WatchStatus['closesAs'] {
  const { guardEndedAt, leftAlertOpen, target } = watch;
  if (watch.result !== 'failed' && sources.get(watch.id)?.status !== 'gone') return undefined;
  if (phaseOf(watch) === 'replaced' && (guardEndedAt === undefined || leftAlertOpen)) return 'superseded';
  if (guardEndedAt === undefined) return undefined;
  if (!target.everRan && clock.now >= (target.zeroDesiredSince ?? Infinity) + timing.soak) return 'scaled-to-zero';
  return Object.keys(state.failingReads).length === 0 ? 'converged' : undefined;
}

function countsOf({ target: { counts }, source }: DeploymentWatch): Counts | undefined {
  if (!counts) return undefined;
  const { desired, ready: targetReady, running: targetRunning, pending: targetPending } = counts;
  return {
    desired,
    targetReady,
    targetRunning,
    targetPending,
    sourceRunning: source.running,
    sourceStopping: source.stopping,
  };
}

/** Keeps the newest deployment when its watch closes after a guard window, and changes closed verdicts. */
function review(
  memory: ServiceMemory,
  written: readonly WatchRecord[],
  closed: readonly ServiceWatch[],
): Review<ServiceMemory> {
  const newest = closed.findLast(
    (watch): watch is DeploymentWatch => !isEpisode(watch) && phaseOf(watch) === 'following',
  );
  return reviewVerdicts(newest ? { ...memory, closed: { ...newest, notes: {} } } : memory, written);
}
