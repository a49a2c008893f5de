import { createHash } from 'node:crypto';
import { open } from 'node:fs/promises';
import { KIB, MIB } from '../protocol/limits';

/** A large buffer for each small file would keep the garbage collector busy. */
export function bufferBytesFor(fileBytes: number): number {
  return Math.min(Math.max(fileBytes, 16 * KIB), MIB);
}

/**
 * A file's bytes through one buffer, so each chunk is valid only until the next is asked for. New
 * buffers would cost more in page faults and collections than the reading does.
 */
export async function* lendChunks(path: string, start = 0): AsyncGenerator<Buffer> {
  const file = await open(path, 'r');
  try {
    const buffer = Buffer.allocUnsafe(bufferBytesFor((await file.stat()).size));
    // A pipe has no positions, and can be read only from its start.
    for (let position = start; ;) {
      const { bytesRead } = await file.read(buffer, 0, buffer.length, start > 0 ? position : null);
      if (bytesRead === 0) return;
      position += bytesRead;
      yield buffer.subarray(0, bytesRead);
    }
  } finally {
    await file.close();
  }
}

export async function hashFile(path: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of lendChunks(path)) hash.update(chunk);
  return hash.digest('hex');
}
