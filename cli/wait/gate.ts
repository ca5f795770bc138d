/** Decides, look by look, whether `wait` is over. The judging itself is the stack's own. */

import type { AlertMessage } from '../../lambda/alerts/alert';
import { BLIND } from '../../lambda/alerts/blind';
import { alertOfKind } from '../../lambda/alerts/kinds';
import type { Judgement } from '../../lambda/core/judge';
import { known } from '../../lambda/core/read';
import type { WatchRecord } from '../../lambda/core/record';
import { newestFirst } from '../../lambda/core/seen-deployments';
import { DAY } from '../../lambda/core/time';
import { bad, type ReasonedVerdict } from '../../lambda/core/verdict';
import { hasTasks, isAccountedFor } from '../../lambda/service/discovery/history';
import type { Service, ServiceObservation } from '../../lambda/service/observation';
import { deploymentsOf, isEpisode, phaseOf } from '../../lambda/service/phase';
import type { DeploymentWatch, ServiceMemory, ServiceState, ServiceWatch } from '../../lambda/service/state';
import { windowsOf } from '../../lambda/service/windows';
import { SIGNALS } from '../../lambda/signals';
import type { MetricState } from '../../lambda/signals/metric/state';
import { signalState } from '../../lambda/signals/signal';
import { suggest } from '../suggest';
import { bearsOn, isAboutOldTasks, isAboutService, isSuspicion } from './alerts';
import type { Conclusion, Goal, Succeeded, Waiting } from './conclusion';
import { DefinitionSearch } from './definition-search';

/** With neither a deployment nor a task definition, the newest deployment at the first look is followed. */
export interface GateOptions {
  readonly until: Goal;
  readonly deployment?: string;
  /** As `family:revision`. */
  readonly taskDefinition?: string;
}

const DONE: Readonly<Record<Goal, string>> = {
  full: 'The new revision is full.',
  soaked: 'The new revision has been full, with no failure, through the soak.',
  proven: 'The new revision has soaked, and was seen doing its work.',
  converged: 'The new revision is full and has soaked, and the old tasks are gone.',
};

const BY_COUNTS =
  'The new revision is full, and the old tasks are gone. The deployment is too old to soak, so only its counts were judged.';

const NO_TASKS = 'No task runs: the desired count is 0.';

/** CloudWatch keeps each minute for 15 days, and a deployment is compared with the day before it. */
const JUDGED_FOR = 13 * DAY;

const TOO_OLD: ReasonedVerdict = {
  verdict: 'unproven',
  verdictReason: 'It is too old to judge by more than its counts.',
};

const failed = (reason: string): Conclusion => ({ status: 'failed', reason });

export class Gate {
  /** The record of the deployment that is followed, once it has ended. */
  record?: WatchRecord;
  /** The warnings and critical alerts about it. */
  alerts: AlertMessage[] = [];
  /** Set once it has succeeded. */
  succeeded?: Succeeded;
  /** Why a signal finds its work worse than normal, though no alert does. */
  #worse?: string;
  /** The ARN of its deployment record. */
  #followed?: string;
  #records = new Map<string, WatchRecord>();
  /** The latest of each alert. */
  #messages = new Map<string, AlertMessage>();
  #deploymentId?: string;
  readonly #goal: Goal;
  readonly #search?: DefinitionSearch;

  constructor({ until, deployment, taskDefinition }: GateOptions, startedAt: number, deadline: number) {
    this.#goal = until;
    this.#deploymentId = deployment;
    this.#search = taskDefinition === undefined ? undefined : new DefinitionSearch(taskDefinition, startedAt, deadline);
  }

  /** The record of the awaited deployment, where that is the newest, has succeeded, and can still be judged in full. */
  awaitedIn(observation: ServiceObservation, now: number): string | undefined {
    const service = known(observation.subject);
    const [newest] = newestFirst(known(observation.history)?.listed ?? []);
    if (!service || newest?.phase !== 'succeeded' || now - (newest.createdAt ?? 0) > JUDGED_FOR) return undefined;
    const id = this.#deploymentId ?? (this.#search ? this.#search.find(service, observation) : service.primary?.id);
    return id === newest.attemptedId ? newest.arn : undefined;
  }

