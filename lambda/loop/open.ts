import * as z from 'zod/mini';
import { SEVERITIES } from '../alerts/alert';
import { TEST_SUBJECT } from '../alerts/test-alert';
import { findCluster } from '../aws/clusters';
import { Reader } from '../aws/reader';
import { withMute } from '../core/inbox/inbox';
import { needsWaking } from '../core/inbox/receive';
import { requestTest, takeOver } from '../core/loop-state';
import { type Mute, muteEntry, readMute } from '../core/mute';
import { includesSubject } from '../core/settings/scope';
import { parseSubjectKey, type Subject, subjectKey } from '../core/subject';
import { sweepTrigger, type Trigger } from '../core/watch';
import { shortName } from '../core/words';
import { MalformedEventError, readEcsEvent, type SubjectEvent } from './events';
import { finished, type LoopPayload, type OpenRequest, started } from './payload';
import type { Runtime } from './runtime';
import { logger } from './telemetry';

/** From the sweep or a hand-over, from `mute`, or `woken` by Ingest, whose reasons are in the subject's inbox. */
const NamedSubject = z.object({ subject: z.string(), woken: z.optional(z.boolean()), mute: z.optional(z.unknown()) });

const TestAlert = z.object({
  testAlert: z.object({
    id: z.string().check(z.regex(/^[\w-]{1,64}$/)),
    severity: z.enum(SEVERITIES),
    team: z.optional(z.string().check(z.maxLength(100))),
  }),
});

export type OpenRuntime = Pick<
  Runtime,
  'port' | 'settings' | 'states' | 'inboxes' | 'addToTimeline' | 'keepDeadLetter'
>;

/** Records a mute or its lifting, and tells whether the subject's loop must be woken for it. A repeat changes nothing. */
async function setMute(runtime: OpenRuntime, subject: Subject, mute: Mute): Promise<boolean> {
  const { port, states, inboxes } = runtime;
  const { state, inboxReadUpTo } = await states.load(subject);
  // The timeline comes first, so that no mute is in force without a record of who set it.
  const watchIds = [undefined, ...state.watches.map(({ id }) => id)];
  await Promise.all(watchIds.map((watchId) => runtime.addToTimeline(subject, muteEntry(mute, watchId), mute.id)));
  const inbox = await inboxes.update(subject, (before) => withMute(before, mute, inboxReadUpTo, port.now()));
  // Read after the write: a check that has committed since the first read may have missed the note.
  return needsWaking(await states.load(subject), inbox, port.now());
}

/** Makes this execution the owner of the subject that its input names. An input that names none is kept, not lost. */
export async function open(runtime: OpenRuntime, request: OpenRequest): Promise<LoopPayload> {
  logger.appendKeys({ executionId: request.executionId });
  if ('undeliverable' in request)
    return keepAsDeadLetter(runtime, request.undeliverable, 'Open kept failing. Its last error is under "error".');
  try {
    return await begin(runtime, request.input, request.executionId);
  } catch (error) {
    if (!(error instanceof MalformedEventError)) throw error;
    return keepAsDeadLetter(runtime, request.input, `Malformed event. ${error.message}`);
  }
}

async function begin(runtime: OpenRuntime, input: unknown, me: string): Promise<LoopPayload> {
  const now = runtime.port.now();
  const takeOwnership = async (subject: Subject, trigger: Trigger | undefined): Promise<LoopPayload> => {
    logger.appendKeys({ subject: subjectKey(subject) });
    await runtime.states.update(subject, (loop) => takeOver(loop, me, trigger, now));
    logger.info('Took over the subject', { event: trigger?.event });
    return started(subjectKey(subject));
  };

  const test = TestAlert.safeParse(input).data?.testAlert;
  if (test) {
    await runtime.states.update(TEST_SUBJECT, (loop) => requestTest(loop, me, test, now));
    return started(subjectKey(TEST_SUBJECT));
  }

  const named = NamedSubject.safeParse(input).data;
  const subject = named && parseSubjectKey(named.subject);
  if (subject && named.mute !== undefined) {
    const mute = readMute(named.mute, now);
    if (!mute) throw new MalformedEventError('Its mute has the wrong shape, or would last too long.');
    return (await setMute(runtime, subject, mute))
      ? takeOwnership(subject, undefined)
      : finished(subjectKey(subject), 0);
  }
  // A loop that is handed over still has watches to close, whatever the scope has become.
  if (subject) return takeOwnership(subject, named.woken ? undefined : sweepTrigger(now, runtime.settings.sweepEvery));

  const event = readEcsEvent(input, now);
  const placed = await subjectOf(runtime, event);
  if (!includesSubject(runtime.settings.scope, placed)) return finished(subjectKey(placed), 0);
  return takeOwnership(placed, { receivedAt: now, event: event.claim });
}

async function subjectOf({ port }: OpenRuntime, { subject, claim }: SubjectEvent): Promise<Subject> {
  if (subject.type !== 'unplaced') return subject;
  const cluster = await findCluster(new Reader(port), subject.arn, claim?.deploymentId);
  return { type: 'service', cluster, name: shortName(subject.arn) };
}

async function keepAsDeadLetter(runtime: OpenRuntime, input: unknown, reason: string): Promise<LoopPayload> {
  logger.error('Keeping an event in the dead-letter queue', { reason });
  await runtime.keepDeadLetter(input, reason);
  return finished('', 0);
}
