import { canWait, comeBackAt, followSlot, isDamaged, laneOf, underBacklog } from '../../../lambda/core/pacing';
import { MINUTE, SECOND } from '../../../lambda/core/time';
import { newState } from '../../../lambda/core/watch';

const NOW = 1e12;
const quiet = newState({ type: 'service', cluster: 'prod', name: 'web' });
const alerting = { ...quiet, alerts: { open: [{ kind: 'stall' }] } };
const slot = { lane: 'routine', at: NOW + 10 * MINUTE, bookedAt: NOW, pushed: 0, line: 1 };

test.each([
  ['nothing has happened', {}, 'routine'],
  ['an event woke it', { woken: true }, 'urgent'],
  ['an alert is open', { state: alerting }, 'urgent'],
  ['an alert may open now', { urgentAt: NOW }, 'urgent'],
  ['an alert may open in a minute', { urgentAt: NOW + MINUTE }, 'routine'],
  ['its deployment failed', { state: { ...quiet, triggers: [{ event: { says: 'failed' } }] } }, 'urgent'],
  ['its deployment completed', { state: { ...quiet, triggers: [{ event: { says: 'completed' } }] } }, 'routine'],
  ['it has waited 20 minutes', { slot: { ...slot, bookedAt: NOW - 20 * MINUTE } }, 'urgent'],
])('the lane when %s', (_name, claimant, lane) => {
  expect(laneOf({ state: quiet, woken: false, ...claimant }, NOW)).toBe(lane);
});

test.each([
  ['polls an open alert', { state: alerting }, true],
  ['has waited 20 minutes', { slot: { ...slot, bookedAt: NOW - 20 * MINUTE } }, true],
  ['has an open alert and an event', { state: alerting, woken: true }, false],
  ['has an open alert that may rise now', { state: alerting, urgentAt: NOW }, false],
  ['holds an urgent slot', { state: alerting, slot: { ...slot, lane: 'urgent' } }, false],
])('whether a look that %s gives way', (_name, claimant, expected) => {
  expect(canWait({ state: quiet, woken: false, ...claimant }, NOW)).toBe(expected);
});

test('a look that gave way asks again in a minute, or in 5 if it holds a routine slot', () => {
  expect(comeBackAt(undefined, undefined, NOW)).toBe(NOW + MINUTE);
  expect(comeBackAt(undefined, NOW + SECOND, NOW)).toBe(NOW + SECOND);
  expect(comeBackAt({ ...slot, bookedAt: NOW - 21 * MINUTE }, undefined, NOW)).toBe(NOW + 5 * MINUTE);
});

test.each([
  [120, false],
  [361, true],
])('whether a moving line of %i minutes is damaged', (minutes, expected) => {
  expect(isDamaged({ freeAt: NOW + minutes * MINUTE, urgentFreeAt: NOW, usedAt: NOW }, NOW)).toBe(expected);
});

test('urgent looks push a routine slot back by their length, and no urgent one', () => {
  const line = { openedAt: 1, pushed: 3 * SECOND };
  expect(followSlot(slot, line, NOW)).toMatchObject({ at: slot.at + 3 * SECOND, pushed: 3 * SECOND });
  expect(followSlot({ ...slot, lane: 'urgent' }, line, NOW).at).toBe(slot.at);
});

test('a slot that was missed, or is of a line that has since been healed, is void', () => {
  expect(followSlot(slot, { openedAt: 1, pushed: 0 }, slot.at + 5 * SECOND)).toBeUndefined();
  expect(followSlot(slot, { openedAt: 2, pushed: 0 }, NOW)).toBeUndefined();
});

test('a waiting loop comes back for an alert deadline, and within 5 minutes', () => {
  expect(comeBackAt(slot, NOW + MINUTE, NOW)).toBe(NOW + MINUTE);
  expect(comeBackAt(slot, undefined, NOW)).toBe(NOW + 5 * MINUTE);
});

test.each([
  [{ state: alerting }, 0, MINUTE],
  [{ state: alerting }, 3 * MINUTE, 3 * MINUTE],
  [{ state: alerting }, 12 * MINUTE, 5 * MINUTE],
  [{ state: alerting, urgentAt: NOW + 2 * MINUTE }, 12 * MINUTE, 2 * MINUTE],
  [{ state: quiet }, 12 * MINUTE, MINUTE],
])('a backlog spaces out the polls of an open alert, up to its next deadline (%#)', (claimant, backlog, wait) => {
  expect(underBacklog(claimant, NOW + MINUTE, backlog, NOW) - NOW).toBe(wait);
});
