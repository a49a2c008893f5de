/**
 * An encrypted object is a 16-byte mark, a version byte, a 32-byte salt, and then chunks of 64 KiB
 * under AES-256-GCM. Its key is HKDF-SHA-256 of the operator's key, the salt, the version and the
 * object's name. A chunk's nonce is an 11-byte counter and a byte that is 1 in the last chunk.
 */
import { randomBytes } from 'node:crypto';
import {
  decryptChunks,
  DecryptionError,
  encryptChunks,
  encryptedLength,
  plainLength,
} from '../protocol/chunked-cipher';
import { labelledHash } from '../protocol/hashing';
import type { Content } from './backend';
import { streamOf } from './chunk-stream';
import { deriveKey, type StoreKey } from './store-key';

const VERSION = 1;
const MARK_BYTES = 16;
const SALT_BYTES = 32;
export const HEADER_BYTES = MARK_BYTES + 1 + SALT_BYTES;

type Bytes = AsyncIterable<Buffer> | Iterable<Buffer>;

/**
 * Tells encrypted objects from plain ones. An upload could begin with any fixed mark, but not with
 * one that depends on its own hash.
 */
function markOf(name: string): Buffer {
  return Buffer.from(labelledHash('encrypted object', name), 'hex').subarray(0, MARK_BYTES);
}

export function isEncrypted(name: string, start: Buffer): boolean {
  return markOf(name).equals(start.subarray(0, MARK_BYTES));
}

export function newHeader(name: string): Buffer {
  return Buffer.concat([markOf(name), Buffer.of(VERSION), randomBytes(SALT_BYTES)]);
}

export function objectLength(plainBytes: number): number {
  return HEADER_BYTES + encryptedLength(plainBytes);
}

export function contentLength(objectBytes: number): number {
  return plainLength(Math.max(0, objectBytes - HEADER_BYTES));
}

/** Bound to the name, so that a sound object in another's place does not decrypt. */
function objectKey(key: StoreKey, name: string, header: Buffer): Buffer {
  return deriveKey(key, header.subarray(-SALT_BYTES), 'store object', String(VERSION), name);
}

export async function* encryptObject(
  key: StoreKey,
  name: string,
  header: Buffer,
  plain: Bytes,
): AsyncGenerator<Buffer> {
  yield header;
  yield* encryptChunks(objectKey(key, name, header), plain);
}

/** @throws DecryptionError */
export async function* decryptObject(
  key: StoreKey,
  name: string,
  header: Buffer,
  rest: Bytes,
): AsyncGenerator<Buffer> {
  // A later version would raise the store's format, so here another number is damage.
  if (header.length !== HEADER_BYTES || header[MARK_BYTES] !== VERSION) {
    throw new DecryptionError('The header is damaged.');
  }
  yield* decryptChunks(objectKey(key, name, header), rest);
}

/** Takes as much as a header off the front of an object. Closing `rest` closes the object. */
export async function splitHeader({
  stream,
}: Content): Promise<{ header: Buffer; rest: Content['stream'] }> {
  const chunks = (stream as AsyncIterable<Buffer>)[Symbol.asyncIterator]();
  let start = Buffer.alloc(0);
  while (start.length < HEADER_BYTES) {
    const next = await chunks.next();
    if (next.done) break;
    start = Buffer.concat([start, next.value]);
  }
  const rest = streamOf(chunks, () => stream.destroy());
  // An error that comes before the first read is kept by the stream, and thrown by that read.
  rest.on('error', () => undefined);
  if (start.length > HEADER_BYTES) rest.unshift(start.subarray(HEADER_BYTES));
  return { header: start.subarray(0, HEADER_BYTES), rest };
}
