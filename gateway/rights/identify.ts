import { isCameraFile } from '../../media/containers/sniff';
import type { PhotoFacts } from '../../media/types';
import type { FileFindings } from '../../protocol/findings';
import { RefusalError } from '../../protocol/refusals';
import { LostBlobError, openOriginal } from '../../store/object-store';
import type { Services } from '../services';

type Parts = Pick<Services, 'decoders' | 'trustAnchors'>;

const UNMARKED = { credit: '-', creator: null, copyright: null, digitalSourceType: null };

export function unlessRefused(error: unknown): undefined {
  if (error instanceof RefusalError && error.code !== 'unavailable') return undefined;
  throw error;
}

/** For a photo that has been inspected and rendered. */
export async function photoFindings(
  { decoders, trustAnchors }: Parts,
  account: string,
  { photo, picture, isSigned }: PhotoFacts,
  look: string | undefined,
): Promise<FileFindings> {
  if (!isSigned) return { picture, look };
  const credentials = await decoders.run(account, 'checkCredentials', photo, trustAnchors);
  return { picture, look, credentials };
}

/** For any file. One that is no picture, or cannot be decoded, gives as much as can be had. */
export async function fileFindings(
  parts: Parts,
  account: string,
  path: string,
): Promise<FileFindings> {
  const { decoders } = parts;
  if (!(await isCameraFile(path))) return {};
  const facts = await decoders.run(account, 'inspectPhoto', path).catch(unlessRefused);
  if (!facts)
    return { picture: await decoders.run(account, 'hashPicture', path).catch(unlessRefused) };
  const previews = await decoders.render(account, facts.photo, UNMARKED).catch(unlessRefused);
  return photoFindings(parts, account, facts, previews?.look);
}

/** `undefined` if the store has lost it. */
export async function withStoredFile<T>(
  { store, spool }: Pick<Services, 'store' | 'spool'>,
  sha256: string,
  work: (path: string) => Promise<T>,
): Promise<T | undefined> {
  try {
    return await spool.withCopy(await openOriginal(store, sha256), work);
  } catch (error) {
    if (error instanceof LostBlobError) return undefined;
    throw error;
  }
}
