/** The reads that only explain an alert. They are made only when a check has one to send, so a healthy deployment needs none. */

import type { Judgement } from '../core/judge';
import { known } from '../core/read';
import { isOn, type Scope } from '../core/settings/scope';
import { historyOf, lastWell } from '../rollback/history';
import type { ServiceObservation } from '../service/observation';
import { currentOf } from '../service/phase';
import { type ServiceMemory, type ServiceWatch, tasksOf } from '../service/state';
import { stallSignal } from '../signals/stall';
import { findRollout } from './daemon-rollouts';
import type { Action } from './port';
import { attemptOptional, type Reader } from './reader';
import { readDefinitionFacts } from './task-definitions';

export function explanationActions(watchesDaemons: boolean): Action[] {
  const ofRollouts: Action[] = ['ecs:ListDaemons', 'ecs:ListDaemonDeployments', 'ecs:DescribeDaemon'];
  return ['ecs:DescribeTaskDefinition', ...(watchesDaemons ? ofRollouts : [])];
}

/** Gives nothing unless the judgement has an alert to explain. Otherwise the caller must judge again with these reads. */
export async function readExplanations(
  reader: Reader,
  { subject }: ServiceObservation,
  { state, effects }: Judgement<ServiceWatch, ServiceMemory>,
  scope: Scope,
): Promise<Pick<ServiceObservation, 'wayBack' | 'daemonRollout'> | undefined> {
  const [service, watch, { shortfall }] = [known(subject), currentOf(state), tasksOf(state)];
  if (!service || !watch || !state.memory) return undefined;
  const offersWayBack = effects.some(
    (effect) => effect.type === 'message' && effect.message.report.steps.some(({ ownCommand }) => ownCommand),
  );
  const good = offersWayBack ? lastWell(historyOf(state.memory), watch.target.revision.id).to : undefined;
  // A daemon's rollout replaces instances, which can explain why a service is short of tasks.
  const tellsOfShortfall = effects.some(
    (effect) =>
      effect.type === 'timeline' &&
      effect.entry.entry === 'alert' &&
      stallSignal.alerts.some(({ kind }) => kind === effect.entry.kind),
  );
  const providers = tellsOfShortfall && shortfall && isOn(scope, 'daemons') ? service.hostProviders : undefined;
  if (!good && !providers) return undefined;
  const cluster = (): string => `${reader.arnPrefix}cluster/${state.subject.cluster}`;
  const [wayBack, daemonRollout] = await Promise.all([
    good && attemptOptional(readDefinitionFacts(reader, good.taskDefinition)),
    providers && shortfall && attemptOptional(findRollout(reader, cluster(), providers, shortfall.since)),
  ]);
  return { wayBack, daemonRollout };
}
