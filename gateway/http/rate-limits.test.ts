import { rateBucket } from '../auth/caller';
import { RateLimits } from './rate-limits';

let limits: RateLimits;
beforeEach(() => void (limits = new RateLimits({ address: 2, account: 2, password: 2 })));
afterEach(() => jest.useRealTimers());
const LIMITED = expect.objectContaining({ code: 'rate_limited' });

const caller = (revokedAt: string | null) =>
  ({
    account: { name: 'cal', status: 'active' },
    key: { id: 'k', revokedAt, expiresAt: null, login: false },
  }) as never;

test("a revoked key does not use up its account's rate", () => {
  const revoked = rateBucket(caller('2026-01-01T00:00:00.000Z'));
  limits.count('account', revoked);
  limits.count('account', revoked);
  expect(() => limits.count('account', revoked)).toThrow(LIMITED);
  expect(() => limits.count('account', rateBucket(caller(null)))).not.toThrow();
});

test('replays of a signed request count once, and expired ones not at all', () => {
  const signed = (id: string, year = 9000) => ({ id, expiresAt: `${year}-01-01T00:00Z` }) as never;
  for (let replay = 0; replay < 5; replay++) {
    limits.countSigned(signed('a'), 'cal');
    limits.countSigned(signed(`old${replay}`, 2000), 'cal');
  }
  limits.countSigned(signed('b'), 'cal');
  expect(() => limits.countSigned(signed('c'), 'cal')).toThrow(LIMITED);
});

test('a minute that began under a clock a year ahead ends after a minute', () => {
  jest.useFakeTimers({ now: new Date('2031-01-01') });
  limits.count('account', 'cal');
  limits.count('account', 'cal');
  jest.setSystemTime(new Date('2030-01-01'));
  expect(() => limits.count('account', 'cal')).toThrow('in 60 s');
  jest.advanceTimersByTime(60_000);
  expect(() => limits.count('account', 'cal')).not.toThrow();
});
