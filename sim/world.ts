import type { BusEvent, Scheduler } from './contracts';
import { millis } from './duration';
import { Account } from './ecs/account';
import { type Endpoints, endpointsOf } from './ecs/api';
import type { Assumptions } from './ecs/assumptions';
import { Promotion } from './ecs/task-sets';
import type {
  CallRecord,
  Engine,
  EngineOptions,
  Execution,
  Invocation,
  Json,
  LogLine,
  PublishedMessage,
  QueueMessage,
  Violation,
} from './engine';
import { startEngine, synthesize } from './engine';
import { type Incident, PAGERDUTY_HOSTS, PagerDuty, type PagerDutyRequest } from './pagerduty/pagerduty';
import type { Scenario } from './scenarios/scenario';
import { Secrets } from './secrets';
import { type Notification, notificationOf } from './slack/amazon-q';
import { SLACK_HOST, Slack, type SlackPost, type SlackRequest } from './slack/slack';
import { Telling } from './story';
import { type FailedRun, TEAMS_HOST, Teams, type TeamsPost } from './teams/teams';

/** What is around the stack, but for ECS. */
export interface Outside {
  readonly pagerDuty: PagerDuty;
  readonly slack: Slack;
  readonly secrets: Secrets;
  readonly teams: Teams;
}

/** The channel whose webhook is in the secret that `watchdog:slackSecret` or `watchdog:teamsSecret` names. */
export const DEFAULT_CHANNEL = 'deployments';

export interface PlayOptions {
  readonly seed?: number;
  readonly lambdaConcurrency?: number;
  readonly assumptions?: Partial<Assumptions>;
  /** Whether the sweep runs. @default true for a scenario of up to a day */
  readonly schedules?: boolean;
  /** Runs before the story starts, to add faults or bystanders. */
  readonly prepare?: (account: Account, engine: Engine, outside: Outside, endpoints: Endpoints) => void;
}

export type Playable = Pick<Scenario, 'settings' | 'story' | 'lasts' | 'sweepsFrom'>;

/** What a scenario left behind, however it was played. */
export interface Outcome {
  /** T. */
  readonly origin: number;
  /** What the model knows of each deployment that ended from T on, but for a service's that a newer one replaced. */
  readonly endings: readonly {
    readonly at: number;
    readonly deploymentId: string;
    readonly ofTaskSet: boolean;
    readonly subject?: string;
  }[];
  /** On the alert topic. */
  readonly published: readonly PublishedMessage[];
  readonly table: readonly Json[];
  /** Oldest first. */
  readonly watches: readonly Json[];
  readonly timeline: readonly Json[];
  readonly queued: readonly QueueMessage[];
  readonly executions: readonly Readonly<Execution>[];
  readonly calls: readonly Readonly<CallRecord>[];
  readonly namespacesRead: ReadonlySet<string>;
  readonly violations: readonly Violation[];
}

/** What a scenario left behind in the synthesized stack. */
export interface Playback extends Outcome {
  readonly incidents: readonly Readonly<Incident>[];
  readonly pagerDutyRequests: readonly PagerDutyRequest[];
  readonly slack: readonly SlackPost[];
  readonly slackRequests: readonly SlackRequest[];
  readonly amazonQ: readonly Notification[];
  readonly teams: readonly TeamsPost[];
  readonly teamsFailedRuns: readonly FailedRun[];
  readonly busEvents: readonly BusEvent[];
  readonly invocations: readonly Readonly<Invocation>[];
  readonly logs: readonly LogLine[];
}

const STEP = millis('1m');
export const LONGEST_PROLOGUE = millis('1d');
/** Over weeks, the sweeps would cost many times what the watch does. */
export const LONGEST_SWEPT = millis('1d');

export function sweepsThroughout({ sweepsFrom, lasts }: Playable): boolean {
  return !sweepsFrom && millis(lasts) <= LONGEST_SWEPT;
}

export async function runToOrigin(
  scheduler: Scheduler,
  runUntil: (time: number) => Promise<void>,
  telling: Telling,
): Promise<number> {
  const limit = scheduler.now() + LONGEST_PROLOGUE;
  while (telling.origin === undefined) {
    if (scheduler.now() > limit) throw new Error('No deployment of the story ended within a day');
    await runUntil(scheduler.now() + STEP);
  }
  return telling.origin;
}

function itemsOf(table: Json[], type: string, order: string): Json[] {
  return table.filter((item) => item.type === type).sort((a, b) => (String(a[order]) < String(b[order]) ? -1 : 1));
}

