import type { Engine, Execution, Json, QueueMessage } from '../../sim/engine';
import type { Slack } from '../../sim/slack/slack';
import type { Heard } from './heard';
import { type Hearing, hear } from './heard';
import { NOTICE, type Subject } from './story';

/** What can be seen of the stack from outside at one time. Nothing here depends on a release's stored format. */
export interface Snapshot {
  readonly watches: readonly Json[];
  readonly watchEvents: readonly { readonly type: string; readonly watchId: unknown }[];
  readonly heard: Hearing;
  readonly queued: readonly QueueMessage[];
  readonly executions: readonly Execution[];
}

export async function takeSnapshot(engine: Engine, slack: Slack): Promise<Snapshot> {
  const table = await engine.scanTable();
  return {
    watches: table.filter(({ type }) => type === 'watch'),
    watchEvents: engine.busEvents.map((event) => ({ type: event['detail-type'], watchId: event.detail.watchId })),
    heard: hear(engine, slack, table),
    queued: engine.queueMessages(),
    executions: engine.executions.map((execution) => ({ ...execution })),
  };
}

export type Unfinished =
  `${'service' | 'daemon' | 'cluster'} watch` | 'open alert' | 'outbox item' | 'queued chat message' | 'held digest';

/** Counts the work that a release has in hand, from what has and has not come out of it. */
export function countUnfinished({ watches, heard, queued }: Snapshot): Record<Unfinished, number> {
  const openWatches = (type: string): number =>
    watches.filter(({ pk, outcome }) => String(pk).startsWith(`${type}#`) && !outcome).length;
  const alerts = heard['the timeline'].filter(({ kind }) => kind !== NOTICE);
  const isIn = (channel: readonly Heard[], { subject, state }: Heard): boolean =>
    channel.some((each) => each.subject === subject && each.state === state);
  const isQueued = ({ id }: Heard): boolean => queued.some(({ body }) => body.includes(String(id)));
  return {
    'service watch': openWatches('service'),
    'daemon watch': openWatches('daemon'),
    'cluster watch': openWatches('cluster'),
    'open alert': alerts.filter((alert) => !isIn(alerts, { ...alert, state: 'resolved' })).length,
    'outbox item': alerts.filter((alert) => !isIn(heard.SNS, alert)).length,
    'queued chat message': alerts.filter((alert) => isQueued(alert) && !isIn(heard.Slack, alert)).length,
    // It has left the outbox and the queue, and Slack has not had it.
    'held digest': alerts.filter((alert) => isIn(heard.SNS, alert) && !isQueued(alert) && !isIn(heard.Slack, alert))
      .length,
  };
}

/** The alerts that the story means to be open at the upgrade, and that are not. */
export function alertsNotOpen(subjects: readonly Subject[], { heard }: Snapshot): string[] {
  return subjects
    .filter(({ alert, opensLate }) => alert && !opensLate)
    .filter(({ name }) => heard['the timeline'].findLast(({ subject }) => subject === name)?.state !== 'open')
    .map(({ name, alert }) => `open ${alert} of ${name}`);
}
