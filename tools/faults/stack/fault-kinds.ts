import { AwsError } from '../../../sim/contracts';
import { millis } from '../../../sim/duration';
import { throttled } from '../../../sim/ecs/faults';
import type { Call, Interceptor, Reply } from '../../../sim/engine';
import type { Random } from '../../../sim/engine/random';
import { PAGERDUTY_HOSTS } from '../../../sim/pagerduty/pagerduty';
import { SLACK_HOST } from '../../../sim/slack/slack';
import { TEAMS_HOST } from '../../../sim/teams/teams';
import { DEFAULT_CHANNEL } from '../../../sim/world';
import { deliveryFaults } from './delivery-faults';
import { inboxFaults } from './inbox-faults';
import { type FaultKind, itemPutBy, onCalls, type Stage } from './stage';
import { STORE_FAULTS, staleTable } from './store-faults';

const SOMETIMES = [0.03, 0.1, 0.4];
const MOSTLY = [0.5, 1, 1];
const ALWAYS = [1];
const ONCE = Number.POSITIVE_INFINITY;

const LONGEST_LAG = millis('3m');

const HANG: Reply = { connection: 'hang' };
const RESET: Reply = { connection: 'reset' };
const SIDES: readonly (keyof Interceptor)[] = ['before', 'after'];
const SERVICES = ['ecs', 'cloudwatch', 'dynamodb', 'sns', 'sqs', 'events', 'states', 'lambda', 'secretsmanager'];

const isFromHandler = (call: Call): boolean => call.kill !== undefined;
const isWrite = ({ service, operation }: Call): boolean =>
  [SLACK_HOST, TEAMS_HOST, PAGERDUTY_HOSTS.us].includes(service) ||
  /^(Put|Update|Publish|Send|Start|Change)/.test(operation);

function kill(call: Call): Reply {
  call.kill?.();
  return HANG;
}

function timeOut(call: Call): Reply {
  call.freeze?.();
  return HANG;
}

function throttle({ service, operation }: Call): Reply {
  if (service === 'lambda') return { error: new AwsError('TooManyRequestsException', 'Rate Exceeded.', 429) };
  if (service === 'sns') return { error: new AwsError('Throttling', 'Rate exceeded') };
  return { error: throttled(`${service}:${operation}`) };
}

function goDown({ service }: Call): Reply {
  return { error: new AwsError(service === 'lambda' ? 'ServiceException' : 'InternalFailure', 'Internal error', 500) };
}

function deny({ service }: Call): Reply {
  const code = service === 'cloudwatch' ? 'AccessDenied' : 'AccessDeniedException';
  return { error: new AwsError(code, 'Denied by a policy.', 403) };
}

const opensTheFirstSubject = (call: Call): boolean =>
  call.caller.includes('Open') && /\/app-1$/.test(itemPutBy(call).pk?.S ?? '');

/** Each event arrives once after each of the delays. They are drawn afresh every few seconds, which reorders events. */
function onEvents(name: string, delays: (random: Random) => number[]): FaultKind {
  return {
    name,
    rates: MOSTLY,
    install({ ecs: { faults }, random, every, strikes, atEnd }) {
      every(millis('5s'), () => {
        faults.eventDelays = strikes() ? delays(random) : [0];
      });
      atEnd(() => {
        faults.eventDelays = [0];
      });
    },
  };
}

/** Sends an ECS event again, so that its execution starts while another is in the middle of a check. */
function race(_: Call, { engine, random }: Stage): undefined {
  const events = engine.executions.map(({ input }) => JSON.parse(input)).filter(({ source }) => source === 'aws.ecs');
  // Each execution brings calls of its own, so with no limit they would breed.
  if (events.length > 0 && events.length < 30) engine.surroundings.emit(random.pick(events));
}

/** The model keeps as much of its past as the longest lag. Each call sees a moment of its own, as from another replica. */
function staleEcs(name: string, operations: RegExp, lag: (random: Random) => number): FaultKind {
  return {
    name,
    rates: MOSTLY,
    install({ ecs, engine, random, strikes }) {
      ecs.lagReads(`${LONGEST_LAG}ms`);
      engine.intercept({
        before({ service, operation }) {
          if (service !== 'ecs') return undefined;
          if (operations.test(operation) && strikes()) ecs.faults.readLag = lag(random);
          else if (ecs.faults.readLag === LONGEST_LAG) ecs.faults.readLag = 1;
          // The model has answered by then.
          queueMicrotask(() => {
            ecs.faults.readLag = LONGEST_LAG;
          });
          return undefined;
        },
      });
    },
  };
}

