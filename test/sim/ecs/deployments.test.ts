import { millis } from '../../../sim/duration';
import { SCENARIOS } from '../../../sim/scenarios';
import { afterTheFirst, DEFERRED, early, startPending } from '../../../sim/scenarios/openings';
import { Telling } from '../../../sim/story';
import { sampled } from '../../sampled';
import { modelAlone, withWeb } from './model-alone';

test.each([
  [2, 50, 1],
  [3, 50, 2],
  [10, 80, 8],
  [100, 90, 90],
])('%i tasks at %i%% succeed with %i healthy, and no fewer', (desired, percent, needed) => {
  const { pass, web } = withWeb({ desired });
  const deployment = web.deploy({ early: early(percent), fates: afterTheFirst(needed - 1) });
  pass('10m');
  expect(deployment.status).toBe('IN_PROGRESS');
  web.target.pending[0].start();
  pass('2m');
  expect(deployment.status).toBe('SUCCESSFUL');
});

test('the record freezes at success while the service stays live', () => {
  const { pass, record, service, web } = withWeb({ desired: 10 });
  const deployment = web.deploy({ early: early(80), fates: afterTheFirst(8) });
  pass('5m');
  startPending(web);
  pass('1m');
  expect(record(deployment)).toMatchObject({
    targetServiceRevision: { runningTaskCount: 8, pendingTaskCount: 2 },
    deploymentCircuitBreaker: { status: 'MONITORING_COMPLETE' },
  });
  expect(service().deployments).toMatchObject([{ status: 'PRIMARY', runningCount: 10 }]);
});

test('a stopping task leaves the counts at once, and the API an hour after it stops', () => {
  const { call, pass, service, taskArns, web } = withWeb({ desired: 1 });
  web.tasks[0].drainsFor = '2h';
  web.deploy();
  pass('1h');
  const input = { cluster: 'prod', tasks: taskArns('STOPPED') };
  expect(service().runningCount).toBe(1);
  expect(call('DescribeTasks', input).tasks).toMatchObject([{ lastStatus: 'DEACTIVATING' }]);
  pass('2h');
  expect(call('DescribeTasks', input).tasks).toMatchObject([{ lastStatus: 'STOPPED' }]);
  pass('2m');
  expect(call('DescribeTasks', input)).toEqual({ tasks: [], failures: [{ arn: input.tasks[0], reason: 'MISSING' }] });
  expect(taskArns('STOPPED')).toEqual([]);
});

test.each([
  ['finishedAt', '14d30s', 1],
  ['finishedAt', '14d2m', 2],
  ['startedAt', '14d30s', 2],
])(
  'with cleanup counted from %s, a release %s after the start leaves %i running',
  (cleanupCountedFrom, wait, running) => {
    const { pass, service, web } = withWeb({ desired: 1 }, { cleanupCountedFrom });
    const [worker] = web.tasks;
    worker.protect('forever');
    web.deploy({ early: DEFERRED });
    pass(wait);
    worker.release();
    pass('1h');
    expect(service().runningCount).toBe(running);
  },
);

test.each([
  ['both', 2, 2],
  ['deployments', 2, 1],
  ['currentServiceRevisions', 1, 2],
])('a deferred source can be shown in %s', (sourceShownIn, deployments, revisions) => {
  const { pass, service, web } = withWeb({ desired: 1 }, { sourceShownIn });
  web.tasks[0].protect('1h');
  web.deploy({ early: DEFERRED });
  pass('5m');
  expect([service().deployments.length, service().currentServiceRevisions.length]).toEqual([deployments, revisions]);
});

test.each([
  ['success', 1],
  ['steady-state', 0],
])('the completed event can fire at %s', (completedEventAt, whileShort) => {
  const { completions, pass, web } = withWeb({ desired: 10 }, { completedEventAt });
  web.deploy({ early: early(80), fates: afterTheFirst(8) });
  pass('5m');
  expect(completions()).toHaveLength(whileShort);
  startPending(web);
  pass('5m');
  expect(completions()).toHaveLength(1);
});

test.each([
  ['reused', 'finishedAt', true],
  ['new', 'stoppedAt', false],
])('a rollback can complete a %s id and carry %s', (rollbackId, rollbackEndTime, same) => {
  const { completions, pass, record, web } = withWeb({ desired: 4 }, { rollbackId, rollbackEndTime });
  const { deploymentId } = web.target;
  const deployment = web.deploy({ fates: { failsToStart: 'image-pull' } });
  pass('10m');
  expect(completions().map(({ detail }) => detail.deploymentId === deploymentId)).toEqual([same]);
  expect(record(deployment).status).toBe('ROLLBACK_SUCCESSFUL');
  expect(['finishedAt', 'stoppedAt'].filter((field) => record(deployment)[field])).toEqual([rollbackEndTime]);
});

test.each([
  [false, ['SUCCESSFUL', 'IN_PROGRESS', 0]],
  [true, ['SUCCESSFUL', 'COMPLETED', 1]],
])(
  'with completesPromptly %s, a DEFERRED success shows %j until the old task has stopped',
  (completesPromptly, shown) => {
    const { completions, pass, record, service, web } = withWeb({ desired: 2 });
    const [old] = web.tasks;
    old.protect('1h');
    const deployment = web.deploy({ early: DEFERRED, completesPromptly });
    const seen = () => [record(deployment).status, service().deployments[0].rolloutState, completions().length];
    pass('5m');
    expect(seen()).toEqual(shown);
    old.release();
    pass('29s');
    expect(seen()).toEqual(shown);
    pass('2s');
    expect(seen()).toEqual(['SUCCESSFUL', 'COMPLETED', 1]);
  },
);

// Under automatic rollback the stack starts deployments too.
const WITHOUT_WRITES = SCENARIOS.filter(
  ({ settings = {} }) => !Object.keys(settings).some((key) => /rollback$/.test(key)),
);

test.each(sampled(10, WITHOUT_WRITES))('$name plays with no stack', (scenario) => {
  const { account, pass } = modelAlone();
  const telling = new Telling(scenario.story, account);
  for (let hour = 0; telling.origin === undefined && hour < 31 * 24; hour++) pass('1h');
  pass(scenario.lasts);
  const isPlayed = (time) => time >= telling.origin && time <= telling.origin + millis(scenario.lasts);
  const ended = account.deployments.filter(({ endedAt, replaced }) => isPlayed(endedAt) && !replaced);
  expect(telling.finished).toBe(true);
  expect(ended).toHaveLength(scenario.watches.filter(({ pk, episode }) => !pk && !episode).length);
});
