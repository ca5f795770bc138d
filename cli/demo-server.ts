import { PRODUCT } from '../lambda/core/names';
import type { Service } from '../sim/ecs/service';
import { SAMPLE_ACCOUNT } from '../sim/sample-account';
import type { Scenario } from '../sim/scenarios/scenario';
import { type Past, type Served, serve } from '../sim/serve';
import { CliError } from './errors';
import { print, progress } from './output';

/** Scenarios name their services alike, so several get a cluster each. */
function pastsOf(scenarios: readonly Scenario[]): readonly Past[] {
  if (scenarios.length === 0) return SAMPLE_ACCOUNT;
  return scenarios.length === 1 ? scenarios : scenarios.map((scenario) => ({ ...scenario, cluster: scenario.name }));
}

function instructions({ environment, ecs }: Served): string {
  const services = [...ecs.clusters.values()].flatMap((cluster) => [...cluster.services.values()]);
  const endOf = ({ deployments }: Service): number => deployments.at(-1)?.endedAt ?? 0;
  const latest = services
    .filter(({ deployments }) => deployments.length > 1)
    .sort((a, b) => endOf(b) - endOf(a))[0]?.path;
  const aboutOne = latest ? [`show ${latest}`, `wait ${latest} --timeout 1m`] : [];
  return [
    '# In another shell:',
    // The SDK prefers a profile to keys in the environment.
    'unset AWS_PROFILE AWS_SESSION_TOKEN',
    ...Object.entries(environment).map(([name, value]) => `export ${name}=${value}`),
    '',
    '# Then try:',
    ...['status', 'history', ...aboutOne, 'report', 'doctor', 'test-alert'].map(
      (words) => `#   npx ${PRODUCT} ${words}`,
    ),
  ].join('\n');
}

function interrupted(): Promise<unknown> {
  return new Promise((resolve) => process.once('SIGINT', resolve).once('SIGTERM', resolve));
}

export async function serveDemo(
  scenarios: readonly Scenario[],
  settings: Record<string, string>,
  port: number | undefined,
): Promise<void> {
  progress("Playing the account's past through the synthesized stack, against models of ECS and Slack.");
  const onViolation = ({ message }: Error): void => progress(message);
  const served = await serve({ pasts: pastsOf(scenarios), settings, port, onViolation }).catch((error: unknown) => {
    const { syscall, code } = error as NodeJS.ErrnoException;
    throw syscall === 'listen'
      ? new CliError(`Cannot listen on port ${port} (${code}). Pass another --port, or none.`)
      : error;
  });
  const interruption = interrupted();
  await print(instructions(served));
  progress(`Serving on ${served.engine.endpoint}. Ctrl-C stops it.`);
  await interruption;
  await served.stop();
}
