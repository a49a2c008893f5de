import { once } from 'node:events';
import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { sha256Of } from '../test/support/store-suite';
import { HashMismatchError, verifiedStream } from './verified-stream';

const hash = sha256Of(Buffer.from('abc'));

test('an empty last chunk does not release the bytes before it', async () => {
  const source = Readable.from([Buffer.from('abX'), Buffer.alloc(0)]);
  const stream = verifiedStream(source, hash);
  const received: Buffer[] = [];
  stream.on('data', (chunk) => received.push(chunk));

  const [error] = await once(stream, 'error');

  expect(error).toBeInstanceOf(HashMismatchError);
  expect(received).toEqual([]);
});

test('closing it unread closes the source', async () => {
  const source = new PassThrough();

  await once(verifiedStream(source, hash).destroy(), 'close');

  expect(source.destroyed).toBe(true);
});

test('closing it while the source is stalled closes the source', async () => {
  const source = new PassThrough();
  source.write('a');
  const stream = verifiedStream(source, hash).resume();
  while (source.readableLength > 0) await new Promise(setImmediate);

  await once(stream.destroy(), 'close');

  expect(source.destroyed).toBe(true);
});

test('a source that failed before the first read fails that read', async () => {
  const source = new PassThrough();
  const stream = verifiedStream(source, hash);
  await once(source.destroy(new Error('link lost')), 'error');

  await expect(buffer(stream)).rejects.toThrow('link lost');
});

test('a source that grows past the promised length does not fill it', async () => {
  const chunks = ['ab', 'X', 'more', 'and more'].map((text) => Buffer.from(text));
  const stream = verifiedStream(Readable.from(chunks), hash, 3);
  let received = 0;
  stream.on('data', (chunk) => (received += chunk.length));

  const [error] = await once(stream, 'error');

  expect(error).toBeInstanceOf(HashMismatchError);
  expect(received).toBeLessThan(3);
});
