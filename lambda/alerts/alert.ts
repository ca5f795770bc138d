import * as z from 'zod/mini';
import { list, maybe, maybeFlag, maybeText, maybeTime, text, texts, time } from '../core/schema';
import { Subject } from '../core/subject';
import { CAUSES, type CauseDefinition, Explanation, type GoingBack } from './causes';

/** In rising order. */
export const SEVERITIES = ['info', 'warning', 'critical'] as const;
export const Severity = z.enum(SEVERITIES);
export type Severity = z.infer<typeof Severity>;

export function isAtLeast(severity: Severity, floor: Severity): boolean {
  return SEVERITIES.indexOf(severity) >= SEVERITIES.indexOf(floor);
}

export const MessageState = z.enum(['open', 'reminder', 'resolved', 'abandoned']);
export type MessageState = z.infer<typeof MessageState>;

/** The words after `aws`, unquoted and without `--region`. */
export type AwsCommand = readonly [service: string, operation: string, ...arguments: string[]];

export const Step = z.object({
  text,
  commands: list(z.custom<AwsCommand>((words) => texts.safeParse(words).success)),
  /** A command of this product: the words after its name, unquoted and without `--region`. */
  ownCommand: maybe(texts),
});
export type Step = z.infer<typeof Step>;

export const Fact = z.object({ label: text, text });
export type Fact = z.infer<typeof Fact>;

/** What an alert says, before any channel gives it a shape. */
export const Report = z.extend(Explanation, {
  cause: text,
  /** Follows the subject's name: "stalled at 7 of 10 tasks". */
  headline: text,
  summary: texts,
  facts: list(Fact),
  steps: list(Step),
});
export type Report = z.infer<typeof Report>;

/** One kind of alert. `kinds.ts` lists them all. */
export interface AlertDefinition {
  readonly kind: string;
  /**
   * Each `deployment` can have an alert of its own. Otherwise a subject has one at a time: about its health, which
   * outlasts redeployments, about all its old tasks, or about the rollout in progress.
   */
  readonly about: 'subject' | 'old-tasks' | 'rollout' | 'deployment';
  /** What it makes of the deployment that it blames. Unless this is `none`, none is `good` while it is open. */
  readonly verdict: 'bad' | 'bad-if-critical' | 'unproven' | 'none';
  readonly goingBack: GoingBack;
  /** The larger problems that speak for it, while they are as severe and blame the same deployment. */
  readonly silencedBy: readonly AlertDefinition[];
  readonly remindEvery: number | 'by-severity';
  /** Its causes besides those in `CAUSES`. */
  readonly ownCauses: Readonly<Record<string, CauseDefinition>>;
  /** Another definition has the same kind, and each has only the alerts of its own causes. */
  readonly sharesKind?: true;
  /** What its resolution says has happened, to follow the subject's name. */
  readonly cleared: string;
  /** Its runbook entry in short, for a reader who has no link to it. */
  readonly advice: string;
}

export function causeNamed({ ownCauses }: AlertDefinition, cause: string): CauseDefinition {
  return { ...CAUSES, ...ownCauses }[cause] ?? CAUSES.unknown;
}

export function canCure(alert: AlertDefinition, cause: string): boolean {
  return alert.goingBack !== 'never' && causeNamed(alert, cause).goingBack !== 'never';
}

/** Why a deployment that is blamed for the alert is bad, if it is. */
export function blameFor({ kind, verdict }: AlertDefinition, severity: Severity): string | undefined {
  if (verdict === 'bad') return `It raised ${kind}.`;
  return verdict === 'bad-if-critical' && severity === 'critical' ? `It raised a critical ${kind}.` : undefined;
}

/** What a rule makes of one kind of problem at one check. With neither `holds` nor `cleared`, nothing changes. */
export interface Finding {
  readonly alert: AlertDefinition;
  readonly severity: Severity;
  /** This check's evidence justifies opening the alert. */
  readonly holds: boolean;
  /** The ids of the watches whose deployments are at fault if it holds, the one that it names first. */
  readonly blames: readonly string[];
  /** The watch whose record lists the alert. A signal can leave this to the service. */
  readonly watch?: { readonly id: string; readonly serial: number };
  /** Which of several things it is about, such as target groups. Under an open alert, another one is news. */
  readonly part?: number;
  /** This check's evidence shows that the problem is over, and this says how. */
  readonly cleared?: string;
  /** With `cleared`: what has happened, in place of the kind's usual words. */
  readonly clearedHeadline?: string;
  /** With `cleared`: the problem is no longer followed, and is not over. */
  readonly abandoned?: boolean;
  /** The problem has stopped, and the open alert only waits to see that it does not return. */
  readonly isRecovering?: boolean;
  /** This time going back is less apt than its cause says. */
  readonly goingBack?: Exclude<GoingBack, 'automatic'>;
  /** By when the problem had begun, where that is known. */
  readonly onset?: number;
  /** What it adds to the report of a larger problem that can speak for it. */
  readonly lends?: Pick<Report, 'facts' | 'steps'>;
  /** A notice is sent once for its watch, and is never open. */
  readonly notice?: boolean;
  report(): Report;
}

