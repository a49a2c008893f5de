// The image libraries are slow to load, so the first photo loads them and start-up does not.
import type { Photo } from './probe';
import type { Attribution, PhotoFacts, Previews } from './types';

export type { Photo };
export type { Attribution, PhotoFacts, PhotoFormat, Previews } from './types';

/**
 * Reads a photo's format, size and text. Damage to the pixels may show only in `renderPreviews`.
 *
 * @throws RefusalError `invalid_image`, `unsupported_media` or `too_large`.
 */
export async function inspectPhoto(path: string): Promise<PhotoFacts> {
  return (await examinePhoto(path)).facts;
}

/** As `inspectPhoto`. Given `photo` in place of the path, `renderPreviews` skips the same checks. */
export async function examinePhoto(path: string): Promise<{ facts: PhotoFacts; photo: Photo }> {
  return (await import('./probe.js')).examinePhoto(path);
}

/**
 * Makes a photo's watermarked preview and thumbnail. Calls wait for a free core.
 *
 * @throws RefusalError `invalid_image`, `unsupported_media` or `too_large`.
 */
export async function renderPreviews(
  source: string | Photo,
  attribution: Attribution,
): Promise<Previews> {
  return (await import('./previews.js')).renderPreviews(source, attribution);
}

/** A preview or thumbnail again, with a band across its top that gives the embargo's end. */
export async function stampEmbargo(
  jpeg: Buffer,
  until: string,
  attribution: Attribution,
): Promise<Buffer> {
  return (await import('./previews.js')).stampEmbargo(jpeg, until, attribution);
}

/** What an `.xmp` file says, by the rules for XMP inside a photo; `undefined` if it is unreadable. */
export async function readSidecar(
  bytes: Buffer,
): Promise<Pick<PhotoFacts, 'text' | 'warnings'> | undefined> {
  return (await import('./text/sidecar.js')).readSidecar(bytes);
}
