/** Which queue a service works on, and whether its new revision still does the work. */

import type { Account } from '../ecs/account';
import type { LogSpec } from '../ecs/logs/log-groups';
import type { QueueLevels, QueueSpec, WorkQueue } from '../ecs/queues/queue';
import type { QueueScaling } from '../ecs/queues/scaling';
import type { Service, ServiceSpec } from '../ecs/service';
import type { Story } from '../story';
import { PROVEN, UNPROVEN } from './balanced';
import { DEFERRED } from './openings';
import { at, type ExpectedAlert, type ExpectedWatch, opens, resolves, type Scenario, type Window } from './scenario';

const stalled: ExpectedAlert = { kind: 'work-stopped', severity: 'critical', cause: 'queue-stalled' };
const failing: ExpectedAlert = { ...stalled, cause: 'queue-failing' };
const silent: ExpectedAlert = { ...stalled, severity: 'warning', cause: 'silent' };

const QUEUE = 'invoices';
const urlOf = (name: string): string => `https://sqs.us-east-1.amazonaws.com/111122223333/${name}`;
const TAGGED: Partial<ServiceSpec> = { tags: { 'watchdog:queues': QUEUE } };
const HANGS: Partial<QueueLevels> = { hangs: true };
const WORK: LogSpec = { line: (job) => `INFO finished job ${job}`, every: '1m' };
const PRIVATE = { DATABASE_URL: 'postgres://app:hunter2-horse@db/shop', API_KEY: 'ghp_Zq81LmWx0Tt5' };

interface Worker {
  readonly ecs: Account;
  readonly service: Service;
  readonly queue: WorkQueue;
}

interface Setting {
  readonly queue?: QueueSpec;
  /** @default a tag that names the queue */
  readonly service?: Partial<ServiceSpec>;
  readonly prepare?: (worker: Worker) => void;
}

function worker(ecs: Account, setting: Setting = {}): Worker {
  const service = ecs.runningService({ name: 'workers', desired: 4, ...(setting.service ?? TAGGED) });
  const made = { ecs, service, queue: ecs.queue(QUEUE, { consumer: service, ...setting.queue }) };
  setting.prepare?.(made);
  return made;
}

/** The new revision's tasks work in this way from their start. */
function deploys(levels: Partial<QueueLevels>, setting?: Setting): Story {
  return function* (ecs) {
    const { service, queue } = worker(ecs, setting);
    const deployment = service.deploy();
    queue.change(levels, { of: deployment.destination });
    yield deployment;
  };
}

/** The new revision logs that it has started, and then nothing. */
function fallsSilent(create: (ecs: Account) => Service, before: LogSpec = WORK): Story {
  return function* (ecs) {
    const service = create(ecs);
    ecs.logs(service.target, before);
    const deployment = service.deploy();
    ecs.logs(deployment.destination, { line: 'INFO started' });
    yield deployment;
  };
}

/** One old task is protected, and works on. */
function besideAnOldTask(protection: '4m' | 'forever'): Story {
  return function* (ecs) {
    const { service } = worker(ecs);
    service.tasks[0]?.protect(protection);
    yield service.deploy({ early: DEFERRED });
  };
}

const withNoQueue = (ecs: Account): Service => ecs.runningService({ name: 'workers', desired: 4 });

/** A queue that another service keeps empty. */
function busyElsewhere(ecs: Account, name: string): WorkQueue {
  return ecs.queue(name, { consumer: ecs.runningService({ name: `${name}-workers`, desired: 2 }) });
}

type Expectations = Pick<Scenario, 'lasts' | 'messages' | 'watches'>;

/** Five bad minutes, which may begin as the old tasks stop, and the time that their metrics take to arrive. */
const DUE = at('4m', '5m');
/** A message is a dead letter after three receives. */
const DEAD_LETTERS_DUE = at('3m', '8m');
const GUESS = 'guess';
const BY_QUEUE: ExpectedWatch = { ...PROVEN, provenBy: ['queue'], checked: ['queue'] };
const BAD: ExpectedWatch = { outcome: 'open', verdict: 'bad' };

const quiet = (watch: ExpectedWatch): Expectations => ({ lasts: '30m', messages: [], watches: [watch] });

function raises(alert: ExpectedAlert, when: Window = DUE): Expectations {
  return { lasts: '20m', messages: [opens(alert, when, { says: [QUEUE], neverSays: [GUESS] })], watches: [BAD] };
}

const scalesOn = (how: QueueScaling): Setting => ({
  service: {},
  prepare({ ecs, service, queue }) {
    ecs.scaling.onCpu(service);
    ecs.scaling.onQueue(service, queue, how);
  },
});

