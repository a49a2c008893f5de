import { LIMITS } from '../../protocol/limits';
import { expectRefusal } from '../http/fixture';
import { afterEarlyCut, useStreams } from './event-source';
import { type Json, type Market, success, type User } from './http';

const idsOf = (entries: Json[]) => entries.map(({ asset }) => asset.id);

/** Live feeds on any ledger. `at` gives a gateway, and another for another number. */
export function liveSuite(at: (gateway: number) => Market): void {
  const listen = useStreams();
  let pia: User;
  let cal: User;
  const head = async () => (await at(0).read(cal, '/v1/feed?after=latest')).cursor as number;
  const patch = (by: { token: string }, path: string, json: unknown) =>
    success(at(2).call('PATCH', path, { token: by.token, json }));

  beforeEach(async () => {
    [pia, cal] = await Promise.all([at(0).register('photographer'), at(1).register('customer')]);
  });

  test('a stream gives the past and then what any gateway publishes, with cursors as ids', async () => {
    const after = await head();
    const past = await at(0).publish(pia, { caption: 'goal\nid: 0\n\ndata: forged' });
    const stream = await listen(at(1), cal, `/v1/feed?after=${after}&topic=sport`);
    await at(2).publish(pia, { topics: 'nature' });
    const next = await at(3).publish(pia);
    expect(await stream.received(2)).toEqual([
      { cursor: after + 1, type: 'published', asset: past },
      { cursor: after + 3, type: 'published', asset: next },
    ]);
    expect(stream.lastEventId).toBe(String(after + 3));
    expect(stream.reply.headers['content-type']).toMatch(/^text\/event-stream/);
  });

  test('a stream from `latest` can be resumed elsewhere before its first entry', async () => {
    const first = await listen(at(0), cal, '/v1/feed?after=latest');
    first.close();
    const missed = await at(1).publish(pia);
    const second = await listen(at(2), cal, '/v1/feed?after=latest', first.lastEventId);
    expect(idsOf(await second.received(1))).toEqual([missed.id]);
  });

  test.each([
    '/v1/feed?after=latest',
    '/v1/notices?after=latest',
    '/v1/subscriptions/desk/feed?after=latest',
    '/v1/subscriptions/desk/feed',
  ])('the eventsource package loses nothing of %s after an early cut', async (path) => {
    const asset = await at(0).publish(pia);
    await at(0).mint(cal, 50);
    await success(at(0).order(cal, asset));
    await success(at(0).post(cal, '/v1/subscriptions', { name: 'desk' }));
    const entries = await afterEarlyCut(at(1).url + path, cal.token, async () => {
      await patch(pia, `/v1/assets/${asset.id}`, { caption: 'Milan' });
      // As another device would.
      await success(at(0).post(cal, '/v1/subscriptions/desk/ack', { cursor: await head() }));
    });
    expect(entries).toMatchObject([{ type: 'corrected', asset: { id: asset.id } }]);
  });

  test('whoever saw a photo gets its correction and kill, though they no longer match', async () => {
    const asset = await at(0).publish(pia, { caption: 'A goal' });
    const stream = await listen(at(1), cal, '/v1/feed?after=latest&filter=topic=sport+AND+goal');
    await patch(pia, `/v1/assets/${asset.id}`, { caption: 'A tree', topics: ['nature'] });
    await success(at(3).post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    expect((await stream.received(2)).map(({ type }) => type)).toEqual(['corrected', 'killed']);
  });

  test('ninjs comes in pages and live, and marks a kill', async () => {
    const path = `/v1/feed?after=${await head()}&format=ninjs`;
    const stream = await listen(at(1), cal, path);
    const asset = await at(0).publish(pia);
    await success(at(0).post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    const items = await stream.received(2);
    expect(JSON.stringify(items[0])).toContain(`${at(1).url}/v1/assets/${asset.id}/original`);
    expect(JSON.stringify(items[1])).toContain('"canceled"');
    expect((await at(1).read(cal, path)).items).toEqual(items);
  });

  test('a long poll waits past entries that do not match, and otherwise ends empty', async () => {
    const after = await head();
    const waiting = at(1).read(cal, `/v1/feed?after=${after}&topic=weather&wait=60`);
    await at(0).publish(pia);
    const wanted = await at(2).publish(pia, { topics: 'weather' });
    expect(idsOf((await waiting).items)).toEqual([wanted.id]);
    const empty = await at(3).read(cal, `/v1/feed?after=${after}&topic=religion&wait=1`);
    expect(empty).toEqual({ items: [], cursor: after + 2, more: false });
  });

  test('a holder gets notices live, and nobody else does', async () => {
    const [asset, other] = [await at(0).publish(pia), await at(0).publish(pia)];
    await at(0).mint(cal, 50);
    const stream = await listen(at(1), cal, '/v1/notices?after=latest');
    const polled = at(3).read(cal, `/v1/notices?after=${await head()}&wait=60`);
    await success(at(0).order(cal, asset));
    await patch(pia, `/v1/assets/${other.id}`, { caption: 'Not hers' });
    await patch(pia, `/v1/assets/${asset.id}`, { caption: 'Milan' });
    expect((await polled).items).toMatchObject([{ asset: { caption: 'Milan' } }]);
    await success(at(0).post(pia, `/v1/assets/${asset.id}/kill`, { reason: 'Staged' }));
    expect(await stream.received(2)).toMatchObject([
      { type: 'corrected', asset: { id: asset.id } },
      { type: 'killed', asset: { id: asset.id } },
    ]);
  });

  test('a reader that stops reading delays nobody, and misses nothing when it reads on', async () => {
    const [stalled, other] = [
      await listen(at(1), cal, '/v1/feed?after=latest'),
      await listen(at(1), cal, '/v1/feed?after=latest'),
    ];
    stalled.reply.pause();
    // More than the sockets hold, and than the gateway keeps for readers at the head.
    const text = '写'.repeat(LIMITS.captionLength);
    const large = { caption: text, keywords: text };
    for (let round = 0; round < 10; round++) {
      await Promise.all(Array.from({ length: 25 }, () => at(1).publish(pia, large)));
    }
    const cursors = (await other.received(250)).map(({ cursor }) => cursor);
    expect(stalled.entries).toEqual([]);
    stalled.reply.resume();
    expect((await stalled.received(250)).map(({ cursor }) => cursor)).toEqual(cursors);
  });

  describe('a stream ends', () => {
    const addKey = (more = {}) =>
      success(at(0).post(cal, '/v1/keys', { label: 'desk', scopes: ['read'], ...more }));

    test("when its key is revoked, and the account's other streams go on", async () => {
      const key = await addKey();
      const polled = at(3).get(key, '/v1/feed?after=latest&topic=religion&wait=60');
      const streams = [
        await listen(at(1), key, '/v1/feed?after=latest'),
        await listen(at(2), key, '/v1/notices'),
      ];
      const kept = await listen(at(1), cal, '/v1/feed?after=latest');
      await success(at(0).call('DELETE', `/v1/keys/${key.id}`, { token: cal.token }));
      for (const stream of streams) {
        await stream.ended();
        expect(stream.problem).toMatchObject({ status: 401, code: 'key_revoked' });
      }
      expectRefusal(await polled, 'key_revoked', /revoked/);
      await at(0).publish(pia);
      expect(await kept.received(1)).toHaveLength(1);
    });

    test.each([
      [
        'account_suspended',
        () => patch(at(0).admin, `/v1/accounts/${cal.account}`, { status: 'suspended' }),
      ],
      [
        'key_revoked',
        () => success(at(0).post(at(0).admin, `/v1/accounts/${cal.account}/reset`, {})),
      ],
    ])('with %s when an admin acts', async (code, act) => {
      const stream = await listen(at(1), cal, '/v1/feed?after=latest');
      await act();
      await stream.ended();
      expect(stream.problem.code).toBe(code);
    });

    /** A stream must open before its bearer expires, and how long that takes depends on the ledger. */
    async function listenBriefly(bearerUntil: (expiresAt: string) => Json) {
      for (let lifeMs = 4000; ; lifeMs *= 2) {
        const expiresAt = Date.now() + lifeMs;
        try {
          const bearer = await bearerUntil(new Date(expiresAt).toISOString());
          const stream = await listen(at(0), bearer, '/v1/feed?after=latest');
          expect(stream.reply.statusCode).toBe(200);
          return stream;
        } catch (error) {
          if (Date.now() < expiresAt) throw error;
        }
      }
    }

    test('when its key or its proof expires', async () => {
      const byKey = await listenBriefly((expiresAt) => addKey({ expiresAt }));
      const byProof = await listenBriefly((expiresAt) => at(0).proof(cal, expiresAt));
      await Promise.all([byKey.ended(), byProof.ended()]);
      expect(byKey.problem.code).toBe('key_expired');
      expect(byProof.problem).toBeUndefined();
    });
  });
}
