/** What the steps of the loop work with. The handlers supply AWS; scenarios played directly supply memory and a model. */

import type { Port } from '../aws/port';
import type { Channel } from '../core/outbox';
import type { TimelineEntry } from '../core/record';
import type { RuntimeSettings } from '../core/settings/runtime';
import type { Subject } from '../core/subject';
import type { AlarmFollowers } from '../store/alarm-followers';
import type { RecordStore } from '../store/audit';
import type { InboxStore } from '../store/inbox';
import type { WaitingLoop } from '../store/live-index';
import type { Pacer } from '../store/pacer';
import type { Rollbacks } from '../store/rollbacks';
import type { StateStore } from '../store/state';

export interface Runtime {
  readonly settings: RuntimeSettings;
  readonly port: Port;
  /** `arn:PARTITION:ecs:REGION:ACCOUNT:` */
  readonly arnPrefix: string;
  readonly states: Pick<StateStore, 'load' | 'loadMany' | 'save' | 'update'>;
  readonly inboxes: Pick<InboxStore, 'load' | 'update'>;
  readonly alarms: Pick<AlarmFollowers, 'follow' | 'noteFiring' | 'beginSurvey' | 'noteSurveyed'>;
  readonly pacer: Pick<Pacer, 'book' | 'bookLogRead'>;
  readonly rollbacks: Rollbacks;
  readonly records: Pick<RecordStore, 'nameCaller'>;
  /** The name of the Rollback function's role, where there is one. */
  readonly rollbackRole?: string;
  /** Tells the Rollback function that the service's state holds a request. */
  requestRollback(subject: Subject): Promise<void>;
  /** Starts an execution, which displaces the subject's owner. */
  startLoop(subject: Subject): Promise<void>;
  /** As `startLoop`, for the inbox. Of the calls that give the same `version` of the state, one starts an execution. */
  wake(subject: Subject, version: number): Promise<void>;
  /** The loops that wait for their first look, the longest first. */
  awaitingFirstLook(): Promise<WaitingLoop[]>;
  keepDeadLetter(input: unknown, reason: string): Promise<void>;
  /** Writes an entry at once, past the outbox. A repeat with the same `id` adds nothing. */
  addToTimeline(subject: Subject, entry: TimelineEntry, id: string): Promise<void>;
  /** Everywhere that the subject's effects go. */
  channelsFor(subject: Subject): readonly Channel[];
}

export type CheckRuntime = Omit<Runtime, 'addToTimeline' | 'keepDeadLetter'>;
