import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type ConfidentialAsset, withoutSecrets } from '../../confidential/asset';
import { withDecryptedBody } from '../../confidential/body';
import { hashFile, lendChunks } from '../../support/file-chunks';
import { safeFileName } from '../safe-file-name';
import { makePrivateFolder, syncFolder, writeWholeFile } from '../../support/durable-file';
import { writeChunks } from './write-chunks';

const SIDECAR = '.json';

export interface SavedFile {
  /** The decrypted file. Its text is beside it, under the same name and `.json`. */
  path: string;
  sha256: string;
  asset: ConfidentialAsset;
}

export interface Saving {
  folder: string;
  /** Goes before the file's own name, and tells it from any other publication's. */
  prefix: string;
  what: string;
  /** Throws if the text is not to be trusted. It alone is shown the secrets. */
  vet(asset: ConfidentialAsset): void;
  /** Takes the place of the text that came with the file. */
  present?: Partial<ConfidentialAsset>;
}

/** The file appears only once all of it has been authenticated, and replaces no other. */
export async function saveDecrypted(
  bodyPath: string,
  fileKey: Buffer,
  saving: Saving,
): Promise<SavedFile> {
  const { folder, prefix, what } = saving;
  await makePrivateFolder(folder);
  for (let copy = 1; ; copy++) {
    const saved = await withDecryptedBody(fileKey, lendChunks(bodyPath), what, (sent, file) => {
      saving.vet(sent);
      const asset = withoutSecrets({ ...sent, ...saving.present });
      const name = `${prefix}${copy > 1 ? `(${copy})` : ''}-${asset.fileName}`;
      return saveAt(join(folder, safeFileName(name, prefix, SIDECAR.length)), asset, file);
    });
    if (!saved) continue;
    const text = sidecarText(saved.asset, saved.sha256);
    await writeWholeFile(saved.path + SIDECAR, (file) => file.writeFile(text), { overwrite: true });
    await syncFolder(folder);
    return saved;
  }
}

function sidecarText(asset: ConfidentialAsset, sha256: string): string {
  return `${JSON.stringify({ ...asset, sha256 }, null, 2)}\n`;
}

async function isSidecarOf(asset: ConfidentialAsset, path: string): Promise<boolean> {
  const text = await readFile(path, 'utf8').catch(() => '');
  const [, sha256 = ''] = /"sha256": "([0-9a-f]{64})"/.exec(text) ?? [];
  return text === sidecarText(asset, sha256);
}

/** `undefined` if another file has either name. The same one is there if a read was interrupted. */
async function saveAt(
  path: string,
  asset: ConfidentialAsset,
  chunks: AsyncIterable<Buffer>,
): Promise<SavedFile | undefined> {
  if (existsSync(path + SIDECAR) && !(await isSidecarOf(asset, path + SIDECAR))) return undefined;
  const hash = createHash('sha256');
  const isTaken = existsSync(path);
  if (isTaken) for await (const chunk of chunks) hash.update(chunk);
  else
    await writeWholeFile(path, (file) => writeChunks(file, chunks, hash).then(() => undefined), {});
  const sha256 = hash.digest('hex');
  if (isTaken && (await hashFile(path).catch(() => undefined)) !== sha256) return undefined;
  return { path, sha256, asset };
}
