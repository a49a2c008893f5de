import { readFile, rename, rm, stat } from 'node:fs/promises';
import { basename, dirname } from 'node:path';
import { sidecarFor, writeCaption } from '../media';
import type { Asset } from '../protocol/asset';
import {
  captionOf,
  type FileCaption,
  saysAnything,
  SIDECAR_MAKER,
  sidecarName,
} from '../protocol/caption';
import { labelledHash } from '../protocol/hashing';
import { ShortId } from '../protocol/scalars';
import { draftPath, putInPlace, writeWholeFile } from '../support/durable-file';
import { unlessMissing } from '../support/errors';
import { hashFile } from '../support/file-chunks';
import { checked, type Connection, withQuery } from './connection';
import { UnreachableError } from './errors';
import type { DownloadOptions } from './options';
import { PartialFile } from './partial-file';

/** A file as it was saved. */
export interface Delivery {
  sha256: string;
  bytes: number;
  /** Whether its text was rewritten, so that it is no longer the bytes as published. */
  captioned: boolean;
  /** The path of the XMP sidecar that has the text, for a file that cannot be changed. */
  sidecar: string | null;
}

export function assetPath(id: string, part = ''): string {
  return `/v1/assets/${checked(ShortId, id, 'The asset')}${part}`;
}

export function download(
  connection: Connection,
  asset: Asset,
  destination: string,
  options: DownloadOptions,
): Promise<void> {
  return withOriginal(connection, asset, destination, options, (draft) =>
    putInPlace(draft, destination, options),
  );
}

export function deliver(
  connection: Connection,
  asset: Asset,
  destination: string,
  options: DownloadOptions,
): Promise<Delivery> {
  return withOriginal(connection, asset, destination, options, async (draft) => {
    const caption = await presentCaption(connection, asset);
    const forFile = saysAnything(caption) ? 'sidecar' : 'same';
    const done = asset.kind === 'photo' ? await writeCaption(draft, caption) : forFile;
    const captioned = done === 'written';
    const { sha256, bytes } = captioned
      ? { sha256: await hashFile(draft), bytes: (await stat(draft)).size }
      : asset;
    const sidecar = done === 'sidecar' ? sidecarName(destination) : null;
    // First, so that whatever watches the folder never finds the file without it.
    if (sidecar !== null) {
      const xmp = await sidecarFor(caption);
      await writeWholeFile(sidecar, (file) => file.writeFile(xmp), options);
    } else if (options.overwrite) {
      await removeOwnSidecar(sidecarName(destination));
    }
    await putInPlace(draft, destination, options);
    return { sha256, bytes, captioned, sidecar };
  });
}

/** One that came with an earlier download would be preferred to the new file's own caption. */
async function removeOwnSidecar(path: string): Promise<void> {
  const xmp = await readFile(path, 'utf8').catch(() => '');
  if (xmp.includes(`xmptk='${SIDECAR_MAKER}'`)) await rm(path);
}

async function presentCaption(connection: Connection, asset: Asset): Promise<FileCaption> {
  const versions: Asset[] = [];
  for await (const each of connection.list<Asset>(assetPath(asset.id, '/versions'))) {
    versions.push(each);
  }
  return captionOf(versions.at(-1) ?? asset, versions);
}

/** Lends `work` a hidden file beside the destination, whose bytes are those that the ledger names. */
async function withOriginal<T>(
  connection: Connection,
  asset: Asset,
  destination: string,
  { resume = false, signal }: DownloadOptions,
  work: (draft: string) => Promise<T>,
): Promise<T> {
  const identity = labelledHash('download', [asset.sha256, basename(destination)]);
  const draft = await draftPath(dirname(destination));
  const kept = await draftPath(dirname(destination), identity);
  // Moved, so that two downloads never write to one file.
  if (resume) await unlessMissing(rename(kept, draft));
  const part = await PartialFile.open(draft, asset);
  try {
    await fetchRest(connection, asset, part, signal).finally(() => part.close());
  } catch (error) {
    const isWorthKeeping = resume && error instanceof UnreachableError && part.bytes > 0;
    await (isWorthKeeping ? rename(draft, kept) : rm(draft, { force: true }));
    throw error;
  }
  return work(draft).finally(() => rm(draft, { force: true }));
}

/** Goes on for as long as each round of attempts brings more. */
async function fetchRest(
  connection: Connection,
  asset: Asset,
  part: PartialFile,
  signal: AbortSignal | undefined,
): Promise<void> {
  const path = withQuery(assetPath(asset.id, '/original'), { version: asset.version });
  const range = (): Record<string, string> =>
    part.bytes > 0 ? { range: `bytes=${part.bytes}-` } : {};
  for (let most = part.bytes; ; most = part.bytes) {
    try {
      await connection.withProof({
        signal,
        request: () => ({ method: 'GET', path, headers: range() }),
        read: (reply) => part.receive(reply),
      });
      return;
    } catch (error) {
      if (!(error instanceof UnreachableError && part.bytes > most)) throw error;
    }
  }
}
