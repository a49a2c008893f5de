import { feeArgument } from './settings';

test.each([
  ['250', 250],
  ['2.5%', 250],
  ['0.07%', 7],
  ['0', 0],
  ['100%', 10_000],
])('the fee %s is %i basis points', (given, expected) => expect(feeArgument(given)).toBe(expected));

test.each(['2.5', '2,5%', '0.125%', '101%', '10001', '-1', '', '1e2'])('%j is no fee', (given) => {
  expect(() => feeArgument(given)).toThrow('basis points');
});
