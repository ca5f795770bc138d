/** The sources of each kind of subject, under the names by which its judge knows them. */

import type { ClusterObservation } from '../cluster/rules';
import type { Tags } from '../core/names';
import type { Observation } from '../core/rules';
import { keptTags, saysTeamOrMute } from '../core/settings/tags';
import { subjectLabel } from '../core/subject';
import type { SubjectState } from '../core/watch';
import type { DaemonObservation, DaemonState } from '../daemon/state';
import type { ServiceObservation } from '../service/observation';
import type { ServiceState } from '../service/state';
import { SIGNALS } from '../signals';
import { daemonHistory } from './daemon-rollouts';
import { daemonItself, daemonRevisions } from './daemons';
import { serviceHistory } from './deployments';
import { clusterInstances, daemonInstances, managedProviders } from './instances';
import { ongoingDeployment } from './ongoing-deployment';
import { serviceRevisions } from './revisions';
import { serviceItself } from './services';
import type { Observer, ServiceSource, Source } from './source';
import { targetHealth } from './target-health';
import { containerRoles, replaced } from './task-definitions';
import { daemonTasks, leftoverProtection, serviceTasks } from './tasks';

/** The tags of a daemon or a cluster. It is optional, so a failed read leaves the last known tags and hides no alert. */
function ownTags<S extends SubjectState, O extends Observation>(): Source<S, O, Tags> {
  return {
    actions: ['ecs:ListTagsForResource'],
    need: 'optional',
    // The sweep sends nothing, so its look at an idle subject needs no team.
    isWanted: ({ state }) => state.watches.length + state.triggers.length > 0,
    async read(reader, { state: { subject }, teamTag }) {
      const resourceArn = `${reader.arnPrefix}${subject.type}/${subjectLabel(subject)}`;
      const { tags } = await reader.call('ecs:ListTagsForResource', { resourceArn });
      return keptTags(tags, teamTag, saysTeamOrMute);
    },
  };
}

function signalSources(isDependent: boolean): Record<string, ServiceSource<unknown>> {
  const sources = SIGNALS.flatMap(({ source }) => (source && !!source.dependsOn === isDependent ? [source] : []));
  return Object.fromEntries(sources.map((source) => [source.name, source]));
}

export const SERVICE_OBSERVER: Observer<ServiceState, ServiceObservation> = {
  subject: serviceItself,
  stages: [
    { history: serviceHistory },
    { revisions: serviceRevisions, containers: containerRoles, tasks: serviceTasks, ...signalSources(false) },
    { ongoing: ongoingDeployment, protection: leftoverProtection, targetHealth, replaced, ...signalSources(true) },
  ],
};

export const DAEMON_OBSERVER: Observer<DaemonState, DaemonObservation> = {
  subject: daemonItself,
  stages: [
    { history: daemonHistory, tags: ownTags() },
    { revisions: daemonRevisions, instances: daemonInstances },
    // After the instances: an instance that comes up between the two reads must not look as if it had no daemon.
    { tasks: daemonTasks },
  ],
};

export const CLUSTER_OBSERVER: Observer<SubjectState, ClusterObservation> = {
  subject: clusterInstances,
  stages: [{ managedProviders, tags: ownTags() }],
};
