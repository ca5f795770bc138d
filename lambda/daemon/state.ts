import * as z from 'zod/mini';
import { Cause } from '../alerts/causes';
import type { Instance } from '../core/instance';
import type { Tags } from '../core/names';
import type { Read } from '../core/read';
import type { CheckContext } from '../core/rules';
import { list, maybe, maybeNumber, maybeText, maybeTime, number, text, texts, time } from '../core/schema';
import { type DeploymentSummary, newSeenDeployments, SeenDeployments } from '../core/seen-deployments';
import type { SubjectState } from '../core/watch';
import { Counts, Result, Watch } from '../core/watch';
import type { Task } from '../service/observation';

export interface Daemon {
  readonly arn: string;
  readonly createdAt?: number;
  readonly deleted: boolean;
  readonly revisions: readonly {
    readonly arn?: string;
    readonly running: number;
    readonly providers: readonly string[];
  }[];
  readonly tags?: undefined;
}

/** A daemon deployment with a terminal status. */
export const Rollout = z.object({
  arn: text,
  status: text,
  /** Absent for one that was stopped with no monitor triggered. */
  result: maybe(Result),
  startedAt: maybeTime,
  endedAt: time,
  /** The revision that the daemon was meant to be left on: after a rollback, the one that it returned to. */
  targetArn: maybeText,
  sourceArns: texts,
  breakerStatus: maybeText,
  alarmStatus: maybeText,
  alarmNames: texts,
  triggeredAlarms: texts,
  reasons: texts,
});
export type Rollout = z.infer<typeof Rollout>;

export const DaemonRevision = z.object({
  critical: z.boolean(),
  taskDefinition: maybeText,
});
export type DaemonRevision = z.infer<typeof DaemonRevision>;

export interface DaemonTask extends Task {
  readonly instance?: string;
  /** A task does not name its revision, and this is the nearest thing. */
  readonly taskDefinition?: string;
}

export type DaemonObservation = {
  readonly subject: Read<Daemon | undefined>;
  readonly tags?: Read<Tags>;
  readonly history?: Read<{ readonly listed: readonly DeploymentSummary[]; readonly ended: readonly Rollout[] }>;
  readonly revisions?: Read<Readonly<Record<string, DaemonRevision>>>;
  readonly instances?: Read<readonly Instance[]>;
  readonly tasks?: Read<readonly DaemonTask[]>;
};

/** A daemon task that did not start, or did not last. */
export const DaemonFailure = z.object({
  instance: text,
  at: time,
  cause: Cause,
  quotes: texts,
  atStart: z.boolean(),
  taskDefinition: maybeText,
});
export type DaemonFailure = z.infer<typeof DaemonFailure>;

/** An active instance that should run the daemon and does not. */
export const Gap = z.object({
  id: text,
  ec2Id: maybeText,
  since: time,
  /** The rollout in progress is about to replace the instance, and the daemon has not failed on it. */
  excused: z.boolean(),
});
export type Gap = z.infer<typeof Gap>;

/** The daemon's health is remembered here and not in a watch, since every open watch shares it. */
export const DaemonMemory = z.extend(SeenDeployments, {
  arn: maybeText,
  expectedRevision: maybeText,
  revisions: z.record(text, DaemonRevision),
  /** Tasks by revision, as last read. */
  running: list(z.object({ arn: maybeText, running: number })),
  counts: maybe(Counts),
  gaps: list(Gap),
  /** Since when several revisions have run with no rollout in progress. */
  mixedSince: maybeTime,
  /** Tasks of old revisions on instances that are on their way out, as last read. */
  leaving: maybeNumber,
  /** The latest failure on each instance, oldest first. */
  failures: list(DaemonFailure),
  /** When `tasks-failing` last resolved, or the daemon was last seen not to be critical. Older failures open no new alert. */
  failuresCountFrom: maybeTime,
});
export type DaemonMemory = z.infer<typeof DaemonMemory>;

export const DaemonWatch = z.extend(Watch, {
  /** Absent for an episode that no rollout began. */
  rollout: maybe(Rollout),
  result: maybe(Result),
  daemonCreatedAt: maybeTime,
  revision: maybe(DaemonRevision),
  supersededAt: maybeTime,
  /** Since when there has been no gap and no mix, and the first check that saw it so. */
  clean: maybe(z.object({ since: time, seenAt: time })),
  /** When a completed rollout first had no gap and no mix. */
  wholeAt: maybeTime,
  /** The first few instances that had a gap, for the record. */
  named: texts,
});
export type DaemonWatch = z.infer<typeof DaemonWatch>;

export type DaemonState = SubjectState<DaemonWatch, DaemonMemory>;
export type DaemonContext = CheckContext<DaemonWatch, DaemonMemory, DaemonObservation>;

export function memoryOf({ memory, triggers }: DaemonState, now: number): DaemonMemory {
  return memory ?? { ...newSeenDeployments(triggers, now), revisions: {}, running: [], gaps: [], failures: [] };
}

/** The revision that every instance should end up with. */
export function intendedRevision(memory: DaemonMemory): string | undefined {
  return memory.expectedRevision ?? [...memory.running].sort((a, b) => b.running - a.running)[0]?.arn;
}

export function currentRevision(memory: DaemonMemory): DaemonRevision | undefined {
  return memory.revisions[intendedRevision(memory) ?? ''];
}
