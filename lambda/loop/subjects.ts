/** Each kind of subject's observer, joined to its rules. */

import { readExplanations } from '../aws/explanations';
import { observe } from '../aws/observe';
import { CLUSTER_OBSERVER, DAEMON_OBSERVER, SERVICE_OBSERVER } from '../aws/observers';
import type { Reader } from '../aws/reader';
import { type ClusterWatch, clusterRules } from '../cluster/rules';
import type { Inbox } from '../core/inbox/inbox';
import { type Judgement, judge } from '../core/judge';
import type { JudgeSettings } from '../core/policy';
import type { SubjectState } from '../core/watch';
import { daemonRules } from '../daemon/rules';
import type { DaemonState } from '../daemon/state';
import { serviceRules } from '../service/rules';
import type { ServiceState } from '../service/state';

export type ClusterState = SubjectState<ClusterWatch, never>;

async function examineService(
  reader: Reader,
  state: ServiceState,
  settings: JudgeSettings,
  inbox: Inbox,
): Promise<Judgement> {
  const observation = await observe(SERVICE_OBSERVER, reader, state, settings);
  const told = { stops: { ok: true, value: inbox.stops }, callers: { ok: true, value: inbox.callers ?? [] } } as const;
  const [seen, now] = [{ ...observation, ...told }, reader.now()];
  const judgement = judge(serviceRules, state, seen, settings, now);
  const explanations = await readExplanations(reader, seen, judgement, settings.scope);
  return explanations ? judge(serviceRules, state, { ...seen, ...explanations }, settings, now) : judgement;
}

export async function examineDaemon(reader: Reader, state: DaemonState, settings: JudgeSettings): Promise<Judgement> {
  const observation = await observe(DAEMON_OBSERVER, reader, state, settings);
  return judge(daemonRules, state, observation, settings, reader.now());
}

export async function examineCluster(reader: Reader, state: ClusterState, settings: JudgeSettings): Promise<Judgement> {
  const observation = await observe(CLUSTER_OBSERVER, reader, state, settings);
  return judge(clusterRules, state, observation, settings, reader.now());
}

/** Observes a subject and judges what it sees, with what its inbox holds of stopped tasks and callers. */
export function examine(
  reader: Reader,
  state: SubjectState,
  settings: JudgeSettings,
  inbox: Inbox,
): Promise<Judgement> {
  // A state is stored under its subject's type, so only that type's rules have ever written it.
  const { type } = state.subject;
  if (type === 'service') return examineService(reader, state as ServiceState, settings, inbox);
  if (type === 'daemon') return examineDaemon(reader, state as DaemonState, settings);
  return examineCluster(reader, state as ClusterState, settings);
}
