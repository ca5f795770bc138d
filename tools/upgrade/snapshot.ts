/** What each channel has said, read as its own readers would read it, and what else the stack shows at one time. */

import type { Engine, Execution, Json, QueueMessage } from '../../sim/engine';
import { notificationOf } from '../../sim/slack/amazon-q';
import type { Slack } from '../../sim/slack/slack';
import { NOTICE, SUBJECTS, type Subject } from './story';

export interface Heard {
  readonly subject: string;
  readonly state: string;
  /** A digest gives no id, and Amazon Q gives that of a thread. */
  readonly id?: string;
  /** A chat message is not read for it. */
  readonly kind?: string;
  readonly slackChannel?: string;
}

export type Hearing = Record<'the timeline' | 'SNS' | 'EventBridge' | 'Slack' | 'Amazon Q', Heard[]>;

const ALERT_ID = /\w+\/[\w/-]+\/\d{8}T\d{6}Z(?:\/\d{12}\/[\w-]+)?/;
const BADGED_LINE = /\[[A-Z][A-Z ]+\][^\n]*/g;

function fromFields({ subject, state, alertId, kind }: Json): Heard {
  return { subject: String(subject), state: String(state), id: String(alertId), kind: String(kind) };
}

/** An alert's title, and each line of a digest, has a badge and then the names that it is about. */
function fromChat(text: string): Heard[] {
  return (text.match(BADGED_LINE) ?? []).flatMap((line) => {
    const words = line.split(/[^\w-]+/);
    const state = line.startsWith('[RESOLVED]') ? 'resolved' : 'open';
    return SUBJECTS.filter(({ name }) => words.includes(name)).map(({ name }) => ({ subject: name, state }));
  });
}

function fromSlack({ channel, message }: Slack['posts'][number]): Heard[] {
  const blocks = (message.blocks ?? []) as { text?: { text: string } }[];
  const id = ALERT_ID.exec(JSON.stringify(blocks.at(-1)))?.[0];
  const text = id ? String(message.text) : blocks.map((block) => block.text?.text).join('\n');
  return fromChat(text).map((heard) => ({ ...heard, id, slackChannel: channel }));
}

export function hear({ published, busEvents, chatTopics }: Engine, slack: Slack, table: readonly Json[]): Hearing {
  const timeline = table.filter(({ type, entry }) => type === 'timeline' && entry === 'alert');
  return {
    'the timeline': timeline.map((item) => fromFields({ ...item, subject: String(item.pk).split('/').at(-1) })),
    SNS: published
      .filter(({ topicArn }) => !chatTopics.includes(topicArn))
      .map(({ attributes }) => fromFields(attributes)),
    EventBridge: busEvents.filter((event) => event['detail-type'] === 'Alert').map(({ detail }) => fromFields(detail)),
    Slack: slack.posts.flatMap(fromSlack),
    'Amazon Q': published
      .filter(({ topicArn }) => chatTopics.includes(topicArn))
      .map(notificationOf)
      .flatMap(({ content, metadata }) => {
        const id = metadata?.threadId;
        return fromChat(id ? String(content.title) : content.description).map((heard) => ({ ...heard, id }));
      }),
  };
}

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
