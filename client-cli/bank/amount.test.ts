import { readAmount } from './amount';

test.each([
  ['100', 100],
  ['100,00', 100],
  ['100.0', 100],
  ['1,000.00', 1000],
  ['1.000,00', 1000],
  ['1.000.000', 1_000_000],
  ['1,00,000', 100_000],
  ['1\u202f000,00 €', 1000],
  ["CHF 1'000.–", 1000],
  ['$2,500.00', 2500],
  ['+250,-', 250],
  ['75.00 CR', 75],
  ['1000.000', 1000],
  ['１２０', 120],
  ['1000000000000', 1e12],
])('%s is %d coins', (cell, coins) => {
  expect(readAmount(cell)).toMatchObject({ coins });
});

test.each([
  ['1.000', /ambiguous/],
  ['1,000', /ambiguous/],
  ['€ 12,345', /ambiguous/],
  ['12,50', /fraction/],
  ['0.500', /fraction/],
  ['1,000.01', /fraction/],
  ['-100', /debit/],
  ['€ −100', /debit/],
  ['(100.00)', /debit/],
  ['100,00-', /debit/],
  ['100 DR', /debit/],
  ['0,00', /from 1 to/],
  ['1000000000001', /from 1 to/],
  ['1.5E+03', /rounded/],
  ['01.02.2026', /not a number/],
  ['1,000,00', /not a number/],
  ['10 20', /not a number/],
  ['1€2', /not a number/],
  ['5k', /not a number/],
  ['', /no amount/],
])('%j is refused', (cell, why) => {
  expect(readAmount(cell)).toEqual({ fault: expect.stringMatching(why) });
});

test('a decimal mark settles what is ambiguous, and rules out the other convention', () => {
  expect(readAmount('1.000', 'comma')).toMatchObject({ coins: 1000 });
  expect(readAmount('1.000', 'point')).toMatchObject({ coins: 1 });
  expect(readAmount('100,00', 'point')).toEqual({ fault: expect.stringMatching(/decimal point/) });
});
