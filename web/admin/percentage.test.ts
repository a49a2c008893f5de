import { basisPointsOf, percentageOf } from './percentage';

test.each([
  ['0', 0],
  ['0.29', 29],
  [',5', 50],
  [' 12,05 % ', 1205],
  ['100', 10_000],
  ['100.01', undefined],
  ['1,000', undefined],
  ['-1', undefined],
  ['1e1', undefined],
  ['%', undefined],
  ['', undefined],
])('"%s" is %s basis points', (typed, expected) => {
  expect(basisPointsOf(typed)).toBe(expected);
});

test('every fee reads back as itself', () => {
  const fees = Array.from({ length: 10_001 }, (_, fee) => fee);
  expect(fees.map((fee) => basisPointsOf(percentageOf(fee)))).toEqual(fees);
});
