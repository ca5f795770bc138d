/** The table's stores, in memory. What is stored passes through JSON, as it does on its way to DynamoDB. */

import type { Port } from '../../lambda/aws/port';
import type { AlarmFiring } from '../../lambda/core/inbox/concerns';
import { EMPTY_INBOX, type Inbox } from '../../lambda/core/inbox/inbox';
import { type LoopState, newLoopState } from '../../lambda/core/loop-state';
import { type Subject, subjectKey } from '../../lambda/core/subject';
import type { Runtime } from '../../lambda/loop/runtime';
import type { EcsWriter } from '../../lambda/rollback/carry-out';
import type { RequestStatus } from '../../lambda/rollback/follow';
import { type AllowedRollback, withAllowedRollback } from '../../lambda/rollback/limits';
import { expiryOf, type RollbackRequest } from '../../lambda/rollback/request';
import type { Rollbacks } from '../../lambda/store/rollbacks';
import { decodeLoop } from '../../lambda/store/state-item';
import { STATE_SORT_KEY, STATE_VERSION } from '../../lambda/store/table';

export class MemoryStates {
  readonly #loops = new Map<string, LoopState>();

  get all(): LoopState[] {
    return [...this.#loops.values()];
  }

  async load(subject: Subject): Promise<LoopState> {
    return this.#get(subject);
  }

  async loadMany(): Promise<(subject: Subject) => Promise<LoopState>> {
    return async (subject) => this.#get(subject);
  }

  /** Throws for a state that the real store would take for damaged. */
  async save(loop: LoopState): Promise<LoopState | undefined> {
    if (this.#get(loop.state.subject).version !== loop.version) return undefined;
    const { version, commits, ...body } = loop;
    const item = { pk: subjectKey(loop.state.subject), sk: STATE_SORT_KEY, schemaVersion: STATE_VERSION, commits };
    // The real store also compresses the body, which would take a tenth of a scenario's time.
    const stored = decodeLoop({ ...item, version: version + 1, body: JSON.stringify(body) });
    this.#loops.set(item.pk, stored);
    return stored;
  }

  async update(subject: Subject, change: (loop: LoopState) => LoopState): Promise<LoopState> {
    return (await this.save(change(this.#get(subject)))) ?? this.update(subject, change);
  }

  #get(subject: Subject): LoopState {
    return this.#loops.get(subjectKey(subject)) ?? newLoopState(subject);
  }
}

export function memoryInboxes(): Runtime['inboxes'] {
  const inboxes = new Map<string, Inbox>();
  const get = (subject: Subject): Inbox => inboxes.get(subjectKey(subject)) ?? EMPTY_INBOX;
  return {
    load: async (subject) => get(subject),
    async update(subject, change) {
      inboxes.set(subjectKey(subject), JSON.parse(JSON.stringify(change(get(subject)))));
      return get(subject);
    },
  };
}

export function memoryAlarms(): Runtime['alarms'] {
  const followers = new Map<string, Map<string, Subject>>();
  const firings = new Map<string, AlarmFiring>();
  return {
    async follow(alarm, subjects) {
      const added = subjects.map((subject) => [subjectKey(subject), subject] as const);
      followers.set(alarm, new Map([...(followers.get(alarm) ?? []), ...added]));
      return firings.get(alarm);
    },
    async noteFiring(firing) {
      if (firing.at >= (firings.get(firing.alarm)?.at ?? 0)) firings.set(firing.alarm, firing);
      return [...(followers.get(firing.alarm)?.values() ?? [])];
    },
    beginSurvey: async () => undefined,
    noteSurveyed: async () => {},
  };
}

/** A story has few subjects, so no look ever waits in line. */
export function emptyLine(now: () => number): Runtime['pacer'] {
  let logsFreeAt = 0;
  return {
    async bookLogRead(length, by) {
      const at = Math.max(now(), logsFreeAt);
      if (at > by) return undefined;
      logsFreeAt = at + length;
      return at;
    },
    book: async (lane) => ({ slot: { lane, at: now(), bookedAt: now(), pushed: 0, line: 0 }, backlog: 0 }),
  };
}

export function memoryRollbacks(): Rollbacks {
  const claims = new Map<string, RequestStatus>();
  let turns: readonly AllowedRollback[] = [];
  const keyOf = (subject: Subject, { watch }: RollbackRequest): string => `${subjectKey(subject)} ${watch.id}`;
  return {
    async claim(subject, request) {
      if (claims.has(keyOf(subject, request))) return false;
      claims.set(keyOf(subject, request), { type: 'claimed' });
      return true;
    },
    async finish(subject, request, outcome) {
      claims.set(keyOf(subject, request), outcome);
    },
    progress: async (subject, request) => claims.get(keyOf(subject, request)) ?? { type: 'unclaimed' },
    async countAgainstLimits(subject, request, now) {
      const wanted = { subject: subjectKey(subject), watchId: request.watch.id, until: expiryOf(request) };
      const next = withAllowedRollback(turns, wanted, now);
      if (typeof next === 'string') return next;
      turns = next;
      return undefined;
    },
  };
}

/** The model's port passes on any operation, though the product's own takes only reads. */
export function modelWriter(port: Port): EcsWriter {
  const call = port.call as <Reply>(action: string, input: unknown) => Promise<Reply>;
  return {
    describeDefinition: (taskDefinition) => call('ecs:DescribeTaskDefinition', { taskDefinition, include: ['TAGS'] }),
    registerDefinition: (request) => call('ecs:RegisterTaskDefinition', request),
    updateService: (request) => call('ecs:UpdateService', request),
  };
}
