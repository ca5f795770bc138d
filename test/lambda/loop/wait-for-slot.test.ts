import { newLoopState } from '../../../lambda/core/loop-state';
import { waitForSlot } from '../../../lambda/loop/check';

const NOW = Date.parse('2026-03-01T12:00:00Z');

test.each([
  ['a newcomer', 0, 'go', []],
  ['a newcomer', 1000, 'go', [1000]],
  ['a newcomer', 1001, 'wait', []],
  ['one that came back', 2000, 'go', [2000]],
  ['one that came back', 2001, 'wait', []],
])('%s whose slot is %i ms away is told to %s, after sleeping %j', async (who, away, type, sleeps) => {
  const slot = { lane: 'routine', at: NOW + away, bookedAt: NOW, pushed: 0, line: NOW };
  const slept = [];
  const runtime = {
    pacer: { book: async () => ({ slot, backlog: away }) },
    port: { now: () => NOW, sleep: async (delay) => slept.push(delay) },
  };
  const loop = newLoopState({ type: 'service', cluster: 'prod', name: 'web' });
  const held = who === 'a newcomer' ? undefined : slot;

  expect(await waitForSlot(runtime, { ...loop, slot: held }, { notes: [] })).toMatchObject({ type });
  expect(slept).toEqual(sleeps);
});
