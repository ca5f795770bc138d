import { exec } from 'node:child_process';
import { millis } from '../../sim/duration';
import type { Endpoint } from '../../sim/ecs/api/endpoint';
import { synthesize } from '../../sim/engine';
import { Telling } from '../../sim/story';
import { inWorld, runToOrigin, sweepsThroughout } from '../../sim/world';
import { commandsIn, formOf, type Occasion } from './forms';

export interface Trial {
  readonly form: string;
  /** `sent`: the CLI took the arguments and sent a request that the model has no operation for. */
  readonly result: 'answered' | 'sent' | 'failed';
  readonly problem?: string;
}

/** The stack's queues and invocations make an alert a little later than direct play does. */
const SLACK = millis('1m');
/** `aws logs tail` needs the list. */
const EMPTY_REPLY = { output: { events: [] } };

/** A query that selects nothing, a metric with no points, or an id that ECS does not know. */
const FINDS_NOTHING = /^(null|\[[\s[\],]*\])\s*$|"Datapoints": \[\]|"reason": "MISSING"/;

/** Only `no-traffic` prints this metric, to show that the group gets no requests. */
const SHOWS_AN_ABSENCE = / --metric-name RequestCount /;

/** Through a shell, so that the quoting is tried too. `requests` fills as the CLI sends them. */
function paste(
  command: string,
  env: NodeJS.ProcessEnv,
  requests: readonly string[],
  shows?: string,
): Promise<string | undefined> {
  return new Promise((resolve) => {
    exec(command, { env, cwd: env.HOME, timeout: 60_000 }, (error, stdout) => {
      const mustFind = requests.includes('answered') && !SHOWS_AN_ABSENCE.test(command);
      const isEmpty = mustFind && FINDS_NOTHING.test(stdout);
      const wrong =
        shows !== undefined && stdout !== shows ? `${command} showed:\n${stdout}and not:\n${shows}` : undefined;
      resolve(error?.message ?? (isEmpty ? `${command} found nothing: ${stdout}` : wrong));
    });
  });
}

/** Plays the scenario through the stack up to the alert, and pastes its commands while the clock stands still. */
export async function tryOut(
  { scenario, after, forms, shows }: Occasion,
  environment: NodeJS.ProcessEnv,
): Promise<Trial[]> {
  const { settings } = scenario;
  const options = { assembly: await synthesize(settings), settings, schedules: sweepsThroughout(scenario) };
  return inWorld(options, async ({ engine, account, endpoints }) => {
    const models = new Map<string, Endpoint>(Object.entries(endpoints));
    const telling = new Telling(scenario.story, account);
    const origin = await runToOrigin(engine.surroundings.scheduler, engine.runUntil, telling);
    if (scenario.sweepsFrom && millis(scenario.sweepsFrom) <= after) {
      await engine.runUntil(origin + millis(scenario.sweepsFrom));
      engine.resumeSchedules();
    }
    await engine.runUntil(Math.max(origin + after + SLACK, engine.surroundings.scheduler.now()));

    const requests: Trial['result'][] = [];
    engine.intercept({
      before({ service, operation }) {
        const isModelled = models.get(service)?.has(operation);
        requests.push(isModelled ? 'answered' : 'sent');
        return isModelled ? undefined : EMPTY_REPLY;
      },
    });
    const printed = engine.published.flatMap(commandsIn);
    const trials: Trial[] = [];
    for (const form of forms) {
      const command = printed.findLast((each) => formOf(each) === form);
      const problem = command
        ? await paste(command, { ...environment, AWS_ENDPOINT_URL: engine.endpoint }, requests, shows)
        : 'The stack did not print it';
      const [result] = requests.splice(0);
      if (result && !problem) trials.push({ form, result });
      else trials.push({ form, result: 'failed', problem: `${scenario.name}: ${problem ?? 'No request was sent'}` });
    }
    return trials;
  });
}
