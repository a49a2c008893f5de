import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { streamOf } from './chunk-stream';

export class HashMismatchError extends Error {
  override readonly name = 'HashMismatchError';

  constructor(
    readonly expected: string,
    readonly actual: string,
  ) {
    super(`The content of ${expected} does not match its hash: it hashes to ${actual}.`);
  }
}

/**
 * Passes `source` on, but fails with a HashMismatchError in place of the last chunk if the content
 * is not `sha256`. A reader that was promised a length thus never gets all of a damaged file.
 * Nothing is read, and nothing fails, until the result is read. Closing it closes `source`.
 */
export function verifiedStream(source: Readable, sha256: string): Readable {
  // An error that comes before the first read is kept by `source`, and thrown by that read.
  source.on('error', () => undefined);
  return streamOf(withholdLastChunk(source, sha256), () => source.destroy());
}

async function* withholdLastChunk(
  chunks: AsyncIterable<Buffer>,
  sha256: string,
): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  let withheld: Buffer | undefined;
  for await (const chunk of chunks) {
    if (chunk.length === 0) continue;
    hash.update(chunk);
    if (withheld) yield withheld;
    withheld = chunk;
  }
  const actual = hash.digest('hex');
  if (actual !== sha256) throw new HashMismatchError(sha256, actual);
  if (withheld) yield withheld;
}
