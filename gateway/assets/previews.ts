import { type Asset, creditLine } from '../../protocol/asset';
import { shortId } from '../../protocol/hashing';
import { RefusalError } from '../../protocol/refusals';
import { type Attribution, type Previews } from '../../media';
import { generatedLabel } from '../../protocol/source-type';
import { diskProblem } from '../../support/disk-errors';
import { KeyedMutex } from '../../support/keyed-mutex';
import type { Services } from '../services';
import { openOriginal, type Records, unlessDamaged } from '../../store/object-store';
import { previewsFolder } from './claims';

export type PreviewSize = Exclude<keyof Previews, 'look'>;

/** What a preview is made from. */
export type Pictured = Pick<Asset, 'sha256' | 'photographer' | 'digitalSourceType'> &
  Pick<Asset, 'credit' | 'creator' | 'copyright'>;

type Parts = Pick<Services, 'store' | 'spool' | 'decoders'>;

/** Readers who ask for a missing preview at once wait for the first of them to make it. */
const making = new KeyedMutex();

/** Stored previews of format 1 have boxes for such letters, so these get names of their own. */
const BEYOND_FIRST_FONT = /(?=\p{L})[\u0700-\u1dff\u2c00-\u{10ffff}]/u;

/** Previews are derived, so they are records that can be deleted and made again, and not blobs. */
function recordName(photo: Pictured, size: PreviewSize): string {
  const credit = creditLine(photo);
  const further = [
    generatedLabel(photo) ?? [],
    BEYOND_FIRST_FONT.test(credit) ? 'fonts' : [],
  ].flat();
  const marks = shortId('preview', credit, photo.creator ?? '', photo.copyright ?? '', ...further);
  return `${previewsFolder(photo.sha256)}${marks}-${size}`;
}

export function attributionOf(photo: Pictured): Attribution {
  const { creator, copyright } = photo;
  const digitalSourceType = generatedLabel(photo) === null ? null : photo.digitalSourceType;
  return { credit: creditLine(photo), creator, copyright, digitalSourceType };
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
  parts: Parts,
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
    return plainPreview(parts, photo, size);
  }
  // Kept beside the plain preview, so that nothing need happen when the embargo ends.
  const name = `${recordName(photo, size)}-${shortId('embargo', embargo)}`;
  return storedOrMade(parts.store, name, name, async () => {
    const plain = await plainPreview(parts, photo, size);
    const marks = attributionOf(photo);
    const stamped = await parts.decoders.stampEmbargo(photo.photographer, plain, embargo, marks);
    await parts.store.putRecord(name, stamped).catch(unlessDiskIsFull);
    return stamped;
  });
}

/** The stored preview, or a new one if the photo was published under another credit. */
function plainPreview(parts: Parts, photo: Pictured, size: PreviewSize): Promise<Buffer> {
  const { store, spool, decoders } = parts;
  const { photographer, sha256 } = photo;
  // One render gives both sizes.
  return storedOrMade(store, recordName(photo, size), recordName(photo, 'preview'), async () => {
    const previews = await spool.withCopy(await openOriginal(store, sha256), async (path) => {
      const facts = await decoders.run(photographer, 'inspectPhoto', path);
      return decoders.render(photographer, facts.photo, attributionOf(photo));
    });
    await savePreviews(store, photo, previews).catch(unlessDiskIsFull);
    return previews[size];
  });
}

async function storedOrMade(
  store: Records,
  name: string,
  lock: string,
  make: () => Promise<Buffer>,
): Promise<Buffer> {
  const stored = (): Promise<Buffer | undefined> => unlessDamaged(store.getRecord(name));
  return (await stored()) ?? making.run(lock, async () => (await stored()) ?? make());
}