const FOUND_BY: Record<string, Setting> = {
  'step-scaling': scalesOn('step'),
  'target-tracking': scalesOn('target'),
  'metric-math': scalesOn('math'),
  'backlog-per-task': scalesOn('copilot'),
  'the-variable-of-cdk': { service: { environment: { QUEUE_NAME: QUEUE } } },
  'the-variable-of-copilot': { service: { environment: { COPILOT_QUEUE_URI: urlOf(QUEUE) } } },
  'its-tag-before-its-scaling': {
    prepare: ({ ecs, service }) => ecs.scaling.onQueue(service, busyElsewhere(ecs, 'mail')),
  },
  'its-scaling-before-its-variables': {
    service: { environment: { QUEUE_NAME: 'mail' } },
    prepare({ ecs, service, queue }) {
      busyElsewhere(ecs, 'mail');
      ecs.scaling.onQueue(service, queue);
    },
  },
  'a-known-variable-before-a-url': {
    service: { environment: { OUT_URL: urlOf('mail'), QUEUE_NAME: QUEUE } },
    prepare: ({ ecs }) => busyElsewhere(ecs, 'mail'),
  },
};

const NO_CONSUMER: Record<string, Setting> = {
  'a-port': { service: { port: 8080, environment: { JOBS_URL: urlOf(QUEUE) } } },
  'two-queue-urls': {
    service: { environment: { JOBS_URL: urlOf(QUEUE), OUT_URL: urlOf('mail') } },
    prepare: ({ ecs }) => busyElsewhere(ecs, 'mail'),
  },
};

const trouble: Scenario[] = [
  {
    name: 'worker-stops-deleting',
    summary: 'A worker’s new tasks take nothing from their queue',
    story: deploys(HANGS),
    ...raises(stalled),
    neverCalls: ['ReceiveMessage'],
  },
  {
    name: 'worker-pauses',
    summary: 'A worker takes nothing from its queue for 3 minutes, and catches up',
    *story(ecs) {
      const { service, queue } = worker(ecs);
      yield service.deploy();
      queue.change(HANGS, { for: '3m' });
    },
    ...quiet(BY_QUEUE),
  },
  {
    name: 'worker-fails-every-message',
    summary: 'A worker’s new tasks receive each message three times, and delete none',
    story: deploys({ fails: 1 }, { queue: { deadLetters: true, atOnce: 5 } }),
    ...raises(failing, at('1m', '8m')),
  },
  {
    name: 'worker-retries-for-ever',
    summary: 'A worker’s new tasks delete nothing that they receive, and there is no dead-letter queue',
    story: deploys({ fails: 1 }),
    ...raises(failing),
  },
  {
    name: 'dead-letters-multiply',
    summary: '20% of messages become dead letters, where 2% did',
    story: deploys({ fails: 0.2 }, { queue: { deadLetters: true, fails: 0.02 } }),
    ...raises(failing, DEAD_LETTERS_DUE),
  },
  {
    name: 'dead-letters-double',
    summary: '4% of messages become dead letters, where 2% did',
    story: deploys({ fails: 0.04 }, { queue: { deadLetters: true, fails: 0.02 } }),
    ...quiet(BY_QUEUE),
  },
  {
    name: 'dead-letters-wake-their-queue',
    summary: '10% of messages go to a dead-letter queue that has slept for days, and whose metrics lag',
    story: deploys({ fails: 0.1 }, { queue: { deadLetters: true } }),
    ...raises(failing, DEAD_LETTERS_DUE),
  },
  {
    name: 'deployment-mends-a-stalled-queue',
    summary: 'A worker has taken nothing for 30 minutes, and its new revision works',
    story: deploys({ hangs: false }, { prepare: ({ queue }) => queue.change(HANGS, { ago: '30m' }) }),
    ...quiet(BY_QUEUE),
  },
  {
    name: 'stalled-queue-moves-again',
    summary: 'A worker’s new tasks take nothing for 15 minutes, and then work',
    *story(ecs) {
      const { service, queue } = worker(ecs);
      yield service.deploy();
      queue.change(HANGS, { for: '15m' });
    },
    lasts: '40m',
    messages: [opens(stalled, DUE), resolves(stalled, at('17m', '12m'))],
    watches: [{ ...BAD, outcome: 'converged' }],
  },
  {
    name: 'stalled-queue-outlives-a-redeployment',
    summary: 'A worker’s new tasks take nothing, and nor do those of the revision after it',
    *story(ecs) {
      const { service, queue } = worker(ecs);
      yield service.deploy();
      queue.change(HANGS);
      yield '30m';
      yield service.deploy();
    },
    lasts: '55m',
    messages: [opens(stalled, DUE)],
    watches: [
      { ...BAD, outcome: 'superseded' },
      { outcome: 'open', provenBy: [] },
    ],
  },
  {
    name: 'queue-failing-before-the-deployment',
    summary: 'A worker has deleted nothing that it received for 30 minutes, and its new revision does no better',
    story: deploys({}, { prepare: ({ queue }) => queue.change({ fails: 1 }, { ago: '30m' }) }),
    lasts: '20m',
    messages: [
      opens({ ...failing, severity: 'warning' }, at('0s', '12m'), {
        says: ['before the deployment'],
        neverSays: ['rollback'],
      }),
    ],
    watches: [{ ...UNPROVEN, outcome: 'open' }],
  },
  {
    name: 'worker-falls-silent',
    summary: 'A worker that logged every minute hangs after start-up',
    story: fallsSilent(withNoQueue),
    lasts: '20m',
    messages: [opens(silent, at('10m', '2m'))],
    watches: [{ ...UNPROVEN, outcome: 'open' }],
  },
  {
    name: 'worker-seldom-logs',
    summary: 'A worker that logged every 20 minutes logs nothing after start-up',
    story: fallsSilent(withNoQueue, { ...WORK, every: '20m' }),
    ...quiet(UNPROVEN),
  },
  {
    name: 'worker-works-in-silence',
    summary: 'A worker that logged every minute logs nothing after start-up, and deletes its messages',
    story: fallsSilent((ecs) => worker(ecs).service),
    ...quiet(BY_QUEUE),
  },
  {
    name: 'a-few-dead-letters',
    summary: 'A message goes to a sleeping dead-letter queue every other minute',
    story: deploys({ fails: 0.004 }, { queue: { deadLetters: true } }),
    ...quiet(BY_QUEUE),
  },
  {
    name: 'queue-stalled-before-the-deployment',
    summary: 'A worker has taken nothing for 30 minutes, and its new revision takes nothing either',
    story: deploys({}, { prepare: ({ queue }) => queue.change(HANGS, { ago: '30m' }) }),
    lasts: '20m',
    messages: [
      opens({ ...stalled, severity: 'warning' }, at('0s', '12m'), {
        says: ['before the deployment'],
        neverSays: ['rollback'],
      }),
    ],
    watches: [{ ...UNPROVEN, outcome: 'open' }],
  },
];

