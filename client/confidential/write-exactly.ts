import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import { damaged } from '../../confidential/errors';
import type { BlobRef } from '../../protocol/sealed';
import { syncFolder, writeWholeFile } from '../../support/durable-file';
import { writeChunks } from './write-chunks';

/** `path` appears, durably, only if the chunks are exactly what `expected` names. */
export async function writeExactly(
  path: string,
  expected: BlobRef,
  chunks: AsyncIterable<Uint8Array>,
  what: string,
): Promise<void> {
  async function* bounded(): AsyncGenerator<Uint8Array> {
    let bytes = 0;
    for await (const chunk of chunks) {
      if ((bytes += chunk.length) > expected.bytes) throw damaged(what, 'it is too long');
      yield chunk;
    }
  }
  await writeWholeFile(
    path,
    async (file) => {
      const hash = createHash('sha256');
      await writeChunks(file, bounded(), hash, expected.bytes);
      if (hash.digest('hex') !== expected.sha256) throw damaged(what);
    },
    { overwrite: true },
  );
  await syncFolder(dirname(path));
}
