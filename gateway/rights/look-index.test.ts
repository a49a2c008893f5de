import fc from 'fast-check';
import { sha256Hex } from '../../protocol/hashing';
import { bitsApart, orientationsOf } from '../../protocol/look';
import { LookIndex } from './look-index';

const hexOf = (words: Int32Array) =>
  Array.from(words, (word) => (word >>> 0).toString(16).padStart(8, '0')).join('');

test('it finds a look in any orientation, up to the very last bit that is allowed', () => {
  const index = new LookIndex();
  const looks = Array.from({ length: 1500 }, (_, at) => sha256Hex(String(at)));
  looks.forEach((look, at) => index.add(look, at % 2 ? 'pia' : 'sam'));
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
