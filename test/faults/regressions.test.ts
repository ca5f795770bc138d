import { breaches } from '../../sim/faults/invariants';
import { runTrial } from '../../sim/faults/trial';
import { fault, plan } from './plans';

test.each(['next-deployment-ends-the-stall', 'failed-deployment-is-mended', 'task-outlives-the-next-deployment'])(
  'a running loop finds a deployment whose event was lost and whose record came late: %s',
  async (story) => {
    const lateRecords = fault('deployment records lag behind their service', '0s', '22m');
    expect(breaches(await runTrial(plan(story, lateRecords, fault('events are dropped', '5m', '22m'))))).toEqual([]);
  },
);
