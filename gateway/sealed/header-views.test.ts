import { Readable } from 'node:stream';
import { Identity } from '../../confidential/identity';
import { newNonce } from '../../confidential/marks';
import { signHeader } from '../../confidential/sealed/header';
import { sha256Hex } from '../../protocol/hashing';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import type { Blobs } from '../../store/object-store';
import { HeaderViews } from './header-views';

function viewOf(bytes: Buffer, openBlob?: Blobs['openBlob']) {
  const views = new HeaderViews({
    putBlob: () => Promise.reject(new Error('A broker stores nothing')),
    openBlob: openBlob ?? (async () => ({ bytes: bytes.length, stream: Readable.from([bytes]) })),
  });
  return views.of({ sha256: sha256Hex(bytes), bytes: bytes.length });
}

test('a view keeps none of the memory of its header', async () => {
  const [nonce, none] = [newNonce(), Buffer.alloc(0)];
  const front = { feed: 'z'.repeat(20), sequence: 1, previous: null, body: null, abstract: null };
  const rest = { letters: [], nonce, labels: none, wraps: none, memo: Buffer.alloc(MIB) };
  const view = await viewOf(signHeader(new Identity(), { ...front, ...rest }).bytes);
  expect(view?.nonce).toEqual(nonce);
  expect(view?.nonce.buffer.byteLength).toBeLessThan(MIB);
});

test.each([
  ['of a later format', 'HPSH\x02'],
  ['that is none', 'A story'],
])('a header %s has no view, like a lost one', async (_, text) => {
  expect(await viewOf(Buffer.from(text))).toBeUndefined();
});

test('a store that is down is not taken for one that has lost the header', async () => {
  const down = new RefusalError('unavailable', 'The object store is down.');
  await expect(viewOf(Buffer.from('HPSH'), () => Promise.reject(down))).rejects.toBe(down);
});