/** The finding of a notice about one deployment. */
export function noticeOf(alert: AlertDefinition, watch: NonNullable<Finding['watch']>, report: () => Report): Finding {
  return { alert, watch, blames: [watch.id], severity: 'warning', notice: true, holds: true, report };
}

/** One team that was told of an alert. */
export const Audience = z.object({
  team: maybeText,
  /** As it last heard it. */
  severity: Severity,
  /** Absent where alerts go to no receiver, or none were recorded. They are then those that take the severity now. */
  receivers: maybe(texts),
});
export type Audience = z.infer<typeof Audience>;

export const OpenAlert = z.object({
  id: text,
  kind: text,
  openedAt: time,
  /** The highest that it has had. */
  severity: Severity,
  cause: text,
  /** The watch whose record lists it now. */
  watchId: maybeText,
  /** The watch of the deployment that it blames. */
  blames: maybeText,
  /** Each `topicOf` that has been told. */
  topics: texts,
  /** Everyone who has had a message, the latest last. Empty while the alert has only ever been muted. */
  told: list(Audience),
  sentAt: maybeTime,
  isRecovering: maybeFlag,
  /** The watch, blame and cause under which it was last given as a `Trouble`. */
  heldAs: maybeText,
});
export type OpenAlert = z.infer<typeof OpenAlert>;

export function topicOf(cause: string, part = 0): string {
  return `${cause} ${part}`;
}

/** All the alerts of a subject. */
export const AlertState = z.object({
  open: list(OpenAlert),
  /** When each kind last ended. */
  endedAt: z.record(text, time),
});
export type AlertState = z.infer<typeof AlertState>;

export function defines(
  { kind, sharesKind, ownCauses }: AlertDefinition,
  alert: { kind: string; cause?: string },
): boolean {
  return alert.kind === kind && (!sharesKind || alert.cause === undefined || alert.cause in ownCauses);
}

export function openAlert({ open }: AlertState, definition: AlertDefinition): OpenAlert | undefined {
  return open.find((alert) => defines(definition, alert));
}

/** Whether any of them is open. */
export function isOpen(alerts: AlertState, ...kinds: readonly AlertDefinition[]): boolean {
  return kinds.some((kind) => openAlert(alerts, kind));
}

/** Evidence from before this time has had its alert. */
export function toldUntil({ endedAt }: AlertState, { kind }: AlertDefinition): number {
  return endedAt[kind] ?? 0;
}

export function listedOn({ open }: AlertState, { id }: { readonly id: string }): OpenAlert[] {
  return open.filter(({ watchId }) => watchId === id);
}

export function findingFor(findings: readonly Finding[], open: OpenAlert): Finding | undefined {
  return findings.find(
    ({ alert, watch }) => defines(alert, open) && (alert.about !== 'deployment' || watch?.id === open.watchId),
  );
}

export const EndedAlert = z.object({ alertId: text, kind: text, severity: Severity, watchId: maybeText });
export type EndedAlert = z.infer<typeof EndedAlert>;

export const AlertMessage = z.extend(EndedAlert, {
  state: MessageState,
  subject: Subject,
  team: maybeText,
  /** On an alert's end: who is to hear of it. */
  told: maybe(list(Audience)),
  /** By chat receiver: the other ends that this message carries, or that another carries this one. */
  jointEnd: maybe(z.record(text, z.union([list(EndedAlert), z.literal('carried')]))),
  /** On the chat queue: the other ends that this message carries. */
  alsoEnds: maybe(list(EndedAlert)),
  /** On a pager's queue: the severities at which this route may have an incident for the alert. */
  pagedAt: maybe(list(Severity)),
  /** No end follows. */
  notice: maybe(z.literal(true)),
  ignoredTags: texts,
  at: time,
  openedAt: time,
  report: Report,
});
export type AlertMessage = z.infer<typeof AlertMessage>;
