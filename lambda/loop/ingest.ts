/** Takes a batch of events from the queue to their subjects' inboxes. */

import { groupBy } from '../core/group-by';
import type { Caller } from '../core/inbox/inbox';
import type { InboxEvent } from '../core/inbox/receive';
import { ALARM_EVENT, CALL_EVENT, EVENTS_WITH_SECRETS, TASK_EVENT } from '../core/names';
import { parseJson } from '../core/schema';
import { type Subject, subjectKey } from '../core/subject';
import { isObject } from '../store/table';
import { noteCaller } from './callers';
import { MalformedEventError, readAlarmEvent, readCallEvent, readEcsEvent, readTaskEvent } from './events';
import { forEachOfMany, noteAndWake } from './note';
import type { Runtime } from './runtime';
import { logger } from './telemetry';

export type IngestRuntime = Pick<
  Runtime,
  'settings' | 'port' | 'states' | 'inboxes' | 'alarms' | 'records' | 'rollbackRole' | 'wake' | 'keepDeadLetter'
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
  await forEachOfMany(bySubject.values(), async (own) => {
    const { subject } = own[0];
    const events = own.flatMap(({ event }) => (event.type === 'called' ? [] : event));
    if (events.length > 0) await noteAndWake(runtime, subject, events).catch((error: unknown) => fail(own, error));
    for (const { event, messageId } of own) {
      if (event.type === 'called')
        await noteCaller(runtime, subject, event.caller).catch((error: unknown) => fail([{ messageId }], error));
    }
  });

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
