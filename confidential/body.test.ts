import { randomBytes } from 'node:crypto';
import { buffer } from 'node:stream/consumers';
import { CHUNK_BYTES, encryptedLength, TAG_BYTES } from '../protocol/chunked-cipher';
import { LIMITS } from '../protocol/limits';
import { assetWith } from '../test/support/confidential-asset';
import { encryptBody, MAX_FILE_BYTES, withDecryptedBody } from './body';

const key = randomBytes(32);
const file = randomBytes(3 * CHUNK_BYTES);
const asset = assetWith({ bytes: file.length, caption: 'The winning goal' });
const decrypt = (body: Buffer) =>
  withDecryptedBody(key, [body], 'It', async (text, chunks) => [text, await buffer(chunks)]);

test('text and file come back, even from a source that reuses its buffer', async () => {
  function* lent() {
    const shared = Buffer.alloc(CHUNK_BYTES * 1.5);
    for (const start of [0, shared.length]) yield shared.fill(file.subarray(start));
  }
  const [text, bytes] = await decrypt(await buffer(encryptBody(key, asset, lent())));
  expect(text).toEqual(asset);
  expect(file.equals(bytes as Buffer)).toBe(true);
});

test("its size does not tell a short caption's length", async () => {
  const size = async (caption: string) =>
    (await buffer(encryptBody(key, { ...asset, caption }, [file]))).length;
  expect(await size('Goal')).toBe(await size('Goal '.repeat(80)));
});

test('chunks that are altered, dropped, swapped or repeated are refused', async () => {
  const body = await buffer(encryptBody(key, asset, [file]));
  const step = CHUNK_BYTES + TAG_BYTES;
  const [a, b, c, d] = [0, 1, 2, 3].map((at) => body.subarray(at * step, (at + 1) * step));
  const altered = Buffer.from(c!).fill(c![9]! ^ 1, 9, 10);
  for (const chunks of [
    [],
    [a, b, c],
    [a, b, d],
    [a, c, b, d],
    [a, b, b, c, d],
    [a, b, altered, d],
  ]) {
    await expect(decrypt(Buffer.concat(chunks as Buffer[]))).rejects.toMatchObject({
      code: 'damaged',
    });
  }
});

test('a file of another size than its text says is refused', async () => {
  const body = await buffer(encryptBody(key, { ...asset, bytes: 5 }, [file]));
  await expect(decrypt(body)).rejects.toThrow('another size');
});

test('the largest file, with the most text, fits an upload', () => {
  expect(encryptedLength(MAX_FILE_BYTES + 4 + 256 * 1024)).toBeLessThanOrEqual(LIMITS.uploadBytes);
});
