import { rateBucket } from '../auth/caller';
import { RateLimits } from './rate-limits';

let limits: RateLimits;
beforeEach(() => void (limits = new RateLimits({ address: 2, account: 2, password: 2 })));
afterEach(() => limits.close());

const caller = (revokedAt: string | null) =>
  ({
    account: { name: 'cal', status: 'active' },
    key: { id: 'k', revokedAt, expiresAt: null, login: false },
  }) as never;

test("a revoked key does not use up its account's rate", async () => {
  const revoked = rateBucket(caller('2026-01-01T00:00:00.000Z'));
  await limits.count('account', revoked);
  await limits.count('account', revoked);
  await expect(limits.count('account', revoked)).rejects.toMatchObject({ code: 'rate_limited' });
  await expect(limits.count('account', rateBucket(caller(null)))).resolves.toBeUndefined();
});

test('replays of a signed request count once, and expired ones not at all', async () => {
  const signed = (id: string, year = 9000) => ({ id, expiresAt: `${year}-01-01T00:00Z` }) as never;
  for (let replay = 0; replay < 5; replay++) {
    await limits.countSigned(signed('a'), 'cal');
    await limits.countSigned(signed(`old${replay}`, 2000), 'cal');
  }
  await limits.countSigned(signed('b'), 'cal');
  await expect(limits.countSigned(signed('c'), 'cal')).rejects.toMatchObject({
    code: 'rate_limited',
  });
});
