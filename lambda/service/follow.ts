/** Brings what is known of a service's deployments and tasks up to this check, for the signals to judge. */

import { alertOfKind } from '../alerts/kinds';
import { known } from '../core/read';
import { isDeleted } from '../core/rules';
import { earliest } from '../core/time';
import { withNormalExits } from './counts/clean-exits';
import { withNormal } from './counts/normal';
import { afterRedeployment, nextCounts } from './counts/track';
import { whyItFailed } from './failed-deployment';
import { soakEndOf, withUnseenNoted, withWindowLimit } from './guard';
import type { Current, Look } from './look';
import type { Service } from './observation';
import { withOldTasks } from './old-tasks/track';
import { nextCommitTags, originOf, withOrigin } from './origin';
import {
  currentOf,
  deploymentsOf,
  followedRollout,
  isEpisode,
  isInWindow,
  knownDeployments,
  phaseOf,
  withDeployment,
} from './phase';
import { viewRollout, withProgress } from './rollout/progress';
import { withRollout } from './rollout/track';
import type { DeploymentWatch, ServiceContext, ServiceState, ServiceWatch, WatchedRevision } from './state';
import { nextWindows, withEarlierBlame } from './windows';

export function follow(given: ServiceContext): Look {
  const service = known(given.observation.subject);
  const marked = withNormalExits({ ...given, state: withNormal(given) });
  // Each step is given the state as those before it have left it.
  const context = { ...marked, ...viewRollout(marked) };
  context.state = withRollout(context);
  context.state = { ...context.state, watches: context.state.watches.map((each) => described(each, service, context)) };
  const { state: counted, facts } = withCounts(service, context);
  const { state: tracked, sources } = withOldTasks(service, { ...context, state: counted });
  context.state = tracked;
  context.state = { ...tracked, memory: tracked.memory && withProgress(tracked.memory, context) };
  for (const watch of service ? deploymentsOf(tracked) : [])
    context.state = withDeployment(context.state, withWindowLimit(watch, context));
  context.state = withWindows(context);

  const { state } = context;
  const watch = currentOf(state);
  const ofHealth = state.alerts.open.filter(({ kind, cause }) => alertOfKind(kind, cause)?.verdict.startsWith('bad'));
  return {
    ...context,
    sources,
    soakEndsAt: watch ? soakEndOf(watch, context) : Infinity,
    current: watch && facts && { ...facts, watch },
    rollout: followedRollout(state),
    alertingSince: earliest(ofHealth.map(({ openedAt }) => openedAt)),
  };
}

function withWindows(context: ServiceContext): ServiceState {
  const { state } = context;
  const windows = nextWindows(context);
  const watches = state.watches.map((watch) => (isEpisode(watch) ? watch : withEarlierBlame(watch, windows)));
  return { ...state, watches, memory: state.memory && { ...state.memory, windows } };
}

function withCounts(
  service: Service | undefined,
  context: ServiceContext,
): { readonly state: ServiceState; readonly facts?: Omit<Current, 'watch'> } {
  const { state } = context;
  const [watch, { memory }] = [currentOf(state), state];
  if (!watch || !memory) return { state };
  const inWindow = isInWindow(watch);
  if (!service || isDeleted(service, watch.serviceCreatedAt)) {
    const view = { level: 'unknown', displaced: false } as const;
    const tasks = { ...memory.tasks, steadySince: undefined };
    return { state: { ...state, memory: { ...memory, tasks } }, facts: { view, inWindow, isSeen: false } };
  }
  const isNew = watch.id !== memory.judgedId;
  const ofService = knownDeployments(state).filter(({ serviceCreatedAt }) => !isDeleted(service, serviceCreatedAt));
  const previous = isNew ? ofService.find(({ id }) => id === memory.judgedId) : undefined;
  const since = ofService.slice(previous ? ofService.indexOf(previous) : 0, ofService.indexOf(watch) + 1);
  const found = isNew ? { ...memory, tasks: afterRedeployment(since, context) } : memory;
  const { target, tasks, view } = nextCounts(watch, service, { ...context, state: { ...state, memory: found } });
  const commitTags = nextCommitTags(memory, watch, service);
  return {
    state: withDeployment(
      { ...state, memory: { ...memory, tasks, commitTags, judgedId: watch.id } },
      { ...watch, target },
    ),
    facts: { view, inWindow, isSeen: true, isNew, previous },
  };
}

/** Adds what this check tells of a watch's deployment itself. */
function described(watch: ServiceWatch, service: Service | undefined, context: ServiceContext): ServiceWatch {
  if (isEpisode(watch)) return { ...watch, origin: originOf(watch.revision.id, watch.origin, context) };
  const noted = withUnseenNoted(watch, context);
  if (!service || isDeleted(service, watch.serviceCreatedAt)) return noted;
  return {
    ...withOrigin(withTaskDefinitions(noted, service, context), service, context),
    ...(phaseOf(watch) === 'guarding' && { addedAlarms: service.addedAlarms }),
    alarmsIgnored: watch.alarmsIgnored || (isInWindow(watch) && wereAlarmsIgnored(watch, context)) || undefined,
    failure: whyItFailed(watch, service, context),
  };
}

/** ECS ignores all of a deployment's alarms if one is firing when it starts. */
function wereAlarmsIgnored({ deployment, completedAt }: DeploymentWatch, { observation }: ServiceContext): boolean {
  const { alarmNames, startedAt = completedAt } = deployment;
  const alarms = known(observation.alarms) ?? [];
  return alarms.some(({ name, firing, since = Infinity }) => firing && alarmNames.includes(name) && since < startedAt);
}

function withTaskDefinitions(
  watch: DeploymentWatch,
  service: Service,
  { observation }: ServiceContext,
): DeploymentWatch {
  const described = known(observation.revisions);
  const complete = (revision: WatchedRevision): WatchedRevision => {
    const taskDefinition =
      revision.taskDefinition ??
      service.revisions.find(({ id }) => id === revision.id)?.taskDefinition ??
      described?.[revision.id]?.taskDefinition;
    const defined = revision.id === service.primary?.id ? known(observation.containers)?.images : undefined;
    const images = described?.[revision.id]?.images ?? revision.images ?? defined;
    return { ...revision, taskDefinition, images, lookedUp: (described && !taskDefinition) || revision.lookedUp };
  };
  const groups = described?.[watch.target.revision.id]?.managedGroups;
  const balancer = watch.target.balancer ?? (groups && { groups });
  return {
    ...watch,
    target: { ...watch.target, revision: complete(watch.target.revision), balancer },
    source: { ...watch.source, revisions: watch.source.revisions.map(complete) },
  };
}
