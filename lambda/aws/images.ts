import type { ContainerImage as EcsImage } from '@aws-sdk/client-ecs';
import type { ImageRecord } from '../core/record';
import { clip, shortName } from '../core/words';
import type { ContainerImage } from '../service/images';

/** As much of a digest as Docker shows. */
function shortDigests(text: string): string {
  return text.replace(/(sha256:[\da-f]{12})[\da-f]+/, '$1');
}

/** Gives nothing if ECS names no image. */
export function wholeImagesOf(containers: readonly EcsImage[] = []): ImageRecord[] | undefined {
  const images = containers.flatMap(({ containerName: container, image, imageDigest }) =>
    container && image ? [{ container, image, digest: imageDigest || undefined }] : [],
  );
  return images.length > 0 ? images : undefined;
}

/** Shortened, since they are stored with the watch. */
export function imagesOf(containers?: readonly EcsImage[]): ContainerImage[] | undefined {
  return wholeImagesOf(containers)?.map(({ container, image, digest }) => ({
    container,
    image: clip(shortDigests(shortName(image)), 100),
    digest: digest && shortDigests(digest),
  }));
}

/** ECS resolves no digest where `versionConsistency` is disabled, or where it fails to three times. */
export function digestsOf(images: readonly EcsImage[] = []): string[] | undefined {
  const digests = images.flatMap(({ imageDigest }) => imageDigest || []);
  return digests.length > 0 && digests.length === images.length ? digests.sort() : undefined;
}
