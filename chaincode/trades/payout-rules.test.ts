import type { Payout } from '../../protocol/accounting';
import { LIMITS } from '../../protocol/limits';
import { checkPayout, pendingPayout } from './payout-rules';

test.each([
  [10, 10, 0, undefined],
  [11, 10, 0, 'insufficient_coins'],
  [1, 10, LIMITS.pendingPayouts - 1, undefined],
  [1, 10, LIMITS.pendingPayouts, 'limit_reached'],
])('a payout of %i from %i coins with %i pending: %s', (amount, coins, pending, expected) => {
  expect(checkPayout(amount, coins, pending)?.refusal.code).toBe(expected);
});

test.each([
  ['pending', 'ok'],
  ['paid', 'payout_settled'],
  ['rejected', 'payout_settled'],
  ['cancelled', 'payout_settled'],
  [undefined, 'unknown_payout'],
])('changing a payout that is %s: %s', (status, expected) => {
  const outcome = pendingPayout(status ? ({ status } as Payout) : undefined);
  expect(outcome.ok ? 'ok' : outcome.refusal.code).toBe(expected);
});
