import fc from 'fast-check';
import { markAll, markAt, Marks, sortedByMark } from './marks';

const hex = (text: string) => Buffer.from(text, 'hex');

test('a mark is the AES-128 of the secret under the nonce, XOR the secret', () => {
  // FIPS 197, appendix C.1, whose ciphertext is 69c4e0d86a7b0430d8cdb78070b4c55a.
  const [nonce, secret] = ['000102030405060708090a0b0c0d0e0f', '00112233445566778899aabbccddeeff'];
  const unaligned = hex(`00${secret}${secret}`).subarray(1);
  expect(markAll(unaligned, hex(nonce)).toString('hex')).toBe(
    '69d5c2eb2e2e624750541d3bbc692ba5'.repeat(2),
  );
  expect(markAll(Buffer.alloc(0), hex(nonce))).toHaveLength(0);
});

test('a mark is found exactly if it is there, however alike the marks are', () => {
  const byte = fc.constantFrom(0, 1, 128, 255);
  const mark = fc.tuple(byte, byte, byte).map(([first, fifth, last]) => {
    const bytes = Buffer.alloc(16, first);
    [bytes[4], bytes[15]] = [fifth, last];
    return bytes.toString('hex');
  });
  const found = fc.property(fc.uniqueArray(mark, { maxLength: 40 }), mark, (held, sought) => {
    const sorted = sortedByMark(held.map((one) => ({ mark: hex(one) }))).map((one) => one.mark);
    const all = Buffer.concat(sorted);
    const position = new Marks(all).positionOf(hex(`${'ab'.repeat(16)}${sought}`), 1);
    expect(position).toBe(held.toSorted().indexOf(sought));
    if (position >= 0) expect(markAt(all, position)).toEqual(hex(sought));
  });
  fc.assert(found, { seed: 20261226, numRuns: 1000 });
});
