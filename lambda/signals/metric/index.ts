/** Makes a signal of a metric: the baseline, the schedule, runs and recovery are the same for all. */

import { isAtLeast, type OpenAlert, openAlert, toldUntil, topicOf } from '../../alerts/alert';
import { SECOND_LOOK } from '../../core/cadence';
import { known, type Read } from '../../core/read';
import { earliest, HOUR, MINUTE } from '../../core/time';
import { capitalized } from '../../core/words';
import { hasBecomeNormal } from '../../service/endings';
import type { Look } from '../../service/look';
import { rolloutPace } from '../../service/rollout/in-progress';
import type { SignalNote } from '../../service/state';
import { windowsOf } from '../../service/windows';
import type { Signal, SignalResult } from '../signal';
import { COMPLETE_AFTER, type Comparison, compare } from './compare';
import { type Compared, nextRecorded, summaryOf, timesAsBusy } from './figures';
import { findingOf, isGone } from './finding';
import type { Period } from './measure';
import type { Metric, MetricReading } from './metric';
import { probeMetric } from './probe';
import { metricSource, stageOf } from './read';
import { byTelling, type Occasion, type Regression } from './runs';
import { holdsGuardWindow, type Moments, nextReadAt, unwatchedOf } from './schedule';
import { type MetricState, stateSchemaOf } from './state';

/** How long a baseline serves a run of deployments that each begin before the last has soaked. */
export const SERVES_FOR = 2 * HOUR;
const MOST_ALERTS_REMEMBERED = 5;

export function metricSignal(metric: Metric): Signal<MetricState, MetricReading> & { readonly metric: Metric } {
  return {
    metric,
    name: metric.name,
    alerts: [metric.alert],
    canBeOff: true,
    setting: metric.setting,
    provesBy: metric.provesBy,
    state: stateSchemaOf(metric),
    source: { name: metric.name, ...metricSource(metric) },
    judge(stored = {}, reading, look) {
      const { state = {}, ...result } = judge(metric, stored, reading, look);
      return { ...result, state: { ...state, alerted: nextAlerted(metric, stored.alerted, state, look) } };
    },
    summarize: (record) => summaryOf(metric, record),
    probe: (reader, examined) => probeMetric(metric, reader, examined),
  };
}

function judge(
  metric: Metric,
  stored: MetricState,
  read: Read<MetricReading> | undefined,
  look: Look,
): SignalResult<MetricState> {
  const { clock, current, rollout } = look;
  const open = openAlert(look.state.alerts, metric.alert);
  const unjudged = (state: MetricState): SignalResult<MetricState> => ({
    state,
    findings: open ? [findingOf(metric, state, [], look)] : [],
  });
  const service = known(look.observation.subject);
  if (!service || (current?.isSeen === false && !rollout)) return unjudged(stored);
  const applies = current?.inWindow && (metric.applies?.(current.watch, service) ?? true);
  const isWanted = open || applies || (rollout && !metric.startsAtSuccess);
  if (!isWanted) return unjudged({});

  // Trouble must not become the "before" of the next deployment, which would hide it.
  const { from: startedAt = clock.now, endedAt = startedAt } = windowsOf(look.state).at(-1) ?? {};
  const isKept = open || startedAt - (stored.beforeEndsAt ?? -Infinity) <= SERVES_FOR;
  const kept = isKept ? stored : {};
  const { beforeEndsAt: since = startedAt } = kept;
  if (isGone(kept, look) || look.signalsOff.includes(metric.name)) return unjudged({ ...kept, dueAt: undefined });

  const isAsked = kept.dueAt !== undefined;
  const reading =
    isAsked && known(read)?.locatedFor === (stageOf(look.state) ?? kept.locatedFor) ? known(read) : undefined;
  const failure = isAsked && read?.ok === false ? read.failure : undefined;
  const soakEndsAt = current && !rollout && current.watch.guardEndedAt === undefined ? look.soakEndsAt : Infinity;
  const compared = (reading?.parts ?? []).map((each, index) => {
    const occasion: Occasion = {
      windows: windowsOf(look.state).filter(({ until = Infinity }) => until > since - 10 * MINUTE),
      since,
      now: reading?.until ?? clock.now,
      from: Math.max(
        reading?.from ?? 0,
        toldUntil(look.state.alerts, metric.alert) - COMPLETE_AFTER,
        metric.judgedFrom?.(look) ?? 0,
      ),
      unwatched: current && unwatchedOf(current.watch, look.timing.soak),
      soakEndsAt,
      mostlyNewSince:
        current && (metric.provesFrom ? metric.provesFrom(current.watch) : current.watch.target.mostlyNewSince),
      isGuess: metric.isGuess?.(each.part),
      alerting: open && kept.regression?.index === index ? kept.regression : undefined,
    };
    return { ...each, ...compare(metric, each.baseline, each.minutes, occasion), index };
  });
  const regression = regressionToTell(compared, open);
  const isOfCurrent = current && (!rollout || regression?.blames === current.watch.id);
  const recorded = reading && isOfCurrent ? nextRecorded(metric, kept, compared, reading, current.watch) : undefined;
  const next: MetricState = {
    ...kept,
    beforeEndsAt: since,
    ...(failure && { denied: failure.reason === 'denied' }),
    ...(reading && {
      parts: compared.map(({ part, baseline }) => ({ part, baseline })),
      locatedFor: reading.locatedFor,
      readAt: reading.until,
      denied: undefined,
      badSince: earliest(compared.map(({ badSince }) => badSince)),
      suspectedSince: earliest(compared.map(({ suspectedSince }) => suspectedSince)),
      regression: regression ?? kept.regression,
      recordedIndex: recorded?.index,
    }),
  };

  const moments: Moments = {
    since: metric.startsAtSuccess ? (current?.watch.completedAt ?? since) : since,
    changedAt: endedAt,
    rolloutPace: rollout && rolloutPace(rollout, clock.now),
    soakEndsAt,
    triedAt: failure ? clock.now : reading?.until,
    isAlerting: !!open || !!regression,
  };
  // An alert that opened before success is judged again at once, since it can now start a rollback.
  const dueAt = isGone(next, look) ? undefined : open && current?.isNew ? clock.now : nextReadAt(next, moments);
  if (dueAt !== undefined && !next.denied) {
    const readAt = dueAt > clock.now ? dueAt : clock.now + SECOND_LOOK;
    // Every deployment has reads due. If all went first in a rush, no alert would.
    if (next.suspectedSince !== undefined || moments.isAlerting) clock.reachedAlertDeadline(readAt);
    else clock.wakeAt(readAt);
  }
  const state = { ...next, dueAt };
  const unread = {
    unchecked: [metric.name],
    doubt: `${capitalized(metric.reads ?? 'its metrics')} could not be read.`,
  };
  return {
    state,
    findings: [findingOf(metric, state, compared, look, kept.regression?.index)],
    note: isOfCurrent
      ? reading
        ? { ...proofOf(metric, compared), recorded: recorded?.value }
        : failure && unread
      : undefined,
    holdsWindow: holdsGuardWindow(state, moments, clock),
  };
}

