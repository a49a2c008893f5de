import { ALLOWANCES, Allowances } from './allowances';

const HOUR_MS = 3_600_000;
beforeEach(() => jest.useFakeTimers());
afterEach(() => jest.useRealTimers());

test('an overdrawn allowance is back when it says, and never saves up more than a day', () => {
  const allowances = new Allowances();
  allowances.spend('cal', 'other', 1.25 * ALLOWANCES.other);
  const data = { retryAfter: 6 * 3600 };
  expect(() => allowances.require('cal', 'other')).toThrow(expect.objectContaining({ data }));
  jest.advanceTimersByTime(6 * HOUR_MS);
  expect(allowances.isSpent('cal', 'other')).toBe(false);

  jest.advanceTimersByTime(1000 * HOUR_MS);
  allowances.spend('cal', 'other', ALLOWANCES.other + 1);
  expect(allowances.isSpent('cal', 'other')).toBe(true);
});
