/** A deployment that took most of a load-balanced service's tasks away, as a stack update that resets the desired count does. */

import type { AlertDefinition, Report } from '../../alerts/alert';
import { noticeOf } from '../../alerts/alert';
import { known } from '../../core/read';
import { MINUTE } from '../../core/time';
import { count } from '../../core/words';
import { levelAt, wantedSpans } from '../../service/counts/task-times';
import type { Current, Look } from '../../service/look';
import { JUDGED_AFTER, nextRanBefore } from '../../service/rollout/ran-before';
import type { DeploymentWatch, ServiceContext } from '../../service/state';
import { countFacts, howItEnded } from '../../service/words';
import type { Signal } from '../signal';

export const DESIRED_DROPPED: AlertDefinition = {
  kind: 'desired-dropped',
  about: 'deployment',
  verdict: 'unproven',
  goingBack: 'never',
  silencedBy: [],
  remindEvery: 'by-severity',
  ownCauses: {},
  cleared: 'has its desired count back',
  advice:
    'Leave DesiredCount out of the template, or in Terraform add desired_count to ignore_changes. If the drop was meant, there is nothing to do.',
};

/** A late look tells a later scale-in from a drop by the stopped tasks, which ECS keeps for about an hour. */
const JUDGED_WITHIN = 50 * MINUTE;
const LEAST_DROP = 4;

function isDrop(before: number, wanted: number): boolean {
  return wanted <= before / 4 && before - wanted >= LEAST_DROP;
}

/** The counts before the deployment and now, where they make a drop that has lasted until `JUDGED_AFTER`. */
function dropOf(
  { watch, view: target }: Current,
  { clock, observation, state }: Look,
): { before: number; wanted: number } | undefined {
  const { deployment, completedAt } = watch;
  const [service, tasks] = [known(observation.subject), known(observation.tasks)];
  const dueAt = completedAt + JUDGED_AFTER;
  if (!service?.loadBalanced || !tasks || !target.tasks || !state.memory || deployment.startedAt === undefined)
    return undefined;
  // An external controller scales each task set as it likes.
  if (watch.result !== 'succeeded' || watch.adopted || target.displaced || service.controller === 'EXTERNAL')
    return undefined;
  if (service.desired === undefined || clock.now > dueAt + JUDGED_WITHIN) return undefined;

  const ran = nextRanBefore(state.memory, deployment.startedAt, tasks).tasks;
  const before = Math.max(ran, ...deployment.sources.map(({ running = 0 }) => running));
  if (!isDrop(before, service.desired) || !clock.reachedAlertDeadline(dueAt)) return undefined;
  // A scale-in that came after that moment is not the deployment's.
  const wantedThen = levelAt(wantedSpans(target.tasks), dueAt);
  return isDrop(before, wantedThen) ? { before, wanted: service.desired } : undefined;
}

function report(watch: DeploymentWatch, context: ServiceContext, before: number, wanted: number): Report {
  const { cluster, name } = context.state.subject;
  return {
    headline: `wants ${count(wanted, 'task')} after its deployment, down from ${before}`,
    summary: [
      `${howItEnded(watch, context.clock.now)}. The service is behind a load balancer, and ran ${before} tasks just before it.`,
      'A template that sets the desired count overrides what auto scaling had reached.',
    ],
    facts: countFacts(watch, context),
    cause: 'unknown',
    evidence: 'ECS does not say who changed the desired count.',
    quotes: [],
    steps: [
      {
        text: 'If this was not meant, put the count back, and take it out of the template:',
        commands: [['ecs', 'update-service', '--cluster', cluster, '--service', name, '--desired-count', `${before}`]],
      },
    ],
  };
}

export const desiredCountSignal: Signal<never, never> = {
  name: 'desiredCount',
  alerts: [DESIRED_DROPPED],
  judge(_state, _reading, look) {
    const drop = look.current && dropOf(look.current, look);
    if (!look.current || !drop) return { findings: [] };
    const { watch } = look.current;
    return { findings: [noticeOf(DESIRED_DROPPED, watch, () => report(watch, look, drop.before, drop.wanted))] };
  },
};
