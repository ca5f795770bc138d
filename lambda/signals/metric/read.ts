/** Reads a metric when it is due: first with the day before, and then only its latest hours. */

import type { ServiceSource } from '../../aws/source';
import { DAY, HOUR } from '../../core/time';
import { currentOf, followedRollout, isInWindow, phaseOf } from '../../service/phase';
import type { ServiceState } from '../../service/state';
import { isNearlyDue } from '../read-times';
import { type Deployed, signalState } from '../signal';
import { AROUND_YESTERDAY } from './measure';
import type { Metric, MetricReading } from './metric';
import { unwatchedOf } from './schedule';
import type { MetricState } from './state';

/** A read costs the same whatever its span. This one outlasts a guard window, and a pause in the reads. */
export const READ_BACK = 3 * HOUR;

/** Changes when a deployment starts and when it ends, since either can move the work to other parts. */
export function stageOf(state: ServiceState): string | undefined {
  const rollout = followedRollout(state);
  return rollout ? `before ${rollout.id} ${rollout.revisionArn}` : currentOf(state)?.id;
}

/** The hour before is read too, since a run that began in it is not the deployment's. */
export function firstCompared(since: number, now: number): number {
  return Math.max(since - HOUR, now - READ_BACK);
}

export function metricSource(metric: Metric): ServiceSource<MetricReading> {
  const stateOf = (state: ServiceState): MetricState => signalState(state, metric.name) ?? {};
  return {
    actions: metric.actions,
    need: 'optional',
    isWanted({ state, signalsOff, now }) {
      const { dueAt = Infinity, readAt, beforeEndsAt = now, parts, denied } = stateOf(state);
      // Most services have nothing to measure, which a look that is made anyway can find out.
      const isUnknown = metric.startsAtSuccess && dueAt < Infinity && !parts && !denied;
      const isDue = denied ? dueAt <= now : isNearlyDue(readAt ?? beforeEndsAt, dueAt, now);
      return (isDue || !!isUnknown) && !signalsOff.includes(metric.name);
    },
    async read(reader, { state, found: service, timing, now }) {
      const { parts = [], locatedFor, beforeEndsAt: startedAt = now, alerted } = stateOf(state);
      const stage = stageOf(state) ?? locatedFor;
      const [watch, rollout] = [currentOf(state), state.memory?.rollout];
      // During a rollout, and after one that failed, any revision can have the work.
      const own = watch && watch.id === stage && phaseOf(watch) !== 'failed' ? watch : undefined;
      const deployed: Deployed = {
        subject: state.subject,
        service,
        groups: own ? (own.target.balancer?.groups ?? []) : undefined,
        revisionArn: own ? own.target.revision.arn : rollout?.revisionArn,
        replacedArn: own ? own.source.revisions.findLast(({ arn }) => arn)?.arn : rollout?.replacedArn,
      };
      const isKept = stage === locatedFor || (parts.length > 0 && !own && !rollout?.revisionArn);
      const located = isKept ? parts.map(({ part }) => part) : await metric.locate(reader, deployed);
      const isLate = own && isInWindow(own) && unwatchedOf(own, timing.soak);
      const period = { from: firstCompared(startedAt, isLate ? own.completedAt : now), until: now };
      const read = located.map(async (part, index) => {
        const kept = parts.length === located.length ? parts[index] : undefined;
        const from = kept ? period.from : startedAt - DAY - AROUND_YESTERDAY;
        const minutes = await metric.read(reader, part, { from, until: now }, own?.completedAt ?? Infinity);
        return {
          part,
          minutes,
          baseline: kept ? kept.baseline : metric.baselineOf(minutes, { startedAt, now, alerted }),
        };
      });
      return { ...period, locatedFor: stage, parts: await Promise.all(read) };
    },
  };
}
