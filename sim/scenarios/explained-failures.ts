import type { Account } from '../ecs/account';
import type { Story } from '../story';
import { at, type ExpectedAlert, type ExpectedWatch, opens, type Scenario } from './scenario';

type Failure = Pick<ExpectedAlert, 'severity' | 'cause'> & { readonly says: readonly (string | RegExp)[] };

/** A deployment of `web` fails at T, and one of its neighbour `api` then succeeds. */
function explained(name: string, summary: string, { says, ...alert }: Failure, failure: Story): Scenario {
  const watch: ExpectedWatch =
    alert.severity === 'critical'
      ? { outcome: 'open', result: 'failed' }
      : { outcome: 'converged', result: 'rolled-back' };
  return {
    name,
    summary,
    *story(ecs: Account) {
      yield* failure(ecs);
      yield ecs.runningService({ name: 'api', desired: 2 }).deploy({ resolvesDigest: true });
    },
    lasts: '20m',
    messages: [opens({ kind: 'deployment-failed', ...alert }, at('0s'), { says: ['prod/web', ...says] })],
    watches: [watch, { outcome: 'converged' }],
  };
}

export const explainedFailures: Scenario[] = [
  explained(
    'first-deployment-explained',
    'A first deployment cannot start its container, and the alert says that there was nothing to roll back to',
    {
      severity: 'critical',
      cause: 'task-start',
      says: ['no earlier deployment', 'No rollback candidate', 'executable file not found'],
    },
    function* (ecs) {
      yield ecs.newService({ name: 'web', desired: 2 }).deploy({ fates: { failsToStart: 'cannot-start' } });
    },
  ),
  explained(
    'tripped-alarm-explained',
    'One of two alarms rolls a deployment back, and the alert names it',
    { severity: 'warning', cause: 'alarm', says: ['describe-alarms', 'web-latency'] },
    function* (ecs) {
      const [errors, latency] = [ecs.alarms.create('web-5xx'), ecs.alarms.create('web-latency')];
      const bad = ecs.runningService({ name: 'web', desired: 4 }).deploy({ alarms: [errors, latency] });
      yield { pause: '30s' };
      latency.fire();
      yield bad;
    },
  ),
  explained(
    'tripped-breaker-explained',
    'The circuit breaker rolls a deployment back, and the alert says so and quotes why the tasks stopped',
    { severity: 'warning', cause: 'secrets', says: [/circuit breaker/i, 'unable to retrieve secret'] },
    function* (ecs) {
      yield ecs.runningService({ name: 'web', desired: 4 }).deploy({ fates: { failsToStart: 'secrets' } });
    },
  ),
  explained(
    'image-digest-unresolved',
    "Three attempts to resolve an image's digest fail, which rolls back 20 tasks long before the breaker's threshold",
    { severity: 'warning', cause: 'image-pull', says: ['failed to resolve ref'] },
    function* (ecs) {
      const web = ecs.runningService({ name: 'web', desired: 20 });
      yield web.deploy({ resolvesDigest: true, fates: { failsToStart: 'image-pull' } });
    },
  ),
];
