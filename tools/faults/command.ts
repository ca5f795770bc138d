/** `npm run faults`. */

import { availableParallelism } from 'node:os';
import { Argument, Command, InvalidArgumentError, Option } from 'commander';
import { synthesize } from '../../sim/engine';
import { type Answer, positive, runJobs, seedsFrom } from '../batch';
import { median, sum } from '../bench/text';
import { runTool } from '../run';
import type { Result, TrialKind } from './trial-kind';
import { type Job, TRIAL_KINDS } from './trial-kinds';

interface Options {
  readonly seeds: number;
  readonly from: number;
  readonly workers: number;
  readonly seed?: number[];
  readonly fault?: string;
}

const MOST_SEEDS = 1_000_000;

/** Reads seeds and ranges, such as `7,20-29`. */
function parseSeeds(text: string): number[] {
  const seeds = text.split(',').flatMap((part) => {
    const [, first, last = first] = /^([1-9]\d*)(?:-([1-9]\d*))?$/.exec(part.trim()) ?? [];
    const count = Number(last) - Number(first) + 1;
    if (!(count >= 1)) throw new InvalidArgumentError(`"${part}" is neither a seed from 1 nor a range like 20-29.`);
    if (count > MOST_SEEDS) throw new InvalidArgumentError(`"${part}" holds more than ${MOST_SEEDS} seeds.`);
    return seedsFrom(Number(first), count);
  });
  return [...new Set(seeds)];
}

function summaryOf(values: readonly number[]): string {
  return `${values.length} cases, sum ${sum(values)}, median ${median(values)}, most ${Math.max(...values)}`;
}

async function replay({ name, play }: TrialKind, seed: number): Promise<boolean> {
  const { plan, happenings, breaches } = await play(seed);
  console.log([`${name}: seed ${seed}`, ...plan].join('\n  '));
  for (const { at, text } of [...happenings].sort((a, b) => a.at - b.at)) {
    console.log(`${new Date(at).toISOString().slice(11, 23)}  ${text}`);
  }
  console.log([`${name}: seed ${seed} ${breaches.length > 0 ? 'FAILED' : 'passed'}`, ...breaches].join('\n  '));
  return breaches.length === 0;
}

async function playAll({ name, settings }: TrialKind, seeds: readonly number[], workers: number): Promise<boolean> {
  const startedAt = performance.now();
  await synthesize(settings);

  const failed: number[] = [];
  const endings = new Map<string, number>();
  const measured = new Map<string, number[]>();
  let done = 0;
  const report = ({ seed }: Job, answer: Answer<Result>): void => {
    const {
      breaches,
      ending,
      measures = [],
    }: Result = 'error' in answer ? { breaches: [answer.error] } : answer.result;
    for (const { name, value } of measures) measured.set(name, [...(measured.get(name) ?? []), value]);
    if (breaches.length > 0) {
      failed.push(seed);
      console.log([`FAILED. Replay it with: npm run faults -- ${name} --seed ${seed}`, ...breaches].join('\n  '));
    } else if (ending) endings.set(ending, (endings.get(ending) ?? 0) + 1);
    if (++done % 50 === 0) console.log(`${done} of ${seeds.length}`);
  };
  const jobs = seeds.map((seed) => ({ kind: name, seed }));
  await runJobs<Job, Result>(jobs, { file: require.resolve('./trial-kinds'), workers, report });

  for (const [ending, count] of endings) console.log(`${String(count).padStart(5)}  ${ending}`);
  for (const [what, values] of [...measured].sort()) console.log(`${what}: ${summaryOf(values)}`);
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  console.log(`${name}: ${seeds.length - failed.length} of ${seeds.length} seeds passed in ${seconds} s.`);
  if (failed.length > 0) console.log(`Failed: ${failed.sort((a, b) => a - b).join(', ')}`);
  return failed.length === 0;
}

async function run(names: readonly string[], options: Options): Promise<void> {
  const { seed: listed, fault, workers } = options;
  const kinds = TRIAL_KINDS.filter(({ name }) => names.length === 0 || names.includes(name));
  const chosen = listed ?? seedsFrom(options.from, options.seeds);
  const isWanted = (kind: TrialKind, seed: number): boolean =>
    !fault || kind.faultsOf(seed).some((name) => name.toLowerCase().includes(fault.toLowerCase()));
  const runs = kinds.map((kind) => ({ kind, seeds: chosen.filter((seed) => isWanted(kind, seed)) }));
  if (runs.every(({ seeds }) => seeds.length === 0)) {
    const faults = new Set(kinds.flatMap(({ faultsOf }) => chosen.flatMap(faultsOf)));
    command.error(['error: none of these seeds has that fault. They have:', ...faults].join('\n  '));
  }
  for (const { kind, seeds } of runs) {
    const [first] = seeds;
    if (first === undefined) continue;
    const passed = await (listed?.length === 1 ? replay(kind, first) : playAll(kind, seeds, workers));
    if (!passed) process.exitCode = 1;
  }
}

const command: Command = new Command('npm run faults --')
  .description('Plays seeded runs under faults, and checks the guarantees on each.')
  .addArgument(new Argument('[kinds...]', 'only these kinds of trial').choices(TRIAL_KINDS.map(({ name }) => name)))
  .option('--seeds <count>', 'how many seeds to run of each kind', positive, 1000)
  .option('--from <seed>', 'the first of them', positive, 1)
  .option('--workers <count>', 'how many processes run them', positive, availableParallelism())
  .addOption(
    new Option('--seed <list>', 'these seeds instead, like 7,20-29. For one alone, list its faults and what happened')
      .argParser(parseSeeds)
      .conflicts(['seeds', 'from']),
  )
  .option('--fault <text>', 'of the seeds, only those with a fault whose name contains this')
  .action(run);
runTool(() => command.parseAsync());