const handlers: FaultKind[] = SIDES.flatMap((side) => [
  onCalls(`handler killed ${side} a call`, SOMETIMES, side, isFromHandler, kill),
  onCalls(`handler killed ${side} a write`, SOMETIMES, side, (call) => isFromHandler(call) && isWrite(call), kill),
  onCalls(`handler timed out ${side} a call`, SOMETIMES, side, isFromHandler, timeOut),
]);

const outages: FaultKind[] = [
  ...SERVICES.flatMap((service) => [
    onCalls(`${service} throttles`, MOSTLY, 'before', (call) => call.service === service, throttle),
    onCalls(`${service} is down`, MOSTLY, 'before', (call) => call.service === service, goDown),
  ]),
  onCalls('DescribeAlarms is denied', ALWAYS, 'before', ({ operation }) => operation === 'DescribeAlarms', deny),
  onCalls('a subject cannot be opened', ALWAYS, 'before', opensTheFirstSubject, deny),
  onCalls('calls get no answer', [0.1, 0.5, 1], 'before', isFromHandler, () => HANG),
  onCalls(
    'PutEvents fails with HTTP 200',
    MOSTLY,
    'before',
    ({ operation }) => operation === 'PutEvents',
    () => ({ output: { FailedEntryCount: 1, Entries: [{ ErrorCode: 'InternalFailure', ErrorMessage: 'Failed' }] } }),
  ),
  {
    name: 'Slack is down',
    rates: ALWAYS,
    install: ({ slack, every, length }) => every(ONCE, () => slack.goDown(`${length}ms`)),
  },
  {
    name: 'Slack throttles',
    rates: ALWAYS,
    install: ({ slack, every, length }) => every(ONCE, () => slack.rateLimit(DEFAULT_CHANNEL, `${length}ms`)),
  },
  {
    name: 'Teams is down or throttles',
    rates: ALWAYS,
    install: ({ teams, every, length, random }) =>
      every(ONCE, () => teams[random.next() < 0.5 ? 'goDown' : 'rateLimit'](`${length}ms`)),
  },
  {
    name: 'PagerDuty is down or throttles',
    rates: MOSTLY,
    install({ engine, random, strikes }) {
      const reply: Reply = { output: { status: random.next() < 0.5 ? 503 : 429, body: '' } };
      engine.intercept({ before: ({ service }) => (service === PAGERDUTY_HOSTS.us && strikes() ? reply : undefined) });
    },
  },
];

const lostReplies: FaultKind[] = [
  onCalls('the connection breaks after a write', [0.1, 0.5, 1], 'after', isWrite, () => RESET),
  onCalls(
    'the reply to a write never comes',
    [0.1, 0.5, 1],
    'after',
    (call) => isFromHandler(call) && isWrite(call),
    () => HANG,
  ),
  onCalls(
    'the result of an invocation is lost',
    SOMETIMES,
    'after',
    ({ operation }) => operation === 'Invoke',
    () => RESET,
  ),
];

const events: FaultKind[] = [
  onEvents('events are dropped', () => []),
  onEvents('events are duplicated', (random) => [0, random.between(0, 300), random.between(0, millis('10m'))]),
  onEvents('events are late and out of order', (random) => [random.between(0, millis('15m'))]),
];

const staleness: FaultKind[] = [
  staleEcs('reads of ECS are stale', /./, (random) => random.between(1, LONGEST_LAG - 1)),
  staleEcs('deployment records lag behind their service', /ServiceDeployments/, () => LONGEST_LAG - 1),
  staleEcs('services lag behind their deployment records', /DescribeServices/, () => LONGEST_LAG - 1),
  {
    name: 'reads of the table are stale, and its indexes lag',
    rates: MOSTLY,
    install: ({ engine, strikes }) => engine.intercept(staleTable(strikes)),
  },
];

const executions: FaultKind[] = [
  {
    name: 'executions are stopped by hand',
    rates: [0.1, 0.5, 1],
    install({ engine, every, strikes }) {
      every(millis('1m'), () => {
        for (const { arn, status } of engine.executions)
          if (status === 'RUNNING' && strikes()) engine.stopExecution(arn);
      });
    },
  },
  onCalls('an execution is stopped in the middle of a step', SOMETIMES, 'after', isFromHandler, (_, { engine }) => {
    const newest = engine.executions.filter(({ status }) => status === 'RUNNING').at(-1);
    if (newest) engine.stopExecution(newest.arn);
    return undefined;
  }),
  onCalls('executions race', SOMETIMES, 'before', isFromHandler, race),
];

/** A seed picks a family and then a kind, so that the many outages do not crowd out the rest. */
export const FAULT_FAMILIES: readonly (readonly FaultKind[])[] = [
  handlers,
  outages,
  outages,
  lostReplies,
  events,
  staleness,
  executions,
  deliveryFaults,
  inboxFaults,
  STORE_FAULTS,
];
