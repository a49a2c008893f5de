import type { Hash } from 'node:crypto';
import type { FileHandle } from 'node:fs/promises';
import { MIB } from '../../../protocol/limits';

/** Writes in large steps, each while the next is being made. Gives the number of bytes. */
export async function writeChunks(
  file: FileHandle,
  chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>,
  hash?: Hash,
): Promise<number> {
  let [filling, spare] = [Buffer.allocUnsafe(MIB), Buffer.allocUnsafe(MIB)];
  let [filled, total] = [0, 0];
  let writing = Promise.resolve();
  try {
    for await (let chunk of chunks) {
      hash?.update(chunk);
      total += chunk.length;
      while (filled + chunk.length >= MIB) {
        filling.set(chunk.subarray(0, MIB - filled), filled);
        [chunk, filled] = [chunk.subarray(MIB - filled), 0];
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
