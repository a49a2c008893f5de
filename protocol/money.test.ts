import { TypedCoin } from './http/inputs';
import { coinsFor, formatMoney, sumOf, worth } from './money';
import { creditorReference } from './payment-code';

const DIME = { currency: 'EUR', value: '0.10' };

test('money is exact, at any size', () => {
  expect([3, -3, 0, Number.MAX_SAFE_INTEGER].map((coins) => worth(coins, DIME).amount)).toEqual([
    '0.30',
    '-0.30',
    '0.00',
    '900719925474099.10',
  ]);
  expect(worth(7, undefined)).toEqual({ amount: '7', currency: null });
  expect(sumOf(['0.10', '0.20', '-1'])).toBe('-0.70');
  expect(coinsFor('0.3', DIME)).toEqual({ coins: 3, isExact: true });
  expect(coinsFor('0.35', DIME)).toEqual({ coins: 3, isExact: false });
  expect(formatMoney(worth(12_345, DIME), 'en')).toBe('€1,234.50');
});

test.each([
  [{ currency: ' eur' }, '1.00'],
  [{ currency: 'EUR', value: '0,1' }, '0.10'],
  [{ currency: 'JPY', value: '100' }, '100'],
  [{ currency: 'KWD', value: '0.005' }, '0.005'],
  [{ currency: 'JPY', value: '0.5' }, undefined],
  [{ currency: 'HUF', value: '1.000' }, undefined],
  [{ currency: 'EUR', value: '0' }, undefined],
  [{ currency: 'EUR', value: 'ten' }, undefined],
  [{ currency: 'euro' }, undefined],
])('the coin %j has the value %s', (typed, value) => {
  expect(TypedCoin.safeParse(typed).data?.value).toBe(value);
});

test("a creditor reference has the check digits of ISO 11649's example", () => {
  expect(creditorReference('539007547034')).toBe('RF18539007547034');
});
