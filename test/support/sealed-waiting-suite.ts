import { Identity } from '../../confidential/identity';
import { newStretchKeys, selectorOf } from '../../confidential/sealed/wraps';
import { SELECTOR_HEADER } from '../../protocol/sealed';
import { expectRefusal } from '../http/fixture';
import { type Json, type Market, success, type User } from './http';
import { openSealedFeed, type TestFeed } from './sealed-entries';
import { until } from './wait';

const sequencesOf = ({ items }: Json) => items.map(({ sequence }: Json) => sequence);

/** Waiting for sealed entries on any ledger. `at` gives a gateway, and another for another number. */
export function sealedWaitingSuite(at: (gateway: number) => Market): void {
  let pia: User;
  let cal: User;
  beforeAll(async () => {
    [pia, cal] = await Promise.all([at(0).register('photographer'), at(1).register('customer')]);
  });
  beforeEach(() => waiting(0));

  const waiting = (count: number) =>
    until(
      `${count} readers wait`,
      async () => (await at(1).read(at(1).admin, '/v1/status')).liveReaders === count,
    );

  function poll(feed: TestFeed, query: string, selector?: string, { token } = cal) {
    const headers = selector ? { [SELECTOR_HEADER]: selector } : undefined;
    return at(1).call('GET', `${feed.path}/entries?${query}`, { token, headers });
  }

  test.each(['rv', 'srv'] as const)('in %s an entry wakes only those it is for', async (mode) => {
    const feed = await openSealedFeed(at(0), pia, mode);
    const [sport, arts] = [newStretchKeys(), newStretchKeys()];
    const { fingerprint } = new Identity();
    const all = success(poll(feed, 'wait=60'));
    const forSport = [0, 1].map(() => success(poll(feed, 'wait=60', selectorOf(mode, sport))));
    const forArts = success(poll(feed, 'wait=60', selectorOf(mode, arts)));
    const forLetters = success(poll(feed, `wait=60&to=${fingerprint}`));
    await waiting(5);

    const { input } = await feed.append({ stretches: [sport] });
    for (const page of await Promise.all([all, ...forSport])) {
      expect(page).toEqual({
        items: [{ ...input, at: expect.any(String) }],
        cursor: 1,
        more: false,
      });
    }
    await waiting(2);
    await feed.append({ to: [fingerprint], body: null }, at(1));
    expect(sequencesOf(await forLetters)).toEqual([2]);
    await feed.append({ stretches: [sport, arts] });
    expect(sequencesOf(await forArts)).toEqual([3]);
  });

  test('it answers at once if there is something, and otherwise ends empty', async () => {
    const feed = await openSealedFeed(at(0), pia);
    await feed.append();
    expect(sequencesOf(await success(poll(feed, 'wait=60')))).toEqual([1]);
    const empty = await success(poll(feed, 'wait=1', newStretchKeys().matchKey));
    expect(empty).toEqual({ items: [], cursor: 1, more: false });
  });

  test("a cursor past the feed's end is kept, for a reader who is ahead of a restored market", async () => {
    const feed = await openSealedFeed(at(0), pia);
    await feed.append();
    expect(await success(poll(feed, 'after=2'))).toEqual({ items: [], cursor: 2, more: false });
  });

  test('a reader whose key is revoked is sent away', async () => {
    const feed = await openSealedFeed(at(0), pia);
    const key = await success(at(0).post(cal, '/v1/keys', { label: 'desk', scopes: ['read'] }));
    const answer = poll(feed, 'wait=60', undefined, key);
    await waiting(1);
    await success(at(0).call('DELETE', `/v1/keys/${key.id}`, { token: cal.token }));
    expectRefusal(await answer, 'key_revoked', /revoked/);
  });
}
