import { millis } from '../../sim/duration';
import { early } from '../../sim/scenarios/openings';
import { play } from '../../sim/world';
import { largest, report } from './report';

const DEADLINES = { 'unprotected-gap': millis('5m'), stall: millis('10m') };
const stalls = (index) => index % 10 === 3;
const nameOf = (index) => `svc-${index}`;

/** Calls ECS and CloudWatch once a second, from the token buckets that the watchdog draws on. */
function standBy(account, { ecs, cloudwatch }, tally) {
  for (const call of [
    () => ecs.handle('DescribeServices', { cluster: 'prod-0', services: [nameOf(0)] }),
    () => cloudwatch.handle('DescribeAlarms', { AlarmNames: [`${nameOf(0)}-5xx`] }),
  ]) {
    tally.calls++;
    try {
      call();
    } catch (error) {
      tally.refusals.push(error.code);
    }
  }
  account.context.after(1000, () => standBy(account, { ecs, cloudwatch }, tally));
}

/** Ten-task deployments with a rollback alarm each complete within 10 seconds, and a tenth of them stall. */
export async function expectRushIsPaced(count: number, lambdaConcurrency: number) {
  const deployments = [];
  const bystander = { calls: 0, refusals: [] };
  const { published, watches, executions, invocations, calls, queued, origin } = await play(
    {
      *story(ecs) {
        const services = Array.from({ length: count }, (_, index) =>
          ecs.runningService({ name: nameOf(index), cluster: `prod-${index % 5}`, desired: 10 }),
        );
        for (const [index, service] of services.entries()) {
          const alarms = [ecs.alarms.create(`${nameOf(index)}-5xx`)];
          if (stalls(index)) service.runShort({ of: 'capacity', room: 7 });
          ecs.context.after((index * 9000) / count, () =>
            deployments.push(service.deploy({ early: early(70), alarms })),
          );
        }
        yield { pause: '1s' };
        yield deployments[0];
      },
      lasts: '16m',
    },
    {
      lambdaConcurrency,
      prepare: (account, _engine, _outside, endpoints) =>
        account.context.after(1000, () => standBy(account, endpoints, bystander)),
    },
  );

  const endOf = new Map(deployments.map(({ endedAt }, index) => [nameOf(index), endedAt]));
  const lateness = published.map(({ at, attributes: { subject, kind } }) => at - endOf.get(subject) - DEADLINES[kind]);
  const throttled = calls.filter(({ error }) => /Throttl/.test(error ?? ''));
  report(`${count} deployments at once, with a Lambda concurrency of ${lambdaConcurrency}`, {
    'all completed within (s)': (largest([...endOf.values()]) - origin) / 1000,
    watches: watches.length,
    alerts: published.length,
    'latest alert (s after its deadline)': largest(lateness) / 1000,
    "bystander's calls": bystander.calls,
    "bystander's calls refused": bystander.refusals.length,
    "watchdog's calls throttled": throttled.length,
    'invocations throttled by Lambda': calls.filter(({ error }) => error === 'TooManyRequestsException').length,
    invocations: invocations.length,
    executions: executions.length,
  });

  expect(largest([...endOf.values()]) - origin).toBeLessThanOrEqual(millis('10s'));
  expect(watches.map(({ subject }) => subject).sort()).toEqual([...endOf.keys()].sort());
  const stalled = [...endOf.keys()].filter((_, index) => stalls(index));
  expect(published.map(({ attributes: { subject, kind, state } }) => `${subject} ${kind} ${state}`).sort()).toEqual(
    stalled.flatMap((name) => Object.keys(DEADLINES).map((kind) => `${name} ${kind} open`)).sort(),
  );
  expect(Math.min(...lateness)).toBeGreaterThanOrEqual(0);
  expect(largest(lateness)).toBeLessThanOrEqual(millis('5m'));
  expect(bystander.calls).toBeGreaterThan(1800);
  expect(bystander.refusals).toEqual([]);
  expect(executions.filter(({ error }) => error)).toEqual([]);
  expect(queued).toEqual([]);
}
