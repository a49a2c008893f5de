import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { type Asset, creditLine } from '../../protocol/asset';
import { shortId } from '../../protocol/hashing';
import { RefusalError } from '../../protocol/refusals';
import {
  type Attribution,
  type Photo,
  type Previews,
  renderPreviews,
  stampEmbargo,
} from '../../media';
import { diskProblem } from '../../support/disk-errors';
import type { Services } from '../services';
import { openOriginal, type Records, unlessDamaged } from '../../store/object-store';

export type PreviewSize = keyof Previews;

/** What a preview is made from. */
export type Pictured = Pick<Asset, 'sha256' | 'photographer' | 'credit' | 'creator' | 'copyright'>;

export const previewsFolder = (sha256: string): string => `previews/${sha256}/`;

/** Previews are derived, so they are records that can be deleted and made again, and not blobs. */
function recordName(photo: Pictured, size: PreviewSize): string {
  const marks = shortId('preview', creditLine(photo), photo.creator ?? '', photo.copyright ?? '');
  return `${previewsFolder(photo.sha256)}${marks}-${size}`;
}

export function render(photo: Pictured, source: string | Photo): Promise<Previews> {
  return renderPreviews(source, attributionOf(photo));
}

function attributionOf(photo: Pictured): Attribution {
  const { creator, copyright } = photo;
  return { credit: creditLine(photo), creator, copyright };
}

export async function savePreviews(
  store: Records,
  photo: Pictured,
  previews: Previews,
): Promise<void> {
  const sizes: PreviewSize[] = ['preview', 'thumbnail'];
  await Promise.all(sizes.map((size) => store.putRecord(recordName(photo, size), previews[size])));
}

/** A preview that cannot be kept can still be shown. */
function unlessDiskIsFull(error: unknown): void {
  if (!diskProblem(error)) throw error;
}

/** A photo's preview, or that of a file's cover, with the embargo on it while that lasts. */
export async function previewOf(
  services: Pick<Services, 'store' | 'spool'>,
  asset: Pictured & Pick<Asset, 'kind' | 'cover' | 'embargo'>,
  size: PreviewSize,
): Promise<Buffer> {
  const sha256 = asset.kind === 'photo' ? asset.sha256 : asset.cover;
  if (!sha256) {
    throw new RefusalError(
      'not_found',
      'This asset is a file without a cover, so it has no preview.',
    );
  }
  const photo = { ...asset, sha256 };
  const { embargo } = asset;
  if (embargo === null || Date.parse(embargo) <= Date.now()) {
    return plainPreview(services, photo, size);
  }
  // Kept beside the plain preview, so that nothing need happen when the embargo ends.
  const name = `${recordName(photo, size)}-${shortId('embargo', embargo)}`;
  const stored = await unlessDamaged(services.store.getRecord(name));
  if (stored) return stored;
  const plain = await plainPreview(services, photo, size);
  const stamped = await stampEmbargo(plain, embargo, attributionOf(photo));
  await services.store.putRecord(name, stamped).catch(unlessDiskIsFull);
  return stamped;
}

/** The stored preview, or a new one if the photo was published under another credit. */
async function plainPreview(
  { store, spool }: Pick<Services, 'store' | 'spool'>,
  photo: Pictured,
  size: PreviewSize,
): Promise<Buffer> {
  const stored = await unlessDamaged(store.getRecord(recordName(photo, size)));
  if (stored) return stored;
  const previews = await spool.withFolder(async (folder) => {
    const path = join(folder, 'original');
    const { stream } = await openOriginal(store, photo.sha256);
    await pipeline(stream, createWriteStream(path, { mode: 0o600 }));
    return render(photo, path);
  });
  await savePreviews(store, photo, previews).catch(unlessDiskIsFull);
  return previews[size];
}
