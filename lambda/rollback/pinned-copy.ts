/** A rollback's copy names its images by digest, which affects later deployments. The plan, the notice and `doctor` warn of it. */

import type { Step } from '../alerts/alert';
import { shortName } from '../core/words';
import { imagesDiffer, partsOf } from '../service/images';
import type { RanRevision } from './history';

export const PINS_SHIP_NOTHING =
  'The copy names its images by digest, so pushing a tag and forcing a new deployment will ship nothing.';

export function howToUnpin(original: string): string {
  return `Once the fix is pushed, deploy a task definition that names the images by tag, as ${shortName(original)} does.`;
}

const SHIPS_OLD_IMAGES = "While it is its family's latest revision, deploying by family name ships the old images.";

export const COPY_MAY_EXIST = `ECS may have registered the copy anyway. ${SHIPS_OLD_IMAGES} Look for it, and deregister it.`;

/** For a copy that was registered and is not known to be deployed. */
export function removeCopy(registered: string): Step {
  const name = shortName(registered);
  return {
    text: `The copy ${name} was registered. ${SHIPS_OLD_IMAGES} Unless the service runs it, deregister it:`,
    commands: [['ecs', 'deregister-task-definition', '--task-definition', name]],
  };
}

/** The earlier revision that ran, by tag, the images that `current` names by digest. */
export function originalOf(current: RanRevision, earlier: readonly RanRevision[]): RanRevision | undefined {
  const pins = current.images?.filter(({ image }) => partsOf(image).digest) ?? [];
  return earlier.findLast((to) => pinsATag({ to, pins }) && !imagesDiffer(to.images, current.images));
}

/** Whether the copy would name by digest an image that its original names by tag. */
export function pinsATag({ to, pins }: { to: RanRevision; pins: readonly { container: string }[] }): boolean {
  return (to.images ?? []).some(
    ({ container, image }) => !partsOf(image).digest && pins.some((pin) => pin.container === container),
  );
}
