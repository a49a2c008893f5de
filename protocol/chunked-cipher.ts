/**
 * The STREAM construction (Hoang, Reyhanitabar, Rogaway and Vizár) over AES-256-GCM. A nonce is an
 * 11-byte chunk counter and a last-chunk flag, so chunks cannot be moved, dropped or added. Nonces
 * start at zero: a key must encrypt one message only.
 */
import { createCipheriv, createDecipheriv } from 'node:crypto';
import { KIB } from './limits';

export const CHUNK_BYTES = 64 * KIB;
export const TAG_BYTES = 16;
const ENCRYPTED_CHUNK_BYTES = CHUNK_BYTES + TAG_BYTES;

type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export class DecryptionError extends Error {
  override readonly name = 'DecryptionError';
}

/** An empty message still has one chunk, or any message could be cut down to it. */
export function encryptedLength(plainBytes: number): number {
  return plainBytes + TAG_BYTES * Math.max(1, Math.ceil(plainBytes / CHUNK_BYTES));
}

/** What a message of this size holds, if it is whole. */
export function plainLength(encryptedBytes: number): number {
  const chunks = Math.ceil(encryptedBytes / ENCRYPTED_CHUNK_BYTES);
  return Math.max(0, encryptedBytes - TAG_BYTES * chunks);
}

/** The last chunk waits for the end of `plain`, so a source that fails leaves no whole message. */
export async function* encryptChunks(key: Uint8Array, plain: Bytes): AsyncGenerator<Buffer> {
  for await (const { nonce, chunk } of inChunks(plain, CHUNK_BYTES)) {
    const cipher = createCipheriv('aes-256-gcm', key, nonce);
    yield Buffer.concat([cipher.update(chunk), cipher.final(), cipher.getAuthTag()]);
  }
}

/**
 * Gives no byte before its chunk is authenticated. Only its end shows that the message was whole.
 * @throws DecryptionError
 */
export async function* decryptChunks(key: Uint8Array, encrypted: Bytes): AsyncGenerator<Buffer> {
  for await (const { nonce, chunk } of inChunks(encrypted, ENCRYPTED_CHUNK_BYTES)) {
    const decipher = createDecipheriv('aes-256-gcm', key, nonce, { authTagLength: TAG_BYTES });
    const plain = decipher.update(chunk.subarray(0, -TAG_BYTES));
    try {
      decipher.setAuthTag(chunk.subarray(-TAG_BYTES)).final();
    } catch {
      throw new DecryptionError('The content was altered, cut short or made with another key.');
    }
    yield plain;
  }
}

/**
 * A full chunk is held until a further byte shows that it is not the last. What is held is a copy,
 * so the source may reuse its buffer.
 */
async function* inChunks(
  source: Bytes,
  chunkBytes: number,
): AsyncGenerator<{ nonce: Buffer; chunk: Uint8Array }> {
  let counter = 0;
  let held: Uint8Array[] = [];
  let heldBytes = 0;
  for await (let piece of source) {
    while (heldBytes + piece.length > chunkBytes) {
      const taken = chunkBytes - heldBytes;
      const rest = piece.subarray(0, taken);
      const chunk = heldBytes === 0 ? rest : Buffer.concat([...held, rest]);
      yield { nonce: nonceOf(counter++, false), chunk };
      [piece, held, heldBytes] = [piece.subarray(taken), [], 0];
    }
    held.push(Buffer.from(piece));
    heldBytes += piece.length;
  }
  yield { nonce: nonceOf(counter, true), chunk: Buffer.concat(held) };
}

function nonceOf(counter: number, isLast: boolean): Buffer {
  const nonce = Buffer.alloc(12);
  nonce.writeUIntBE(counter, 5, 6);
  nonce.writeUInt8(Number(isLast), 11);
  return nonce;
}
