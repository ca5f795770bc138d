/** A new revision that runs close to its CPU or memory limit on the same work. It is judged once, when the soak ends. */

import { type AlertDefinition, causeNamed, noticeOf, type Report } from '../../alerts/alert';
import { SECOND_LOOK } from '../../core/cadence';
import type { Read } from '../../core/read';
import type { WatchRecord } from '../../core/record';
import type { Look } from '../../service/look';
import type { DeploymentWatch } from '../../service/state';
import { countFacts, howItEnded } from '../../service/words';
import { metricStatistics } from '../metric/query';
import { WORK_FAILING } from '../queue/alerts';
import type { Signal, SignalResult, SignalSummary } from '../signal';
import { loadSource } from './read';
import { JUDGED_MINUTES, type LoadRecord, LoadState, loadQuery, pressureIn, type Resource, type Usage } from './rule';

export const RESOURCE_PRESSURE: AlertDefinition = {
  kind: 'resource-pressure',
  about: 'deployment',
  verdict: 'unproven',
  goingBack: 'never',
  silencedBy: WORK_FAILING,
  remindEvery: 'by-severity',
  ownCauses: {
    cpu: { remedy: 'Find what the new revision spends its CPU on, or give it more.', goingBack: 'never' },
    memory: { remedy: 'Find what the new revision keeps in memory, or raise its limit.', goingBack: 'never' },
  },
  cleared: 'is back to its normal load',
  advice: 'The service works, and has little room for a peak. If the rise was meant, give its tasks more.',
};

const HEADINGS = ['CPU', 'memory'];

function rowsOf({ cpu, memory }: LoadRecord): [label: string, ...cells: string[]][] {
  const cells = (when: keyof Usage): string[] =>
    [cpu, memory].map((usage) => (usage ? `${Math.round(usage[when])}%` : '-'));
  return [
    ['Before', ...cells('before')],
    ['Now', ...cells('after')],
  ];
}

function report(load: LoadRecord, cause: Resource, watch: DeploymentWatch, look: Look): Report {
  const { now } = look.clock;
  const table = [['Load', ...HEADINGS], ...rowsOf(load)].map(([label = '', ...cells]) => ({
    label,
    text: cells
      .map((cell) => cell.padEnd(6))
      .join('   ')
      .trimEnd(),
  }));
  const usual = cause === 'cpu' ? "the day's 95th percentile" : "the day's most";
  return {
    headline: `uses ${Math.round(load[cause]?.after ?? 0)}% of its ${cause === 'cpu' ? 'CPU' : 'memory limit'} since its deployment`,
    summary: [`${howItEnded(watch, now)}. The service has about as much work as before.`],
    facts: [...table, ...countFacts(watch, look)],
    cause,
    evidence: `Before is ${usual}, and now is the last ${JUDGED_MINUTES} minutes of the soak.`,
    quotes: [],
    steps: [
      {
        text: causeNamed(RESOURCE_PRESSURE, cause).remedy,
        commands: [metricStatistics(loadQuery(look.state.subject, cause), now)],
      },
    ],
  };
}

function timesAsMuchWork({ deployment, target, notes }: DeploymentWatch): number {
  const desired = target.counts?.desired ?? 0;
  const wanted = [deployment.target, ...deployment.sources].flatMap((each) => each?.requested || []);
  return Math.max(desired / Math.min(...wanted, Infinity), ...Object.values(notes).map(({ busier = 0 }) => busier));
}

function judge(stored: LoadState | undefined, read: Read<LoadRecord> | undefined, look: Look): SignalResult<LoadState> {
  const { current, soakEndsAt, clock } = look;
  if (!current?.inWindow || look.signalsOff.includes('load')) return { findings: [] };
  const { watch } = current;
  const kept = stored?.watchId === watch.id ? stored : undefined;
  if (kept?.isJudged) return { state: kept, findings: [] };
  const isOver = clock.now >= soakEndsAt;
  if (!read || !kept || !isOver) {
    if (isOver) clock.wakeAt(clock.now + SECOND_LOOK);
    const state = { watchId: watch.id, dueAt: soakEndsAt < Infinity ? soakEndsAt : undefined };
    return { state, findings: [], holdsWindow: isOver };
  }
  const state = { watchId: watch.id, isJudged: true };
  if (!read.ok) return { state, findings: [], note: { unchecked: ['load'] } };
  const load = read.value;
  const cause = pressureIn(load, timesAsMuchWork(watch));

  return {
    state,
    findings: cause ? [noticeOf(RESOURCE_PRESSURE, watch, () => report(load, cause, watch, look))] : [],
    note: { recorded: (load.cpu ?? load.memory) && { ...load, cause } },
  };
}

function summarize({ load, unchecked }: WatchRecord): SignalSummary | undefined {
  const label = 'Load';
  if (!load)
    return unchecked?.includes('load')
      ? { label, text: 'Unchecked: its CPU and memory could not be read.' }
      : undefined;
  const pressure =
    load.cause &&
    `It is close to its ${load.cause === 'cpu' ? 'CPU' : 'memory'} limit, on about as much work as before.`;
  return {
    label,
    text: pressure ?? 'No new pressure on CPU or memory.',
    warning: pressure,
    table: { headings: HEADINGS, rows: rowsOf(load) },
  };
}

export const loadSignal: Signal<LoadState, LoadRecord> = {
  name: 'load',
  alerts: [RESOURCE_PRESSURE],
  canBeOff: true,
  state: LoadState,
  source: { name: 'load', ...loadSource },
  judge,
  summarize,
};
