import { awsPort } from '../../lambda/aws/aws-port';
import type { Port } from '../../lambda/aws/port';
import { Reader } from '../../lambda/aws/reader';
import { type Subject, spell } from '../../lambda/core/subject';
import { MINUTE, SECOND } from '../../lambda/core/time';
import { shortName } from '../../lambda/core/words';
import { commandLine, plain } from '../../lambda/receivers/format/presentation';
import { carryOut, ecsWriter, type WriteOutcome } from '../../lambda/rollback/carry-out';
import { removeCopy } from '../../lambda/rollback/pinned-copy';
import { inAccountAndRegion } from '../accounts/place';
import { clientConfig } from '../aws';
import { CliError, explain } from '../errors';
import { EXIT } from '../exit-codes';
import type { StackOptions } from '../options';
import { print, printJson, progress } from '../output';
import { canAsk, confirm } from '../rollback/question';
import { planText, type ShownPlan, shownPlan } from '../rollback/shown-plan';
import { readStackFacts, type StackFacts } from '../rollback/stack-facts';
import { findStarted, type NoWayBack, survey, type WayBack, whyStale } from '../rollback/survey';
import { StackLookup } from '../stack-lookup';
import { follow } from '../wait/follow';
import { Follower } from '../wait/follower';
import { planWait, type WaitOptions, type WaitPlan } from '../wait/plan';

type RollbackOptions = StackOptions &
  WaitOptions & { readonly dryRun?: boolean; readonly yes?: boolean; readonly to?: string };

/** What `--json` says, however the command ends. */
interface Facts {
  readonly service: string;
  readonly account: string;
  readonly region: string;
  plan: ShownPlan | NoWayBack | null;
  /** `null` where it is not known. */
  changed: boolean | null;
  registered: string | null;
}

/** How the command can end before its wait does. */
const EXIT_CODES = {
  planned: EXIT.done,
  refused: EXIT.error,
  unconfirmed: EXIT.usage,
  'no-plan': EXIT.unchanged,
  declined: EXIT.unchanged,
  stopped: EXIT.unchanged,
  unknown: EXIT.unknown,
} as const;

const UNCHANGED = 'The service was not changed.';
const UPDATE_SHOWS_WITHIN = MINUTE;
const LOOK_EVERY = 5 * SECOND;

export async function rollback(typed: string, options: RollbackOptions): Promise<void> {
  const port = awsPort(clientConfig(options));
  const reader = new Reader(port);
  // A flag of the wait that is wrong must end the command before anything has changed.
  const waiting = await planWait(typed, { ...options, exact: true }, port);
  const { subject } = waiting;
  const { account, region } = waiting.site;
  const service = spell(subject);
  const title = `${service} ${inAccountAndRegion(waiting.site)}`;
  const stack = await stackFactsFor(subject, options);
  const { plan, unknowns, newestRecord } = await survey(reader, subject, stack, options.to);
  const facts: Facts = { service, account, region, plan: null, changed: false, registered: null };
  const end = (status: keyof typeof EXIT_CODES, reason: string): Promise<void> => {
    process.exitCode = EXIT_CODES[status];
    if (options.json) return printJson({ status, reason, ...facts });
    return print(plain(`${service}: ${reason}`));
  };
  if (plan.type === 'none') {
    facts.plan = plan;
    return end('no-plan', `There is no rollback plan. ${plan.why}`);
  }

  facts.plan = shownPlan(plan, stack, unknowns);
  const mustAsk = !options.yes && !options.dryRun;
  const text = `${planText(title, facts.plan)}\n`;
  // The person who is asked must see the plan, wherever stdout goes.
  if (mustAsk && canAsk()) console.error(text);
  else if (!options.json) await print(text);
  if (options.dryRun) return end('planned', `This was a dry run. ${UNCHANGED}`);
  if (mustAsk && !canAsk()) return end('unconfirmed', `There is no terminal to ask on: pass --yes. ${UNCHANGED}`);
  if (mustAsk && !(await confirm(`Roll back ${title}?`))) return end('declined', UNCHANGED);

  const check = (): Promise<string | undefined> => whyStale(reader, subject, plan, newestRecord);
  // A copy is not registered for a plan that went stale during the question.
  const stale = plan.type === 'copy' ? await check() : undefined;
  if (stale) return end('stopped', `${stale} ${UNCHANGED}`);
  const outcome = await carryOut(ecsWriter(clientConfig(options)), subject, plan, check);
  facts.registered = outcome.registered ?? null;
  const copyNote = outcome.registered ? ` ${howToRemove(outcome.registered, region)}` : '';
  if (outcome.type === 'stopped') return end('stopped', `${outcome.reason} ${UNCHANGED}${copyNote}`);
  if (outcome.type === 'unchecked') return end('refused', `${UNCHANGED} ${explain(outcome.thrown)}${copyNote}`);
  if (outcome.type === 'refused')
    return end('refused', `${UNCHANGED} ${outcome.action} failed with ${outcome.error}${copyNote}`);

  const name = shortName(outcome.taskDefinition);
  const deployment = await deploymentOf(outcome, port, subject, plan);
  if (!deployment && outcome.type === 'unknown') {
    facts.changed = null;
    const reason = `${outcome.action} got no clear answer (${outcome.error}), and the service does not show ${name}.`;
    return end('unknown', `${reason} It may yet: look at the service before you try again.${copyNote}`);
  }
  facts.changed = true;
  progress(`Deploying ${name}${deployment ? ` as ${deployment}` : ''}. Ctrl-C stops the wait, and not the rollback.`);
  const followed: Partial<WaitPlan['options']> = deployment ? { deployment } : { taskDefinition: name };
  const follower = new Follower({ ...waiting, startedAt: port.now(), options: { ...waiting.options, ...followed } });
  try {
    await follower.report(await follow(follower, port, options.interval), options, facts);
  } catch (error) {
    await end('unknown', `The rollback to ${name} has begun, and could not be followed. ${explain(error)}`);
  }
}

function howToRemove(registered: string, region: string): string {
  const { text, commands } = removeCopy(registered);
  return [text, ...commands.map((command) => commandLine(command, { region }))].join(' ');
}

/** Without the verdicts of a stack that has them, the plan could return to a bad revision. A person's choice needs none. */
async function stackFactsFor(subject: Subject, options: RollbackOptions): Promise<StackFacts | undefined> {
  try {
    return await readStackFacts(new StackLookup(options), subject);
  } catch (error) {
    const fault = `The stack's verdicts could not be read. ${explain(error)}`;
    if (options.to === undefined) throw new CliError(`${fault} (With --to they are not needed.)`);
    progress(fault);
    return { verdicts: new Map() };
  }
}

/** Where the reply was lost, only the service can tell whether ECS took the call. */
async function deploymentOf(
  outcome: Extract<WriteOutcome, { type: 'sent' | 'unknown' }>,
  port: Port,
  subject: Subject,
  plan: WayBack,
): Promise<string | undefined> {
  if (outcome.type === 'sent') return outcome.deploymentId === plan.from.id ? undefined : outcome.deploymentId;
  progress(`${outcome.action} got no clear answer. Looking for its deployment.`);
  const deadline = port.now() + UPDATE_SHOWS_WITHIN;
  while (true) {
    const id = await findStarted(new Reader(port), subject, plan, outcome.taskDefinition).catch(() => undefined);
    if (id || port.now() >= deadline) return id;
    await port.sleep(LOOK_EVERY);
  }
}
