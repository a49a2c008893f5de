// The image libraries are slow to load, so each is loaded by the first call that needs it.
type Call = (...args: never[]) => Promise<unknown>;

function lazily<F extends Call>(load: () => Promise<F>): F {
  return (async (...args) => (await load())(...args)) as F;
}

export { sniffFormat } from './containers/sniff';
export type { Captioning } from './text/write-caption';
export type { Attribution, FileText, Photo, PhotoFacts, PhotoFormat, Previews } from './types';

/**
 * Reads a photo's format, size and text. Damage to the pixels may show only in `renderPreviews`.
 *
 * @throws RefusalError `invalid_image`, `unsupported_media` or `too_large`.
 */
export const inspectPhoto = lazily(async () => (await import('./probe.js')).inspectPhoto);

/** Makes a photo's watermarked preview and thumbnail. It throws as `inspectPhoto` does. */
export const renderPreviews = lazily(async () => (await import('./previews.js')).renderPreviews);
export const stampEmbargo = lazily(async () => (await import('./previews.js')).stampEmbargo);

export const checkCredentials = lazily(async () => (await import('./c2pa.js')).checkCredentials);

export const hashPicture = lazily(async () => (await import('./picture-hash.js')).hashPicture);
export const mayHoldPosition = lazily(async () => (await import('./position.js')).mayHoldPosition);
export const removePosition = lazily(async () => (await import('./position.js')).removePosition);
export const readSidecar = lazily(async () => (await import('./text/sidecar.js')).readSidecar);

const captions = (): Promise<typeof import('./text/write-caption.js')> =>
  import('./text/write-caption.js');
export const writeCaption = lazily(async () => (await captions()).writeCaption);
export const sidecarFor = lazily(async () => (await captions()).sidecarFor);
export const readCopy = lazily(async () => (await captions()).readCopy);
