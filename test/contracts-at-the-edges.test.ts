import { MAX_FOLDED_ENTRIES } from '../protocol/batch';
import { codeOf, orderFor, publication, TestMarket } from './conformance/market';
import { freshEmbedded } from './support/fresh-embedded';

// These need a ledger of their own, or too many transactions to run on Fabric each time.

let market: TestMarket;
beforeEach(async () => void (market = new TestMarket(await freshEmbedded(true))));
afterEach(() => market.fresh.close());

const pricedAt = (editorial: number) =>
  publication({ prices: { editorial, commercial: null, exclusive: null } });

test('an organisation that Init did not name may not submit', async () => {
  market.genesis.submitters = ['AnotherMSP'];
  await market.init();
  await expect(market.apply('clients', [])).rejects.toThrow('OperatorMSP may not submit');
});

test('a spend from more inbox entries than one request may fold is deferred, then made', async () => {
  await market.init();
  const sales = MAX_FOLDED_ENTRIES + 1;
  const [seller, rival, customer] = await market.register(
    'photographer',
    'photographer',
    'customer',
  );
  await market.fund(customer, sales);
  for (let sale = 0; sale < sales; sale++) {
    const [asset] = await market.publish(seller, pricedAt(1));
    await market.act(customer, 'order.place', orderFor(asset, 'editorial'));
  }
  const [dear] = await market.publish(rival, pricedAt(sales));
  const order = market.sign(seller, 'order.place', orderFor(dear, 'editorial'));

  expect(await market.apply('trades', [order])).toEqual(['deferred']);
  expect(await market.balances(seller, rival)).toEqual([sales, 0]);
  expect((await market.apply('trades', [order])).map(codeOf)).toEqual(['ok']);
  expect(await market.balances(seller, rival)).toEqual([0, sales]);
});
