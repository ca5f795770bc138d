import { MOST_TALLIED, NO_STOPS, tallyFailure, totalOf } from '../../../lambda/core/inbox/stop-counts';
import { noteOfFollowUp, withOwnStop } from '../../../lambda/core/inbox/stopped-tasks';
import { DEFAULT_TIMING } from '../../../lambda/core/settings/timing';
import { iso, MINUTE } from '../../../lambda/core/time';
import { failuresThatAlert, quietNeeded } from '../../../lambda/signals/failures/follow-up';
import { rebuildLoop } from '../../../lambda/store/rebuild';
import { decodeLoop, encodeLoop } from '../../../lambda/store/state-item';
import { at, ok, oneWatch } from './one-watch';

const failure = (minutes, index) => ({ task: `task-${index}`, at: at(minutes), cause: 'crash', quotes: [] }) as const;

test.each<[string, number[], { desired?: number; perDay?: number; countsFrom?: number }, number]>([
  ['one under the threshold', [60, 61], {}, 0],
  ['the threshold within 30 minutes', [60, 70, 89.9], {}, 3],
  ['the threshold over exactly 30 minutes', [60, 70, 90], {}, 0],
  ['a burst, without the failures long before it', [20, 60, 61, 62], {}, 3],
  ['a burst that is out of order', [62, 60, 61], {}, 3],
  ['a burst under a tenth of desired', [60, 61, 62], { desired: 31 }, 0],
  ['a burst at three times the normal', [60, 61, 62], { perDay: 48 }, 3],
  ['a burst just under that', [60, 61, 62], { perDay: 49 }, 0],
  ['as many as are desired', [60, 120, 180, 240], { desired: 4 }, 4],
  ['one fewer than are desired', [60, 120, 180], { desired: 4 }, 0],
  ['two, where one is desired', [40, 80], { desired: 1 }, 0],
  ['three, where one is desired', [40, 80, 120], { desired: 1 }, 3],
  ['one an hour, at three times the normal', [60, 120, 180], { desired: 1, perDay: 8 }, 3],
  ['one an hour, just under that', [60, 120, 180], { desired: 1, perDay: 9 }, 0],
  ['all in the guard window', [8, 9, 10], {}, 0],
  ['the last after the guard window', [8, 9, 10.1], {}, 3],
  ['the last as followUpFor ends', [1438, 1439, 1440], {}, 3],
  ['the last after that', [1438, 1439, 1440.1], {}, 0],
  ['one that has had its alert', [60, 61, 62], { countsFrom: 60 }, 0],
])('the follow-up rule: %s', (_, minutes, { desired = 10, perDay = 0, countsFrom = 0 }, alerting) => {
  const watch = { id: 'watch', completedAt: at(0), guardEndedAt: at(10), target: { counts: { desired } } } as never;
  const alerts = { open: [], endedAt: { 'tasks-failing': at(countsFrom) } };
  const state = { alerts, memory: { normal: { failuresPerDay: perDay } } } as never;
  expect(totalOf(failuresThatAlert(minutes.map(failure), watch, state, DEFAULT_TIMING) ?? [])).toBe(alerting);
});

test.each([
  [0, 10],
  [5, 10],
  [6, 12],
])('after a longest pause of %d minutes, the alert needs %d quiet ones', (pause, quiet) => {
  expect(quietNeeded({ longestPause: pause * MINUTE } as never, DEFAULT_TIMING)).toBe(quiet * MINUTE);
});

test('a flood of failures is kept small, with its total and its first and last times', () => {
  const [{ failures }] = Array.from({ length: 500 }, (_, index) => failure(index, index)).reduce(
    (tallies, each) => tallyFailure(tallies, { revisionId: 'ecs-svc/2', clean: false }, each),
    [],
  );
  expect(failures).toHaveLength(MOST_TALLIED);
  expect([totalOf(failures), failures[0].at, failures.at(-1).at]).toEqual([500, at(0), at(499)]);
});

describe.each(['kept', 'rebuilt before each look'])('a closed watch whose state is %s', (fate) => {
  const watch = oneWatch();
  const effects = [];
  let stops = NO_STOPS;

  function reload(minutes) {
    const records = effects.flatMap(({ type, record }) => (type === 'record' ? record : []));
    const entries = effects.flatMap(({ entry }) => entry ?? []);
    const { subject } = watch.state;
    const latest = [...new Map(records.map((record) => [record.watchId, record])).values()];
    const state = fate === 'kept' ? watch.state : undefined;
    const outbox = { sequence: 0, items: [] };
    const remains = { subject, state, outbox, triggers: [], records: latest, entries };
    const loop = decodeLoop(encodeLoop({ ...rebuildLoop(remains, 'a fault', at(minutes)), version: 1 }));
    watch.state = { ...loop.state, triggers: [] } as never;
  }

  function look(minutes) {
    const judged = watch.look(minutes, { stops: ok(stops) });
    effects.push(...judged.effects);
    return judged;
  }

  const notice = () => noteOfFollowUp(stops, watch.state, { timing: DEFAULT_TIMING, scope: {} } as never);
  const milestonesOf = (judged) => judged.effects.filter(({ type }) => type === 'milestone');

  test('turns bad by a follow-up, which is dated when it opens and has no result', () => {
    for (const minutes of [0.1, 5]) look(minutes);
    expect(look(10.5).record).toMatchObject({ outcome: 'converged', verdict: 'unproven' });

    reload(60);
    for (const each of [58, 59, 60].map(failure)) {
      expect(notice()).toBeUndefined();
      const stop = { taskId: each.task, revisionId: 'ecs-svc/2', at: each.at, failure: each, isUnderAlert: false };
      stops = withOwnStop(stops, { ...stop, how: 'failure' }, each.at);
    }
    watch.state = { ...watch.state, triggers: [{ receivedAt: at(60), event: notice().claim }] };
    const opened = look(60);
    expect(opened.told).toEqual(['tasks-failing open']);
    expect(milestonesOf(opened)).toMatchObject([
      { milestone: 'opened', record: { followUpOf: 'deployment/2', completedAt: iso(at(60)) } },
      { milestone: 'verdict-changed', record: { watchId: 'deployment/2', verdict: 'bad', outcome: 'converged' } },
    ]);

    reload(65);
    expect(watch.state.memory.closed).toMatchObject({ completedAt: at(0) });
    expect(look(65).told).toEqual([]);
    const closed = look(180);
    expect(closed.messages).toMatchObject([{ state: 'resolved', alertId: opened.messages[0].alertId }]);
    expect(milestonesOf(closed)).toMatchObject([{ milestone: 'closed', record: { completedAt: iso(at(60)) } }]);
    expect([closed.record.result, closed.record.verdict]).toEqual([undefined, undefined]);

    reload(185);
    expect(notice()).toBeUndefined();
  });
});
