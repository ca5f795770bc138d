/** Runs every form of `aws` command that the scenarios' alerts print, with the real AWS CLI, against the local stack. */

import { delimiter } from 'node:path';
import { DEFAULT_LOCATION } from '../../sim/defaults';
import { SCENARIOS, scenarioNamed } from '../../sim/scenarios';
import { installAwsCli } from '../conda';
import { isolate } from '../isolation';
import { runTool } from '../run';
import { collectOccasions, logLineOccasions } from './forms';
import { type Trial, tryOut } from './try-out';

runTool(async (names) => {
  const scenarios = names.length > 0 ? names.map(scenarioNamed) : SCENARIOS;
  const programs = installAwsCli();
  const occasions = [...(await collectOccasions(scenarios)), ...(await logLineOccasions())];
  isolate(DEFAULT_LOCATION.region);
  const PATH = [programs, process.env.PATH].join(delimiter);
  const environment = { ...process.env, PATH, AWS_MAX_ATTEMPTS: '1', AWS_PAGER: '' };
  const trials: Trial[] = [];
  for (const occasion of occasions) {
    for (const trial of await tryOut(occasion, environment)) {
      console.log(`${trial.result.padEnd(8)}  ${trial.form}${trial.problem ? `\n${trial.problem}` : ''}`);
      trials.push(trial);
    }
  }
  const count = (wanted: Trial['result']): number => trials.filter(({ result }) => result === wanted).length;
  console.log(
    `\n${trials.length} forms from ${scenarios.length} scenarios: ${count('answered')} answered by the model, ${count('sent')} only accepted and sent by the CLI, ${count('failed')} failed.`,
  );
  return trials.length > 0 && count('failed') === 0;
});
