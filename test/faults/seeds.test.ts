import { historyTrials } from '../../tools/faults/histories';
import { breaches } from '../../tools/faults/stack/invariants';
import { describePlan, planOf } from '../../tools/faults/stack/plan';
import { runTrial } from '../../tools/faults/stack/trial';

test.each([1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12])('npm run faults -- stack --seed %i', async (seed) => {
  expect(breaches(await runTrial(planOf(seed)))).toEqual([]);
});

test('seed 3 passes, and replays call for call', async () => {
  const [first, second] = [await runTrial(planOf(3)), await runTrial(planOf(3))];
  expect(breaches(first)).toEqual([]);
  expect(describePlan(second.plan)).toEqual(describePlan(first.plan));
  expect(second.calls).toEqual(first.calls);
});

// 106 and 186 replace one failing revision with another, 114 and 204 have a stray crash, and in 144 an alarm lags a return.
// In 741 and 979 an outage from before goes on under a broken revision.
test.each([1, 2, 3, 31, 106, 114, 144, 186, 204, 741, 979])('npm run faults -- histories --seed %i', async (seed) => {
  expect((await historyTrials.play(seed)).breaches).toEqual([]);
});
