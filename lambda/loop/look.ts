/** The first half of a check: read the evidence, judge it, and give the state to commit. */

import { testEffects } from '../alerts/test-alert';
import { Reader } from '../aws/reader';
import type { Effect } from '../core/effects';
import { alarmsToFollow } from '../core/inbox/concerns';
import type { Inbox } from '../core/inbox/inbox';
import { LOOK_AFTER_EVENTS } from '../core/inbox/receive';
import type { Judgement } from '../core/judge';
import { hasWork, type LoopState } from '../core/loop-state';
import { CHECK_TIMEOUT_SECONDS } from '../core/names';
import { append, type ChannelName } from '../core/outbox';
import { USUAL_COST, underBacklog } from '../core/pacing';
import type { Subject } from '../core/subject';
import { earliest, SECOND } from '../core/time';
import { type FollowedRollback, followRollback, withCopyNoted } from '../rollback/follow';
import type { RollbackRequest } from '../rollback/request';
import { asServiceState } from '../service/state';
import { noteInInbox } from './note';
import { readRequestStatus } from './rollback';
import type { CheckRuntime } from './runtime';
import { examine } from './subjects';

/** The rest of the function's time is for delivery and the commits. */
const READS_END_AFTER = CHECK_TIMEOUT_SECONDS * 0.55 * SECOND;

/** One run of Check. */
export interface Run {
  readonly runtime: CheckRuntime;
  readonly subject: Subject;
  /** This execution. */
  readonly me: string;
  readonly startedAt: number;
}

/** A state that is ready to commit, and when its subject needs the next look. */
export interface Looked {
  readonly loop: LoopState;
  readonly nextLookAt?: number;
  /** Made at this look, and to be sent after the commit. */
  readonly request?: RollbackRequest;
}

export async function look(
  run: Run,
  loop: LoopState,
  inbox: Inbox,
  backlog: number,
  wasWoken: boolean,
): Promise<Looked> {
  const { port, settings, arnPrefix, pacer, channelsFor } = run.runtime;
  const reader = new Reader(port, {
    deadline: run.startedAt + READS_END_AFTER,
    arnPrefix,
    bookLogRead: (length, by) => pacer.bookLogRead(length, by),
  });
  const progress = await readRequestStatus(run.runtime, loop);
  const judgeSettings = { ...settings, mutedUntil: inbox.mute?.until };
  const judgement: Judgement = hasWork(loop)
    ? await examine(reader, withCopyNoted(loop.state, progress), judgeSettings, inbox)
    : { state: loop.state, closed: [], effects: [], troubles: [], failedReads: [] };
  const { state, effects, nextCheckAt, urgentAt, troubles } = judgement;
  const after = asServiceState(state);
  const followed: FollowedRollback = after
    ? followRollback({ after, troubles, rollback: loop.rollback, progress, settings: judgeSettings, now: port.now() })
    : { effects: [] };
  // A look that used more than its slot books the excess, which pushes later looks back.
  const overrun = reader.cost - (loop.lookCost ?? USUAL_COST);
  if (overrun > SECOND) await pacer.book('urgent', overrun);

  const now = port.now();
  const tests = (loop.tests ?? []).flatMap((request) => testEffects(request, now));
  const channels = channelsFor(run.subject);
  const takersOf = (effect: Effect): ChannelName[] =>
    channels.flatMap((channel) => (channel.accepts(effect) ? [channel.name] : []));
  const judged: LoopState = {
    ...loop,
    state,
    urgentAt,
    rollback: followed.rollback,
    slot: undefined,
    tests: undefined,
    firstLookDueSince: undefined,
    lookCost: Math.max(USUAL_COST, reader.cost),
    outbox: append(loop.outbox, [...effects, ...followed.effects, ...tests], takersOf, now),
  };
  const paced = nextCheckAt && underBacklog({ state, urgentAt }, nextCheckAt, backlog, now);
  // Reads can lag behind an event, and more events are likely, so one more look follows. Until then no event wakes the loop.
  const again = wasWoken ? now + LOOK_AFTER_EVENTS : undefined;
  return {
    loop: await followAlarms(run, judged),
    nextLookAt: earliest([paced, again, followed.nextLookAt]),
    request: followed.request,
  };
}

/** Has the events of the subject's alarms sent to its inbox, and fetches a firing that came before that. */
async function followAlarms({ runtime, subject }: Run, loop: LoopState): Promise<LoopState> {
  const wanted = alarmsToFollow(loop.state, runtime.port.now());
  const added = wanted.filter((name) => !loop.alarmsFollowed?.includes(name));
  const firings = await Promise.all(added.map((name) => runtime.alarms.follow(name, [subject])));
  const events = firings.flatMap((firing) => (firing ? [{ type: 'alarm-fired', firing } as const] : []));
  await noteInInbox(runtime, loop, events);
  return { ...loop, alarmsFollowed: wanted.length > 0 ? wanted : undefined };
}
