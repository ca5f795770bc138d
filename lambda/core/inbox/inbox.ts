/** The events of one subject. They are stored apart from the loop's state, so that an event never fails a check's commit. */

import * as z from 'zod/mini';
import { isInForce, type Mute } from '../mute';
import { list, maybe, maybeText, text, time } from '../schema';
import { HOUR } from '../time';
import { Claim } from '../watch';
import { NO_STOPS, StopCounts } from './stop-counts';

/** Who started one of a service's latest deployments, as CloudTrail told. */
export const Caller = z.object({
  deploymentId: text,
  /** When the call was made, to the second. */
  at: time,
  /** Absent where two callers cannot be told apart. */
  by: maybeText,
});
export type Caller = z.infer<typeof Caller>;

const MOST_CALLERS = 10;

/** A call that changes nothing gets the same deployment in its reply, so the earliest call counts. A repeat gives the same list. */
export function withCaller(callers: readonly Caller[] = [], caller: Caller): readonly Caller[] {
  const rival = callers.find(({ deploymentId }) => deploymentId === caller.deploymentId);
  const isTie = rival?.at === caller.at;
  if (rival && (rival.at < caller.at || (isTie && [caller.by, undefined].includes(rival.by)))) return callers;
  return [...callers.filter((each) => each !== rival), isTie ? { ...caller, by: undefined } : caller]
    .sort((a, b) => a.at - b.at)
    .slice(-MOST_CALLERS);
}

export function callerOf(callers: readonly Caller[] | undefined, id: string | undefined): Caller | undefined {
  return callers?.find(({ deploymentId }) => deploymentId === id);
}

/** One event that concerns the subject's loop. */
export const NewNote = z.object({
  /** The same for every copy of the event, and for every event about one stop of a task. */
  key: text,
  /** What the judge is told. Without one, the event only brings the next look forward. */
  claim: maybe(Claim),
});
export type NewNote = z.infer<typeof NewNote>;

const Note = z.extend(NewNote, {
  /** Rises with each note, and is never less than the time of the note, so it rises even after the inbox has expired. */
  sequence: time,
});
type Note = z.infer<typeof Note>;

export const InboxContents = z.object({
  /** Oldest first. */
  notes: list(Note),
  stops: StopCounts,
  /** Oldest first. They are not notes, so they wake no loop. */
  callers: maybe(list(Caller)),
});

export interface Inbox extends Readonly<z.infer<typeof InboxContents>> {
  /** Each write is conditional on it. 0 before the first. */
  readonly version: number;
  readonly mute?: Mute;
}

export const EMPTY_INBOX: Inbox = { version: 0, notes: [], stops: NO_STOPS };

/** Of each kind of event, so that a flood of one kind cannot push out another. No rule needs more of them at one look. */
const MOST_OF_A_KIND = 20;
/** For this long, a note that has been read still marks a repeat of its event. */
const REPEATS_COME_WITHIN = HOUR;

export function unreadNotes({ notes }: Inbox, readUpTo = 0): Note[] {
  return notes.filter(({ sequence }) => sequence > readUpTo);
}

/** Adds the notes that the inbox does not have yet. Gives the same inbox if it has them all. */
export function addNotes(inbox: Inbox, notes: readonly NewNote[], readUpTo: number | undefined, now: number): Inbox {
  const isNoted = ({ key }: NewNote): boolean => inbox.notes.some((note) => note.key === key);
  const news = [...new Map(notes.map((note) => [note.key, note])).values()].filter((each) => !isNoted(each));
  if (news.length === 0) return inbox;

  const first = Math.max(now, (inbox.notes.at(-1)?.sequence ?? 0) + 1, (readUpTo ?? 0) + 1);
  const read = inbox.notes
    .filter(({ sequence }) => sequence <= (readUpTo ?? 0) && sequence > now - REPEATS_COME_WITHIN)
    .map(({ key, sequence }) => ({ key, sequence }));
  const unread = [
    ...unreadNotes(inbox, readUpTo),
    ...news.map((each, index) => ({ ...each, sequence: first + index })),
  ];
  return {
    ...inbox,
    notes: [...read.slice(-2 * MOST_OF_A_KIND), ...newestOfEachKind(unread, ({ claim }) => claim?.says)],
  };
}

/** Keeps the last few of each kind. */
export function newestOfEachKind<T>(items: readonly T[], kindOf: (item: T) => unknown): T[] {
  return items.filter(
    (item, index) => items.slice(index).filter((later) => kindOf(later) === kindOf(item)).length <= MOST_OF_A_KIND,
  );
}

/** Replaces the inbox's mute. A loop may be waiting for the old end, so an earlier end leaves a note that brings a look forward. */
export function withMute(inbox: Inbox, mute: Mute, readUpTo: number | undefined, now: number): Inbox {
  if (inbox.mute?.id === mute.id) return inbox;
  const endsSooner = isInForce(inbox.mute, Math.max(now, mute.until ?? 0));
  return { ...addNotes(inbox, endsSooner ? [{ key: `mute@${mute.id}` }] : [], readUpTo, now), mute };
}
