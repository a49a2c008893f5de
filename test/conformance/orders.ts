import type { Results } from '../../protocol/actions';
import { type Asset, Licence } from '../../protocol/asset';
import { sha256Hex, shortId } from '../../protocol/hashing';
import { INITIAL_SETTINGS, type Order, Receipt } from '../../protocol/trade';
import {
  codeOf,
  orderFor,
  publication,
  respelt,
  type Signer,
  type TestMarket,
  valueOf,
} from './market';

export function orderTests(getMarket: () => TestMarket): void {
  let market: TestMarket;
  beforeAll(() => void (market = getMarket()));

  const order = (by: Signer, asset: Asset, licence: Licence, changes?: Partial<Order>) =>
    market.attempt(by, 'order.place', orderFor(asset, licence, changes));
  const held = (by: Signer, asset: Asset) =>
    market.reader.query('trades', 'Held', { asset: asset.id, customer: by.name });

  test.each(Licence.options)(
    'the %s licence moves its price and leaves a receipt',
    async (licence) => {
      const { seller, customer, asset } = await market.shop(100, {
        credit: 'Pia/Agency',
        instructions: 'No crops',
      });
      const price = asset.prices[licence]!;
      const request = market.sign(
        customer,
        'order.place',
        orderFor(asset, licence, { reference: 'Story 7' }),
      );
      const { answers, transaction } = await market.submit('trades', [request]);

      const { receipt } = valueOf<Results['order.place']>(answers[0]);
      expect(Receipt.parse(receipt)).toMatchObject({
        asset: asset.id,
        sha256: asset.sha256,
        licence,
        terms: {
          ...INITIAL_SETTINGS.terms[licence],
          creditLine: 'Pia/Agency',
          instructions: 'No crops',
        },
        customer: customer.name,
        key: customer.key.id,
        photographer: seller.name,
        price,
        fee: 0,
        reference: 'Story 7',
        status: 'active',
        transaction,
        request,
      });
      expect(await market.balances(customer, seller)).toEqual([100 - price, price]);
      expect(await held(customer, asset)).toEqual([licence]);
      expect(await market.reader.query('trades', 'Receipt', { id: receipt.id })).toEqual(receipt);
    },
  );

  test('an order reads the same whether or not it could be packed', async () => {
    const { seller, customer, asset } = await market.shop(100);
    const [packed, whole] = (['editorial', 'commercial'] as const).map((licence) =>
      market.sign(customer, 'order.place', orderFor(asset, licence, { reference: 'Story 7' })),
    );
    const requests = [packed, respelt(whole, customer)];
    const first = await market.apply('trades', requests);
    const receipts = first.map((answer) => valueOf(answer).receipt);
    expect(receipts.map(({ request }) => request)).toEqual(requests);
    const keys = JSON.stringify(receipts.map(({ id }) => `receipt|${id}`));
    const stored = JSON.parse(await market.ledger.evaluate('trades', 'Read', [keys]));
    expect(stored.map(Array.isArray)).toEqual([true, false]);
    expect(await market.apply('trades', [respelt(packed, customer), whole])).toEqual(first);

    const rowsOf = async ({ name }: Signer) =>
      (await market.reader.query('trades', 'Statement', { account: name })).items.slice(-2);
    const rows = (type, sign, counterparty, key, reference) =>
      receipts.map(({ id: source, issuedAt: at, price, transaction }, index) => ({
        id: shortId('row', transaction, `00000${2 * index + (sign < 0 ? 1 : 2)}`),
        ...{ at, type, amount: sign * price, fee: 0, net: sign * price },
        ...{ asset: asset.id, counterparty, key, reference, source },
      }));
    expect(await rowsOf(customer)).toEqual(
      rows('purchase', -1, seller.name, customer.key.id, 'Story 7'),
    );
    expect(await rowsOf(seller)).toEqual(rows('sale', 1, customer.name, null, null));
  });

  test('a licence that is already held gives its receipt and costs nothing', async () => {
    const { customer, asset } = await market.shop(25);
    const { receipt } = await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
    expect(await order(customer, asset, 'editorial')).toEqual({
      ok: true,
      value: { created: false, receipt },
    });
    expect(await market.balances(customer)).toEqual([15]);
  });

  test('a refused order says why and changes nothing', async () => {
    const prices = { editorial: 10, commercial: 30, exclusive: null };
    const { seller, customer, asset } = await market.shop(29, { prices });
    const outcomes = [
      await order(seller, asset, 'editorial'),
      await order(customer, asset, 'exclusive'),
      await order(customer, asset, 'editorial', { price: 9 }),
      await order(customer, asset, 'editorial', { price: 11 }),
      await order(customer, asset, 'editorial', { termsHash: sha256Hex('other terms') }),
      await order(customer, asset, 'commercial'),
    ];
    expect(outcomes.map((outcome) => !outcome.ok && outcome.refusal)).toMatchObject([
      { code: 'own_asset' },
      { code: 'licence_not_offered' },
      { code: 'price_changed', data: { price: 10 } },
      { code: 'price_changed', data: { price: 10 } },
      { code: 'terms_changed' },
      { code: 'insufficient_coins', data: { missing: 1 } },
    ]);
    expect(await market.balances(customer, seller)).toEqual([29, 0]);
    expect(await held(customer, asset)).toEqual([]);
  });

  test('an exclusive closes the sale, leaves earlier licences, and can depend on their number', async () => {
    const { customer: early, asset } = await market.shop(200);
    const [buyer] = await market.register('customer');
    await market.fund(buyer, 100);
    await order(early, asset, 'editorial');

    expect(await order(buyer, asset, 'exclusive', { earlierLicences: 0 })).toMatchObject({
      refusal: { code: 'earlier_licences', data: { earlierLicences: 1 } },
    });
    expect(await order(buyer, asset, 'exclusive', { earlierLicences: 1 })).toMatchObject({
      value: { receipt: { earlierLicences: 1 } },
    });
    expect(codeOf(await order(early, asset, 'commercial'))).toBe('asset_sold');
    expect(codeOf(await order(early, asset, 'exclusive'))).toBe('asset_sold');
    expect(await held(early, asset)).toEqual(['editorial']);
    expect(await market.reader.query('trades', 'LicenceCount', { asset: asset.id })).toBe(2);
    expect(await market.reader.query('photos', 'Asset', { id: asset.id })).toEqual(asset);
  });

  test('within a batch, an exclusive counts what came before it and stops what comes after', async () => {
    const { customer, asset } = await market.shop(200);
    const requests = (['editorial', 'exclusive', 'commercial'] as const).map((licence) =>
      market.sign(customer, 'order.place', orderFor(asset, licence)),
    );
    const answers = await market.apply('trades', requests);
    expect(answers.map(codeOf)).toEqual(['ok', 'ok', 'asset_sold']);
    expect(answers[1]).toMatchObject({ value: { receipt: { earlierLicences: 1 } } });
  });

  test('licences bought in one transaction are listed in the order of their purchase', async () => {
    const { seller, customer } = await market.shop(80);
    const assets = await market.publish(seller, ...Array.from({ length: 8 }, () => publication()));
    await market.apply(
      'trades',
      assets.map((each) => market.sign(customer, 'order.place', orderFor(each, 'editorial'))),
    );
    const { items } = await market.reader.query('trades', 'Licences', { customer: customer.name });
    expect(items.map((receipt) => receipt.asset)).toEqual(assets.map((each) => each.id));
  });

  test("a customer's licences are listed oldest first, in pages and by time", async () => {
    const { seller, customer, asset } = await market.shop(30);
    const receipts: Receipt[] = [];
    for (const each of [asset, ...(await market.publish(seller, publication(), publication()))]) {
      while (new Date().toISOString() === receipts.at(-1)?.issuedAt)
        await new Promise(setImmediate);
      receipts.push(
        (await market.act(customer, 'order.place', orderFor(each, 'editorial'))).receipt,
      );
    }
    const list = (query: object) =>
      market.reader.query('trades', 'Licences', { customer: customer.name, ...query });

    const first = await list({ limit: 2 });
    expect(first).toMatchObject({ items: receipts.slice(0, 2), more: true });
    expect(await list({ after: first.cursor })).toMatchObject({
      items: receipts.slice(2),
      more: false,
    });
    const between = await list({ from: receipts[1].issuedAt, to: receipts[2].issuedAt });
    expect(between.items).toEqual([receipts[1]]);
  });
}
