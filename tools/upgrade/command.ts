/** `npm run test:upgrade`: deploys today's stack over each release, at each moment of a story. */

import { availableParallelism } from 'node:os';
import { Command, Option } from 'commander';
import { synthesize } from '../../sim/engine';
import { type Answer, positive, runJobs } from '../batch';
import { runTool } from '../run';
import { MOMENTS } from './moments';
import { buildRelease, RELEASES } from './releases';
import { SETTINGS } from './story';
import type { Upgrade, Verdict } from './upgrade';

interface Options {
  readonly release?: readonly string[];
  readonly moment?: readonly string[];
  readonly seed: number;
  readonly workers: number;
}

const MOST_SHOWN = 12;

function report({ release, moment }: Upgrade, answer: Answer<Verdict>): void {
  const { unfinished = {}, breaches } = 'error' in answer ? { breaches: [answer.error] } : answer.result;
  const counts = Object.entries(unfinished).map(([what, count]) => `${what} ${count}`);
  console.log(`${breaches.length > 0 ? 'FAIL' : 'ok  '} ${release.commit} ${moment.name} (${counts.join(', ')})`);
  for (const breach of breaches.slice(0, MOST_SHOWN)) console.log(`       ${breach}`);
  if (breaches.length > MOST_SHOWN) console.log(`       and ${breaches.length - MOST_SHOWN} more`);
  if (breaches.length > 0) process.exitCode = 1;
}

async function run({ release: commits, moment: chosen, seed, workers }: Options): Promise<void> {
  const moments = MOMENTS.filter(({ name }) => chosen?.includes(name) ?? true);
  const jobs: Upgrade[] = [];
  for (const release of RELEASES.filter(({ commit }) => commits?.includes(commit) ?? true)) {
    const [from, to] = await Promise.all([buildRelease(release.commit, SETTINGS), synthesize(SETTINGS)]);
    jobs.push(...moments.map((moment) => ({ release, moment, seed, assemblies: { from, to } })));
  }
  await runJobs<Upgrade, Verdict>(jobs, { file: require.resolve('./upgrade'), workers, report });
}

const command = new Command('npm run test:upgrade --')
  .description("Deploys today's stack over each release while it is busy, in the local engine.")
  .addOption(new Option('--release <commits...>', 'only over these').choices(RELEASES.map(({ commit }) => commit)))
  .addOption(new Option('--moment <names...>', 'only at these moments').choices(MOMENTS.map(({ name }) => name)))
  .option('--seed <number>', 'decides every latency and id', positive, 1)
  .option('--workers <number>', 'how many runs at once', positive, availableParallelism())
  .action(run);
runTool(() => command.parseAsync());
