import type { Inbox } from '../core/inbox/inbox';
import { hasNews, LOOK_AFTER_EVENTS, takeNotes } from '../core/inbox/receive';
import { hasWork, type LoopState, scheduled } from '../core/loop-state';
import { CHECK_TIMEOUT_SECONDS, METRIC } from '../core/names';
import { merge } from '../core/outbox';
import { BACKLOG_AFTER, canWait, comeBackAt, laneOf, type Slot, USUAL_COST } from '../core/pacing';
import { parseSubjectKey, type Subject } from '../core/subject';
import { SECOND } from '../core/time';
import { SURVEYS_FOR, surveyAlarms } from './alarm-survey';
import { nameLateCallers } from './callers';
import { drain } from './drain';
import { type Looked, look, type Run } from './look';
import { type CheckRequest, finished, type LoopPayload, waiting } from './payload';
import { sendRequest } from './rollback';
import type { CheckRuntime, Runtime } from './runtime';
import { logger, measure } from './telemetry';

type SlotResult =
  | { readonly type: 'go'; readonly backlog: number }
  | { readonly type: 'wait'; readonly slot?: Slot; readonly until: number };

/** A Wait state counts in whole seconds. The function sleeps through the rest, which keeps looks evenly spaced. */
const LONGEST_SLEEP = 2 * SECOND;
/** If every new loop slept for two seconds, they would fill a new account's Lambda concurrency of 10 and shut out Ingest. */
const LONGEST_FIRST_SLEEP = SECOND;

/** Books a slot. Sleeps until it if it is near, and otherwise says when to come back. */
export async function waitForSlot(
  { pacer, port }: Pick<Runtime, 'pacer' | 'port'>,
  loop: LoopState,
  inbox: Inbox,
): Promise<SlotResult> {
  const [facts, now] = [{ ...loop, woken: hasNews(loop, inbox) }, port.now()];
  const cost = loop.lookCost ?? USUAL_COST;
  const { slot, backlog } = await pacer.book(laneOf(facts, now), cost, loop.slot, canWait(facts, now));
  if (backlog > BACKLOG_AFTER) measure(METRIC.backlog, Math.round(backlog / SECOND), 'Seconds');
  if (!slot) return { type: 'wait', until: comeBackAt(slot, loop.urgentAt, port.now()) };
  const wait = slot.at - port.now();
  if (wait > (loop.slot ? LONGEST_SLEEP : LONGEST_FIRST_SLEEP))
    return { type: 'wait', slot, until: comeBackAt({ ...slot, at: slot.at - SECOND }, loop.urgentAt, port.now()) };
  if (wait > 0) await port.sleep(wait);
  return { type: 'go', backlog };
}

/** About 9 history events a check, and more with retries, against Step Functions' limit of 25,000. */
const CHECKS_PER_EXECUTION = 500;
/** The rest of the function's time is for the commits. */
const DELIVERY_ENDS_AFTER = CHECK_TIMEOUT_SECONDS * 0.75 * SECOND;

/** One pass of the loop: wait for a slot, observe, judge, commit, deliver. */
export async function check(runtime: CheckRuntime, { loop: payload, executionId }: CheckRequest): Promise<LoopPayload> {
  const subject = parseSubjectKey(payload.subject);
  const checks = payload.checks + 1;
  if (payload.finished || !subject) return finished(payload.subject, checks);
  logger.appendKeys({ subject: payload.subject, executionId });

  const dueAt = await checkOnce({ runtime, subject, me: executionId, startedAt: runtime.port.now() });
  if (dueAt === undefined) return finished(payload.subject, checks);
  if (checks >= CHECKS_PER_EXECUTION) await startSuccessor(runtime, subject);
  return waiting(payload.subject, checks, dueAt - runtime.port.now());
}

