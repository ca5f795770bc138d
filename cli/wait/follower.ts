/** Follows one deployment, look by look, for `wait` and `replay`. It is told the time, so that both judge alike. */

import { readExplanations } from '../../lambda/aws/explanations';
import { observe } from '../../lambda/aws/observe';
import { SERVICE_OBSERVER } from '../../lambda/aws/observers';
import type { Port } from '../../lambda/aws/port';
import { Reader } from '../../lambda/aws/reader';
import { type Judgement, judge } from '../../lambda/core/judge';
import type { Tags } from '../../lambda/core/names';
import { type JudgeSettings, policyOf } from '../../lambda/core/policy';
import { known } from '../../lambda/core/read';
import { DEFAULT_TIMING } from '../../lambda/core/settings/timing';
import { shortest } from '../../lambda/core/settings/values';
import { spell } from '../../lambda/core/subject';
import { iso } from '../../lambda/core/time';
import { newState } from '../../lambda/core/watch';
import { plain, renderText } from '../../lambda/receivers/format/presentation';
import { memoryOf } from '../../lambda/service/discovery/history';
import type { ServiceObservation } from '../../lambda/service/observation';
import { serviceRules } from '../../lambda/service/rules';
import type { ServiceMemory, ServiceState, ServiceWatch } from '../../lambda/service/state';
import { DEPLOYMENT_STUCK } from '../../lambda/signals/rollout/alerts';
import { CliError } from '../errors';
import { EXIT } from '../exit-codes';
import type { JsonOption } from '../options';
import { print, printJson, progress } from '../output';
import { summariesOf, summaryDetails } from '../signal-summaries';
import { Caveats } from './caveats';
import type { Conclusion, Succeeded, Waiting } from './conclusion';
import { Gate } from './gate';
import { unreadSignals, type WaitPlan } from './plan';
import { objectionOf, type StackView } from './stack-view';

const EXIT_CODES: Readonly<Record<Conclusion['status'], number>> = {
  done: EXIT.done,
  failed: EXIT.failed,
  alerting: EXIT.alerting,
  'timed-out': EXIT.timedOut,
  unproven: EXIT.unproven,
};

/** Gives nothing where the stack is not to be asked. */
export type AskStack = (deployment: Succeeded) => Promise<StackView | undefined>;

const NO_VERDICT = 'None yet. The wait ended before anything could prove the deployment.';

const DEFAULTS: JudgeSettings = { timing: DEFAULT_TIMING, scope: {} };

export class Follower {
  readonly #gate: Gate;
  readonly #caveats = new Caveats();
  readonly #deadline: number;
  #state: ServiceState;
  #stack?: StackView;
  #said = '';

  constructor(private readonly plan: WaitPlan) {
    this.#deadline = plan.startedAt + plan.options.timeout;
    this.#gate = new Gate(plan.options, plan.startedAt, this.#deadline);
    this.#state = newState(plan.subject);
  }

