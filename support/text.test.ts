import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { encode } from 'iconv-lite';
import { decodeText } from './text';

const PIECES = ['a', 'Z', ' ', 'é', 'ß', '€', '“', '–', '½', 'Ã', '\n', ',', '12', '<b>', 'Müller'];
const words = fc.string({ unit: fc.constantFrom(...PIECES), minLength: 1, maxLength: 30 });

test.each([
  ['utf-8', false, ''],
  ['utf-8', true, ''],
  ['utf-16le', true, ''],
  ['utf-16be', true, ''],
  ['utf-16le', false, 'account,amount,reference\n'],
  ['utf-16be', false, 'account,amount,reference\n'],
  ['windows-1252', false, ''],
])('%s (with a mark: %s) is read as it was written', (encoding, addBOM, start) => {
  const property = fc.property(words, (text) => {
    const bytes = encode(start + text, encoding, { addBOM });
    fc.pre(encoding !== 'windows-1252' || !isUtf8(bytes));
    expect(decodeText(bytes)).toBe(start + text);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('all of a long file counts, and nothing is text too', () => {
  const text = `${'a,1\n'.repeat(100_000)}Müller,2\n`;
  expect(decodeText(encode(text, 'windows-1252'))).toBe(text);
  expect(decodeText(Buffer.alloc(0))).toBe('');
});

test.each([1, 2, 7, 512])(
  'a file that is padded with %i NULs is read as it was written',
  (count) => {
    const text = `account,amount,reference\ncal,5,Müller\n${'\0'.repeat(count)}`;
    for (const encoding of ['utf-8', 'windows-1252'])
      expect(decodeText(encode(text, encoding))).toBe(text);
  },
);
