import { money } from './units';

test.each([
  ['50.00', '500', '€50.00 + 500'],
  ['50.00', '-500', '€50.00 - 500'],
  ['-50.00', '500', '-€50.00 + 500'],
])('%s euros and %s units of no currency read as %s', (euros, units, text) => {
  expect(money({ amount: euros, currency: 'EUR' }, { amount: units, currency: null })).toBe(text);
});
