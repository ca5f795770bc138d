import type { Account } from '../ecs/account';
import type { DeploymentSpec, Service } from '../ecs/service';
import type { Cue } from '../story';
import { startCrashing } from './openings';
import { at, type ExpectedAlert, type ExpectedWatch, opens, resolves, type Scenario } from './scenario';

const ON = { 'watchdog:rollback': 'on', 'watchdog:rollbackRoles': 'web-*' };
const OPTED_IN = { 'watchdog:rollback': 'true' };
const NO_WRITES = ['UpdateService', 'RegisterTaskDefinition'];

const failing: ExpectedAlert = { kind: 'tasks-failing', severity: 'critical', cause: 'crash' };
const notice: ExpectedAlert = { kind: 'rollback', severity: 'warning', cause: 'crash' };
const stillBad: ExpectedWatch = { outcome: 'open', verdict: 'bad' };
const undone: ExpectedWatch = { outcome: 'superseded', verdict: 'bad' };

/** `web:2` succeeds at T, and starts to crash 20 seconds later. */
function* badDeployment(
  ecs: Account,
  tags: Record<string, string> = OPTED_IN,
  spec: DeploymentSpec = {},
): Generator<Cue, Service, void> {
  const web = ecs.runningService({ name: 'web', desired: 2 });
  web.tag(tags);
  yield web.deploy(spec);
  yield '20s';
  startCrashing(web);
  return web;
}

function leftAlone(
  name: string,
  summary: string,
  settings: Record<string, string>,
  tags: Record<string, string>,
  says?: string,
): Scenario {
  return {
    name,
    summary,
    settings,
    *story(ecs) {
      yield* badDeployment(ecs, tags);
    },
    lasts: '6m',
    messages: [opens(failing, at('1m')), ...(says ? [opens(notice, at('1m', '1m30s'), { says: [says] })] : [])],
    watches: [stillBad],
    neverCalls: NO_WRITES,
  };
}

function rolledBack(name: string, summary: string, spec: DeploymentSpec, says: string): Scenario {
  const pinned = ['will ship nothing'];
  const isCopy = says.includes('a copy');
  return {
    name,
    summary,
    settings: ON,
    *story(ecs) {
      yield* badDeployment(ecs, OPTED_IN, spec);
    },
    lasts: '20m',
    messages: [
      opens(failing, at('1m')),
      opens(notice, at('1m', '1m30s'), {
        says: [says, 'terraform apply', ...(isCopy ? pinned : [])],
        neverSays: isCopy ? [] : pinned,
      }),
      resolves(failing, at('11m', '4m')),
    ],
    watches: [undone, { outcome: 'converged', verdict: 'lacks-proof', revertOf: 1 }],
  };
}

function updateDenied(name: string, summary: string, spec: DeploymentSpec): Scenario {
  const removal = [/deregister-task-definition .*web:3/, 'ships the old images'];
  return {
    name,
    summary,
    settings: ON,
    *story(ecs) {
      yield* badDeployment(ecs, OPTED_IN, spec);
      ecs.faults.deny('ecs:UpdateService', '1h');
    },
    lasts: '4m',
    messages: [
      opens(failing, at('1m')),
      opens({ ...notice, severity: 'critical' }, at('1m', '1m30s'), {
        says: ['could not be rolled back', ...(spec.deregistersPrevious ? removal : [])],
        neverSays: spec.deregistersPrevious ? [] : removal,
      }),
    ],
    watches: [stillBad],
  };
}

const FLEET = Array.from({ length: 20 }, (_, index) => `web-${index + 10}`);

