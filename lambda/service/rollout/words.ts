/** What an alert says of a deployment in progress. */

import type { AwsCommand, Fact, Step } from '../../alerts/alert';
import { known } from '../../core/read';
import { lasting, revisionLabels, some } from '../../core/words';
import { hasTasks } from '../discovery/history';
import { imagesText } from '../images';
import type { LoggingRevision } from '../log-commands';
import type { Look } from '../look';
import { originOf, originText } from '../origin';
import type { ServiceContext } from '../state';
import { nameOf } from '../words';
import type { RolloutReading } from './progress';

export function rolloutFacts(context: ServiceContext, reading?: RolloutReading): Fact[] {
  const { observation } = context;
  const service = known(observation.subject);
  const ready = reading?.counts.targetReady;
  const labels = revisionLabels(reading?.deployment.rollingBack ?? false);
  if (!service?.primary) return [];
  const { primary, revisions, desired = 0 } = service;
  const { running = 0, pending = 0 } = primary;
  const healthy = ready === undefined || ready === running ? '' : ` (${ready} healthy)`;
  // A rollback returns to a revision that was deployed earlier, by someone who did not start this.
  const origin = reading?.deployment.rollingBack === false ? originOf(primary.id, undefined, context) : undefined;
  const others = revisions.filter((each) => each.id !== primary.id && hasTasks(each));
  const left = others.reduce((sum, each) => sum + (each.running ?? 0), 0);
  return [
    {
      label: labels.target,
      text: `${nameOf(primary)}  ${running} running${healthy}, ${pending} pending, ${desired} desired${originText(origin, imagesText(known(observation.containers)?.images))}`,
    },
    { label: labels.source, text: others.length > 0 ? `${some(others.map(nameOf), 3)}  ${left} running` : 'none' },
  ];
}

/** Where the revision that is being deployed logs. */
export function rolloutLogging({ observation }: ServiceContext): LoggingRevision {
  return {
    taskDefinition: known(observation.subject)?.primary?.taskDefinition,
    logs: known(observation.containers)?.logs,
  };
}

/** ECS can only stop a deployment by rolling it back, which needs an earlier revision and no rollback under way. */
export function stopDeployment({ inProgress: deployment, observation }: Look): Step[] {
  if (typeof deployment === 'string') return [];
  const { arn, rollingBack } = deployment;
  if (rollingBack) return [{ text: 'Or deploy a revision that works, which replaces the rollback.', commands: [] }];
  if (!arn || known(observation.ongoing)?.canRollBack === false) return [];
  const command: AwsCommand = [
    'ecs',
    'stop-service-deployment',
    '--service-deployment-arn',
    arn,
    '--stop-type',
    'ROLLBACK',
  ];
  return [{ text: 'Or stop the deployment and roll it back:', commands: [command] }];
}

export function howItGoes(look: Look): string {
  const { inProgress: deployment, clock } = look;
  if (typeof deployment === 'string') return 'A deployment was in progress at the last check that could tell.';
  const { revision, startedAt, rollingBack } = deployment;
  if (rollingBack) return `The deployment failed, and ECS is rolling back to ${nameOf(revision)}.`;
  const fate = stopDeployment(look).length > 0 ? ', and ECS can still roll it back' : '';
  return `The deployment of ${nameOf(revision)} has been in progress for ${lasting(clock.now - startedAt)}${fate}.`;
}
