import { readCopy } from '../media';
import type { Asset } from '../protocol/asset';
import { captionOf } from '../protocol/caption';
import { canonicalJson } from '../protocol/hashing';
import { type FileOrigin, type PictureFiles } from '../protocol/http/checking';
import { RefusalError } from '../protocol/refusals';
import { type Takedown } from '../protocol/review';
import { Sha256 } from '../protocol/scalars';
import { hashFile } from '../support/file-chunks';
import { checked, type Connection } from './connection';
import { assetPath } from './download';
import { unlessNotFound } from './problems';
import { withoutPosition } from './without-position';

export interface LaterCorrection {
  version: number;
  at: string;
  reason: string | null;
  fields: string[];
}

export interface PublishedFile {
  published: true;
  sha256: string;
  photographer: string;
  /** Of the first version that had these bytes. */
  version: number;
  publishedAt: string;
  /** Whether the asset now has another file. */
  replaced: boolean;
  /**
   * Set if the file is not the published bytes: it has the `caption` of a version, or its GPS
   * `position` still. `sha256` is then of the published file.
   */
  differsBy?: 'caption' | 'position';
  /** For such a copy: the fields in which it has further text, which the market cannot vouch for. */
  unchecked?: string[];
  /** Since the version whose text the file has, oldest first. New prices are not corrections. */
  corrections: LaterCorrection[];
  /** Of any asset that has had this picture. */
  takedowns: Takedown[];
  /** As it is now. Its `status` says whether it has been withdrawn or killed. */
  asset: Asset;
}

export interface UnpublishedFile {
  published: false;
  sha256: string;
  /** An asset with the same image data, none of whose versions has this file's text. */
  samePicture?: string;
  takedowns?: Takedown[];
}

export type FileVerdict = PublishedFile | UnpublishedFile;

/** These can differ between two versions of which neither corrects the other. */
const NOT_CONTENT = [
  'version',
  'status',
  'prices',
  'updatedAt',
  'reason',
  'editedBy',
  'withdrawnBy',
  'redacted',
  'credentials',
];

/** Only hashes leave this machine. */
export async function verifyFile(
  connection: Connection,
  file: string | { sha256: string },
): Promise<FileVerdict> {
  const sha256 =
    typeof file === 'string' ? await hashFile(file) : checked(Sha256, file.sha256, 'The hash');
  const exact = await historyOf(connection, sha256);
  if (exact) return exact.verdict;
  const copy = typeof file === 'string' ? await verifyCopy(connection, file) : {};
  return { published: false, sha256, ...copy };
}

async function verifyCopy(
  connection: Connection,
  path: string,
): Promise<PublishedFile | Pick<UnpublishedFile, 'samePicture' | 'takedowns'>> {
  const located = await withoutPosition(path, 'remove-signed', async (lent) =>
    lent === path ? undefined : historyOf(connection, await hashFile(lent)),
  ).catch((error: unknown) => {
    if (error instanceof RefusalError && error.code === 'gps_choice_required') return undefined;
    throw error;
  });
  if (located) return { ...located.verdict, differsBy: 'position' };

  const copy = await readCopy(path);
  if (!copy) return {};
  let samePicture: string | undefined;
  const { files, takedowns } = await connection.get<PictureFiles>(`/v1/pictures/${copy.picture}`);
  // A picture that was released to its owner is hers now.
  for (const sha256 of files.toReversed()) {
    const history = await historyOf(connection, sha256);
    if (!history) continue;
    const { verdict, versions } = history;
    const captions = versions.map((each, at) => captionOf(each, versions.slice(0, at)));
    const index = captions.findLastIndex((one, at) => at + 1 >= verdict.version && copy.says(one));
    const caption = captions[index];
    if (caption) {
      const corrections = correctionsIn(versions.slice(index));
      return {
        ...verdict,
        differsBy: 'caption',
        unchecked: copy.saysBesides(caption),
        corrections,
      };
    }
    samePicture ??= verdict.asset.id;
  }
  return samePicture === undefined ? {} : { samePicture, takedowns };
}

async function historyOf(
  connection: Connection,
  sha256: string,
): Promise<{ verdict: PublishedFile; versions: Asset[] } | undefined> {
  const origin = await unlessNotFound(connection.get<FileOrigin>(`/v1/files/${sha256}/origin`));
  if (!origin) return undefined;

  const { asset, version, takedowns } = origin;
  const versions: Asset[] = [];
  for await (const each of connection.list<Asset>(assetPath(asset.id, '/versions')))
    versions.push(each);
  const first = versions[version - 1];
  if (first?.sha256 !== sha256) return undefined;
  const verdict: PublishedFile = {
    published: true,
    sha256,
    photographer: first.photographer,
    version,
    publishedAt: first.updatedAt,
    replaced: asset.sha256 !== sha256,
    corrections: correctionsIn(versions.slice(version - 1)),
    takedowns,
    asset,
  };
  return { verdict, versions };
}

/** Of each version after the first. */
function correctionsIn(versions: readonly Asset[]): LaterCorrection[] {
  return versions.flatMap((asset, index) => {
    const before = versions[index - 1] ?? asset;
    const fields = (Object.keys(asset) as (keyof Asset)[])
      .filter((field) => !NOT_CONTENT.includes(field))
      .filter((field) => canonicalJson(asset[field]) !== canonicalJson(before[field]));
    const { version, updatedAt: at, reason } = asset;
    return fields.length > 0 ? [{ version, at, reason, fields }] : [];
  });
}
