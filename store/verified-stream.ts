import { createHash } from 'node:crypto';
import type { Readable } from 'node:stream';
import { streamOf } from './chunk-stream';
import { LostBlobError } from './object-store';

/** One copy is damaged. It reaches a store's caller only if there is no other. */
export class HashMismatchError extends LostBlobError {
  override readonly name = 'HashMismatchError';

  constructor(sha256: string, evidence: string) {
    super(sha256, `The content of ${sha256} does not match its hash: ${evidence}.`);
  }
}

/**
 * Passes `source` on, but fails with a HashMismatchError in place of the last chunk if the content
 * is not `sha256`, or as soon as it runs past `bytes`. A reader that was promised that length thus
 * never gets all of it from a damaged file.
 * Nothing is read, and nothing fails, until the result is read. Closing it closes `source`.
 */
export function verifiedStream(source: Readable, sha256: string, bytes = Infinity): Readable {
  // An error that comes before the first read is kept by `source`, and thrown by that read.
  source.on('error', () => undefined);
  return streamOf(withholdLastChunk(source, sha256, bytes), () => source.destroy());
}

async function* withholdLastChunk(
  chunks: AsyncIterable<Buffer>,
  sha256: string,
  bytes: number,
): AsyncGenerator<Buffer> {
  const hash = createHash('sha256');
  let withheld: Buffer | undefined;
  let seen = 0;
  for await (const chunk of chunks) {
    if (chunk.length === 0) continue;
    seen += chunk.length;
    if (seen > bytes) throw new HashMismatchError(sha256, `it runs past ${bytes} bytes`);
    hash.update(chunk);
    if (withheld) yield withheld;
    withheld = chunk;
  }
  const actual = hash.digest('hex');
  if (actual !== sha256) throw new HashMismatchError(sha256, `it hashes to ${actual}`);
  if (withheld) yield withheld;
}
