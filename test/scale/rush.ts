/**
 * The rush. After `npm run build`, `node --import tsx test/scale/rush.ts COUNT [MINUTES] [CONCURRENCY] [GROUP]` plays it outside
 * Jest. `10000 13` needs 4 GB and a quarter of an hour, and ends before most of the healthy deployments have had their turn.
 */

import { millis } from '../../sim/duration';
import { type Bystander, standBy } from '../../sim/scenarios/floods';
import { early } from '../../sim/scenarios/openings';
import { play } from '../../sim/world';
import { largest, report } from './report';

const WORK = { line: (job) => `INFO finished job ${job}`, every: '1m' } as const;

const nameOf = (index) => `svc-${index}`;

/** The troubles of seven services in each group, and when after T they come. */
const TROUBLES = [
  ...Array(3).fill({ kind: 'tasks-failing', at: millis('2m') }),
  ...Array(2).fill({ kind: 'alarm-in-gap', at: millis('4m') }),
  // With room for one task of four, the stall is critical.
  { kind: 'stall', at: millis('10m'), room: 3 },
  { kind: 'stall', at: millis('10m'), room: 1 },
];

/** Three tasks crash, or the alarm fires for 20 seconds. A stall needs nothing more. */
function strike(ecs, service, alarm, { kind }) {
  if (kind === 'tasks-failing') for (const task of service.target.running.slice(0, 3)) task.stop('crash');
  if (kind !== 'alarm-in-gap') return;
  alarm.fire();
  ecs.context.after(millis('20s'), () => alarm.clear());
}

/** Four-task deployments with logs and a rollback alarm each complete within 10 seconds, and 7 in each `group` then go wrong. */
export async function playRush(count: number, minutes = 16, lambdaConcurrency = 1000, group = 100) {
  const dueAt = new Map();
  let bystander: Bystander;
  const { published, watches, executions, invocations, calls, queued, origin } = await play(
    {
      *story(ecs) {
        const deployments = [];
        for (let index = 0; index < count; index++) {
          const service = ecs.runningService({ name: nameOf(index), cluster: `prod-${index % 5}`, desired: 4 });
          ecs.logs(service, WORK);
          const alarm = ecs.alarms.create(`${nameOf(index)}-5xx`);
          const trouble = TROUBLES[index % group];
          const room = trouble?.room;
          if (room) service.runShort({ of: 'capacity', room });
          ecs.context.after((index * 9000) / count, () => {
            const deployment = service.deploy({ early: early(25 * (room ?? 3)), alarms: [alarm] });
            deployments.push(deployment);
            if (!trouble) return;
            deployment.onEnd(() => {
              dueAt.set(`${nameOf(index)} ${trouble.kind}`, ecs.context.now() + trouble.at);
              ecs.context.after(trouble.at, () => strike(ecs, service, alarm, trouble));
            });
          });
        }
        yield { pause: '1s' };
        yield deployments[0];
      },
      lasts: `${minutes}m`,
    },
    {
      lambdaConcurrency,
      prepare(account, _engine, _outside, endpoints) {
        bystander = standBy(account, endpoints, 'prod-0');
      },
    },
  );

  const opened = published
    .filter(({ attributes }) => attributes.state === 'open' && attributes.severity !== 'info')
    .map(({ at, attributes: { subject, kind, severity } }) => ({ kind, severity, alert: `${subject} ${kind}`, at }));
  const lateness = opened.map(({ kind, severity, alert, at }) => ({
    sort: `${severity} ${kind}`,
    by: at - dueAt.get(alert),
  }));
  const sorts = [...new Set(lateness.map(({ sort }) => sort))].sort();
  const latest = (sort) => largest(lateness.filter((each) => each.sort === sort).map(({ by }) => by));
  const callsOf = (name) => calls.filter(({ operation }) => operation === name).length;
  const ended = watches.filter(({ guardEndedAt }) => guardEndedAt);
  const guardMinutes = ended.map(({ guardEndedAt }) => (Date.parse(String(guardEndedAt)) - origin) / millis('1m'));
  const { user, system } = process.cpuUsage();
  report(`${count} deployments at once, for ${minutes} minutes, with a Lambda concurrency of ${lambdaConcurrency}`, {
    watches: watches.length,
    'alerts due': dueAt.size,
    'alerts opened': opened.length,
    ...Object.fromEntries(sorts.map((sort) => [`latest ${sort} (s)`, latest(sort) / 1000])),
    "bystander's calls": bystander.calls,
    "bystander's calls refused": bystander.refusals.length,
    "watchdog's calls throttled": calls.filter(({ error }) => /Throttl/.test(error ?? '')).length,
    'guard windows ended': ended.length,
    'of those, with logs unchecked': ended.filter(({ unchecked }) => String(unchecked).includes('logs')).length,
    'of those, good': ended.filter(({ verdict }) => verdict === 'good').length,
    'last guard window ended (min)': largest(guardMinutes).toFixed(1),
    looks: callsOf('DescribeTasks'),
    'log reads': callsOf('FilterLogEvents'),
    'metric reads': callsOf('GetMetricData'),
    invocations: invocations.length,
    executions: executions.length,
    'CPU (s)': Math.round((user + system) / 1e6),
    'peak MB': Math.round(process.resourceUsage().maxRSS / 1024),
  });

  const alerts = opened.map(({ alert }) => alert);
  const late = lateness.filter(({ by }) => by > millis('1m'));
  // The line makes under 300 looks a minute, so a short run of a large rush ends before every service has had one.
  const hadTime = count <= 200 * minutes;
  const misses = [
    hadTime && watches.length !== count && `${watches.length} of ${count} deployments have a record`,
    ...[...dueAt.keys()].map((alert) => !alerts.includes(alert) && `not opened: ${alert}`),
    ...alerts.map((alert, index) => (!dueAt.has(alert) || alerts.indexOf(alert) < index) && `not due: ${alert}`),
    late.length > 0 && `${late.length} alerts took over a minute`,
    bystander.refusals.length > 0 && `${bystander.refusals.length} calls of others were throttled`,
    executions.some(({ error }) => error) && 'an execution failed',
    queued.length > 0 && `${queued.length} messages are left in queues`,
  ].filter(Boolean);
  return { misses, sorts, bystander };
}

if (require.main === module) {
  const [count = 500, minutes, concurrency, group] = process.argv.slice(2).map(Number);
  void playRush(count, minutes, concurrency, group).then(({ misses }) => {
    console.log(misses.length > 0 ? misses.slice(0, 20).join('\n') : 'Every target is met.');
    process.exitCode = Number(misses.length > 0);
  });
}
