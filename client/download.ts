import { createHash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import type { IncomingMessage } from 'node:http';
import type { Asset } from '../protocol/asset';
import { ShortId } from '../protocol/scalars';
import { checked, type Connection, withQuery } from './connection';
import { chunksOf, TransportError } from './exchange';
import type { DownloadOptions } from './options';
import { writeWholeFile } from '../support/durable-file';

export function assetPath(id: string, part = ''): string {
  return `/v1/assets/${checked(ShortId, id, 'The asset')}${part}`;
}

export async function download(
  connection: Connection,
  asset: Asset,
  destination: string,
  { overwrite, signal }: DownloadOptions,
): Promise<void> {
  const path = withQuery(assetPath(asset.id, '/original'), { version: asset.version });
  await connection.withProof({
    signal,
    request: () => ({ method: 'GET', path }),
    read: (reply) =>
      writeWholeFile(destination, (file) => copyVerified(reply, file, asset), { overwrite }),
  });
}

async function copyVerified(reply: IncomingMessage, file: FileHandle, asset: Asset): Promise<void> {
  const hash = createHash('sha256');
  let sizeBytes = 0;
  for await (const chunk of chunksOf(reply)) {
    sizeBytes += chunk.length;
    if (sizeBytes > asset.bytes)
      throw new TransportError('damaged', 'it sent more than the whole file');
    hash.update(chunk);
    await file.appendFile(chunk);
  }
  if (hash.digest('hex') !== asset.sha256) {
    throw new TransportError('damaged', "the bytes do not have the ledger's SHA-256");
  }
}
