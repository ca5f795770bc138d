/** The logs signal, with its own reads and its own judge, and two simple rules that count lines with the word ERROR. */

import { Reader } from '../../../lambda/aws/reader';
import { DEFAULT_TIMING } from '../../../lambda/core/settings/timing';
import { Clock } from '../../../lambda/core/time';
import { newState, newWatch } from '../../../lambda/core/watch';
import type { Look } from '../../../lambda/service/look';
import type { Service, Task } from '../../../lambda/service/observation';
import type { DeploymentWatch, ServiceState } from '../../../lambda/service/state';
import { logsSignal } from '../../../lambda/signals/logs';
import { logSource } from '../../../lambda/signals/logs/read';
import type { LogState } from '../../../lambda/signals/logs/state';
import { sum } from '../../../lambda/signals/traffic/minutes';
import type { Outcome } from '../score';
import type { LogCase, Stretch } from './cases';
import { LogGroup, PLACE, STARTED_AT, SUCCESS } from './log-group';

const REVISION = 'new';

const WATCH: DeploymentWatch = {
  ...newWatch(REVISION, 1, SUCCESS, SUCCESS),
  result: 'succeeded',
  deployment: {
    startedAt: STARTED_AT,
    endedAt: SUCCESS,
    sources: [],
    alarmNames: [],
    triggeredAlarms: [],
    reasons: [],
  },
  target: { revision: { id: REVISION }, containers: { nonEssential: [], restartable: [], logs: [PLACE] } },
  source: { revisions: [], running: 0, stopping: 0, protectedCount: 0, unprotected: {}, sample: [] },
  notes: {},
};

const SERVICE: Service = { controller: 'ECS', deleted: false, tags: {}, revisions: [], alarmNames: [], events: [] };

function stateWith(logs: LogState | undefined): ServiceState {
  return {
    ...newState({ type: 'service', cluster: 'public', name: 'data' }),
    watches: [WATCH],
    memory: {
      horizon: 0,
      seen: [],
      tasks: { failures: [] },
      signals: { logs },
      claimed: [],
      failedTaskDefinitions: [],
    },
  };
}

function tasksOf({ after }: LogCase): Task[] {
  const streams = [...new Set(after.entries.map(({ stream }) => stream))];
  return streams.map((stream) => ({
    id: `${REVISION}-${stream}`,
    revisionId: REVISION,
    phase: 'running',
    startedAt: STARTED_AT,
  }));
}

/** The soak is the default one, or as long as the stretch, since a case's label is about all of it. */
async function watch(logCase: LogCase): Promise<{ namesError: boolean; alerts: boolean }> {
  const group = new LogGroup(logCase);
  const timing = { ...DEFAULT_TIMING, soak: Math.max(DEFAULT_TIMING.soak, logCase.after.duration + 1) };
  const soakEndsAt = SUCCESS + timing.soak;
  const seen = { subject: { ok: true, value: SERVICE }, tasks: { ok: true, value: tasksOf(logCase) } } as const;
  let logs: LogState | undefined;
  let alerts = false;
  for (;;) {
    const [now, state] = [group.now(), stateWith(logs)];
    const context = { state, found: SERVICE, seen, now, timing, signalsOff: [] };
    const value = logSource.isWanted?.(context) ? await logSource.read(new Reader(group), context) : undefined;
    const clock = new Clock(now);
    // The signal reads no other part of a look.
    const look = {
      ...context,
      observation: seen,
      clock,
      soakEndsAt,
      current: { watch: WATCH, inWindow: true, isSeen: true },
    } as unknown as Look;
    const result = logsSignal.judge(logs, value && { ok: true, value }, look);
    logs = result.state;
    alerts ||= result.findings.some(({ holds }) => holds);
    if (now >= soakEndsAt && !result.holdsWindow) return { namesError: !!logs?.news?.length, alerts };
    await group.sleep(
      Math.max(0, Math.min(clock.nextDeadline, now < soakEndsAt ? soakEndsAt : Infinity) - group.now()),
    );
  }
}

export const NAMES = 'Watchdog names a new error';
export const ALERTS = 'Watchdog opens an alert';

function errorRateOf(stretches: readonly Stretch[]): number {
  const errors = stretches.flatMap(({ entries }) => entries.filter(({ message }) => /\bERROR\b/.test(message)));
  return errors.length / sum(stretches.map(({ duration }) => duration));
}

export async function judgeLogs(cases: readonly LogCase[]): Promise<Outcome[]> {
  const outcomes: Outcome[] = [];
  for (const each of cases) {
    const { namesError, alerts } = await watch(each);
    const [before, after] = [errorRateOf(each.past), errorRateOf([each.after])];
    const flags = {
      [NAMES]: namesError,
      [ALERTS]: alerts,
      'Any ERROR line': after > 0,
      'The error count doubles': after > 0 && after >= 2 * before,
    };
    outcomes.push({ name: each.name, label: each.label, flags });
  }
  return outcomes;
}
