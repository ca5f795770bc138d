import { Command } from 'commander';
import { closest } from 'fastest-levenshtein';
import colors from 'picocolors';
import { GROUPS, SCENARIOS, scenarioNamed } from '../../sim/scenarios';
import { describePlayback } from '../playback';

const TOUR = ['healthy-early-success', 'capacity-stall', 'two-week-protected-cleanup'];
const WITH_SLACK = { 'watchdog:slackSecret': 'slack-webhook' };
const NAMES = SCENARIOS.map(({ name }) => name);

function list(): void {
  const width = Math.max(...NAMES.map((name) => name.length));
  for (const [title, scenarios] of Object.entries(GROUPS)) {
    console.log(colors.bold(title));
    for (const { name, summary } of scenarios) console.log(`  ${name.padEnd(width)}  ${colors.dim(summary)}`);
  }
}

async function show(names: string[]): Promise<void> {
  // The engine is slow to load, and a listing does not need it.
  const { play } = await import('../../sim/world');
  const { discrepancies } = await import('../../sim/scenarios/discrepancies');
  console.error(
    colors.dim('Running the synthesized stack against models of ECS and Slack. T is when the deployment ended.'),
  );
  for (const scenario of names.map(scenarioNamed)) {
    console.log(`\n${colors.inverse(` ${scenario.name} `)} ${scenario.summary}\n`);
    const playback = await play({ ...scenario, settings: { ...WITH_SLACK, ...scenario.settings } });
    console.log(describePlayback(playback));
    for (const discrepancy of discrepancies(scenario, playback)) {
      console.error(colors.red(`Not as the scenario expects: ${discrepancy}`));
      process.exitCode = 1;
    }
  }
}

export function demoCommand(): Command {
  return new Command('demo')
    .description('Play deployments through the synthesized stack, with no AWS account')
    .argument('[scenario...]', 'scenarios to play', TOUR)
    .option('--list', 'list the scenarios')
    .addHelpText('after', '\nExample:\n  npm run demo -- crash-loop-behind-full-counts')
    .action(async (typed: string[], options: { list?: boolean }, command: Command) => {
      if (options.list) return list();
      const names = typed.map((name) => name.trim().toLowerCase());
      const unknown = names.find((name) => !NAMES.includes(name));
      if (unknown !== undefined) {
        command.error(
          `No scenario is named "${unknown}". Did you mean ${closest(unknown, NAMES)}? --list shows them all.`,
        );
      }
      await show(names);
    });
}
