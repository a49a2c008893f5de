import { formatByteSize, parseByteSize } from './byte-size';

test.each([
  ['4096', 4096],
  ['2KiB', 2048],
  ['1.5 gb', 1_500_000_000],
  ['100TiB', 100 * 2 ** 40],
  ['5G', undefined],
  ['-1', undefined],
  ['1e3', undefined],
  ['9PiB', undefined],
])('reads %j as %s', (text, bytes) => {
  expect(parseByteSize(text)).toBe(bytes);
});

test('writes the largest unit that fits', () => {
  expect([0, 1023, 1536, 2 ** 40].map(formatByteSize).join()).toBe('0 B,1023 B,1.5 KiB,1 TiB');
});
