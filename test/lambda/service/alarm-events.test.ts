import { needsContainerRoles, needsHistory } from '../../../lambda/service/reads';
import { watchedAlarms } from '../../../lambda/signals/alarms/window';
import { at, DENIED, ok, oneWatch } from './one-watch';
import { serviceWith } from './random-checks';

const OPEN = ['alarm-in-gap open'];

test('an alarm that fired and cleared is told even at a first look after the soak, and resolves 5 minutes after it cleared', () => {
  const watch = oneWatch();
  watch.fire(2);
  const first = watch.look(12);
  expect(first.told).toEqual(OPEN);
  expect(first.messages[0].report.quotes).toEqual([
    'errors fired at 2026-03-02 10:02:00 UTC and has cleared: Threshold crossed',
  ]);
  const cleared = { alarms: ok([{ name: 'errors', firing: false, since: at(12) }]) };
  expect(watch.look(16.9, cleared).told).toEqual([]);
  const second = watch.look(17, cleared);
  expect([second.told, second.record.outcome]).toEqual([['alarm-in-gap resolved'], 'converged']);
});

test('the check that ends the soak does not converge when it brings a firing', () => {
  const watch = oneWatch();
  watch.look(0);
  watch.fire(9);
  const { told, record } = watch.look(11);
  expect([told, record.guardEndedAt, record.outcome]).toEqual([OPEN, '2026-03-02T10:11:00.000Z', undefined]);
});

test.each([
  ['fails', DENIED],
  ['is older than the event', ok([{ name: 'errors', firing: false, since: at(-60) }])],
])('where the read of the alarms %s, the alert opens and does not say that the alarm has cleared', (_, alarms) => {
  const watch = oneWatch();
  watch.look(0);
  watch.fire(2);
  const { messages } = watch.look(3, { alarms });
  expect(messages[0].report.quotes).toEqual(['errors fired at 2026-03-02 10:02:00 UTC: Threshold crossed']);
});

test('a firing that was told opens nothing again, and a later one does', () => {
  const watch = oneWatch();
  watch.look(2, { alarms: ok([{ name: 'errors', firing: true, since: at(1) }]) });
  watch.fire(1);
  const cleared = { alarms: ok([{ name: 'errors', firing: false, since: at(2) }]) };
  expect(watch.look(7, cleared).told).toEqual(['alarm-in-gap resolved']);
  watch.fire(1, 'errors', 8);
  expect(watch.look(8, cleared).told).toEqual([]);
  watch.fire(8.5);
  expect(watch.look(9).told).toEqual(OPEN);
});

test.each([
  ['of another alarm', 2, 'disk'],
  ['from before success', -1, 'errors'],
])('an event %s is dropped', (_, minutes, alarm) => {
  const watch = oneWatch();
  watch.fire(minutes, alarm, 2);
  const { told, state } = watch.look(3);
  expect([told, state.triggers]).toEqual([[], []]);
});

test.each([
  [1, OPEN],
  [3, []],
])('with a newer deployment from minute 2, a firing at minute %d gives %j', (minutes, told) => {
  const watch = oneWatch();
  watch.look(0);
  watch.fire(minutes);
  expect(watch.look(4, { newer: 2 }).told).toEqual(told);
});

test('an event waits 5 minutes for its watch', () => {
  const unrecorded = { history: undefined };
  const [early, late] = [oneWatch(), oneWatch()];
  for (const watch of [early, late]) {
    watch.fire(1);
    expect(watch.look(1, unrecorded).nextCheckAt).toBe(at(6));
  }
  expect(early.look(4).told).toEqual(OPEN);
  expect(late.look(6, unrecorded).nextCheckAt).toBeUndefined();
});

test('an event has the alarms read after the guard window, but not the records or the task definition', () => {
  const watch = oneWatch();
  watch.look(0);
  watch.look(6);
  watch.fire(7);
  const service = { ...serviceWith([{ id: 'ecs-svc/2', updatedAt: at(0) }]), tags: {} };
  const guarded = { ...watch.state, watches: [{ ...watch.state.watches[0], guardEndedAt: at(10) }] };
  expect(watchedAlarms(guarded, at(11))).toEqual(['errors']);
  expect(needsHistory(guarded, service, at(11))).toBe(false);
  expect(needsContainerRoles({ ...guarded, watches: [] }, service, [])).toBe(false);
});

test.each([
  ['moves to INSUFFICIENT_DATA', { lacksData: true, since: at(5) }, ['alarm-in-gap resolved']],
  ['is OK with a newer timestamp', { since: at(5) }, []],
])('an alarm that cleared at minute 2 and then %s gives %j at minute 7', (_, state, told) => {
  const watch = oneWatch();
  const read = (alarm) => ({ alarms: ok([{ name: 'errors', firing: false, ...alarm }]) });
  watch.look(1, read({ firing: true, since: at(1) }));
  watch.look(3, read({ since: at(2) }));
  expect(watch.look(7, read(state)).told).toEqual(told);
});

test.each([
  [true, 'An alarm fired from before'],
  [false, 'Nothing showed it doing its work'],
])('an alarm from before the deployment that is firing=%s when the window ends gives "%s"', (firing, reason) => {
  const watch = oneWatch();
  const since = at(-30);
  watch.look(0, { alarms: ok([{ name: 'errors', firing: true, since }]) });
  watch.look(6, { alarms: ok([{ name: 'errors', firing: true, since }]) });
  const { record } = watch.look(11, { alarms: ok([{ name: 'errors', firing, since }]) });
  expect(record).toMatchObject({ guardEndedAt: '2026-03-02T10:11:00.000Z', verdict: 'unproven' });
  expect(record.verdictReason).toContain(reason);
});
