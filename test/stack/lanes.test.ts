import { millis } from '../../sim/duration';
import { play } from '../../sim/world';
import { serving } from '../cli/stories';

test.each([
  ['healthy', {}, false],
  ['failing', { errors: 0.3 }, true],
])('whether the next read of %s traffic goes first', async (_name, change, isUrgent) => {
  const { table, origin } = await play({ story: serving(({ traffic }) => traffic.change(change)), lasts: '6m' });
  const urgentAt = /urgentAt\\?":(\d+)/.exec(JSON.stringify(table.find(({ sk }) => sk === 'state')))?.[1];
  expect(Number(urgentAt) < origin + millis('10m')).toBe(isUrgent);
});
