/** Follows a deployment from its start until ECS ends it. */

import { known } from '../../core/read';
import { latest } from '../../core/time';
import type { Trigger } from '../../core/watch';
import { levelAt, runningSpans } from '../counts/task-times';
import type { Rollout, ServiceContext, ServiceState } from '../state';
import { FOLLOWED_FOR } from './in-progress';
import { type RolloutReading, type RolloutView, working } from './progress';

export function withRollout(context: ServiceContext & RolloutView): ServiceState {
  const { state, clock } = context;
  if (!state.memory) return state;
  const rollout = nextRollout(state.memory.rollout, context);
  const isAnswered = ({ event }: Trigger): boolean =>
    event?.says === 'started' && rollout?.revisionId === (event.deploymentId ?? rollout?.revisionId);
  return {
    ...state,
    memory: { ...state.memory, rollout },
    triggers: state.triggers.filter((trigger) => !(rollout && isAnswered(trigger))),
    isRollingOut: (rollout && !clock.reached(rollout.startedAt + FOLLOWED_FOR)) || undefined,
  };
}

function nextRollout(stored: Rollout | undefined, context: ServiceContext & RolloutView): Rollout | undefined {
  const { observation, clock, inProgress: deployment, rolloutReading: reading } = context;
  const service = known(observation.subject);
  if (deployment === 'none' || (observation.subject.ok && !service)) return undefined;
  if (deployment === 'unknown') return stored;
  const { arn, revision, startedAt } = deployment;
  const id = arn ?? revision.id;
  const same = stored && [id, revision.id].includes(stored.id) ? stored : undefined;
  const record = known(observation.ongoing);

  return {
    id,
    revisionId: revision.id,
    revisionArn: record?.revisionArn ?? same?.revisionArn,
    replacedArn: record?.replacedArn ?? same?.replacedArn,
    startedAt: same?.startedAt ?? startedAt,
    mayEndEarly: service?.criteria && true,
    shiftedAt: same?.shiftedAt ?? (record?.hasShifted ? clock.now : undefined),
    // An outage goes on through a deployment that replaces this one.
    ...(reading
      ? nextOutage(stored, reading, clock.now)
      : { wasServing: stored?.wasServing, downSince: stored?.downSince }),
  };
}

function nextOutage(
  previous: Rollout | undefined,
  reading: RolloutReading,
  now: number,
): Pick<Rollout, 'wasServing' | 'downSince'> {
  const { own, others, healthChecked, counts, deployment } = reading;
  if (counts.desired === 0) return { wasServing: false };
  if (working(reading) > 0) return { wasServing: true };
  const wasServing = previous?.wasServing ?? levelAt(runningSpans(others), deployment.startedAt - 1) > 0;
  if (!wasServing) return { wasServing };
  // With no health check, a new task that ran between two checks was ready.
  const isChecked = healthChecked || reading.service.loadBalanced;
  const served = [...others, ...(isChecked ? [] : own)].filter(({ startedAt }) => startedAt !== undefined);
  const lostAt = latest(served.map(({ stoppingAt }) => stoppingAt));
  // Nothing keeps the time at which a running task stopped being ready.
  const isShown =
    served.every(({ phase }) => phase !== 'running') && (!isChecked || own.every(({ healthy }) => !healthy));
  const foundAt = previous?.downSince ?? (isShown ? (lostAt ?? now) : now);
  return { wasServing, downSince: isChecked ? foundAt : latest([foundAt, lostAt]) };
}
