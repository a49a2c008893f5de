import { RecentSigners } from './recent-signers';

function signersOn(key) {
  const ledger = { key, reads: 0, onRead: () => undefined };
  const account = { name: 'cal', status: 'active', generation: 1 };
  const read = async () => {
    const rows = [account, { id: 'k', generation: 1, login: false, ...ledger.key }];
    ledger.reads += 1;
    ledger.onRead();
    return rows;
  };
  const signers = new RecentSigners({ read, confirmed: (_, reading) => reading() });
  return { ledger, signers, revokedAt: async () => (await signers.find('cal', 'k')).key.revokedAt };
}

const WORKING = { revokedAt: null, expiresAt: null };
const REVOKED = { revokedAt: '2027-01-01T00:00:00.000Z', expiresAt: null };
const REVOCATION = [{ type: 'key.revoked', account: 'cal', key: 'k' }];

test('a working key is read once, until the ledger tells of a revocation', async () => {
  const { ledger, signers, revokedAt } = signersOn(WORKING);
  expect([await revokedAt(), await revokedAt(), ledger.reads]).toEqual([null, null, 1]);
  ledger.key = REVOKED;
  signers.observe(REVOCATION);
  expect(await revokedAt()).toBe(REVOKED.revokedAt);
});

test('a key that does not work is read every time, so no refusal comes from a copy', async () => {
  const { ledger, revokedAt } = signersOn(REVOKED);
  await revokedAt();
  ledger.key = WORKING;
  expect(await revokedAt()).toBe(null);
});

test('what was being read while a revocation came is not kept', async () => {
  const { ledger, signers, revokedAt } = signersOn(WORKING);
  ledger.onRead = () => {
    ledger.key = REVOKED;
    signers.observe(REVOCATION);
  };
  expect([await revokedAt(), await revokedAt()]).toEqual([null, REVOKED.revokedAt]);
});
