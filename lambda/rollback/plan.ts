/** The way back from a bad revision. Alerts, the `rollback` command and the automatic rollback all use this plan. */

import type { ImageRecord } from '../core/record';
import { shortName } from '../core/words';
import { usesTaskSets } from '../service/discovery/task-sets';
import { type DefinitionFacts, imagesDiffer, mayHaveMoved, type NamedImage, pinsOf } from '../service/images';
import type { Service } from '../service/observation';
import { lastWell, passedOverText, type RanRevision } from './history';

export type NoPlan =
  | 'service-deleted'
  | 'task-sets'
  | 'express-mode'
  | 'newer-deployment'
  | 'no-good-revision'
  | 'same-revision'
  | 'definition-deleted'
  | 'images-unknown';

export type Plan =
  | {
      /** `deploy` uses the task definition as it is. `copy` registers a copy of it with `pins` for its images. */
      readonly type: 'deploy' | 'copy';
      readonly from: RanRevision;
      readonly to: RanRevision;
      readonly pins: readonly NamedImage[];
      /** The service's settings that differ between the two, and that going back leaves as they are. */
      readonly alsoDiffers: readonly string[];
      readonly passedOver: readonly RanRevision[];
    }
  | { readonly type: 'none'; readonly reason: NoPlan; readonly why: string };

interface PlanInput {
  readonly service: Service;
  /** Oldest first. */
  readonly history: readonly RanRevision[];
  /** The revision to leave. */
  readonly currentId: string;
  /** A person's choice, in place of the one on which the service was last well. */
  readonly to?: RanRevision;
  /** The task definition to go back to. If it was not read, the plan is a copy, which works whatever its status. */
  readonly definition: DefinitionFacts | undefined;
}

function none(reason: NoPlan, why: string): Plan {
  return { type: 'none', reason, why };
}

function refusalFor(service: Service): Plan | undefined {
  if (service.deleted) return none('service-deleted', 'The service has been deleted.');
  if (usesTaskSets(service))
    return none('task-sets', 'The service has task sets, which only its controller can change.');
  if (service.expressMode)
    return none('express-mode', 'The service is in Express Mode, where ECS owns its task definition.');
  return undefined;
}

/** The revision to leave. Undefined if a newer deployment has begun, or if it is still rolling out and not in the history. */
function currentOf({ service: { primary }, history, currentId }: PlanInput): RanRevision | undefined {
  if (primary && primary.id !== currentId) return undefined;
  const ran = history.findLast(({ id }) => id === currentId);
  if (ran || !primary?.taskDefinition || primary.rollout === 'in-progress') return ran;
  return { id: currentId, taskDefinition: primary.taskDefinition };
}

function differingSettings({ settings: a }: RanRevision, { settings: b }: RanRevision): string[] {
  return a && b ? Object.keys({ ...a, ...b }).filter((name) => a[name] !== b[name]) : [];
}

/** Joins the definition's list of containers with the digests that the revision ran. */
function imagesToRun({ images = [] }: RanRevision, definition: DefinitionFacts | undefined): readonly ImageRecord[] {
  if (!definition?.images.length) return images;
  return definition.images.map((named) => ({
    ...named,
    digest: images.find(({ container }) => container === named.container)?.digest,
  }));
}

export function planRollback(input: PlanInput): Plan {
  const { service, history, currentId, definition } = input;
  const refusal = refusalFor(service);
  if (refusal) return refusal;
  const from = currentOf(input);
  if (!from) return none('newer-deployment', 'A newer deployment has started.');
  const { to, passedOver } = input.to ? { to: input.to, passedOver: [] } : lastWell(history, currentId);
  if (!to)
    return none(
      'no-good-revision',
      [
        'No earlier revision is known on which the service was well.',
        ...passedOver.slice(0, 3).map(passedOverText),
      ].join(' '),
    );

  const name = shortName(to.taskDefinition);
  const images = imagesToRun(to, definition);
  const later = history.slice(history.findLastIndex(({ id }) => id === to.id) + 1).flatMap((each) => each.images ?? []);
  const moved = images.filter((image) => mayHaveMoved(image, later));
  const alsoDiffers = differingSettings(from, to);
  if (!imagesDiffer(to.images, from.images)) {
    const unpinned = moved.find(({ digest }) => !digest);
    if (unpinned && to.id !== from.id) {
      const image = shortName(unpinned.image);
      return none('images-unknown', `${name} names ${image}, and the digest that it ran is not known.`);
    }
    if (name === shortName(from.taskDefinition)) {
      const rest = alsoDiffers.length > 0 ? ` Only the service's own settings differ: ${alsoDiffers.join(', ')}.` : '';
      return none('same-revision', `The earlier revision also ran ${name}, and no image is known to differ.${rest}`);
    }
  }
  if (definition?.status === 'deleted') return none('definition-deleted', `${name} has been deleted.`);
  return definition?.status === 'ACTIVE' && !moved.some(({ digest }) => digest)
    ? { type: 'deploy', from, to, pins: [], alsoDiffers, passedOver }
    : { type: 'copy', from, to, pins: pinsOf(images), alsoDiffers, passedOver };
}