export const automaticRollback: Scenario[] = [
  {
    name: 'notice-names-what-is-passed-over',
    summary: 'A revision crashes after one that had not soaked, and the notice says why the way back skips that one',
    settings: ON,
    *story(ecs) {
      const web = ecs.runningService({ name: 'web', desired: 2 });
      web.tag(OPTED_IN);
      yield web.deploy();
      yield '3m';
      yield web.deploy();
      yield '7m';
      startCrashing(web);
    },
    lasts: '11m',
    messages: [
      opens(failing, at('7m', '2m')),
      opens(notice, at('7m', '2m'), { says: [/Passed over.*web:2 was replaced before/, '--to web:1'] }),
    ],
    watches: [{ outcome: 'superseded', verdict: 'unproven' }, stillBad],
    neverCalls: NO_WRITES,
  },
  rolledBack('rolled-back-automatically', 'A new revision crashes, and is undone', {}, 'rolled back to web:1'),
  rolledBack(
    'rolled-back-to-a-copy',
    'A new revision crashes, and CloudFormation has deregistered the one before it',
    { deregistersPrevious: true },
    'rolled back to a copy of web:1',
  ),
  {
    ...rolledBack(
      'rolled-back-to-a-copy-of-the-same-image',
      'A change of configuration alone crashes, and the task definition before it is deregistered',
      {},
      'rolled back to a copy of web:1',
    ),
    *story(ecs) {
      const web = ecs.runningService({ name: 'web', desired: 2 });
      web.tag(OPTED_IN);
      yield web.deploy({ deregistersPrevious: true, image: 'web:v1' });
      // Fates would follow the image into the copy, so the story stops each task itself.
      web.target.fates = { pendingFor: '0s' };
      for (const time of ['20s', '1m'] as const) {
        yield time;
        for (const task of web.target.running) task.stop('crash');
      }
    },
  },
  updateDenied('rollback-denied', 'ECS denies the update of an automatic rollback', {}),
  updateDenied('rollback-denied-after-its-copy', 'ECS denies the update, and the notice names the unused copy', {
    deregistersPrevious: true,
  }),
  {
    name: 'rollback-fails-too',
    summary: 'The revision that an automatic rollback returns to crashes as well, and is left to a person',
    settings: ON,
    *story(ecs) {
      const web = yield* badDeployment(ecs);
      yield '5m';
      startCrashing(web);
    },
    lasts: '15m',
    messages: [
      opens(failing, at('1m')),
      opens(notice, at('1m', '1m30s'), { says: ['is being rolled back to web:1'] }),
      opens(notice, at('5m', '2m'), { says: ['was not rolled back', 'itself a return to an earlier revision'] }),
    ],
    watches: [undone, { ...stillBad, revertOf: 1 }],
  },
  {
    name: 'twenty-services-fail-at-once',
    summary: 'Twenty services that opted in start to crash within a minute, and only three are rolled back',
    settings: ON,
    *story(ecs) {
      const fleet = FLEET.map((name) => ecs.runningService({ name, desired: 2 }));
      for (const service of fleet) service.tag(OPTED_IN);
      const first = fleet.slice(0, 3).map((service) => service.deploy());
      ecs.context.after(5000, () => fleet.slice(3).map((service) => service.deploy()));
      yield* first.slice(0, 1);
      yield '20s';
      for (const service of fleet.slice(0, 3)) startCrashing(service);
      yield '50s';
      for (const service of fleet.slice(3)) startCrashing(service);
    },
    lasts: '4m',
    messages: FLEET.flatMap((_, index) => [
      opens(failing, at('1m', '1m30s')),
      opens(notice, at('1m', '2m'), {
        says: [index < 3 ? 'is being rolled back to' : '3 other services have had an automatic rollback'],
      }),
    ]),
    watches: [
      ...FLEET.map((subject, index) => ({ ...(index < 3 ? undone : stillBad), subject })),
      ...FLEET.slice(0, 3).map((subject, index): ExpectedWatch => ({ outcome: 'open', revertOf: index + 1, subject })),
    ],
  },
  {
    name: 'second-bad-deployment-in-an-hour',
    summary: 'A pipeline deploys another bad revision soon after an automatic rollback, and it is left to a person',
    settings: ON,
    *story(ecs) {
      const web = yield* badDeployment(ecs);
      yield '20m';
      yield web.deploy();
      yield '23m';
      startCrashing(web);
    },
    lasts: '28m',
    messages: [
      opens(failing, at('1m')),
      opens(notice, at('1m', '1m30s'), { says: ['is being rolled back to web:1'] }),
      resolves(failing, at('11m', '4m')),
      opens(failing, at('23m', '1m30s')),
      opens(notice, at('23m', '2m'), { says: ['its one automatic rollback in 6 hours'] }),
    ],
    watches: [undone, { outcome: 'converged', revertOf: 1 }, stillBad],
  },
  leftAlone(
    'rollback-dry-run',
    'A dry run says what it would have done',
    { 'watchdog:rollback': 'dry-run' },
    OPTED_IN,
    'would have been rolled back to web:1',
  ),
  leftAlone('rollback-without-the-tag', 'Automatic rollback is on, and the service has not opted in', ON, {}),
  leftAlone('rollback-tag-alone', 'A service has opted in, and automatic rollback is off', {}, OPTED_IN),
];
