import fc from 'fast-check';
import { sha256Hex } from '../../protocol/hashing';
import { bitsApart, orientationsOf } from '../../protocol/look';
import { LookIndex } from './look-index';

const hexOf = (words: Int32Array) =>
  Array.from(words, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');

test('it finds a look in any orientation, up to the very last bit that is allowed', () => {
  const index = new LookIndex();
  const looks = Array.from({ length: 1500 }, (_, at) => sha256Hex(String(at)));
  const photographers = looks.map((_, at) => (at % 2 ? 'pia' : 'sam'));
  index.add({ looks: Buffer.from(looks.join(''), 'hex'), photographers });
  const flips = fc.uniqueArray(fc.nat(255), { minLength: 29, maxLength: 34 });

  fc.assert(
    fc.property(fc.nat(1499), fc.nat(7), flips, (at, turn, bits) => {
      const words = orientationsOf(looks[at])[turn];
      for (const bit of bits) words[bit >> 5] ^= 1 << bit;
      const found = (only?: string) =>
        index.near(hexOf(words), 31, only).map(({ number }) => number);

      expect(bitsApart(hexOf(words), looks[at])).toBe(bits.length);
      expect(found()).toEqual(bits.length <= 31 ? [at + 1] : []);
      expect(found('pia')).toEqual(at % 2 ? found() : []);
    }),
    { seed: 1 },
  );
});

test('its distance is the one that the ledger works out, for any two looks', () => {
  const anyLook = fc
    .uint8Array({ minLength: 32, maxLength: 32 })
    .map((bytes) => Buffer.from(bytes));
  fc.assert(
    fc.property(anyLook, anyLook, (one, other) => {
      const index = new LookIndex();
      index.add({ looks: other, photographers: ['pia'] });
      const bits = bitsApart(one.toString('hex'), other.toString('hex'));
      const found = [bits - 1, bits].map((most) => index.near(one.toString('hex'), most).length);
      expect(found).toEqual([0, 1]);
    }),
    { seed: 1 },
  );
});