/** Gives the time of the next check, or nothing if this execution is done. */
async function checkOnce(run: Run): Promise<number | undefined> {
  const { runtime, subject, me } = run;
  const [stored, inbox] = await Promise.all([runtime.states.load(subject), runtime.inboxes.load(subject)]);
  if (stored.owner !== me) return undefined;

  const loop = takeNotes(stored, inbox, runtime.port.now());
  const place = hasWork(loop) ? await waitForSlot(runtime, stored, inbox) : undefined;
  const after =
    place?.type === 'wait'
      ? await runtime.states.save({ ...stored, slot: place.slot, dueAt: place.until })
      : await commitAndDeliver(run, await look(run, loop, inbox, place?.backlog ?? 0, hasNews(stored, inbox)));
  // Another execution has written meanwhile. Nothing of this check counts, and the next one learns who the owner is.
  if (!after) return runtime.port.now();
  const dueAt = (after.owner ?? me) === me ? await answerLateEvents(run, after) : undefined;
  const hasTime = (dueAt ?? Infinity) > runtime.port.now() + SURVEYS_FOR;
  if (place?.type === 'go' && place.backlog > LOOK_AFTER_EVENTS && hasTime)
    await surveyAlarms(runtime, run.startedAt + DELIVERY_ENDS_AFTER).catch((error: unknown) =>
      logger.warn('The alarm survey failed', { error }),
    );
  return dueAt;
}

/** Gives the state as it is left, or nothing if another execution wrote first. */
async function commitAndDeliver(run: Run, { loop, nextLookAt, request }: Looked): Promise<LoopState | undefined> {
  const { runtime, subject, me, startedAt } = run;
  const { states, port } = runtime;
  const mayDeliver = !loop.delivering || loop.delivering.by === me || loop.delivering.until <= port.now();
  const delivers = mayDeliver && loop.outbox.items.length > 0;
  const lease = delivers ? { by: me, until: startedAt + CHECK_TIMEOUT_SECONDS * SECOND } : loop.delivering;
  const committed = await states.save(scheduled({ ...loop, delivering: lease }, nextLookAt, port.now()));
  if (!committed) return undefined;

  // Neither the page nor the rollback waits for the other.
  const deadline = startedAt + DELIVERY_ENDS_AFTER;
  const [left] = await Promise.all([
    delivers ? drain(committed.outbox, runtime.channelsFor(subject), deadline, () => port.now()) : undefined,
    request && sendRequest(runtime, committed, request, deadline),
  ]);
  if (!left) return committed;
  const acknowledge = (current: LoopState): LoopState => {
    const delivering = current.delivering?.by === me ? undefined : current.delivering;
    const merged = { ...current, delivering, outbox: merge(current.outbox, committed.outbox, left, port.now()) };
    // Whoever has written since the commit has also said when the next check is.
    return current.version === committed.version ? scheduled(merged, nextLookAt, port.now()) : merged;
  };
  const acknowledged = await states.update(subject, acknowledge, committed);
  await nameLateCallers(runtime, subject, committed.outbox);
  return acknowledged;
}

/**
 * Ingest writes the inbox and then reads the state; Check writes the state and then reads the inbox. So an event that came
 * during this check either wakes the loop or is found here.
 */
async function answerLateEvents({ runtime, subject, me }: Run, loop: LoopState): Promise<number | undefined> {
  const soon = runtime.port.now() + LOOK_AFTER_EVENTS;
  if ((loop.dueAt ?? Infinity) <= soon || loop.slot?.lane === 'urgent') return loop.dueAt;
  if (!hasNews(loop, await runtime.inboxes.load(subject))) return loop.dueAt;
  const dueAt = runtime.port.now();
  const dueNow = (current: LoopState): LoopState =>
    (current.owner ?? me) === me ? { ...current, owner: me, dueAt } : current;
  return (await runtime.states.update(subject, dueNow, loop)).owner === me ? dueAt : undefined;
}

/** This execution goes on until its successor displaces it, so a failed start loses nothing. */
async function startSuccessor(runtime: CheckRuntime, subject: Subject): Promise<void> {
  try {
    await runtime.startLoop(subject);
  } catch (error) {
    logger.warn('The hand-over failed and will be tried again', { error });
  }
}