  decide(
    observation: ServiceObservation,
    { state, closed, effects }: Judgement<ServiceWatch, ServiceMemory>,
    now: number,
  ): Conclusion | Waiting {
    for (const effect of effects) {
      if (effect.type === 'record') this.#records.set(effect.record.watchId, effect.record);
      if (effect.type === 'message') this.#messages.set(effect.message.alertId, effect.message);
    }
    const service = known(observation.subject);
    if (service?.deleted || this.#records.get(this.record?.watchId ?? '')?.outcome === 'deleted')
      return failed('The service was deleted.');
    if (service) this.#deploymentId ??= this.#search?.find(service, observation);
    const search = this.#deploymentId === undefined ? this.#search : undefined;
    const ending = service && state.memory && !search ? this.#identify(observation, service, state.memory) : undefined;
    this.record = this.#records.get(ending?.watchId ?? this.record?.watchId ?? '');
    const isShown = this.#followed !== undefined || [undefined, service?.primary?.id].includes(this.#deploymentId);
    const revisionId = this.#deploymentId ?? (this.#followed || search ? undefined : service?.primary?.id);
    const ids = [this.#followed, this.record?.watchId, revisionId].flatMap((id) => id ?? []);
    const watch = deploymentsOf(state).find(({ id }) => id === ending?.watchId);
    const { own, earlier } = this.#sortAlerts(state, ids, !this.record && !search && isShown);
    const isSoaked = this.record?.guardEndedAt !== undefined;
    this.alerts = [...own, ...(isSoaked ? earlier : [])];
    this.#noteWorse(watch ?? closed.find(({ id }) => id === ending?.watchId));

    if (ending && ending.result !== 'succeeded') {
      if (!ending.result) return failed('The deployment was stopped or replaced.');
      const how = ending.result === 'failed' ? 'failed' : 'was rolled back';
      return { ...failed(`The deployment ${how}.`), overruling: bad(`It ${how}.`) };
    }
    const alert = this.alerts.find(({ kind, report: { cause } }) => !isSuspicion({ kind, cause })) ?? this.alerts[0];
    if (alert) return this.#endedBy(alert, windowsOf(state).find(({ id }) => ids.includes(id))?.blame);
    if (!service)
      return { reason: observation.subject.ok ? 'ECS does not show the service.' : observation.subject.failure.error };
    if (search?.isReplaced(now)) return failed(`A newer deployment has taken the place of ${search.name}.`);
    if (search) return { reason: search.whyWaiting(service) };
    if (!ending) {
      const hint = this.#suggestDeployment(service, observation);
      return { reason: `Waiting for ${this.#deploymentId ?? 'the deployment'} to end. ${countsOf(service)}${hint}` };
    }
    const { deploymentId, endedAt } = ending;
    this.succeeded = deploymentId === undefined ? undefined : { deploymentId, endedAt };
    // An open alert keeps its watch open, also one that does not bear on the goal.
    const isHeld = state.alerts.open.some((open) => !bearsOn(this.#goal, open));
    const progress = this.#progress(service, watch, deploymentId, isHeld);
    if (progress.status !== 'done') return progress;
    if (earlier[0]) return { reason: `Waiting for the earlier ${earlier[0].kind} alert to end.` };
    if (!isSoaked && awaitsMetrics(state, now)) return { reason: 'Waiting for its metrics.' };
    return this.#passOrNot(progress, service);
  }

  /** `blame` is what the judge holds against the deployment, which has no record before its success. */
  #endedBy({ kind, report }: AlertMessage, blame: string | undefined): Conclusion {
    const reason = `${kind}: ${report.headline}.`;
    if (!isSuspicion({ kind, cause: report.cause }))
      return { status: 'alerting', reason, overruling: blame ? bad(blame) : undefined };
    return { status: 'unproven', reason, overruling: { verdict: 'unproven', verdictReason: `It raised ${kind}.` } };
  }

  #noteWorse(watch: ServiceWatch | undefined): void {
    if (watch && !isEpisode(watch)) this.#worse = Object.values(watch.notes).find(({ isWorse }) => isWorse)?.doubt;
  }

  /** What the verdict makes of a deployment whose counts have reached the goal. */
  #passOrNot(done: Conclusion, { desired }: Service): Conclusion | Waiting {
    if (this.#worse && this.#goal !== 'full')
      return { status: 'alerting', reason: `It is doing worse than is normal for the service. ${this.#worse}` };
    const overruling = this.record ? undefined : TOO_OLD;
    const { verdict } = overruling ?? this.record ?? {};
    if (this.#goal !== 'proven') return { ...done, overruling };
    if (!verdict) return { reason: 'Waiting for the verdict, until an earlier alert has stayed away.' };
    if (verdict === 'good') return done;
    if (verdict === 'bad') return { status: 'alerting', reason: 'The deployment is bad.' };
    return { status: 'unproven', reason: desired === 0 ? NO_TASKS : 'The new revision is not proven.', overruling };
  }

  /** An id that ECS does not show may be of a deployment that has just begun, so a near miss does not end the wait. */
  #suggestDeployment({ revisions }: Service, { history }: ServiceObservation): string {
    const listed = known(history)?.listed.flatMap(({ attemptedId }) => attemptedId ?? []) ?? [];
    const ids = [...revisions.map(({ id }) => id), ...listed];
    const wanted = this.#deploymentId;
    return wanted === undefined || this.#followed !== undefined || ids.includes(wanted) ? '' : suggest(wanted, ids);
  }

  /** How the followed deployment ended, once it has. */
  #identify(
    { history }: ServiceObservation,
    service: Service,
    memory: ServiceMemory,
  ): Partial<ServiceMemory['seen'][number]> | undefined {
    const { primary } = service;
    const listed = newestFirst(known(history)?.listed ?? []);
    const [newest] = listed.filter(({ attemptedId }) => (this.#deploymentId ?? attemptedId) === attemptedId);
    // The service can show a new deployment before its record is listed.
    const isAhead =
      !this.#deploymentId && primary !== undefined && !isAccountedFor(primary, memory) && newest?.phase !== 'ongoing';
    if (!isAhead) this.#followed ??= newest?.arn;
    const byRecord = this.#followed && memory.seen.find(({ arn }) => arn === this.#followed);
    const id = this.#deploymentId ?? primary?.id;
    if (this.#followed) {
      const summary = listed.find(({ arn }) => arn === this.#followed);
      // An old record that is not the newest is listed and never described.
      const old = summary && summary !== listed[0] && summary.phase !== 'ongoing';
      return (
        byRecord ||
        (old ? { deploymentId: id, result: summary.phase === 'succeeded' ? 'succeeded' : undefined } : undefined)
      );
    }
    const withoutRecord = memory.seen.findLast(({ watchId, deploymentId }) =>
      this.record ? watchId === this.record.watchId : deploymentId === id,
    );
    return (
      withoutRecord ??
      (id !== undefined && memory.accountedId === id ? { deploymentId: id, result: 'succeeded' } : undefined)
    );
  }

  /** The alerts that are the deployment's, by any of its `ids`, and those that are not and still hold. */
  #sortAlerts(
    state: ServiceState,
    ids: readonly string[],
    isUnderWay: boolean,
  ): Record<'own' | 'earlier', AlertMessage[]> {
    const watch = deploymentsOf(state).find(({ id }) => id === this.record?.watchId);
    const whose = ({ alertId, watchId, kind, notice }: AlertMessage): 'own' | 'earlier' | false => {
      if (kind === BLIND.kind) return 'own';
      const open = state.alerts.open.find(({ id }) => id === alertId);
      if (alertOfKind(kind)?.about === 'rollout' && !notice) return isUnderWay && open !== undefined && 'own';
      if (open && isAboutService(kind))
        return ids.includes(open.blames ?? '') ? 'own' : !open.isRecovering && 'earlier';
      // Its old tasks can have joined the alert of another deployment's.
      if (open && watch && isAboutOldTasks(kind)) return watch.raised.includes(kind) && 'own';
      return ids.includes(watchId ?? '') && 'own';
    };
    const bearing = [...this.#messages.values()].filter(
      (each) => each.state !== 'resolved' && bearsOn(this.#goal, { ...each, cause: each.report.cause }),
    );
    return {
      own: bearing.filter((each) => whose(each) === 'own'),
      earlier: bearing.filter((each) => whose(each) === 'earlier'),
    };
  }

  #progress(
    service: Service,
    watch: DeploymentWatch | undefined,
    deploymentId: string | undefined,
    isHeld: boolean,
  ): Conclusion | Waiting {
    const soaked = this.record?.guardEndedAt !== undefined;
    const isReplaced = watch ? phaseOf(watch) === 'replaced' : service.primary?.id !== deploymentId;
    if (isReplaced && !soaked) return failed('A newer deployment has taken its place.');

    // A watch that has closed, or that an old and whole deployment never needed, leaves only the counts to go by.
    const isFull = watch ? watch.target.full !== undefined : (service.primary?.running ?? 0) >= (service.desired ?? 0);
    const converged = !watch || (isHeld && soaked && watch.source.goneAt !== undefined);
    const reached = { full: true, soaked: !watch || soaked, proven: !watch || soaked, converged }[this.#goal];
    const idle = service.desired === 0 ? NO_TASKS : undefined;
    if (reached && (isFull || isReplaced))
      return { status: 'done', reason: idle ?? (this.record || this.#goal === 'full' ? DONE[this.#goal] : BY_COUNTS) };
    const stage = !isFull ? 'Waiting for the new tasks.' : soaked ? 'Waiting for the old tasks to go.' : 'Soaking.';
    return { reason: `${idle ?? stage} ${countsOf(service, watch)}` };
  }
}

/** A read is due, as it is after a late gate's first look, or the last one showed bad minutes that have no alert yet. */
function awaitsMetrics(state: ServiceState, now: number): boolean {
  return SIGNALS.some(({ name }) => {
    const { dueAt = Infinity, badSince } = signalState<MetricState>(state, name) ?? {};
    return dueAt <= now || badSince !== undefined;
  });
}

function countsOf({ primary, revisions, desired }: Service, watch?: DeploymentWatch): string {
  const others = revisions
    .filter((revision) => revision.id !== primary?.id && hasTasks(revision))
    .reduce((sum, { running = 0 }) => sum + running, 0);
  const target = watch?.target.counts
    ? `${watch.target.counts.ready} of ${desired} ready`
    : `${primary?.running ?? 0} of ${desired} running`;
  return `New ${target}; old ${watch ? watch.source.running + watch.source.stopping : others}.`;
}
