/** `npm run bench`. */

import { availableParallelism } from 'node:os';
import { Command, Option } from 'commander';
import { synthesize } from '../../sim/engine';
import { collectJobs, positive, seedsFrom } from '../batch';
import { runTool } from '../run';
import { bill, randomComparison, scenarioComparison } from './comparison';
import type { Job, Result } from './jobs';
import { PRICED } from './priced';
import { recovery } from './recovery';
import { wasResolvedTooSoon } from './score';
import { costFigures, detectionFigures, randomFigures, shortfallsOf } from './targets';
import { figureTable, type Report } from './text';
import { SERVICE_SCENARIOS } from './timeline';

const PARTS = ['random', 'scenarios', 'verdicts', 'workers', 'delays', 'cost', 'recovery', 'footprint'] as const;
const SEEDS_AN_ENGINE = 25;
const DEFAULT_COUNT = 500;
/** Each is played once for each group of faults. */
const DEFAULT_DELAY_SEEDS = 25;

interface Options {
  readonly count?: number;
  readonly seed: number;
  readonly workers: number;
  readonly only: readonly (typeof PARTS)[number][];
}

const seedsOf = ({ count, seed }: Options, usual: number = DEFAULT_COUNT): number[] => seedsFrom(seed, count ?? usual);

function jobsOf(options: Options): Job[] {
  const seeds = seedsOf(options);
  const jobs: Job[] = PRICED.map(({ name }) => ({ part: 'cost', name }));
  while (seeds.length > 0) jobs.push({ part: 'random', seeds: seeds.splice(0, SEEDS_AN_ENGINE) });
  for (const { name } of SERVICE_SCENARIOS) jobs.push({ part: 'scenarios', name });
  return jobs.filter(({ part }) => options.only.includes(part));
}

/** Returns whether every problem was caught and stayed open, and no healthy deployment paged. */
function report(results: readonly Result[]): boolean {
  const of = (part: Job['part']): Result[] => results.filter((result) => result.part === part);
  const [random, scenarios, priced] = [of('random'), of('scenarios'), of('cost')];
  const judged = [...random, ...scenarios];
  const detection = detectionFigures(judged);
  if (random.length > 0) console.log(`${randomComparison(random)}\n`);
  if (scenarios.length > 0) console.log(`${scenarioComparison(scenarios)}\n`);
  if (priced.length > 0) console.log(`${bill(priced)}\n`);
  for (const line of judged.flatMap(shortfallsOf)) console.log(`${line}\n`);
  const figures = [
    ...(judged.length > 0 ? detection : []),
    ...(random.length > 1 ? randomFigures(random) : []),
    ...costFigures(priced),
  ];
  if (figures.length > 0) console.log(`${figureTable(figures)}\n`);
  return detection[0].met === true && !random.some(wasResolvedTooSoon);
}

/** The parts with a table of their own, in the order in which they run. Each is loaded only if it is asked for. */
const OTHER_PARTS: Readonly<Record<string, (options: Options) => Promise<Report>>> = {
  delays: async (options) => (await import('./delays')).delays(seedsOf(options, DEFAULT_DELAY_SEEDS), options.workers),
  verdicts: async (options) => (await import('./verdicts')).verdicts(seedsOf(options), options.workers),
  workers: async (options) => (await import('./workers')).queueWorkers(seedsOf(options), options.workers),
  recovery: ({ seed }) => recovery(seed),
  footprint: async () => (await import('./footprint')).footprint(),
};

async function run(options: Options): Promise<void> {
  await synthesize();
  const jobs = jobsOf(options);
  const { results, errors } = await collectJobs<Job, Result[]>(jobs, {
    file: require.resolve('./jobs'),
    workers: options.workers,
    onAnswer: (done) => done % 10 === 0 && console.error(`${done} of ${jobs.length} jobs`),
  });
  const passed = report(results.flat().sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true })));
  for (const error of errors) console.error(error);
  process.exitCode = passed && errors.length === 0 ? 0 : 1;
  for (const [part, play] of Object.entries(OTHER_PARTS)) {
    if (!options.only.some((name) => name === part)) continue;
    const { text, isRight } = await play(options);
    console.log(`${text}\n`);
    if (!isRight) process.exitCode = 1;
  }
}

const command = new Command('npm run bench --')
  .description('Plays the same timelines to the stack and to four alternatives, on a model of ECS.')
  .option(
    '--count <count>',
    `how many seeds to play (default: ${DEFAULT_COUNT}, and ${DEFAULT_DELAY_SEEDS} for delays)`,
    positive,
  )
  .option('--seed <seed>', 'the seed of the first', positive, 1)
  .option('--workers <count>', 'how many processes play them', positive, availableParallelism())
  .addOption(new Option('--only <parts...>', 'run only these parts').choices(PARTS).default(PARTS, 'all'))
  .action(run);
runTool(() => command.parseAsync());
