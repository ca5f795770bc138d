/** Takes a batch of events from the queue to their subjects' inboxes. */

import { chunk, Reader } from '../aws/reader';
import { describeServices, nameOfService, toService } from '../aws/services';
import { groupBy } from '../core/group-by';
import type { Caller } from '../core/inbox/inbox';
import { type InboxEvent, LOOK_AFTER_EVENTS } from '../core/inbox/receive';
import { ALARM_EVENT, CALL_EVENT, EVENTS_WITH_SECRETS, INGEST_TIMEOUT_SECONDS, TASK_EVENT } from '../core/names';
import { parseJson } from '../core/schema';
import { type Subject, subjectKey } from '../core/subject';
import { SECOND } from '../core/time';
import { isObject } from '../store/table';
import { noteCaller } from './callers';
import { MalformedEventError, readAlarmEvent, readCallEvent, readEcsEvent, readTaskEvent } from './events';
import { noteAndWake } from './note';
import type { Runtime } from './runtime';
import { logger } from './telemetry';

export type IngestRuntime = Omit<
  Runtime,
  'addToTimeline' | 'arnPrefix' | 'startLoop' | 'channelsFor' | 'rollbacks' | 'requestRollback'
>;

interface QueuedEvent {
  readonly messageId: string;
  readonly body: string;
}

interface Addressed {
  readonly subject: Subject;
  readonly event: InboxEvent | { readonly type: 'called'; readonly caller: Caller };
}

/** Gives the ids of the messages that must come again. */
export async function ingest(runtime: IngestRuntime, messages: readonly QueuedEvent[]): Promise<string[]> {
  const startedAt = runtime.port.now();
  const failed = new Set<string>();
  const fail = (lost: readonly { messageId: string }[], error: unknown): [] => {
    logger.warn('Events could not be noted and will come again', { error });
    for (const { messageId } of lost) failed.add(messageId);
    return [];
  };
  const parsed = messages.map(({ messageId, body }) => ({ messageId, input: parseJson(body) }));
  const addressed = await Promise.all(
    parsed.map(({ messageId, input }) =>
      subjectsOf(runtime, input)
        .catch((error: unknown) => keepIfMalformed(runtime, messageId, input, error))
        .then((found) => found.map((each) => ({ ...each, messageId })))
        .catch((error: unknown) => fail([{ messageId }], error)),
    ),
  );

  const bySubject = groupBy(addressed.flat(), ({ subject }) => subjectKey(subject));
  await inGroups([...bySubject.values()], async (own) => {
    const { subject } = own[0];
    const events = own.flatMap(({ event }) => (event.type === 'called' ? [] : event));
    if (events.length > 0) await noteAndWake(runtime, subject, events).catch((error: unknown) => fail(own, error));
    for (const { event, messageId } of own) {
      if (event.type === 'called')
        await noteCaller(runtime, subject, event.caller).catch((error: unknown) => fail([{ messageId }], error));
    }
  });

  if (parsed.some(({ input }) => detailTypeOf(input) === ALARM_EVENT.detailType))
    await surveyAlarms(runtime, startedAt).catch((error: unknown) => logger.warn('The alarm survey failed', { error }));
  return [...failed];
}

function detailTypeOf(input: unknown): unknown {
  return isObject(input) ? input['detail-type'] : undefined;
}

/** Finds the subjects that a message is for. */
async function subjectsOf({ port, alarms, rollbackRole }: IngestRuntime, input: unknown): Promise<Addressed[]> {
  switch (detailTypeOf(input)) {
    case CALL_EVENT.detailType: {
      const call = readCallEvent(input, rollbackRole);
      return call ? [{ subject: call.subject, event: { type: 'called', caller: call.caller } }] : [];
    }
    case TASK_EVENT.detailType: {
      const { subject, task } = readTaskEvent(input, port.now());
      return [{ subject, event: { type: 'task-stopped', task } }];
    }
    case ALARM_EVENT.detailType: {
      const firing = readAlarmEvent(input, port.now());
      return (await alarms.noteFiring(firing)).map((subject) => ({ subject, event: { type: 'alarm-fired', firing } }));
    }
    default: {
      const { subject, claim } = readEcsEvent(input, port.now());
      const event: InboxEvent = claim ? { type: 'trouble', claim } : { type: 'placement-failed', at: port.now() };
      // Finding the cluster of a short ARN takes many calls, and the next look finds the shortfall anyway.
      return subject.type === 'unplaced' ? [] : [{ subject, event }];
    }
  }
}

