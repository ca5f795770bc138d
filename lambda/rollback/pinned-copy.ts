/** A rollback's copy names its images by digest, which affects later deployments. The plan, the notice and `doctor` warn of it. */

import { shortName } from '../core/words';
import { imagesDiffer, partsOf } from '../service/images';
import type { RanRevision } from './history';

export const PINS_SHIP_NOTHING =
  'The copy names its images by digest, so pushing a tag and forcing a new deployment will ship nothing.';

export function howToUnpin(original: string): string {
  return `Once the fix is pushed, deploy a task definition that names the images by tag, as ${shortName(original)} does.`;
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
