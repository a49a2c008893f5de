import { createHash, type Hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { dirname } from 'node:path';
import { damaged } from '../../confidential/errors';
import type { BlobRef } from '../../protocol/sealed';
import { syncFolder, writeWholeFile } from '../../support/durable-file';
import { bufferBytesFor } from '../../support/file-chunks';

/** Writes in large steps, each while the next is being made. Gives the number of bytes. */
export async function writeChunks(
  file: FileHandle,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  hash?: Hash,
  expectedBytes = Infinity,
): Promise<number> {
  const step = bufferBytesFor(expectedBytes);
  let [filling, spare] = [Buffer.allocUnsafe(step), Buffer.allocUnsafe(step)];
  let [filled, total] = [0, 0];
  let writing = Promise.resolve();
  try {
    for await (let chunk of chunks) {
      hash?.update(chunk);
      total += chunk.length;
      while (filled + chunk.length >= step) {
        filling.set(chunk.subarray(0, step - filled), filled);
        [chunk, filled] = [chunk.subarray(step - filled), 0];
        await writing;
        writing = file.appendFile(filling);
        // It is awaited later, and until then its failure must not count as unhandled.
        writing.catch(() => undefined);
        [filling, spare] = [spare, filling];
      }
      filling.set(chunk, filled);
      filled += chunk.length;
    }
  } finally {
    await writing;
  }
  await file.appendFile(filling.subarray(0, filled));
  return total;
}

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