  /** Gives what it saw, and when that is to be judged. A replay is told that time. */
  async observe(port: Port, now: number, recordedAt?: number): Promise<{ seen: ServiceObservation; judgedAt: number }> {
    const { partition, region, account } = this.plan.site;
    const reader = new Reader(port, { arnPrefix: `arn:${partition}:ecs:${region}:${account}:` });
    // Each look has a trigger, so that the deployment records are read afresh.
    const state = { ...this.#state, triggers: [{ receivedAt: now }] };
    const seen = await observe(observerWith(this.plan.options.alarms), reader, state, DEFAULTS, now);
    const judgedAt = recordedAt ?? port.now();
    const explanations = await readExplanations(reader, seen, this.#judge(seen, judgedAt), DEFAULTS.scope);
    return { seen: { ...seen, ...explanations }, judgedAt };
  }

  #judge(seen: ServiceObservation, now: number): Judgement<ServiceWatch, ServiceMemory> {
    const [observation, settings] = this.#withSettings(seen);
    // The judge looks back an hour from its trigger, and a longer soak may still be running.
    const triggers = [{ receivedAt: now - settings.timing.soak }];
    const state = { ...this.#state, triggers };
    const awaited = this.#gate.awaitedIn(seen, now);
    const memory = awaited ? { ...memoryOf(state, now), awaited } : state.memory;
    return judge(serviceRules, { ...state, memory }, observation, settings, now);
  }

  /** Judges one look. While there is no conclusion, it tells of any progress and says when to look again at the latest. */
  async decide(
    observation: ServiceObservation,
    now: number,
    askStack?: AskStack,
  ): Promise<Conclusion | (Waiting & { readonly lookAgainBy: number })> {
    const judgement = this.#judge(observation, now);
    const denied = judgement.failedReads.find(({ reason }) => reason === 'denied');
    if (denied) throw new CliError(`Access denied: wait needs ${denied.action}. ${denied.error}`);

    const decision = await this.#withStack(this.#gate.decide(observation, judgement, now), askStack);
    this.#state = withoutStuckAlert(judgement.state);
    this.#caveats.note(observation);
    if (decision.status) return decision;
    const { timeout } = this.plan.options;
    if (now >= this.#deadline)
      return { status: 'timed-out', reason: `Timed out after ${shortest(timeout)}. ${decision.reason}` };
    if (decision.reason !== this.#said) progress(`${iso(now).slice(11, 19)} ${decision.reason}`);
    this.#said = decision.reason;
    return { ...decision, lookAgainBy: Math.min(judgement.nextCheckAt ?? Infinity, this.#deadline) };
  }

  /** The stack is asked only where this process has found no fault. */
  async #withStack(own: Conclusion | Waiting, askStack: AskStack | undefined): Promise<Conclusion | Waiting> {
    const { succeeded } = this.#gate;
    if (!succeeded || (own.status !== 'done' && own.status !== 'unproven')) return own;
    this.#stack = await askStack?.(succeeded);
    if (this.#stack?.unread) progress(`note: The stack's alerts and verdict were not read. ${this.#stack.unread}`);
    return (this.#stack && objectionOf(this.#stack, this.plan.options.until)) ?? own;
  }

  /** Prints the conclusion and sets the exit code. `more` joins the JSON. */
  report({ overruling, ...conclusion }: Conclusion, { json }: JsonOption, more: object = {}): Promise<void> {
    process.exitCode = EXIT_CODES[conclusion.status];
    const { subject, site, options } = this.plan;
    const alerts = this.#gate.alerts.map((message) => ({
      kind: message.kind,
      severity: message.severity,
      cause: message.report.cause,
      text: renderText(message, site),
    }));
    const service = spell(subject);
    const { record } = this.#gate;
    const signals = summariesOf(record, site.region);
    const warnings = this.#caveats.warnings(record, signals, conclusion);
    const { verdict, verdictReason, provenBy = [] } = overruling ?? record ?? {};
    if (json) {
      const unchecked = record?.unchecked ?? [];
      return printJson({
        ...conclusion,
        service,
        until: options.until,
        verdict: verdict ?? null,
        verdictReason: verdictReason ?? NO_VERDICT,
        provenBy: verdict === 'good' ? provenBy : [],
        stack: this.#stack ? { read: !this.#stack.unread, reason: this.#stack.unread } : null,
        watch: record ?? null,
        alerts,
        unchecked,
        warnings,
        signals,
        ...more,
      });
    }
    const lines = [`${service}: ${conclusion.reason}`, ...warnings.map((warning) => `Warning: ${warning}`)];
    const paragraphs = [
      lines.map((line) => plain(line)).join('\n'),
      ...signals.flatMap((summary) => [plain(`${summary.label}: ${summary.text}`), summaryDetails(summary)]),
      ...alerts.map(({ text }) => text),
      plain(`Verdict: ${verdict ? `${verdict}. ${verdictReason}` : NO_VERDICT}`),
    ];
    return print(paragraphs.filter(Boolean).join('\n\n'));
  }

  /**
   * Flags win over the service's timing tags. `watchdog:alarms` is in its `addedAlarms` by now, and those that switch a signal off or ignore an error apply.
   * Its other tags are dropped: muting a pager must not open a gate.
   */
  #withSettings(seen: ServiceObservation): [ServiceObservation, JudgeSettings] {
    const service = known(seen.subject);
    const { timing, signalsOff, ignoreErrors } = policyOf(
      { subject: this.plan.subject, tags: service?.tags },
      DEFAULTS,
    );
    const tags: Tags = ignoreErrors ? { 'watchdog:ignoreErrors': ignoreErrors.join(' ') } : {};
    const { soak = timing.soak, stallAfter = timing.stallAfter } = this.plan.options;
    return [
      service ? { ...seen, subject: { ok: true, value: { ...service, tags } } } : seen,
      {
        ...DEFAULTS,
        timing: { ...timing, soak, stallAfter },
        signalsOff: [...signalsOff, ...unreadSignals(this.plan)],
      },
    ];
  }
}

/** Reads the service as if its `watchdog:alarms` tag named these alarms too. */
function observerWith(alarms: readonly string[] | undefined): typeof SERVICE_OBSERVER {
  if (!alarms) return SERVICE_OBSERVER;
  const { subject } = SERVICE_OBSERVER;
  const read: typeof subject.read = async (...given) => {
    const service = await subject.read(...given);
    return service && { ...service, addedAlarms: [...new Set([...(service.addedAlarms ?? []), ...alarms])] };
  };
  return { ...SERVICE_OBSERVER, subject: { ...subject, read } };
}

/** The alert stays open through a deployment that replaces the stuck one. Forgotten, it opens again only if that one is stuck too. */
function withoutStuckAlert(state: ServiceState): ServiceState {
  const open = state.alerts.open.filter(({ kind }) => kind !== DEPLOYMENT_STUCK.kind);
  return { ...state, alerts: { ...state.alerts, open } };
}
