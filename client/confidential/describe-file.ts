import { randomUUID } from 'node:crypto';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import type { ConfidentialAsset } from '../../confidential/asset';
import { MAX_FILE_BYTES } from '../../confidential/body';
import { inspectPhoto } from '../../media';
import { AssetTopics, FileName, NO_TEXT } from '../../protocol/asset';
import { defined } from '../../protocol/defined';
import { shortId } from '../../protocol/hashing';
import { PublishFields } from '../../protocol/http/inputs';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { checked } from '../connection';
import type { Listing } from '../options';

/** Prices are optional. They are the photographer's asking prices, for filters to look at. */
export type ConfidentialListing = Omit<Listing, 'cover'>;

const GPS_WARNING = 'This file holds a GPS position, and readers get it untouched.';

const NO_PICTURE = { format: null, width: null, height: null, text: NO_TEXT, warnings: [] };

/** Does here what a gateway does for an open publication, since no gateway may see this file. */
export async function describeFile(
  path: string,
  listing: ConfidentialListing,
  photographer: string,
): Promise<{ asset: ConfidentialAsset; warnings: string[] }> {
  const fields = checked(PublishFields, listing, 'The listing');
  const { kind = 'photo', editorial = null, commercial = null, exclusive = null, ...text } = fields;
  const topics = checked(AssetTopics, fields.topics, 'topics');
  const fileName = checked(FileName, fields.fileName ?? basename(path), "The file's name");
  const bytes = await sizeOf(path);
  const picture = kind === 'photo' ? await inspectPhoto(path) : { ...NO_PICTURE, hasGps: false };
  const { format, width, height, warnings, hasGps } = picture;

  const now = new Date().toISOString();
  const asset: ConfidentialAsset = {
    id: shortId('confidential asset', randomUUID()),
    version: 1,
    photographer,
    ...{ kind, bytes, format, width, height },
    ...picture.text,
    ...defined(text),
    ...{ fileName, topics, prices: { editorial, commercial, exclusive } },
    embargo: fields.embargo ?? null,
    ...{ publishedAt: now, updatedAt: now, reason: null, editedBy: null },
  };
  return { asset, warnings: hasGps ? [...warnings, GPS_WARNING] : warnings };
}

async function sizeOf(path: string): Promise<number> {
  const file = await stat(path);
  if (!file.isFile()) throw new RefusalError('invalid_input', 'This is not an ordinary file.');
  if (file.size === 0) throw new RefusalError('invalid_input', 'The file is empty.');
  if (file.size <= MAX_FILE_BYTES) return file.size;
  const detail = `The file is over the limit of ${MAX_FILE_BYTES / MIB} MiB for encrypted files.`;
  throw new RefusalError('too_large', detail);
}
