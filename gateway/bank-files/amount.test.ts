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
  ['12,50', 12.5],
  ['0.500', 0.5],
  ['1,000.01', 1000.01],
  ['0,00', 0],
])('%s is %d', (cell, amount) => {
  expect(readAmount(cell)).toMatchObject({ amount: String(amount), isNegative: false });
});

test.each([
  ['1.000', /ambiguous/],
  ['1,000', /ambiguous/],
  ['€ 12,345', /ambiguous/],
  ['1.5E+03', /rounded/],
  ['01.02.2026', /not a number/],
  ['1,000,00', /not a number/],
  ['10 20', /not a number/],
  ['1€2', /not a number/],
  ['5k', /not a number/],
  ['', /no amount/],
])('%j is refused', (cell, why) => {
  expect(readAmount(cell)).toMatchObject({ fault: expect.stringMatching(why) });
});

test('a decimal mark settles what is ambiguous, and rules out the other convention', () => {
  expect(readAmount('1.000', 'comma')).toMatchObject({ amount: '1000' });
  expect(readAmount('1.000', 'point')).toMatchObject({ amount: '1' });
  expect(readAmount('100,00', 'point')).toEqual({ fault: expect.stringMatching(/decimal point/) });
});

test.each(['-100', '€ −100', '(100.00)', '100,00-', '100 DR', '-£100.00'])(
  '%s is a debit',
  (cell) => {
    expect(readAmount(cell)).toMatchObject({ amount: '100', isNegative: true });
  },
);
