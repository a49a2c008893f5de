import { authorise } from './authorise';

const NOW = '2027-01-01T12:00:00.000Z';
const SOON = '2027-01-01T12:00:00.001Z';

test.each([
  // revokedAt, expiresAt, status, role, login, scopes, expected
  [NOW, NOW, 'suspended', 'admin', true, [], 'key_revoked'],
  [null, NOW, 'suspended', 'admin', true, [], 'key_expired'],
  [null, SOON, 'suspended', 'admin', true, [], 'account_suspended'],
  [null, SOON, 'active', 'admin', true, [], 'role_forbidden'],
  [null, SOON, 'active', 'customer', true, ['all'], 'scope_missing'],
  [null, SOON, 'active', 'customer', false, ['read'], 'scope_missing'],
  [null, SOON, 'active', 'customer', false, ['read', 'buy'], undefined],
  [null, null, 'active', 'customer', false, ['all'], undefined],
] as const)('buying, row %#', (revokedAt, expiresAt, status, role, login, scopes, expected) => {
  const account = { name: 'cal', role, status, createdAt: NOW };
  const key = { id: '', label: '', publicKey: '', createdAt: NOW, revokedAt, expiresAt, login };
  const permission = { needs: 'buy', roles: ['customer'] } as const;
  const denied = authorise(account, { ...key, scopes: [...scopes] }, permission, NOW);
  expect(denied?.refusal.code).toBe(expected);
});
