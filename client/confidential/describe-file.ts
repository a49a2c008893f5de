import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { ConfidentialAsset } from '../../confidential/asset';
import { MAX_FILE_BYTES } from '../../confidential/body';
import { inspectPhoto, type PhotoFacts } from '../../media';
import { AssetTopics, FileName, NO_TEXT } from '../../protocol/asset';
import { defined } from '../../protocol/defined';
import { shortId } from '../../protocol/hashing';
import { PublishFields } from '../../protocol/http/inputs';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { hashFile } from '../../support/file-chunks';
import { checked } from '../connection';
import type { Listing } from '../options';
import { withoutPosition } from '../without-position';

/** With a price, readers get a watermarked preview in place of the file. */
export type ConfidentialListing = Omit<Listing, 'cover'>;

/** A file as its readers get it. */
export interface DescribedFile {
  path: string;
  asset: ConfidentialAsset;
  warnings: string[];
  /** Unless it is a plain file. */
  facts: PhotoFacts | undefined;
  /** The SHA-256 of the photographer's own file, if this is a copy without its GPS position. */
  locatedSha256: string | undefined;
}

const NO_PICTURE = {
  photo: { format: null, width: null, height: null },
  text: NO_TEXT,
  warnings: [],
};

/** Does here what a gateway does for an open publication, since no gateway may see this file. */
export async function withDescribedFile<T>(
  own: string,
  listing: ConfidentialListing,
  photographer: string,
  work: (file: DescribedFile) => Promise<T>,
): Promise<T> {
  const { gps, encoding, ...fields } = checked(PublishFields, listing, 'The listing');
  const { kind = 'photo', editorial = null, commercial = null, exclusive = null, ...text } = fields;
  const topics = checked(AssetTopics, fields.topics, 'topics');
  const fileName = checked(FileName, fields.fileName ?? basename(own), "The file's name");
  await sizeOf(own);

  return withoutPosition(own, gps, async (path, removal) => {
    const facts = kind === 'photo' ? await inspectPhoto(path, encoding) : undefined;
    const { photo, text: ownText, warnings } = facts ?? NO_PICTURE;
    const { format, width, height } = photo;
    const now = new Date().toISOString();
    const asset: ConfidentialAsset = {
      id: shortId('confidential asset', randomUUID()),
      version: 1,
      photographer,
      ...{ kind, bytes: await sizeOf(path), format, width, height },
      ...ownText,
      ...defined(text),
      ...{ fileName, topics, prices: { editorial, commercial, exclusive } },
      embargo: fields.embargo ?? null,
      ...{ publishedAt: now, updatedAt: now, reason: null, editedBy: null },
    };
    const locatedSha256 = path === own ? undefined : await hashFile(own);
    return work({ path, asset, warnings: [...warnings, ...removal], facts, locatedSha256 });
  });
}

async function sizeOf(path: string): Promise<number> {
  const file = await stat(path);
  if (!file.isFile()) throw new RefusalError('invalid_input', 'This is not an ordinary file.');
  if (file.size === 0) throw new RefusalError('invalid_input', 'The file is empty.');
  if (file.size <= MAX_FILE_BYTES) return file.size;
  const detail = `The file is over the limit of ${MAX_FILE_BYTES / MIB} MiB for encrypted files.`;
  throw new RefusalError('too_large', detail);
}
