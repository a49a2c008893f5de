import { expectRefusal } from '../http/fixture';
import { useStreams } from './event-source';
import { type Json, type Market, success, type User } from './http';

const idsOf = (entries: Json[]) => entries.map(({ asset }) => asset.id);

/** Saved subscriptions on any ledger. `at` gives a gateway, and another for another number. */
export function subscriptionSuite(at: (gateway: number) => Market): void {
  const listen = useStreams();
  const path = '/v1/subscriptions/cup%20desk';
  let pia: User;
  let cal: User;
  const create = (more = {}, key?: string) =>
    at(0).post(cal, '/v1/subscriptions', { name: ' Cup  Desk', topics: 'Sport', ...more }, key);
  const change = (json: unknown) => at(1).call('PATCH', path, { token: cal.token, json });
  const ack = (cursor: number) => at(2).post(cal, `${path}/ack`, { cursor });

  beforeEach(async () => {
    [pia, cal] = await Promise.all([at(0).register('photographer'), at(1).register('customer')]);
  });

  test('it starts now, counts what is new, and another device goes on from the last ack', async () => {
    await at(0).publish(pia);
    expect(await create()).toMatchObject({ status: 201, body: { name: 'cup desk' } });
    const [first, , second] = [
      await at(1).publish(pia),
      await at(1).publish(pia, { topics: 'nature' }),
      await at(1).publish(pia),
    ];
    const { items } = await at(2).read(cal, `${path}/feed`);
    expect(idsOf(items)).toEqual([first.id, second.id]);
    expect(await at(3).read(cal, path)).toMatchObject({ unread: 2, unreadIsExact: true });

    await success(ack(items[0].cursor));
    expect((await success(ack(0))).cursor).toBe(items[0].cursor);
    const device = await success(at(0).post(cal, '/v1/keys', { label: 'b', scopes: ['read'] }));
    expect(idsOf(await (await listen(at(3), device, `${path}/feed`)).received(1))).toEqual([
      second.id,
    ]);
    expect((await at(3).read(device, '/v1/subscriptions')).items).toMatchObject([{ unread: 1 }]);
    await at(0).publish(pia);
    expect((await at(3).read(device, path)).unread).toBe(2);
    expectRefusal(
      await at(0).post(device, `${path}/ack`, { cursor: 1 }),
      'scope_missing',
      /subscribe/,
    );
    expectRefusal(await at(0).get(pia, path), 'unknown_subscription', /cup desk/);
  });

  test('each editor has her own place, from the start or from where the account was', async () => {
    const editor = (label: string) =>
      success(at(0).post(cal, '/v1/keys', { label, scopes: ['read', 'subscribe'] }));
    const unread = (...readers: { token: string }[]) =>
      Promise.all(readers.map(async (reader) => (await at(3).read(reader, path)).unread));
    const early = await editor('early');
    await success(create());
    for (let count = 0; count < 3; count++) await at(1).publish(pia);
    const { items } = await at(2).read(cal, `${path}/feed`);
    await success(ack(items[0].cursor));
    const [anna, ben] = [await editor('anna'), await editor('ben')];

    await success(at(2).post(anna, `${path}/ack`, { cursor: items[2].cursor }));
    expect(await unread(cal, early, anna, ben)).toEqual([2, 3, 0, 2]);
    await success(ack(items[2].cursor));
    expect(await unread(cal, early, anna, ben)).toEqual([0, 3, 0, 2]);
    expect((await at(3).read(ben, `${path}/feed`)).items).toEqual(items.slice(1));

    await success(at(0).call('DELETE', path, { token: cal.token }));
    await success(create({ after: items[0].cursor - 1 }));
    expect(await unread(anna, ben)).toEqual([3, 3]);
  });

  test('it follows an event, and counts pictures with news other than a price', async () => {
    const event = `Cup final ${pia.account}`;
    // A page ends after so many entries, however few of them match.
    const { cursor } = await at(2).read(cal, '/v1/feed?after=latest');
    const [read, repriced] = [
      await at(0).publish(pia, { event }),
      await at(0).publish(pia, { event }),
    ];
    await success(create({ event: event.toUpperCase() }));
    const fresh = await at(0).publish(pia, { event });
    await at(0).publish(pia, { event: `${event} party` });
    const patch = ({ id }: Json, json: object) =>
      success(at(1).call('PATCH', `/v1/assets/${id}`, { token: pia.token, json }));
    for (const asset of [read, fresh]) await patch(asset, { caption: 'Borg' });
    for (const asset of [read, repriced, fresh]) await patch(asset, { prices: { editorial: 9 } });

    expect(await at(3).read(cal, path)).toMatchObject({ unread: 2, unreadIsExact: true });
    const { items } = await at(2).read(
      cal,
      `/v1/feed?after=${cursor}&event=${encodeURIComponent(event)}`,
    );
    expect(new Set(idsOf(items))).toEqual(new Set([read.id, repriced.id, fresh.id]));
    expectRefusal(await at(2).get(cal, '/v1/feed?event=...'), 'invalid_input', /letter/);
    expect(await success(change({ event: '' }))).toMatchObject({ event: null });
  });

  test('making it again changes nothing, however far the feed has moved', async () => {
    const first = await success(create({}, 'once'));
    await at(0).publish(pia);
    expect(await create({}, 'once')).toMatchObject({ status: 201, body: first });
    expect(await create()).toMatchObject({ status: 200, body: first });
    await success(create({ name: 'two', topics: 'sport,nature' }));
    expect((await create({ name: 'two', topics: 'nature,sport' })).status).toBe(200);
    expectRefusal(await create({ q: 'goal' }), 'name_taken', /Change it/);
  });

  test('a change keeps the cursor and ends its streams; deleting it ends them for good', async () => {
    const { cursor } = await success(create({ q: 'goal' }));
    const storm = await at(0).publish(pia, { topics: 'weather', caption: 'Storm' });
    const before = await listen(at(3), cal, `${path}/feed`);
    const changed = await success(change({ topics: null, q: null, filter: 'storm OR goal' }));
    expect(changed).toMatchObject({ cursor, topics: [], q: null, filter: 'storm OR goal' });
    await before.ended();
    expect([before.entries, before.problem]).toEqual([[], undefined]);

    const after = await listen(at(3), cal, `${path}/feed`);
    expect(idsOf(await after.received(1))).toEqual([storm.id]);
    await success(at(0).call('DELETE', path, { token: cal.token }));
    await after.ended();
    expect(after.problem.code).toBe('unknown_subscription');
    expect((await at(1).read(cal, '/v1/subscriptions')).items).toEqual([]);
  });

  test('what would make it silent is refused', async () => {
    expectRefusal(await create({ filter: 'topic = spotr' }), 'unknown_topic', /spotr/);
    expectRefusal(await create({ after: 10 ** 9 }), 'cursor_ahead', /only reached/);
    expectRefusal(await create({ filter: 'a'.repeat(1001) }), 'invalid_input', /at most 1000/);
    const saved = await success(create());
    expectRefusal(await ack(10 ** 9), 'cursor_ahead', /only reached/);
    expectRefusal(await change({ topics: 'spotr' }), 'unknown_topic', /spotr/);
    expect((await change({ filter: 'goal AND' })).body).toMatchObject({
      code: 'invalid_filter',
      position: 9,
    });
    expect(await at(1).read(cal, path)).toMatchObject(saved);
  });
}
