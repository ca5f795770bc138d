/** Faults on the way from a commit to the people who read the alerts. */

import { AwsError } from '../../../sim/contracts';
import { millis } from '../../../sim/duration';
import type { Call, Reply } from '../../../sim/engine';
import type { Slack } from '../../../sim/slack/slack';
import { DEFAULT_CHANNEL } from '../../../sim/world';
import { type FaultKind, itemPutBy, onCalls, type Stage } from './stage';
import { SETTINGS } from './stories';

type Addresses = Readonly<Record<'default' | 'payments' | 'search', string>>;
/** By the name of each receiver's secret. */
type Secrets = ReadonlyMap<string, Addresses>;

/** Faults of one run share the addresses, or one would take away an address that another's alerts were told at. */
const secretsOf = new WeakMap<Slack, Secrets>();

function putSecrets({ secrets }: Stage, all: Secrets, isSwapped = false): void {
  for (const [name, each] of all)
    secrets.put(name, JSON.stringify(isSwapped ? { ...each, payments: each.search, search: each.payments } : each));
}

function addressesFrom(add: (channel: string) => string): Addresses {
  return { default: add(DEFAULT_CHANNEL), payments: add('payments'), search: add('search') };
}

/** Gives two teams an address each at Slack, Teams and PagerDuty. */
function addTeams(stage: Stage): Secrets {
  const { slack, teams, pagerDuty } = stage;
  const all =
    secretsOf.get(slack) ??
    new Map([
      [SETTINGS['watchdog:slackSecret'], addressesFrom((channel) => slack.addWebhook(channel))],
      [SETTINGS['watchdog:teamsSecret'], addressesFrom((channel) => teams.addWorkflow(channel))],
      [SETTINGS['watchdog:pagerDutySecret'], addressesFrom((service) => pagerDuty.addIntegration(service))],
    ]);
  secretsOf.set(slack, all);
  putSecrets(stage, all);
  return all;
}

/** An address is a URL, or a routing key in the body. */
function isPostTo(address: string, { input: { path, body } }: Call): boolean {
  return typeof path === 'string' && (address.endsWith(path) || String(body).includes(address));
}

function tagServices({ ecs }: Stage, tagsOf: (name: string) => Record<string, string>): void {
  for (const service of ecs.services) service.tag(tagsOf(service.spec.name));
}

const oneWebhookFails: FaultKind = {
  name: "one team's webhook fails",
  rates: [0.5, 1, 1],
  install(stage) {
    const { engine, every, random, strikes } = stage;
    const failing = [...addTeams(stage).values()].map(({ payments }) => payments);
    every(millis('1m'), () =>
      tagServices(stage, (name) => ({ 'watchdog:team': name === 'app-2' ? 'search' : 'payments' })),
    );
    const reply: Reply = random.next() < 0.5 ? { connection: 'hang' } : { output: { status: 500, body: 'error' } };
    engine.intercept({
      before: (call) => (failing.some((address) => isPostTo(address, call)) && strikes() ? reply : undefined),
    });
  },
};

const routesChange: FaultKind = {
  name: 'teams and their webhooks change',
  rates: [0.5, 1],
  install(stage) {
    const { every, atEnd, random, strikes } = stage;
    const secrets = addTeams(stage);
    const team = (): string => random.pick(['payments', 'search', 'nobody']);
    // A new team first hears of an open alert at its next reminder.
    const remindEvery = (period: string): Record<string, string> => ({
      'watchdog:remindWarning': period,
      'watchdog:remindCritical': period,
    });
    every(millis('2m'), () => {
      if (strikes()) tagServices(stage, () => ({ 'watchdog:team': team(), ...remindEvery('5m') }));
      if (strikes()) putSecrets(stage, secrets, random.next() >= 0.5);
    });
    atEnd(() => tagServices(stage, () => remindEvery('4h')));
  },
};

const chatIsDenied: FaultKind = {
  name: 'Chat is denied the table, its queues or the secret',
  rates: [0.5, 1, 1],
  install({ engine, random, strikes }) {
    const denied = random.pick(['dynamodb', 'dynamodb', 'sqs', 'secretsmanager']);
    const error = new AwsError('AccessDeniedException', 'Denied by a policy.');
    engine.intercept({
      before: ({ caller, service }) =>
        caller.includes('Chat') && service === denied && strikes() ? { error } : undefined,
    });
  },
};

/** Whether the call is Check's write of a subject's state. */
export const isCommit = (call: Call): boolean => call.caller.includes('Check') && itemPutBy(call).sk?.S === 'state';

const commitIsUnconfirmed = onCalls(
  'a commit loses its reply or its function',
  [0.1, 0.4],
  'after',
  isCommit,
  (call, { random }) => {
    if (random.next() < 0.5) return { connection: 'reset' };
    call.kill?.();
    return { connection: 'hang' };
  },
);

export const deliveryFaults: readonly FaultKind[] = [oneWebhookFails, routesChange, chatIsDenied, commitIsUnconfirmed];
