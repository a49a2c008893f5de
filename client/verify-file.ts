import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import type { Asset } from '../protocol/asset';
import { canonicalJson } from '../protocol/hashing';
import type { FileOrigin } from '../protocol/http/checking';
import { RefusalError } from '../protocol/refusals';
import { Sha256 } from '../protocol/scalars';
import { checked, type Connection } from './connection';
import { assetPath } from './download';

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
    typeof file === 'string' ? await hashOf(file) : checked(Sha256, file.sha256, 'The hash');
  let origin: FileOrigin;
  try {
    origin = await connection.get(`/v1/files/${sha256}/origin`);
  } catch (error) {
    if (isNotFound(error)) return { published: false, sha256 };
    throw error;
  }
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

export function isNotFound(error: unknown): boolean {
  return error instanceof RefusalError && error.code === 'not_found';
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

async function hashOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(path)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
