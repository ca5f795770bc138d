import pMap from 'p-map';
import { type Inbox, unreadNotes } from '../core/inbox/inbox';
import { type InboxEvent, needsWaking, receive } from '../core/inbox/receive';
import type { LoopState } from '../core/loop-state';
import { includesSubject } from '../core/settings/scope';
import type { Subject } from '../core/subject';
import type { Runtime } from './runtime';

/** One alarm can belong to thousands of services, and an SDK client keeps 50 sockets. */
export function forEachOfMany<T>(items: Iterable<T>, work: (item: T) => Promise<unknown>): Promise<unknown> {
  return pMap(items, work, { concurrency: 25 });
}

/** Adds the events that matter to the inbox. Gives the inbox if it then has unread notes. */
export async function noteInInbox(
  { inboxes, port, settings }: Pick<Runtime, 'inboxes' | 'port' | 'settings'>,
  loop: LoopState,
  events: readonly InboxEvent[],
): Promise<Inbox | undefined> {
  const change = receive(events, loop, settings, port.now());
  if (!change) return undefined;
  const inbox = await inboxes.update(loop.state.subject, change);
  return unreadNotes(inbox, loop.inboxReadUpTo).length > 0 ? inbox : undefined;
}

/** Notes one subject's events, and wakes its loop unless that is about to look anyway. */
export async function noteAndWake(
  runtime: Pick<Runtime, 'settings' | 'states' | 'inboxes' | 'port' | 'wake'>,
  subject: Subject,
  events: readonly InboxEvent[],
): Promise<void> {
  if (!includesSubject(runtime.settings.scope, subject)) return;
  const inbox = await noteInInbox(runtime, await runtime.states.load(subject), events);
  if (!inbox) return;
  // Read after the write: a check that has committed since the first read may have missed the note.
  const loop = await runtime.states.load(subject);
  if (needsWaking(loop, inbox, runtime.port.now())) await runtime.wake(subject, loop.version);
}
