/** Opens a daemon's watch when a rollout has ended, or when it is in trouble with no watch open. */

import { known } from '../core/read';
import type { Discovery } from '../core/rules';
import { afterListing, isConfirmed, isRecent, newestFirst, withSeen } from '../core/seen-deployments';
import { iso } from '../core/time';
import { newWatch } from '../core/watch';
import { keepsReplacingInstances } from './failures';
import { hasNoGapOrMix, withHealth } from './health';
import { type Daemon, type DaemonContext, type DaemonMemory, type DaemonWatch, memoryOf } from './state';

const MOST_REVISIONS = 20;

export function discover(context: DaemonContext): Discovery<DaemonWatch, DaemonMemory> {
  const { state, observation } = context;
  const { now } = context.clock;
  const daemon = known(observation.subject);
  if (!daemon) return { state, opened: [] };
  const previous = memoryOf(state, now);
  const memory = withHealth(withRollouts(withRevisions(previous, daemon, context), context), daemon, context);

  const watchOf = (id: string, endedAt: number, index: number): DaemonWatch => ({
    ...newWatch(id, state.watchesOpened + index + 1, endedAt, now),
    daemonCreatedAt: daemon.createdAt,
    named: [],
  });
  const ofRollouts = (known(observation.history)?.ended ?? [])
    .filter(({ endedAt }) => isRecent(endedAt, previous, now))
    .sort((a, b) => a.endedAt - b.endedAt)
    .map((rollout, index) => ({ ...watchOf(rollout.arn, rollout.endedAt, index), rollout, result: rollout.result }));
  // A problem that no rollout began gets a watch of its own, which is called an episode.
  const needsEpisode = hasProblem(memory, context) && !daemon.deleted && state.watches.length + ofRollouts.length === 0;
  const triggers = state.triggers.filter(
    (trigger) => !daemon.deleted && trigger.event?.says !== 'start-impaired' && !isConfirmed(trigger, memory),
  );
  return {
    state: { ...state, memory, triggers },
    opened: needsEpisode ? [watchOf(`episode@${iso(now)}`, now, 0)] : ofRollouts,
  };
}

function withRevisions(memory: DaemonMemory, { arn }: Daemon, { observation }: DaemonContext): DaemonMemory {
  const revisions = Object.entries({ ...memory.revisions, ...known(observation.revisions) });
  return { ...memory, arn, revisions: Object.fromEntries(revisions.slice(-MOST_REVISIONS)) };
}

function withRollouts(memory: DaemonMemory, { observation }: DaemonContext): DaemonMemory {
  const history = known(observation.history);
  if (!history) return memory;
  const { listed, ended } = history;
  const seen = ended.map(({ arn, endedAt, result }) => ({ arn, watchId: arn, endedAt, result }));
  const [newest] = newestFirst(listed);
  const target =
    newest?.phase === 'unsuccessful' ? ended.find(({ arn }) => arn === newest.arn)?.targetArn : newest?.attemptedId;
  return { ...afterListing(withSeen(memory, ...seen), listed), expectedRevision: target ?? memory.expectedRevision };
}

function hasProblem(memory: DaemonMemory, context: DaemonContext): boolean {
  const reported = context.state.triggers.some(({ event }) => event?.says === 'start-impaired');
  return reported || !hasNoGapOrMix(memory) || keepsReplacingInstances(memory, context);
}
