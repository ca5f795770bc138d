import type { PutEventsRequestEntry } from '@aws-sdk/client-eventbridge';
import type { AlertMessage } from '../alerts/alert';
import { type Answer, DELIVERED } from '../core/delivery';
import type { Milestone } from '../core/effects';
import { ENV, PRODUCT } from '../core/names';
import type { WatchRecord } from '../core/record';
import { iso } from '../core/time';
import { messageId, stableId } from './format/ids';
import { noticeOf, noticeText, type OwnAlarm } from './format/own-alarm';
import { idSuffixOf, renderText, type Site, title } from './format/presentation';
import type { AwsCalls, DirectReceiver } from './receiver';
import { attributesOf } from './sns';

/** Fields may be added under this version. Removing or changing one needs a new detail type. */
const VERSION = 1;

const DETAIL_TYPE: Readonly<Record<Milestone, string>> = {
  opened: 'Watch Opened',
  'target-reached': 'Target Reached',
  'verdict-changed': 'Verdict Changed',
  closed: 'Watch Closed',
};

/** The codes of a failed entry that no retry cures. */
const FINAL_CODES = ['InvalidArgument', 'MalformedDetail'];

type BusEvent = Pick<PutEventsRequestEntry, 'DetailType' | 'Detail'>;

function busEvent(DetailType: string, detail: object, { account, region }: Site): BusEvent {
  return { DetailType, Detail: JSON.stringify({ version: VERSION, ...detail, account, region }) };
}

function alertEvent(message: AlertMessage, site: Site): BusEvent {
  const detail = {
    eventId: messageId(message),
    ...attributesOf(message),
    subjectType: message.subject.type,
    watchId: message.watchId,
    at: iso(message.at),
    openedAt: iso(message.openedAt),
    title: title(message, site),
    text: renderText(message, site),
  };
  return busEvent('Alert', detail, site);
}

/** The event has none of the fields by which a rule picks alerts or watches, such as `state`, `severity` and `subject`. */
export function ownAlarmEvent(change: OwnAlarm, site: Site): BusEvent {
  const { eventId, alarm, alarmName, firing, at } = change;
  const notice = noticeOf(change, site);
  const detail = { eventId, alarm, alarmName, firing, at, title: notice.title, text: noticeText(notice) };
  return busEvent('Watchdog Alarm', detail, site);
}

/** Leaves out `result` and `outcome`, so that a rule that releases a pipeline on those cannot match this event. */
function verdictOf(record: WatchRecord): Partial<WatchRecord> {
  const { watchId, subjectType, cluster, subject, deploymentId, target, completedAt, team, verdict, verdictReason } =
    record;
  return { watchId, subjectType, cluster, subject, deploymentId, target, completedAt, team, verdict, verdictReason };
}

/** The series is only for the report's chart, and would be a large part of the event. */
function withoutSeries({ traffic, ...record }: WatchRecord): WatchRecord {
  return { ...record, traffic: traffic && { ...traffic, series: undefined } };
}

/** An ARN already names its account and Region, so only another kind of watch id needs them added. */
function milestoneId({ cluster, subject, watchId }: WatchRecord, milestone: Milestone, site: Site): string {
  return stableId(cluster, subject, watchId, milestone, ...(watchId.startsWith('arn:') ? [] : [idSuffixOf(site)]));
}

export async function putEvent(
  event: BusEvent,
  EventBusName: string,
  aws: Pick<AwsCalls, 'putEvent'>,
): Promise<Answer> {
  const { FailedEntryCount, Entries = [] } = await aws.putEvent({ EventBusName, Source: PRODUCT, ...event });
  // EventBridge reports a failed entry with HTTP 200.
  const { ErrorCode = '', ErrorMessage } = Entries[0] ?? {};
  if (!FailedEntryCount && !ErrorCode) return DELIVERED;
  const reason = `PutEvents failed: ${ErrorCode} ${ErrorMessage}`;
  return { outcome: FINAL_CODES.includes(ErrorCode) ? 'refused' : 'retry', reason };
}

export const defaultBus: DirectReceiver<BusEvent> = {
  type: 'direct',
  name: 'events',
  settings: { key: 'events', minSeverity: 'eventsMinSeverity', defaultMinSeverity: 'info' },
  joinsEnds: false,
  takesAbandoned: true,
  address: () => 'default',
  render: alertEvent,
  renderMilestone({ milestone, record }, site) {
    const fields = milestone === 'verdict-changed' ? verdictOf(record) : withoutSeries(record);
    return busEvent(DETAIL_TYPE[milestone], { eventId: milestoneId(record, milestone, site), ...fields }, site);
  },
  send: putEvent,
};

export const centralBus: DirectReceiver<BusEvent> = {
  ...defaultBus,
  name: 'central-bus',
  settings: { ...defaultBus.settings, key: 'centralBus', enabledBy: 'eventBusArn' },
  isRemote: true,
  // One template goes to every account, even the one whose default bus is the central bus. That bus gets each event once.
  address(environment, { partition, region, account }) {
    const arn = environment[ENV.centralBus];
    return arn === `arn:${partition}:events:${region}:${account}:event-bus/default` ? undefined : arn;
  },
};
