/** Judges past deployments by the metrics other than traffic, and then by their load. */

import { attempt, type Reader } from '../../lambda/aws/reader';
import { policyOf } from '../../lambda/core/policy';
import { DEFAULT_TIMING } from '../../lambda/core/settings/timing';
import { spell } from '../../lambda/core/subject';
import { iso } from '../../lambda/core/time';
import { SIGNALS } from '../../lambda/signals';
import { loadSignal } from '../../lambda/signals/load';
import { metricsOf } from '../../lambda/signals/metric';
import { timesAsBusy } from '../../lambda/signals/metric/figures';
import type { Metric } from '../../lambda/signals/metric/metric';
import { alertAnswer, type Judged, type SignalAnswer } from './answer';
import type { PastDeployment } from './history';
import { judgeLoad } from './load';
import { readSeries } from './metrics';
import { type MetricPlay, type Played, play } from './play';
import type { NamedService } from './services';

const METRICS: readonly Metric[] = metricsOf(SIGNALS).filter(({ name }) => name !== 'traffic');

export function playOf(metric: Metric, played: Played): MetricPlay {
  return { ...played, busier: played.compared ? timesAsBusy(metric, played.compared) : 0 };
}

function judgedOf(metric: Metric, played: Played): Judged[] {
  const { deployment, compared, regression, window } = played;
  if (!compared) return [];
  const before = compared.baseline && metric.beforeOf(compared.baseline);
  const after = regression?.figures ?? compared.after;
  const rows = [...(before ? [['Before', ...metric.cellsOf(before)]] : []), ['After', ...metric.cellsOf(after)]];
  const [part, table] = [metric.nameOf?.(compared.part), { headings: metric.headings, rows }];
  const { result } = compared;
  return [
    { deployment, result, cause: regression?.cause, window, part, before, after, alert: alertAnswer(played), table },
  ];
}

/** `traffic` holds the plays of the service's traffic. They come back in `plays`, with those of the other metrics. */
export async function judgeSignals(
  reader: Reader,
  { subject, service }: NamedService,
  history: () => Promise<readonly PastDeployment[]>,
  traffic: readonly MetricPlay[],
  asked: { readonly since: number; readonly now: number; readonly soak?: number },
): Promise<{ answers: SignalAnswer[]; plays: MetricPlay[] }> {
  const { ignored, signalsOff, timing } = policyOf(
    { subject, tags: service.tags },
    { timing: DEFAULT_TIMING, scope: {} },
  );
  const { since, now, soak = timing.soak } = asked;
  const answers: SignalAnswer[] = [];
  const plays = [...traffic];
  const isShown = ({ succeededAt }: PastDeployment): boolean => succeededAt >= since;

  async function tell(signal: string, judge: (all: readonly PastDeployment[]) => Promise<Judged[]>): Promise<void> {
    if (ignored || signalsOff.includes(signal) || service.controller !== 'ECS') return;
    const about = { service: spell(subject), signal };
    const read = await attempt(history().then((all) => (all.some(isShown) ? judge(all) : [])));
    if (!read.ok) {
      answers.push({ ...about, result: 'unread', detail: `${read.failure.action} failed with ${read.failure.error}` });
      return;
    }
    for (const { deployment, ...judged } of read.value.filter((each) => isShown(each.deployment))) {
      const { id: deploymentId, taskDefinition, succeededAt } = deployment;
      answers.push({ ...about, deploymentId, taskDefinition, completedAt: iso(succeededAt), ...judged });
    }
  }

  for (const metric of METRICS)
    await tell(metric.name, async (all) => {
      const series = await readSeries(reader, metric, await metric.locate(reader, { subject, service }), all, now);
      const played = play(metric, series, all, soak, now);
      plays.push(...played.map((each) => playOf(metric, each)));
      return played.flatMap((each) => judgedOf(metric, each));
    });
  await tell(loadSignal.name, (all) => judgeLoad(reader, subject, all.filter(isShown), plays, soak, now));
  return { answers, plays };
}
