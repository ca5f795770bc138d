/** The benchmark's part that plays queue workers directly to the stack's rules. */

import { sinceT } from '../../sim/duration';
import { collectJobs } from '../batch';
import { playDirectly } from '../direct/play';
import { workerTimeline } from './random/workers';
import type { Report } from './text';
import { share, table } from './text';

interface Judged {
  readonly seed: number;
  readonly plot: string;
  readonly isGood: boolean;
  readonly hasAlert: boolean;
  /** What was wrong, with the facts of the timeline. */
  readonly wrong?: string;
}

export async function runJob(seed: number): Promise<Judged> {
  const timeline = workerTimeline(seed);
  const { plot, toldBy, summary } = timeline;
  const { published, watches, origin } = await playDirectly(timeline, { schedules: false });
  const verdict = watches[0]?.verdict;
  const opened = published.filter(({ attributes }) => attributes.state === 'open');
  const isHealthy = toldBy.length === 0;
  const alerts = opened.filter(({ attributes: { kind = '', severity } }) =>
    isHealthy ? severity !== 'info' : toldBy.includes(kind),
  );
  const [isGood, hasAlert] = [verdict === 'good', alerts.length > 0];
  const isAllClear = published.some(
    ({ attributes: { kind = '', state } }) => state === 'resolved' && toldBy.includes(kind),
  );
  const mistakes = [
    isHealthy && hasAlert && 'paged though healthy',
    isHealthy && verdict === 'bad' && 'bad though healthy',
    !isHealthy && !hasAlert && 'missed',
    !isHealthy && isGood && 'good though broken',
    isAllClear && 'resolved while the fault lasted',
  ].filter(Boolean);
  const told = opened.map(({ at, attributes: { kind, cause } }) => `${kind} (${cause}) at ${sinceT(at - origin)}`);
  const wrong = `${mistakes.join(', ')}. ${summary}. Alerts: ${told.join(', ') || 'none'}`;
  return { seed, plot, isGood, hasAlert, ...(mistakes.length > 0 && { wrong }) };
}

export async function queueWorkers(seeds: readonly number[], workers: number): Promise<Report> {
  const { results: all, errors } = await collectJobs<number, Judged>(seeds, { file: __filename, workers });
  all.sort((a, b) => (b.seed % 2) - (a.seed % 2) || a.plot.localeCompare(b.plot) || a.seed - b.seed);
  const rows = [...new Set(all.map(({ plot }) => plot))].map((plot) => {
    const played = all.filter((each) => each.plot === plot);
    const [alerted, good] = [played.filter(({ hasAlert }) => hasAlert), played.filter(({ isGood }) => isGood)];
    return [
      plot,
      played.some(({ seed }) => seed % 2 === 1) ? 'healthy' : 'broken',
      share(alerted, played),
      share(good, played),
    ];
  });
  const lines = all.flatMap(({ seed, plot, wrong }) => (wrong ? `Seed ${seed}, ${plot}: ${wrong}` : []));
  return {
    text: [table(['Timeline', 'Worker', 'Alerted', '`good`'], rows), '', ...lines, ...errors].join('\n'),
    isRight: lines.length + errors.length === 0,
  };
}
