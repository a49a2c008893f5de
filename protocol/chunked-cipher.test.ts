import { randomBytes, webcrypto } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import {
  CHUNK_BYTES,
  decryptChunks,
  DecryptionError,
  encryptChunks,
  encryptedLength,
  plainLength,
  TAG_BYTES,
} from './chunked-cipher';

const KEY = randomBytes(32);
const FULL = CHUNK_BYTES + TAG_BYTES;

function* pieces(content: Buffer, size: number) {
  for (let at = 0; at < content.length; at += size) yield content.subarray(at, at + size);
}

test.each([0, 1, CHUNK_BYTES - 1, CHUNK_BYTES, CHUNK_BYTES + 1, 3 * CHUNK_BYTES])(
  'gives back %i bytes, however they arrive',
  async (bytes) => {
    const plain = randomBytes(bytes);
    for (const size of [1000, CHUNK_BYTES, FULL, 10 * FULL]) {
      const encrypted = await buffer(encryptChunks(KEY, pieces(plain, size)));

      expect(encrypted.length).toBe(encryptedLength(bytes));
      expect(plainLength(encrypted.length)).toBe(bytes);
      expect((await buffer(decryptChunks(KEY, pieces(encrypted, size)))).equals(plain)).toBe(true);
    }
  },
);

test('a chunk is AES-256-GCM under its counter and last-chunk flag', async () => {
  const plain = randomBytes(CHUNK_BYTES + 5);
  const key = await webcrypto.subtle.importKey('raw', KEY, 'AES-GCM', false, ['encrypt']);
  const chunk = async (nonce: string, content: Buffer<ArrayBuffer>) => {
    const iv = Buffer.from(nonce.padStart(24, '0'), 'hex');
    return Buffer.from(await webcrypto.subtle.encrypt({ name: 'AES-GCM', iv }, key, content));
  };
  const expected = Buffer.concat([
    await chunk('0000', plain.subarray(0, CHUNK_BYTES)),
    await chunk('0101', plain.subarray(CHUNK_BYTES)),
  ]);

  expect((await buffer(encryptChunks(KEY, [plain]))).equals(expected)).toBe(true);
});

test.each<[string, (a: Buffer, b: Buffer, c: Buffer) => Buffer[]]>([
  ['a chunk altered', (a, b, c) => [a, Buffer.from(b).fill(0, 0, 16), c]],
  ['chunks reordered', (a, b, c) => [b, a, c]],
  ['a chunk repeated', (a, b, c) => [a, a, b, c]],
  ['its last chunk dropped', (a, b) => [a, b]],
  ['less than a tag at its end', (a, b, c) => [a, b, c.subarray(0, 4)]],
  ['a byte added', (a, b, c) => [a, b, c, Buffer.of(0)]],
  ['nothing left', () => []],
])('refuses a message with %s', async (_, spoil) => {
  const encrypted = await buffer(encryptChunks(KEY, [randomBytes(3 * CHUNK_BYTES)]));
  const chunks = [...pieces(encrypted, FULL)] as [Buffer, Buffer, Buffer];

  await expect(buffer(decryptChunks(KEY, spoil(...chunks)))).rejects.toThrow(DecryptionError);
});

test('reads no more than a chunk ahead', async () => {
  let read = 0;
  function* endless() {
    for (; ; read++) yield Buffer.alloc(CHUNK_BYTES);
  }
  const chunks = decryptChunks(KEY, encryptChunks(KEY, endless()));

  for (let i = 0; i < 10; i++) await chunks.next();

  expect(read).toBeLessThanOrEqual(12);
});
