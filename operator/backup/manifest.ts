import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../../protocol/parse';
import { Instant, Sha256, ShortId } from '../../protocol/scalars';
import { SetupError } from '../../protocol/setup-error';
import { writePrivateFile } from '../../support/durable-file';
import { unlessMissing } from '../../support/errors';

/** The version of a backup folder's layout. */
const FORMAT = 1;
const FILE = 'backup.json';

const Manifest = z.object({
  network: ShortId,
  /** `null` until the first backup into this folder has finished. */
  snapshot: z.object({ takenAt: Instant, sha256: Sha256 }).nullable(),
});
export type Manifest = z.infer<typeof Manifest>;

/** Named after its content, so that a new one lies beside the old until the manifest names it. */
export const snapshotName = (sha256: string): string => `ledger-${sha256.slice(0, 16)}.db`;

export async function readManifest(dir: string): Promise<Manifest | undefined> {
  const path = join(dir, FILE);
  const json = await unlessMissing(readFile(path, 'utf8'));
  if (json === undefined) return undefined;
  const version = parseJson(z.object({ format: z.int() }), json, 'it');
  if (version.ok && version.value.format > FORMAT) {
    throw new SetupError(
      `The backup in ${dir} has format ${version.value.format}, and this version reads up to ${FORMAT}. Upgrade HyperPubSub.`,
    );
  }
  const manifest = parseJson(Manifest, json, 'it');
  if (manifest.ok) return manifest.value;
  throw new SetupError(`${path} is damaged: ${manifest.refusal.detail}`);
}

export function writeManifest(dir: string, manifest: Manifest): Promise<void> {
  const json = JSON.stringify({ format: FORMAT, ...manifest }, null, 2);
  return writePrivateFile(join(dir, FILE), `${json}\n`);
}
