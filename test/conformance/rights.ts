import { randomUUID } from 'node:crypto';
import type { FilingResult } from '../../protocol/actions';
import type { Publication } from '../../protocol/asset';
import type { Findings } from '../../protocol/findings';
import { sha256Hex } from '../../protocol/hashing';
import { signPass } from '../../protocol/scoop';
import { generateKey } from '../../protocol/signing';
import { refundThrough } from './books';
import { codeOf, orderFor, publication, type Signer, type TestMarket, valueOf } from './market';

const newHash = () => sha256Hex(randomUUID());
const reason = 'Stolen';

export function rightsTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  let pia: Signer, sam: Signer, tom: Signer;
  beforeAll(async () => {
    market = getMarket();
    [pia, sam, tom] = await market.register('photographer', 'photographer', 'photographer');
  });

  const item = (by: Signer, found: Findings, changes?: Partial<Publication>) => ({
    request: market.sign(by, 'asset.publish', publication(changes)),
    found,
  });
  const attempt = async (...args: Parameters<typeof item>) =>
    (await market.settle('photos', [item(...args)]))[0];
  const file = async (...args: Parameters<typeof item>) =>
    valueOf<FilingResult>(await attempt(...args));
  const latest = (id: string) => market.reader.query('photos', 'Asset', { id });
  const head = async () =>
    (await market.reader.query('photos', 'Feed', { after: 'latest' })).cursor;
  const feedSince = async (after: number, q?: string) =>
    (await market.reader.query('photos', 'Feed', { after, q })).items;

  test('of two who publish one picture at once, one has it', async () => {
    const picture = newHash();
    const items = [pia, sam].map((by) => item(by, { picture }));

    await Promise.allSettled(items.map((one) => market.apply('photos', [one])));

    const codes = (await market.settle('photos', items)).map(codeOf);
    expect(codes.sort()).toEqual(['already_published', 'ok']);
  });

  test('her own picture again corrects its text, but never back, and never over the market', async () => {
    const found = { picture: newHash() };
    const { asset } = await file(pia, found, { caption: 'Berg', city: 'Oslo', credit: 'NTB' });
    const changes = { city: 'Bergen' };
    await market.act(pia, 'asset.correct', { asset, changes, file: null, reason: null });

    expect(await file(pia, found, { caption: 'Borg', city: 'Molde' })).toMatchObject({
      asset,
      refiled: { corrected: ['caption'], kept: ['city'] },
    });
    expect(await file(pia, found, { caption: 'Berg' })).toMatchObject({ created: false });
    await file(pia, found, { caption: 'Anna Borg' });
    expect(await latest(asset)).toMatchObject({
      ...{ version: 4, caption: 'Anna Borg', city: 'Bergen', credit: 'NTB' },
    });
  });

  test('a takedown holds against everybody until it is released to one', async () => {
    const found = { picture: newHash() };
    const { asset } = await file(sam, found);
    await market.act(sam, 'asset.kill', { asset, reason: 'To keep it' });
    const { kill } = await market.act(market.admin, 'asset.takedown', { asset, reason });
    await refundThrough(market, kill);
    const codes = async () => {
      const items = [sam, tom, pia].map((by) => item(by, found));
      return (await market.settle('photos', items)).map(codeOf);
    };

    expect(await codes()).toEqual(Array(3).fill('asset_killed'));
    await market.act(market.admin, 'asset.release', { asset, account: pia.name });
    expect(await codes()).toEqual(['asset_killed', 'asset_killed', 'ok']);
    expect(
      await market.reader.query('photos', 'Takedowns', { sha256: newHash(), ...found }),
    ).toMatchObject([{ asset, reason, releasedTo: pia.name }]);
  });

  test('a look-alike is no asset and in no feed until it is allowed', async () => {
    const other = await file(pia, { picture: newHash() });
    const resembles = { asset: other.asset, version: 1, cause: 'another_account' } as const;
    const found = { picture: newHash(), resembles };
    const before = await head();

    const { asset, review } = await file(sam, found);

    expect(await file(sam, found)).toMatchObject({ created: false, asset, review });
    await market.act(market.admin, 'review.decide', { review: review!, allow: false, reason });
    expect(codeOf(await attempt(sam, found))).toBe('picture_refused');
    expect([await latest(asset), await head()]).toEqual([undefined, before]);
    await market.act(market.admin, 'review.decide', { review: review!, allow: true, reason: null });
    expect(await feedSince(before)).toMatchObject([{ type: 'published', asset: { id: asset } }]);
  });

  test('a redaction leaves every cursor, and no word to read or to guess at', async () => {
    const before = await head();
    const { asset } = await file(pia, {}, { caption: 'Secret', fileName: 'secret.jpg' });
    const changes = { credit: 'Secret' };
    await market.act(pia, 'asset.correct', { asset, changes, file: null, reason: 'Secret' });
    const { kill } = await market.act(market.admin, 'asset.redact', { asset, reason });
    await refundThrough(market, kill);

    const entries = await feedSince(before);
    expect(entries.map(({ cursor }) => cursor - before)).toEqual([1, 2, 3]);
    const versions = await market.reader.query('photos', 'Versions', { id: asset });
    expect(JSON.stringify([entries, versions, await latest(asset)])).not.toMatch(/secret/i);
    expect(await feedSince(before, 'secret')).toEqual(await feedSince(before, 'wrong'));
    expect(await feedSince(before, 'secret')).toMatchObject([{ type: 'killed' }]);
  });

  test('a scoop is in no feed, and sells only to a customer with a pass of her own', async () => {
    const [ann, eve] = await market.register('customer', 'customer');
    for (const customer of [ann, eve]) await market.fund(customer, 100);
    const [key, before] = [generateKey(), await head()];
    const offer = {
      sha256: newHash(),
      bytes: 9,
      prices: publication().prices,
      orderKey: key.publicKey,
    };
    const scoop = (await latest((await market.act(pia, 'scoop.offer', offer)).asset))!;
    const order = (by: Signer, pass?: string) =>
      market.sign(by, 'order.place', orderFor(scoop, 'exclusive', { pass }));

    const anns = signPass(key, ann.name);
    const forged = signPass(generateKey(), eve.name);
    const orders = [order(eve), order(eve, anns), order(eve, forged), order(ann, anns)];

    const codes = (await market.settle('trades', orders)).map(codeOf);
    expect(codes).toEqual([...Array(3).fill('members_only'), 'ok']);
    expect(await feedSince(before)).toEqual([]);
  });

  test("all of an account's assets are taken off sale, in parts", async () => {
    const [many] = await market.register('photographer');
    await market.settle(
      'photos',
      Array.from({ length: 101 }, () => item(many, {})),
    );
    const asked = { photographer: many.name, kill: false, reason };

    const first = await market.act(market.admin, 'assets.retract', { ...asked, after: '' });
    const rest = await market.act(market.admin, 'assets.retract', {
      ...asked,
      after: first.cursor,
    });

    expect([first, rest]).toMatchObject([
      { count: 100, more: true },
      { count: 1, more: false },
    ]);
    const relisting = await market.attempt(many, 'asset.relist', { asset: first.cursor });
    expect(codeOf(relisting)).toBe('not_owner');
  });
}
