import { mayBeJson } from './saved-receipts';

test.each(['utf8', 'utf16le'] as const)('JSON in %s may be cut at any byte', (encoding) => {
  const bytes = Buffer.from('\ufeff \r\n{"id": 1}', encoding);
  for (let end = 1; end <= bytes.length; end++) {
    expect(mayBeJson(bytes.subarray(0, end))).toBe(true);
  }
});

test.each([
  ['JPEG', 'ffd8ffe000104a464946'],
  ['PNG', '89504e470d0a1a0a'],
])('a %s is not taken for damaged JSON', (_, start) => {
  expect(mayBeJson(Buffer.from(start, 'hex'))).toBe(false);
});
