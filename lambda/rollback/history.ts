/** The revisions that a service ran before, and the last one on which it was healthy. */

import type { ImageRecord } from '../core/record';
import { shortName } from '../core/words';
import { imagesDiffer } from '../service/images';
import type { PastRevision, ServiceMemory } from '../service/state';
import { ALARM_IN_GAP } from '../signals/alarms/alerts';

export interface RanRevision {
  /** `ecs-svc/N`. */
  readonly id: string;
  readonly arn?: string;
  readonly taskDefinition: string;
  readonly images?: readonly ImageRecord[];
  /** The service's own settings by name, each with a value that is only compared. Never environment values. */
  readonly settings?: Readonly<Record<string, string>>;
  /** Why it is unfit to go back to. The text follows its name: "was judged bad". */
  readonly whyNot?: string;
  /** ECS failed its deployment, so it never replaced another. */
  readonly hasFailed?: boolean;
  /** Nothing is known against it, and no task of it was seen either. */
  readonly isUnseen?: boolean;
}

export interface Choice {
  readonly to?: RanRevision;
  /** The revisions between `to` and the current one, newest first. */
  readonly passedOver: readonly RanRevision[];
}

export type Content = Partial<Pick<RanRevision, 'taskDefinition' | 'images'>>;

/** Whether two revisions run the same task definition and images. */
export function isTwin(a: Content, b: Content): boolean {
  return a.taskDefinition === b.taskDefinition && !imagesDiffer(a.images, b.images);
}

/** What ran when the service was last well. `history` is oldest first. */
export function lastWell(history: readonly RanRevision[], currentId: string): Choice {
  const index = history.findLastIndex(({ id }) => id === currentId);
  const earlier = (index < 0 ? history : history.slice(0, index)).filter(({ id }) => id !== currentId);
  const chosen = earlier.findLastIndex(({ whyNot }) => whyNot === undefined);
  return { to: earlier[chosen], passedOver: earlier.slice(chosen + 1).toReversed() };
}

export function passedOverText({ taskDefinition, whyNot }: RanRevision): string {
  return `${shortName(taskDefinition)} ${whyNot}.`;
}

/** An automatic rollback goes only to the revision that was replaced, and only if that was seen to run. */
export function whyNotOneStep({ to, passedOver }: Choice): string | undefined {
  const replaced = passedOver.find((each) => !each.hasFailed && !(to && isTwin(each, to)));
  if (replaced) return `An automatic rollback goes one step only, and ${passedOverText(replaced)}`;
  return to?.isUnseen ? `No task of ${shortName(to.taskDefinition)} was seen to run.` : undefined;
}

/** When the next deployment that succeeded started. */
export function replacedAt(revisions: readonly PastRevision[], index: number): number | undefined {
  const next = revisions.slice(index + 1).find(({ hasFailed }) => !hasFailed);
  return next && (next.startedAt ?? next.at);
}

/** `trouble` is that of the revision or of an earlier run of the same. */
function whyNot(revision: PastRevision, trouble: PastRevision['trouble'], replaced: number): string | undefined {
  const { watchId, verdict, blame, hasFailed, undone, ranFrom, hasSoaked } = revision;
  if (hasFailed) return 'failed to deploy';
  if (undone) return 'was undone';
  if (trouble && trouble.at >= replaced) return `had ${trouble.kind} when it was replaced`;
  if ((verdict === 'bad' || blame) && !revision.trouble && !hasSoaked) return 'was judged bad';
  if (hasSoaked || verdict === 'good') return undefined;
  if (ranFrom !== undefined) return 'was replaced before it had run for a soak';
  return watchId ? 'was never seen to run a task' : undefined;
}

/** The revisions that the watchdog remembers, oldest first. */
export function historyOf({
  pastRevisions = [],
  failedTaskDefinitions,
}: Pick<ServiceMemory, 'pastRevisions' | 'failedTaskDefinitions'>): RanRevision[] {
  const all = pastRevisions.flatMap((past, index) => {
    const { id, arn, taskDefinition, ranImages: images, settings, hasFailed } = past;
    const ran = taskDefinition && { id, arn, taskDefinition, images, settings, hasFailed };
    return ran ? [{ past, ran, replaced: replacedAt(pastRevisions, index) ?? Infinity }] : [];
  });
  return all.map((each, index) => {
    const { past, ran, replaced } = each;
    const twins = all.filter((other) => other.replaced < Infinity && isTwin(other.ran, ran));
    // Revisions with the same content share their latest trouble, so deploying the same again does not clear it.
    // The exception is an alarm on a later run that did not last a soak: another deployment may have caused that.
    const [trouble] = twins
      .filter(
        (twin) => all.indexOf(twin) <= index || twin.past.hasSoaked || twin.past.trouble?.kind !== ALARM_IN_GAP.kind,
      )
      .flatMap((twin) => twin.past.trouble ?? [])
      .sort((a, b) => b.at - a.at);
    const lastRun = twins.findLast((twin) => all.indexOf(twin) >= index && !twin.past.hasFailed);
    // The task definition failed in a deployment that is no longer in the list.
    const failedEarlier =
      failedTaskDefinitions.includes(ran.taskDefinition) &&
      !all.some((other) => other.past.watchId && other.ran.taskDefinition === ran.taskDefinition);
    return {
      ...ran,
      whyNot: failedEarlier ? 'was judged bad' : whyNot(past, trouble, lastRun?.replaced ?? replaced),
      isUnseen: (!past.hasSoaked && past.verdict !== 'good') || undefined,
    };
  });
}

/** The argument for `rollback --to`: the task definition or, if that has run several times, the revision's id. */
export function nameToChoose(to: RanRevision, history: readonly RanRevision[]): string {
  const name = shortName(to.taskDefinition);
  return history.some(({ id, taskDefinition }) => id !== to.id && shortName(taskDefinition) === name) ? to.id : name;
}
