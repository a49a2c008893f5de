import { generateKey } from '../../protocol/signing';
import { newKey, revokeKey } from './rules';

const NOW = '2027-01-01T00:00:00.000Z';
const MARCH = '2027-03-01T00:00:00.000Z';
const JUNE = '2027-06-01T00:00:00.000Z';

const keyUntil = (expiresAt: string | null) =>
  newKey({ publicKey: generateKey().publicKey, label: 'desk', scopes: ['all'], expiresAt }, NOW);

test.each([
  // revoker lasts until, target lasts until, the account has a password, expected
  [MARCH, null, false, 'last_key'],
  [MARCH, JUNE, false, 'last_key'],
  [MARCH, null, true, NOW],
  [MARCH, MARCH, false, NOW],
  [null, null, false, NOW],
])('a key until %s revoking one until %s (password: %s)', (revoker, target, password, expected) => {
  const account = { name: 'cal', loginKey: password ? 'login' : null } as never;
  const outcome = revokeKey(keyUntil(target), keyUntil(revoker), account, NOW);
  expect(outcome.ok ? outcome.value.revokedAt : outcome.refusal.code).toBe(expected);
});
