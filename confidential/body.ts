/** An asset's text and its file, as one chunked stream under a key that is used for nothing else. */
import { DecryptionError, decryptChunks, encryptChunks } from '../protocol/chunked-cipher';
import { KIB, LIMITS, MIB } from '../protocol/limits';
import { ConfidentialAsset } from './asset';
import { framed, paddedJson, readJson } from './bytes';
import { damaged } from './errors';

/** Leaves room in an upload for the text and for each chunk's tag. */
export const MAX_FILE_BYTES = LIMITS.uploadBytes - 2 * MIB;
const MAX_TEXT_BYTES = 256 * KIB;
const LENGTH_BYTES = 4;

type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export function encryptBody(
  fileKey: Buffer,
  asset: ConfidentialAsset,
  file: Bytes,
): AsyncGenerator<Buffer> {
  async function* plain(): AsyncGenerator<Uint8Array> {
    yield framed(paddedJson(asset, KIB));
    yield* file;
  }
  return encryptChunks(fileKey, plain());
}

/** `use` may read the file or leave it. Only the file's end shows that it was whole. */
export async function withDecryptedBody<T>(
  fileKey: Buffer,
  encrypted: Bytes,
  what: string,
  use: (asset: ConfidentialAsset, file: AsyncIterable<Buffer>) => Promise<T>,
): Promise<T> {
  const chunks = decryptChunks(fileKey, encrypted);
  let held = Buffer.alloc(0);

  async function take(length: number): Promise<Buffer> {
    if (length > MAX_TEXT_BYTES) throw damaged(what, 'its text is too long');
    while (held.length < length) {
      const next = await chunks.next();
      if (next.done) throw damaged(what);
      held = Buffer.concat([held, next.value]);
    }
    const taken = held.subarray(0, length);
    held = held.subarray(length);
    return taken;
  }

  async function* file({ bytes }: ConfidentialAsset): AsyncGenerator<Buffer> {
    let givenBytes = held.length;
    yield held;
    for await (const chunk of chunks) {
      givenBytes += chunk.length;
      yield chunk;
    }
    if (givenBytes !== bytes) throw damaged(what, 'its file has another size than it says');
  }

  try {
    const text = await take((await take(LENGTH_BYTES)).readUInt32BE());
    const asset = readJson(ConfidentialAsset, text, what);
    return await use(asset, file(asset));
  } catch (error) {
    throw error instanceof DecryptionError ? damaged(what) : error;
  } finally {
    await chunks.return(undefined);
  }
}
