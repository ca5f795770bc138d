/** The benchmark's part that asks whether verdicts, gates and blame are true. */

import { collectJobs } from '../../batch';
import type { Report } from '../text';
import { share, table } from '../text';
import { playPlot } from './play';
import { randomPlot } from './plot';
import { CHECKS, type Finding, findingsOf } from './truth';

type SeededFinding = Finding & { readonly seed: number };

export async function runJob(seed: number): Promise<SeededFinding[]> {
  // The gates' progress.
  console.error = () => {};
  const plot = randomPlot(seed);
  return findingsOf(plot, await playPlot(plot)).map((finding) => ({ ...finding, seed }));
}

export async function verdicts(seeds: readonly number[], workers: number): Promise<Report> {
  const { results, errors } = await collectJobs<number, SeededFinding[]>(seeds, { file: __filename, workers });
  const findings = results.flat();
  const rows = Object.entries(CHECKS).map(([name, label]) => {
    const tested = findings.filter(({ check }) => check === name);
    const mistaken = tested.filter(({ wrong }) => wrong);
    return [label, share(mistaken, tested)];
  });
  const lines = findings
    .filter(({ wrong }) => wrong)
    .sort((a, b) => a.check.localeCompare(b.check) || a.seed - b.seed)
    .map(({ check, seed, wrong }) => `${check}, seed ${seed}: ${wrong}`);
  return {
    text: [table(['Wrong answer', 'Timelines'], rows), '', ...lines, ...errors].join('\n'),
    isRight: lines.length + errors.length === 0,
  };
}
