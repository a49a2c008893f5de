import { LIMITS } from '../../protocol/limits';
import { referenceIdentity } from '../../protocol/accounting';
import { decideMint, withTopic } from './rules';

const order = { account: 'cal', amount: 100, reference: 'bank 1' };
const mint = { id: 'mint-4', number: 4, ...order, mintedBy: 'admin', mintedAt: '' };
const MOST = Number.MAX_SAFE_INTEGER;

test.each([
  // what, earlier mint with the reference, account exists, coins minted so far, expected
  ['another amount', { ...mint, amount: 99 }, false, MOST, 'reference_used'],
  ['another account', { ...mint, account: 'dee' }, false, MOST, 'reference_used'],
  ['the same details', mint, true, MOST, { repeats: mint }],
  ['no such account', undefined, false, MOST, 'unknown_account'],
  ['one coin too many', undefined, true, MOST - 99, 'limit_reached'],
  ['the last coin', undefined, true, MOST - 100, { totals: { count: 8, coins: MOST } }],
  ['an ordinary mint', undefined, true, 5, { totals: { count: 8, coins: 105 } }],
])('minting with %s', (_, earlier, accountExists, coins, expected) => {
  const outcome = decideMint(order, { earlier, accountExists, totals: { count: 7, coins } });
  expect(outcome.ok ? outcome.value : outcome.refusal.code).toEqual(expected);
});

test.each([
  'BANK-0001',
  'bank - 00 01',
  'bank-0001\u200b',
  '\u200ebank-0001',
  'bank\u00ad-0001',
  'bank\u20110001',
  'bank\u22120001',
])('%j is the reference bank-0001', (reference) => {
  expect(referenceIdentity(reference)).toBe('bank-0001');
});

test('a topic brings its ancestors, which count towards the limit', () => {
  expect(withTopic(['sport'], 'art/film')).toEqual({
    ok: true,
    value: ['art', 'art/film', 'sport'],
  });
  const nearlyFull = Array.from({ length: LIMITS.topics - 1 }, (_, index) => `t${index}`);
  expect(withTopic(nearlyFull, 'art').ok).toBe(true);
  expect(withTopic(nearlyFull, 'art/film')).toMatchObject({ refusal: { code: 'limit_reached' } });
});
