import type { z } from 'zod';
import type { Asset, FileFacts } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import type { FeedQuery } from '../../protocol/feed';
import { auditedBalances, kill, refundThrough } from './books';
import { codeOf, orderFor, publication, type Signer, type TestMarket } from './market';

export function versionTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const correct = (
    by: Signer,
    { id }: Asset,
    changes: AssetChanges,
    file: FileFacts | null = null,
  ) => market.sign(by, 'asset.correct', { asset: id, changes, file, reason: 'Checked' });
  const newFile = (): FileFacts => {
    const { kind, sha256, bytes, format, width, height } = publication();
    return { kind, sha256, bytes, format, width, height };
  };
  const versionsOf = async ({ id }: Asset) =>
    (await market.reader.query('photos', 'Versions', { id })).items;
  const codes = async (requests: string[]) => (await market.settle('photos', requests)).map(codeOf);

  test('a correction is refused if what it replaces has changed since it was read', async () => {
    const { seller, asset } = await market.shop(0);
    const from = (basedOn: number, changes: AssetChanges, file: FileFacts | null = null) =>
      market.sign(seller, 'asset.correct', {
        asset: asset.id,
        changes,
        file,
        reason: null,
        basedOn,
      });
    expect(
      await codes([
        from(1, { caption: 'A heron', prices: { editorial: 11 } }),
        from(1, { caption: 'An egret' }),
        from(1, { prices: { editorial: 12 } }),
        from(9, { title: 'Never read' }),
        from(1, { title: 'Bird', prices: { commercial: 99 } }),
      ]),
    ).toEqual(['ok', 'version_changed', 'version_changed', 'version_changed', 'ok']);
    expect((await versionsOf(asset)).at(-1)).toMatchObject({ caption: 'A heron', title: 'Bird' });
    expect(await codes([from(1, {}, newFile()), from(1, {}, newFile())])).toEqual([
      'ok',
      'version_changed',
    ]);
  });

  test('each change is a version beside the old one, and an order names the one it saw', async () => {
    const { seller, customer, asset } = await market.shop(100);
    const [stranger] = await market.register('photographer');
    const file = newFile();
    const answers = await market.settle('photos', [
      correct(seller, asset, { caption: 'A heron' }),
      correct(seller, asset, { caption: 'A heron' }),
      correct(seller, asset, { prices: { editorial: 12 } }),
      correct(seller, asset, {}, file),
      correct(stranger, asset, { caption: 'Mine' }),
      market.sign(stranger, 'asset.kill', { asset: asset.id, reason: 'Spite' }),
      market.sign(stranger, 'asset.withdraw', { asset: asset.id, reason: null }),
      correct(seller, asset, { topics: ['gossip'] }),
    ]);
    expect(answers).toMatchObject([
      { value: { created: true, version: 2 } },
      { value: { created: false, version: 2 } },
      { value: { created: true, version: 3 } },
      { value: { created: true, version: 4 } },
      ...Array(3).fill({ refusal: { code: 'not_owner' } }),
      { refusal: { code: 'unknown_topic' } },
    ]);
    const versions = await versionsOf(asset);
    const latest = versions[3];
    expect(versions[0]).toEqual(asset);
    expect(latest).toEqual({
      ...asset,
      ...file,
      version: 4,
      caption: 'A heron',
      prices: { ...asset.prices, editorial: 12 },
      reason: 'Checked',
      updatedAt: expect.any(String),
    });

    const buy = (...order: Parameters<typeof orderFor>) =>
      market.sign(customer, 'order.place', orderFor(...order));
    const orders = [buy(asset, 'editorial'), buy(asset, 'commercial'), buy(latest, 'editorial')];
    expect(await market.settle('trades', orders)).toMatchObject([
      { refusal: { code: 'price_changed' } },
      { refusal: { code: 'version_changed' } },
      { value: { receipt: { version: 4, sha256: file.sha256, price: 12 } } },
    ]);

    // A withdrawal stops sales, and leaves what was sold.
    await market.act(seller, 'asset.withdraw', { asset: asset.id, reason: null });
    const later = [buy(latest, 'commercial'), buy(latest, 'editorial')];
    expect(await market.settle('trades', later)).toMatchObject([
      { refusal: { code: 'asset_withdrawn' } },
      { value: { created: false, receipt: { status: 'active' } } },
    ]);
    expect(await auditedBalances(market, customer, seller)).toEqual([88, 12]);
  });

  test('whoever saw a photo sees its correction and its kill', async () => {
    const { cursor: after } = await market.reader.query('photos', 'Feed', { after: 'latest' });
    const { seller, asset } = await market.shop(0, { topics: ['nature'], caption: 'A wolf' });
    await codes([
      correct(seller, asset, { topics: ['animal'], caption: 'A husky' }),
      correct(seller, asset, { prices: { exclusive: null } }),
    ]);
    await refundThrough(market, await kill(market, seller, asset));
    expect(await codes([correct(seller, asset, { caption: 'Back' })])).toEqual(['asset_killed']);

    const types = async (filter: z.input<typeof FeedQuery>) =>
      (await market.reader.query('photos', 'Feed', { after, ...filter })).items.map(
        ({ type }) => type,
      );
    const all = ['published', 'corrected', 'repriced', 'killed'];
    expect(await types({ topics: ['nature'] })).toEqual(all);
    expect(await types({ q: 'wolf', photographer: seller.name })).toEqual(all);
    expect(await types({ topics: ['animal'] })).toEqual(all.slice(1));
    expect(await types({ q: 'husky' })).toEqual(all.slice(1));
    expect(await types({ q: 'fox' })).toEqual([]);
    expect(await types({ photographer: 'nobody' })).toEqual([]);
    expect((await market.reader.query('photos', 'Changes', { after })).items).toMatchObject([
      { type: 'corrected', asset: { version: 2, status: 'available' } },
      { type: 'killed', asset: { version: 4, status: 'killed', reason: 'Staged' } },
    ]);
  });

  test.each([false, true])(
    'a takedown and a release free the bytes of every version (killed first: %s)',
    async (isKilledFirst) => {
      const { seller: thief, customer, asset } = await market.shop(10);
      const [owner] = await market.register('photographer');
      await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
      const file = newFile();
      await codes([correct(thief, asset, {}, file)]);
      if (isKilledFirst) await kill(market, thief, asset);
      const claims = (by: Signer) =>
        [asset, file].map(({ sha256 }) =>
          market.sign(by, 'asset.publish', publication({ sha256 })),
        );
      const input = { asset: asset.id, reason: 'Stolen' };
      expect(await codes([...claims(owner), market.sign(owner, 'asset.takedown', input)])).toEqual([
        'already_published',
        'already_published',
        'role_forbidden',
      ]);

      await refundThrough(market, (await market.act(market.admin, 'asset.takedown', input)).kill);
      expect(await auditedBalances(market, customer, thief)).toEqual([10, 0]);
      expect((await versionsOf(asset)).slice(2)).toMatchObject([
        { status: 'killed', editedBy: isKilledFirst ? null : market.admin.name },
      ]);
      await market.act(market.admin, 'asset.release', { asset: asset.id, account: owner.name });
      // A second takedown must not free what is now the owner's.
      const again = market.sign(market.admin, 'asset.takedown', input);
      expect(await codes([...claims(thief), ...claims(owner), again, ...claims(thief)])).toEqual([
        ...Array(2).fill('asset_killed'),
        ...Array(3).fill('ok'),
        ...Array(2).fill('already_published'),
      ]);
    },
  );
}
