import type { Asset } from '../protocol/asset';
import { canonicalJson } from '../protocol/hashing';
import type { FileOrigin } from '../protocol/http/checking';
import { Sha256 } from '../protocol/scalars';
import { hashFile } from '../support/file-chunks';
import { checked, type Connection } from './connection';
import { assetPath } from './download';
import { unlessNotFound } from './problems';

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
  /** Since that version, oldest first. New prices are not corrections. */
  corrections: LaterCorrection[];
  /** As it is now. Its `status` says whether it has been withdrawn or killed. */
  asset: Asset;
}

export type FileVerdict = PublishedFile | { published: false; sha256: string };

/** These can differ between two versions of which neither corrects the other. */
const NOT_CONTENT = ['version', 'status', 'prices', 'updatedAt', 'reason', 'editedBy'];

/** Only the hash leaves this machine. */
export async function verifyFile(
  connection: Connection,
  file: string | { sha256: string },
): Promise<FileVerdict> {
  const sha256 =
    typeof file === 'string' ? await hashFile(file) : checked(Sha256, file.sha256, 'The hash');
  const origin = await unlessNotFound(connection.get<FileOrigin>(`/v1/files/${sha256}/origin`));
  if (!origin) return { published: false, sha256 };

  const { asset, version } = origin;
  const since: Asset[] = [];
  const path = assetPath(asset.id, '/versions');
  for await (const each of connection.list<Asset>(path, { after: version - 1 })) since.push(each);
  const [first] = since;
  if (first?.sha256 !== sha256) return { published: false, sha256 };
  return {
    published: true,
    sha256,
    photographer: first.photographer,
    version,
    publishedAt: first.updatedAt,
    replaced: asset.sha256 !== sha256,
    corrections: correctionsIn(since),
    asset,
  };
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