export function outcomeOf(
  account: Account,
  origin: number,
  table: Json[],
): Pick<Outcome, 'origin' | 'endings' | 'table' | 'watches' | 'timeline' | 'namespacesRead'> {
  const endings = account.deployments.flatMap((deployment): Outcome['endings'] => {
    const { endedAt: at, replaced, destination } = deployment;
    if (at === undefined || at < origin || replaced) return [];
    const subject = account.services.find(({ revisions }) => revisions.includes(destination))?.spec.name;
    return [{ at, subject, deploymentId: destination.deploymentId, ofTaskSet: deployment instanceof Promotion }];
  });
  for (const { endedAt: at, arn } of account.daemons.flatMap((daemon) => daemon.rollouts)) {
    if (at !== undefined && at >= origin) endings.push({ at, deploymentId: arn, ofTaskSet: false });
  }
  return {
    origin,
    endings: endings.sort((a, b) => a.at - b.at),
    table,
    watches: itemsOf(table, 'watch', 'completedAt'),
    timeline: itemsOf(table, 'timeline', 'sk'),
    namespacesRead: account.namespacesRead,
  };
}

/** Has the engine's calls to ECS, and to the services around it, answered by the model. */
export function connectModel(engine: Engine, account: Account): Endpoints {
  const endpoints = endpointsOf(account);
  for (const name of ['ecs', 'cloudwatch', 'elasticloadbalancing', 'logs', 'sqs', 'application-autoscaling'] as const)
    engine.register(name, endpoints[name]);
  return endpoints;
}

export function surround(engine: Engine, { settings }: Pick<Scenario, 'settings'>): Outside {
  const pagerDuty = new PagerDuty(engine.surroundings);
  const slack = new Slack(engine.surroundings);
  const secrets = new Secrets(engine.surroundings.location);
  engine.serve(SLACK_HOST, (request) => slack.answer(request));
  engine.serve(PAGERDUTY_HOSTS.us, (request) => pagerDuty.answer('us', request));
  engine.serve(PAGERDUTY_HOSTS.eu, (request) => pagerDuty.answer('eu', request));
  engine.register('secretsmanager', secrets);
  const pagerDutySecret = settings?.['watchdog:pagerDutySecret'];
  if (pagerDutySecret) secrets.put(pagerDutySecret, pagerDuty.addIntegration(DEFAULT_CHANNEL));
  const secretName = settings?.['watchdog:slackSecret'];
  if (secretName) secrets.put(secretName, slack.addWebhook(DEFAULT_CHANNEL));
  const teams = new Teams(engine.surroundings);
  engine.serve(TEAMS_HOST, (request) => teams.answer(request));
  const teamsSecret = settings?.['watchdog:teamsSecret'];
  if (teamsSecret) secrets.put(teamsSecret, teams.addWorkflow(DEFAULT_CHANNEL));
  return { pagerDuty, slack, teams, secrets };
}

/** A running stack, with the model and the stand-ins around it. */
export interface World {
  readonly engine: Engine;
  readonly account: Account;
  readonly endpoints: Endpoints;
  readonly outside: Outside;
}

export type WorldOptions = EngineOptions & Pick<Playable, 'settings'> & Pick<PlayOptions, 'assumptions'>;

/** Stops the engine once `work` has ended. */
export async function inWorld<T>(
  { settings, assumptions, ...options }: WorldOptions,
  work: (world: World) => Promise<T>,
): Promise<T> {
  const engine = await startEngine(options);
  try {
    const account = new Account(engine.surroundings, assumptions);
    return await work({
      engine,
      account,
      endpoints: connectModel(engine, account),
      outside: surround(engine, { settings }),
    });
  } finally {
    await engine.stop();
  }
}

/** Plays a scenario through the synthesized stack. */
export async function play(scenario: Playable, options: PlayOptions = {}): Promise<Playback> {
  const { settings } = scenario;
  const { prepare, schedules = sweepsThroughout(scenario), ...others } = options;
  const assembly = await synthesize(settings);
  return inWorld({ ...others, assembly, settings, schedules }, async ({ engine, account, endpoints, outside }) => {
    prepare?.(account, engine, outside, endpoints);
    const origin = await runToOrigin(
      engine.surroundings.scheduler,
      engine.runUntil,
      new Telling(scenario.story, account),
    );
    if (scenario.sweepsFrom) {
      await engine.runUntil(origin + millis(scenario.sweepsFrom));
      engine.resumeSchedules();
    }
    await engine.runUntil(origin + millis(scenario.lasts));
    const isForChat = ({ topicArn }: PublishedMessage): boolean => engine.chatTopics.includes(topicArn);
    return {
      ...outcomeOf(account, origin, await engine.scanTable()),
      published: engine.published.filter((message) => !isForChat(message)),
      incidents: outside.pagerDuty.incidents,
      pagerDutyRequests: outside.pagerDuty.requests,
      slack: outside.slack.posts,
      slackRequests: outside.slack.requests,
      amazonQ: engine.published.filter(isForChat).map(notificationOf),
      teams: outside.teams.posts,
      teamsFailedRuns: outside.teams.failedRuns,
      busEvents: engine.busEvents,
      queued: engine.queueMessages(),
      executions: engine.executions.map((execution) => ({ ...execution })),
      invocations: engine.invocations,
      calls: engine.calls,
      logs: engine.logs,
      violations: engine.violations,
    };
  });
}
