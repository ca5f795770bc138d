/** One service watch, judged at the times that a test chooses. Times are minutes after success. */

import { MINUTE } from '../../../lambda/core/time';
import { newState } from '../../../lambda/core/watch';
import type { ServiceState } from '../../../lambda/service/state';
import { ended as endedEarly, judgeOnce, T as SUCCESS, serviceWith, TARGET } from './random-checks';

export const at = (minutes) => SUCCESS + minutes * MINUTE;
export const DENIED = { ok: false, failure: { action: 'any:Read', reason: 'denied', error: 'AccessDenied' } };
export const ok = (value) => ({ ok: true, value });

export function task(started, stopped?) {
  const times = { id: `task-${started}-${stopped}`, revisionId: TARGET, createdAt: at(started - 0.5) };
  if (stopped === undefined) return { ...times, phase: 'running', startedAt: at(started) };
  const stop = { code: 'SpotInterruption', containers: [] };
  return { ...times, phase: 'stopped', startedAt: at(started), stoppingAt: at(stopped), stop };
}

export const starting = (created) => ({ id: 'new', revisionId: TARGET, phase: 'starting', createdAt: at(created) });

const ended = { ...endedEarly, target: { id: TARGET, requested: 2, running: 2 }, sources: [], criteria: undefined };

export function oneWatch() {
  let hasFired = false;
  const watch = {
    state: newState({ type: 'service', cluster: 'prod', name: 'web' }) as ServiceState,
    fire(minutes, alarm = 'errors', received = minutes) {
      hasFired ||= alarm === 'errors' && minutes > 0;
      const event = { says: 'alarm-fired', alarm, at: at(minutes), reason: 'Threshold crossed' } as const;
      watch.state = { ...watch.state, triggers: [...watch.state.triggers, { receivedAt: at(received), event }] };
    },
    look(
      minutes,
      { tasks = [task(-2), task(-1)], desired = 2, updated = 0, newer = undefined, service: shown = {}, ...reads } = {},
    ) {
      const running = tasks.filter(({ phase }) => phase === 'running').length;
      const pending = tasks.filter(({ phase }) => phase === 'starting').length;
      const target = { id: TARGET, running, pending, createdAt: at(-5), updatedAt: at(updated) };
      const revisions =
        newer === undefined ? [target] : [{ id: 'ecs-svc/3', running: 0, createdAt: at(newer) }, target];
      const observation = {
        subject: ok({ ...serviceWith(revisions, desired), ...shown }),
        history: ok({ listed: [], ended: watch.state.watchesOpened === 0 ? [ended] : [] }),
        containers: ok({ healthChecked: false, nonEssential: [], restartable: [] }),
        tasks: ok(tasks),
        alarms: ok([{ name: 'errors', firing: false, since: at(hasFired ? minutes : -60) }]),
        ...reads,
      };
      const judged = judgeOnce(watch.state, 'subject' in reads ? reads : observation, at(minutes));
      watch.state = judged.state;
      return { ...judged, told: judged.messages.map(({ kind, state }) => `${kind} ${state}`) };
    },
  };
  return watch;
}
