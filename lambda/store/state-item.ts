/** The format of a subject's state item. */

import * as z from 'zod/mini';
import { ClusterWatch } from '../cluster/rules';
import { LoopFields, type LoopState } from '../core/loop-state';
import { faultIn, list, maybe } from '../core/schema';
import { parseSubjectKey, type SubjectType, subjectKey } from '../core/subject';
import { HOUR, isoIfKnown, MINUTE } from '../core/time';
import { CommonState, type SubjectState } from '../core/watch';
import { DaemonMemory, DaemonWatch } from '../daemon/state';
import { DeploymentWatch, Episode, ServiceMemory } from '../service/state';
import { SIGNALS } from '../signals';
import { migrated } from './migrations';
import {
  assertReadable,
  bodyOf,
  DamagedItemError,
  encodeBody,
  type Item,
  isObject,
  STATE_SORT_KEY,
  STATE_VERSION,
} from './table';

/** A union would blame the whole watch for one bad field, so each is held to the schema of its own shape. */
const serviceWatch = z.unknown().check((payload) => {
  const { value } = payload;
  const schema = isObject(value) && 'revision' in value ? Episode : DeploymentWatch;
  for (const { path } of schema.safeParse(value).error?.issues ?? [])
    payload.issues.push({ code: 'custom', input: value, path });
});

const signals = z.object(
  Object.fromEntries(SIGNALS.flatMap(({ name, state }) => (state ? [[name, maybe(state)]] : []))),
);

export const STATE_OF: Readonly<Record<SubjectType, z.ZodMiniType>> = {
  service: z.extend(CommonState, { watches: list(serviceWatch), memory: maybe(z.extend(ServiceMemory, { signals })) }),
  daemon: z.extend(CommonState, { watches: list(DaemonWatch), memory: maybe(DaemonMemory) }),
  cluster: z.extend(CommonState, { watches: list(ClusterWatch) }),
};

export function encodeLoop({ version, commits, ...loop }: LoopState): Item {
  return {
    pk: subjectKey(loop.state.subject),
    sk: STATE_SORT_KEY,
    type: 'state',
    schemaVersion: STATE_VERSION,
    version,
    commits,
    live: loop.owner && 'loop',
    // Also outside the body, so that the owner carries on after a damaged body has been replaced.
    owner: loop.owner,
    dueAt: isoIfKnown(loop.dueAt),
    firstLookDueSince: loop.firstLookDueSince,
    body: encodeBody(loop),
  };
}

/** The item's body in today's format, not yet validated. */
export function upgradedBody(item: Item): Item {
  const body = bodyOf(item);
  if (!isObject(body)) throw new DamagedItemError(item, 'its body is not an object');
  try {
    return migrated(body, Number(item.schemaVersion) || 1);
  } catch {
    throw new DamagedItemError(item, `its body is not of format ${item.schemaVersion}`);
  }
}

/** Says why the value is not the state of the subject with this key, or nothing if it is. */
export function faultInState(state: unknown, key: unknown): string | undefined {
  const subject = parseSubjectKey(String(key));
  if (!subject) return 'its key names no subject';
  const fault = faultIn(STATE_OF[subject.type], state);
  return fault ?? (subjectKey((state as SubjectState).subject) === key ? undefined : 'it is of another subject');
}

/** Throws `NewerSchemaError` or `DamagedItemError` for an item that cannot be used. */
export function decodeLoop(item: Item): LoopState {
  assertReadable(item);
  const loop: Item = { ...upgradedBody(item), version: item.version, commits: item.commits };
  const fault = faultIn(LoopFields, loop) ?? faultInState(loop.state, item.pk);
  if (fault) throw new DamagedItemError(item, fault);
  return loop as unknown as LoopState;
}

/** A stored time that is further ahead than this is damage. The longest time between checks is 55 minutes. */
export const FURTHEST_AHEAD = 3 * HOUR;
/** No Lambda invocation lasts longer. */
const LONGEST_LEASE = 15 * MINUTE;

/** Whether the state has a time in the future that would keep a rule waiting, or hide a new deployment. */
export function hasTimeAhead({ watches, triggers, alerts, failingReads, memory }: SubjectState, now: number): boolean {
  const times = [
    ...watches.flatMap(({ openedAt, completedAt }) => [openedAt, completedAt]),
    ...alerts.open.map(({ sentAt }) => sentAt),
    ...triggers.map(({ receivedAt }) => receivedAt),
    ...Object.values(failingReads).map(({ since }) => since),
    ...(isObject(memory) ? [memory.horizon, memory.listAfter] : []),
  ];
  return times.some((time) => Number(time) > now + FURTHEST_AHEAD);
}

/** Describes a value that passes the schema and cannot be true, if there is one. */
export function impossibleValue({ owner, dueAt = 0, delivering, state }: LoopState, now: number): string | undefined {
  if (!owner && state.watches.length > 0) return 'it has an open watch and no owner';
  if (dueAt > now + FURTHEST_AHEAD) return 'its next check is too far ahead';
  if (delivering && delivering.until > now + LONGEST_LEASE) return 'its delivery lease is too far ahead';
  return hasTimeAhead(state, now) ? 'its state has a time in the future' : undefined;
}