const health: Scenario[] = [
  {
    name: 'worker-proven-after-its-old-tasks',
    summary: 'A protected old task works beside the new ones for 4 minutes',
    story: besideAnOldTask('4m'),
    ...quiet(BY_QUEUE),
  },
  {
    name: 'worker-unproven-beside-an-old-task',
    summary: 'A protected old task stays, so the deletes may all be its own',
    story: besideAnOldTask('forever'),
    ...quiet({ ...UNPROVEN, outcome: 'open' }),
  },
  {
    name: 'idle-queue',
    summary: 'No message comes before or after a worker’s deployment',
    story: deploys({}, { queue: { pattern: 'idle' } }),
    ...quiet(UNPROVEN),
  },
  {
    name: 'slow-worker-loses-a-third',
    summary: 'At two messages a minute, a third fail: too few for an alert, and too many for proof',
    story: deploys({ fails: 0.3 }, { queue: { perMinute: 2, deadLetters: true, visibilityTimeout: '5m' } }),
    ...quiet(UNPROVEN),
  },
  {
    name: 'slow-worker-loses-none',
    summary: 'At two messages a minute, all are deleted',
    story: deploys({}, { queue: { perMinute: 2, deadLetters: true, visibilityTimeout: '5m' } }),
    ...quiet({ outcome: 'converged', verdict: 'good', provenBy: ['queue'] }),
  },
  {
    name: 'bursty-queue',
    summary: 'A worker’s messages all come in one minute out of ten',
    story: deploys({}, { queue: { pattern: 'bursty' } }),
    ...quiet({ outcome: 'converged', alertsRaised: [] }),
  },
  {
    name: 'backlog-drains',
    summary: '20,000 messages come just before a deployment, and drain at the usual rate',
    story: deploys({}, { prepare: ({ queue }) => queue.change({ perMinute: 20_000 }, { ago: '2m', for: '1m' }) }),
    ...quiet(BY_QUEUE),
  },
  {
    name: 'only-the-usual-failures-come-back',
    summary: 'Producers stop at success, and the few messages that always fail return after 5 minutes',
    *story(ecs) {
      const queue = { perMinute: 600, fails: 0.002, visibilityTimeout: '5m', deadLetters: true } as const;
      const made = worker(ecs, { queue });
      yield made.service.deploy();
      made.queue.change({ perMinute: 0 });
    },
    ...quiet({ outcome: 'converged', alertsRaised: [] }),
  },
  {
    name: 'failed-messages-stay-in-flight',
    summary: 'The new revision fails a third of its messages, which stay in flight for 10 minutes',
    story: deploys({ fails: 0.33 }, { queue: { perMinute: 60, jobTakes: '5s', visibilityTimeout: '10m' } }),
    ...quiet(UNPROVEN),
  },
  {
    name: 'worker-deletes-in-batches',
    summary: 'Messages wait for a worker that empties its queue every 15 minutes',
    story: deploys({}, { queue: { pattern: 'batchy' } }),
    ...quiet({ outcome: 'converged', alertsRaised: [] }),
  },
  ...(['20m', '3h'] as const).map(
    (jobTakes): Scenario => ({
      name: `jobs-of-${jobTakes}-start-afresh`,
      summary: `Jobs take ${jobTakes} and all start again in the new tasks, so messages wait and none is deleted`,
      story: deploys(
        {},
        {
          // Every task is always busy, and some job ends in every minute.
          queue: { jobTakes, perMinute: 5, atOnce: jobTakes === '20m' ? 25 : 225, visibilityTimeout: '6h' },
        },
      ),
      ...quiet(UNPROVEN),
    }),
  ),
  {
    name: 'worker-scales-from-zero',
    summary: 'Messages have waited for 20 minutes when a worker with no tasks is deployed and scaled out',
    *story(ecs) {
      const { service } = worker(ecs);
      service.scaleTo(0);
      yield { pause: '20m' };
      service.scaleTo(4);
      yield service.deploy({ fates: { pendingFor: '4m' } });
    },
    ...quiet(BY_QUEUE),
  },
];