/** Under an open alert, what it has not told comes first. */
function regressionToTell(
  compared: readonly Comparison[],
  open: OpenAlert | undefined,
): (Regression & { readonly index: number }) | undefined {
  const all = compared
    .flatMap(({ regressions }, index) => regressions.map((each) => ({ ...each, index })))
    .sort(byTelling);
  const isTold = ({ cause, index, severity }: (typeof all)[number]): boolean =>
    !!open?.topics.includes(topicOf(cause, index)) && isAtLeast(open.severity, severity);
  const going = all.filter(({ until }) => until === all[0]?.until);
  // A milder symptom of the same part, such as the latency of requests that time out, must not take the graver one's place.
  const isMilder = ({ index, severity }: (typeof all)[number]): boolean =>
    going.some((other) => other.index === index && !isAtLeast(severity, other.severity));
  return going.find((each) => !isTold(each) && !isMilder(each)) ?? all[0];
}

function proofOf(metric: Metric, compared: readonly Compared[]): SignalNote {
  const excuses = compared.flatMap(({ part }) => metric.cannotProve?.(part) ?? metric.whyThin?.(part) ?? []);
  const hasPassed = compared.some(({ part, hasPassed }) => hasPassed && !metric.cannotProve?.(part));
  const isLacking = metric.provesBy && !hasPassed && compared.length > 0;
  return {
    unchecked: [],
    hasPassed,
    measuresWork: !!metric.provesBy && compared.some(({ part, isSparse }) => !isSparse && !metric.cannotProve?.(part)),
    hadNoWork: compared.length > 0 && compared.every(({ volume }) => volume === 0),
    busier: Math.max(0, ...compared.map((each) => timesAsBusy(metric, each))),
    doubt: compared.find(({ doubt }) => doubt)?.doubt,
    isWorse: compared.some(({ doubt, isWorse }) => doubt && isWorse) || undefined,
    lacking: isLacking ? (excuses[0] ?? metric.lacking ?? `Its ${metric.name} was too thin.`) : undefined,
  };
}

/** The times under any alert about the service, but for a change that has become its normal. */
function nextAlerted(
  metric: Metric,
  alerted: readonly Period[] = [],
  { regression }: MetricState,
  look: Look,
): readonly Period[] {
  if (look.alertingSince === undefined) return alerted;
  // Its onset can fall in the minute before its first bad one.
  const began = Math.min(look.alertingSince, (regression?.from ?? Infinity) - MINUTE);
  const from = Math.min(began, alerted.find(({ until }) => until >= began)?.from ?? began);
  const earlier = alerted.filter(({ until }) => until < from);
  return hasBecomeNormal(openAlert(look.state.alerts, metric.alert), look, metric.neverNormal)
    ? earlier
    : [...earlier, { from, until: look.clock.now }].slice(-MOST_ALERTS_REMEMBERED);
}

/** The metrics behind those of the signals that `metricSignal` made. */
export function metricsOf(signals: readonly Signal[]): Metric[] {
  return signals.flatMap((signal) => ('metric' in signal ? [signal.metric as Metric] : []));
}
