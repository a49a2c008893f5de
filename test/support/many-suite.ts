import { randomUUID } from 'node:crypto';
import { Client } from '../../client';
import type { Asset } from '../../protocol/asset';
import { type Json, type Market, success } from './http';

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}

/** Changes to many assets at once, on any ledger. */
export function manySuite(getMarket: () => Market, count: number): void {
  async function transactions(channel: string): Promise<number> {
    const metrics = (await getMarket().get(getMarket().admin, '/metrics')).bytes.toString();
    const lines = metrics.matchAll(
      new RegExp(`^hyperpubsub_commits_total{channel="${channel}".* (\\d+)$`, 'gm'),
    );
    return [...lines].reduce((sum, [, value]) => sum + Number(value), 0);
  }

  async function costOf<T>(channel: string, work: () => Promise<T>): Promise<[T, number]> {
    const before = await transactions(channel);
    return [await work(), (await transactions(channel)) - before];
  }

  test(`${count} pictures are corrected, and killed with their refunds, in a few transactions`, async () => {
    const market = getMarket();
    const [pia, cal] = [await market.register('photographer'), await market.customerWith(100)];
    const assets: Asset[] = [];
    while (assets.length < count) {
      assets.push(...(await Promise.all(Array.from({ length: 25 }, () => market.publish(pia)))));
    }
    for (const asset of [assets[0], assets.at(-1)!]) await success(market.order(cal, asset));
    const client = new Client({ gateways: [market.url], token: pia.token });
    const corrections = assets.map(({ id }) => ({
      action: 'correct' as const,
      asset: id,
      caption: 'Borg',
    }));
    const kills = assets.map(({ id }) => ({
      action: 'kill' as const,
      asset: id,
      reason: 'Staged',
    }));

    const [corrected, forCorrections] = await costOf('photos', () =>
      all(client.changeMany(corrections)),
    );
    expect(corrected).toMatchObject(
      assets.map(({ id }) => ({ id, asset: { version: 2, caption: 'Borg' } })),
    );
    expect(forCorrections).toBeGreaterThan(0);
    expect(forCorrections).toBeLessThanOrEqual(9);

    const [killed, forRefunds] = await costOf('trades', () => all(client.changeMany(kills)));
    expect(killed).toMatchObject(assets.map(() => ({ asset: { status: 'killed' } })));
    expect(await market.balance(cal)).toBe(100);
    expect(forRefunds).toBeLessThanOrEqual(30);
  }, 180_000);

  test('with a token, each change stands alone, and a repeat gets the same answers', async () => {
    const market = getMarket();
    const [pia, sam] = [
      await market.register('photographer'),
      await market.register('photographer'),
    ];
    const [one, two, his] = await Promise.all([pia, pia, sam].map((by) => market.publish(by)));
    const changes = [
      { action: 'correct', asset: one.id, prices: { editorial: 7 } },
      { action: 'kill', asset: his.id, reason: 'Not mine' },
      { action: 'withdraw', asset: two.id },
    ];
    const key = randomUUID();
    const send = async () =>
      (await success(market.post(pia, '/v1/changes', { changes }, key))).answers;
    const answers: Json[] = await send();
    expect(answers).toMatchObject([
      { status: 200, body: { version: 2, prices: { editorial: 7 } } },
      { status: 403, body: { code: 'not_owner' } },
      { status: 200, body: { status: 'withdrawn' } },
    ]);
    expect(await send()).toEqual(answers);
    const tooMany = await market.post(pia, '/v1/changes', { changes: Array(200).fill(changes[2]) });
    expect(tooMany.body.detail).toMatch(/at most 199/);
  });
}
