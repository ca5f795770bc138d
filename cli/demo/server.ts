import { PRINTED_COMMAND } from '../../lambda/core/names';
import type { Service } from '../../sim/ecs/service';
import { synthesize } from '../../sim/engine';
import { runOrganization, SHARED } from '../../sim/organization/running';
import { SAMPLE_PAST, SAMPLE_TENANTS } from '../../sim/organization/sample';
import { SAMPLE_ACCOUNT } from '../../sim/sample-account';
import type { Scenario } from '../../sim/scenarios/scenario';
import { followWallClock, type Past, type Served, serve } from '../../sim/serve';
import { CliError } from '../errors';
import { print, progress } from '../output';

/** Scenarios name their services alike, so several get a cluster each. */
function pastsOf(scenarios: readonly Scenario[]): readonly Past[] {
  if (scenarios.length === 0) return SAMPLE_ACCOUNT;
  return scenarios.length === 1 ? scenarios : scenarios.map((scenario) => ({ ...scenario, cluster: scenario.name }));
}

function commandsFor({ ecs }: Served): string[] {
  const services = [...ecs.clusters.values()].flatMap((cluster) => [...cluster.services.values()]);
  const endOf = ({ deployments }: Service): number => deployments.at(-1)?.endedAt ?? 0;
  const latest = services
    .filter(({ deployments }) => deployments.length > 1)
    .sort((a, b) => endOf(b) - endOf(a))[0]?.path;
  const aboutOne = latest ? [`show ${latest}`, `wait ${latest} --timeout 1m`] : [];
  return ['status', 'history', ...aboutOne, 'report', 'doctor', 'test-alert'];
}

function instructions(environment: Served['environment'], commands: readonly string[]): string {
  return [
    '# In another shell:',
    // The SDK prefers a profile to keys in the environment.
    'unset AWS_PROFILE AWS_SESSION_TOKEN',
    ...Object.entries(environment).map(([name, value]) => `export ${name}=${value}`),
    // Version 1 of the AWS CLI, and boto3, read only this one.
    `export AWS_DEFAULT_REGION=${environment.AWS_REGION}`,
    '',
    '# Then try:',
    ...commands.map((words) => `#   ${PRINTED_COMMAND} ${words}`),
  ].join('\n');
}

function interrupted(): Promise<unknown> {
  return new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
}

async function untilInterrupted(environment: Served['environment'], commands: readonly string[]): Promise<void> {
  const interruption = interrupted();
  await print(instructions(environment, commands));
  progress(`Serving on ${environment.AWS_ENDPOINT_URL}. Ctrl-C stops it.`);
  await interruption;
}

function listening<T>(starting: Promise<T>, port: number | undefined): Promise<T> {
  return starting.catch((error: unknown) => {
    const { syscall, code } = error as NodeJS.ErrnoException;
    throw syscall === 'listen'
      ? new CliError(`Cannot listen on port ${port} (${code}). Pass another --port, or none.`)
      : error;
  });
}

const onViolation = ({ message }: Error): void => progress(message);

export async function serveDemo(
  scenarios: readonly Scenario[],
  settings: Record<string, string>,
  port: number | undefined,
): Promise<void> {
  progress("Playing the account's past through the synthesized stack, against models of ECS and Slack.");
  const served = await listening(serve({ pasts: pastsOf(scenarios), settings, port, onViolation }), port);
  await untilInterrupted(served.environment, commandsFor(served));
  await served.stop();
}

export async function serveOrganization(port: number | undefined): Promise<void> {
  progress(`Playing the past of ${SAMPLE_TENANTS.length} accounts, each through a stack of its own.`);
  const context = Object.entries(SHARED).map(([name, arn]) => [`watchdog:${name}`, arn]);
  const assembly = await synthesize(Object.fromEntries(context));
  const tenants = SAMPLE_TENANTS.map((tenant) => ({ ...tenant, assembly }));
  const running = await listening(runOrganization({ tenants, past: SAMPLE_PAST, port }), port);
  const stopFollowing = followWallClock(running, onViolation);
  const regions = [...new Set(tenants.map(({ region }) => region))].join();
  const commands = ['status', 'history --since 1d', 'report', 'doctor'];
  await untilInterrupted(
    running.organization.environment(),
    commands.map((words) => `${words} --org --regions ${regions}`),
  );
  await stopFollowing();
  await running.stop();
}