/** Sends a malformed message to the dead-letter queue, unless it may hold a secret. Throws any other error again. */
async function keepIfMalformed(runtime: IngestRuntime, messageId: string, input: unknown, error: unknown): Promise<[]> {
  if (!(error instanceof MalformedEventError)) throw error;
  const reason = `Malformed event. ${error.message}`;
  const isSafe = input !== undefined && !EVENTS_WITH_SECRETS.includes(detailTypeOf(input));
  logger.error(isSafe ? 'Keeping an event in the dead-letter queue' : 'Dropping an event', { reason, messageId });
  if (isSafe) await runtime.keepDeadLetter(input, reason);
  return [];
}

const ENDS_AFTER = (INGEST_TIMEOUT_SECONDS - 15) * SECOND;
/** The index of waiting loops can lag. */
const OVERLAP = 10 * SECOND;
const SERVICES_A_STEP = 100;
/** A sweep and a full line make 13 calls a second, and ECS refills 20. Its burst of 100 covers the rest of one survey. */
const CALLS_A_SECOND = 8;

/**
 * A service follows its alarms from its first look. When thousands of deployments end together, that look can be minutes
 * away, and until then an alarm's event would reach no service. The survey reads the alarm names of those services ahead of
 * their looks, ten to a call.
 */
async function surveyAlarms(runtime: IngestRuntime, startedAt: number): Promise<void> {
  if ((await runtime.pacer.backlog()) <= LOOK_AFTER_EVENTS) return;
  const survey = await runtime.alarms.beginSurvey();
  if (!survey) return;
  const waiting = (await runtime.awaitingFirstLook(survey.lastBeganAt - OVERLAP)).filter(
    ({ type }) => type === 'service',
  );
  const reader = new Reader(runtime.port, { deadline: startedAt + ENDS_AFTER, callsASecond: CALLS_A_SECOND });
  for (const [cluster, subjects] of groupBy(waiting, (subject) => subject.cluster)) {
    const names = subjects.map(({ name }) => name);
    for (const step of chunk(names, SERVICES_A_STEP)) await surveyServices(runtime, reader, cluster, step);
  }
}

async function surveyServices(
  runtime: IngestRuntime,
  reader: Reader,
  cluster: string,
  names: readonly string[],
): Promise<void> {
  const pairs = (await describeServices(reader, cluster, names)).flatMap((service) => {
    const subject: Subject = { type: 'service', cluster, name: nameOfService(service) };
    const { alarmNames, addedAlarms = [] } = toService(service);
    return [...new Set([...alarmNames, ...addedAlarms])].map((alarm) => ({ alarm, subject }));
  });
  await inGroups([...groupBy(pairs, ({ alarm }) => alarm)], async ([alarm, followers]) => {
    const subjects = followers.map(({ subject }) => subject);
    const firing = await runtime.alarms.follow(alarm, subjects);
    if (firing) await inGroups(subjects, (subject) => noteAndWake(runtime, subject, [{ type: 'alarm-fired', firing }]));
  });
}

/** Under the 50 sockets that an SDK client keeps. */
const AT_ONCE = 25;

/** Does the work for each item, a few at a time. One alarm can belong to thousands of services. */
async function inGroups<T>(items: readonly T[], work: (item: T) => Promise<unknown>): Promise<void> {
  for (const group of chunk(items, AT_ONCE)) await Promise.all(group.map(work));
}
