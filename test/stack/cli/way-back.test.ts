import { startCrashing } from '../../../sim/scenarios/openings';
import type { Past } from '../../../sim/serve';
import { modelStage } from '../../cli/model-stage';
import { stage } from '../../cli/stage';
import { oneDeployment, serving } from '../../cli/stories';

/** web:2 succeeds at T, and fails 40% of its requests for `failsFor`. web:3 starts at `replacedAt`, and is no better. */
function failing(replacedAt, lasts, failsFor?): Past {
  function* then({ web, traffic }) {
    traffic.change({ errors: 0.4 }, { for: failsFor });
    yield replacedAt;
    yield web.deploy();
    startCrashing(web);
  }
  return { lasts, story: serving(then, {}, { desired: 2 }) };
}

const crashing: Past = {
  lasts: '26m',
  *story(ecs) {
    const web = ecs.runningService({ name: 'web', desired: 2 });
    yield web.deploy();
    yield '5m';
    startCrashing(web);
    yield '20m';
    yield web.deploy();
  },
};

const neverRun: Past = {
  lasts: '30m',
  *story(ecs) {
    const web = ecs.runningService({ name: 'web', desired: 2 });
    web.scaleTo(0);
    yield web.deploy();
    yield '20m';
    yield web.deploy();
    web.scaleTo(2);
    yield '25m';
    startCrashing(web);
  },
};

const HISTORIES: [string, Past, string, RegExp?][] = [
  ['was replaced after 3 minutes', failing('3m', '15m'), 'web:1', /before it had run for a soak|traffic-regression/],
  ['still failed requests after 30 minutes', failing('30m', '40m'), 'web:1', /traffic-regression when it was replaced/],
  ['had a blip, and ran on for 14 days', failing('14d', '20170m', '5m'), 'web:2'],
  ['was crashing', crashing, 'web:1', /tasks-failing when it was replaced/],
  ['never ran', neverRun, 'web:1', /never seen to run a task/],
];

const DRY_RUN = ['rollback', 'prod/web', '--dry-run'];

describe.each([
  ['with a stack', (past: Past) => stage({ pasts: [past] })],
  ['with no stack', (past: Past) => modelStage([past])],
])('%s', (_, start) => {
  test.each(HISTORIES.map(([name, past, to, why]) => ({ name, past, to, why })))(
    'where web:2 $name, the plan is $to',
    async ({ past, to, why }) => {
      const local = await start(past);
      const { plan } = JSON.parse((await local.run([...DRY_RUN, '--json'])).stdout);
      const { stdout } = await local.run(DRY_RUN);
      if ('stop' in local) await local.stop();
      expect(plan).toMatchObject({
        to: { taskDefinition: expect.stringMatching(`/${to}$`) },
        passedOver: why ? [{ taskDefinition: expect.stringMatching('/web:2$'), why: expect.stringMatching(why) }] : [],
      });
      expect(stdout.match(/^Passed over: .*/gm) ?? []).toEqual(
        plan.passedOver.map((each) => `Passed over: web:2 ${each.why}.`),
      );
    },
  );
});

test('with no stack, a read that is denied is a warning', async () => {
  const local = await modelStage([failing('30m', '40m')]);
  local.ecs.faults.deny('cloudwatch:GetMetricData', '1h');
  expect(await local.run(DRY_RUN)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/Not known: whether web:2 served its requests well. cloudwatch:GetMetricData failed/),
  });
});

test.each([true, false])('the plan and doctor warn of pinned images only after a copy: %s', async (isCopy) => {
  const local = await modelStage([{ lasts: '20m', story: oneDeployment({ deregistersPrevious: isCopy }) }]);
  const warning = /will ship nothing\..*by tag, as web:1 does/s;
  const { code, stdout } = await local.run(['rollback', 'prod/web', '--yes']);
  const doctor = await local.run(['doctor', '--cluster', 'prod', '--json']);
  expect([code, warning.test(stdout), warning.test(doctor.stdout)]).toEqual([0, isCopy, isCopy]);
});