const discovery: Scenario[] = [
  ...Object.entries(FOUND_BY).map(
    ([how, setting]): Scenario => ({
      name: `queue-found-by-${how}`,
      summary: `A worker hangs, and its queue is found by ${how.replaceAll('-', ' ')}`,
      story: deploys(HANGS, setting),
      ...raises(stalled),
    }),
  ),
  {
    name: 'queue-is-guessed',
    summary:
      'A worker with no port hangs. Its environment has secrets, a queue’s URL and that of its dead-letter queue',
    story: deploys(HANGS, {
      queue: { deadLetters: true },
      service: { environment: { ...PRIVATE, JOBS_URL: urlOf(QUEUE), FAILED_URL: urlOf(`${QUEUE}-dlq`) } },
    }),
    ...raises(stalled),
    messages: [opens({ ...stalled, severity: 'warning' }, DUE, { says: [QUEUE, GUESS] })],
    neverReveals: ['hunter2-horse', PRIVATE.API_KEY],
  },
  ...Object.entries(NO_CONSUMER).map(
    ([what, setting]): Scenario => ({
      name: `no-consumer-with-${what}`,
      summary: `A queue stalls whose URL is given to a service with ${what.replaceAll('-', ' ')}`,
      story: deploys(HANGS, setting),
      ...quiet(UNPROVEN),
      neverReadsMetricsOf: ['AWS/SQS'],
    }),
  ),
  {
    name: 'queues-switched-off',
    summary: 'A worker hangs under a stack with watchdog:queues=false',
    settings: { 'watchdog:queues': 'false' },
    story: deploys(HANGS, scalesOn('step')),
    ...quiet(UNPROVEN),
    neverCalls: ['GetQueueAttributes', 'DescribeScalingPolicies'],
    neverReadsMetricsOf: ['AWS/SQS'],
  },
  {
    name: 'queue-metrics-denied',
    summary: 'A worker hangs but goes on logging, and its queue’s metrics may not be read',
    story: deploys(HANGS, {
      prepare({ ecs, service }) {
        ecs.logs(service, WORK);
        ecs.faults.deny('cloudwatch:GetMetricData', 'forever');
      },
    }),
    ...quiet({ ...UNPROVEN, unchecked: ['queue'] }),
  },
  {
    name: 'queue-attributes-and-scaling-denied',
    summary: 'A worker hangs, and only its variables and its queue’s metrics may be read',
    story: deploys(HANGS, {
      service: { environment: { QUEUE_NAME: QUEUE } },
      prepare({ ecs }) {
        ecs.faults.deny('sqs:*', 'forever');
        ecs.faults.deny('application-autoscaling:*', 'forever');
      },
    }),
    ...raises(stalled),
  },
];

export const workers: Scenario[] = [...trouble, ...health, ...discovery];
