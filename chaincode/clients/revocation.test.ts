import type { KeyOrigin } from '../../protocol/account';
import { planRevocation } from './revocation';
import type { AccountRecord, KeyRecord } from './tables';

const NOW = '2027-01-01T00:00:00.000Z';
const MARCH = '2027-03-01T00:00:00.000Z';
const JUNE = '2027-06-01T00:00:00.000Z';

function key(id: string, origin: KeyOrigin, grantedBy: string | null, more = {}) {
  const fields = { scopes: ['all'], expiresAt: null, revokedAt: null, login: id === 'password' };
  return { id, origin, grantedBy, ...fields, ...more } as KeyRecord;
}

/** The ids of what would end besides the target, or the refusal's code. */
function plan(keys: KeyRecord[], revoker: string, target: string) {
  const keyring = new Map(keys.map((one) => [one.id, one]));
  const account = { name: 'cal', loginKey: keyring.has('password') ? 'password' : null };
  const by = keyring.get(revoker)!;
  const outcome = planRevocation(keyring, target, by, account as AccountRecord, NOW);
  return outcome.ok ? outcome.value.dependents.map(({ id }) => id).join(' ') : outcome.refusal.code;
}

const FAMILY = [
  key('first', 'registration', null),
  key('desk', 'key', 'first'),
  key('gone', 'key', 'desk', { revokedAt: NOW }),
  key('script', 'key', 'gone'),
  key('password', 'key', 'first', { scopes: [] }),
  key('laptop', 'password', 'password'),
  key('phone', 'password', 'password'),
  key('bot', 'key', 'laptop'),
];

test.each([
  // revoker, target, what else ends
  ['first', 'desk', 'script'],
  ['first', 'gone', 'script'],
  ['phone', 'laptop', 'bot'],
  ['laptop', 'laptop', ''],
  ['desk', 'desk', 'script'],
  ['first', 'first', 'desk script'],
  ['laptop', 'first', 'desk phone script'],
  ['bot', 'first', 'desk laptop phone script'],
  ['script', 'first', 'desk password laptop phone bot'],
  ['first', 'password', 'unknown_key'],
])('%s revoking %s also ends: %s', (revoker, target, expected) => {
  expect(plan(FAMILY, revoker, target)).toBe(expected);
});

test.each([
  // revoker lasts until, target lasts until, who set the password, expected
  [MARCH, null, undefined, 'last_key'],
  [MARCH, JUNE, undefined, 'last_key'],
  [MARCH, null, 'target', 'last_key'],
  [MARCH, null, null, ''],
  [MARCH, MARCH, undefined, ''],
  [null, null, undefined, ''],
])('a key until %s revoking one until %s (password by %s)', (revoker, target, setter, expected) => {
  const keys = [
    key('revoker', 'key', null, { expiresAt: revoker }),
    key('target', 'key', null, { expiresAt: target }),
    ...(setter === undefined ? [] : [key('password', 'key', setter)]),
  ];
  expect(plan(keys, 'revoker', 'target')).toBe(expected);
});
