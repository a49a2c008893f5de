import { Orderer } from '../network/embedded/orderer';
import type { LedgerError } from '../network/ledger';
import { MAX_FOLDED_ENTRIES } from '../protocol/batch';
import { LIMITS } from '../protocol/limits';
import { generateKey } from '../protocol/signing';
import { hashTerms, offerOf, termsFor } from '../protocol/trade';
import { auditedBalances, kill, refundStep, refundThrough } from './conformance/books';
import {
  codeOf,
  largestPublication,
  orderFor,
  publication,
  TestMarket,
} from './conformance/market';
import { freshEmbedded } from './support/fresh-embedded';

// These need a ledger of their own, or too many transactions to run on Fabric each time.

let market: TestMarket;
beforeEach(async () => void (market = new TestMarket(await freshEmbedded(true))));
afterEach(() => {
  jest.restoreAllMocks();
  return market.fresh.close();
});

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

/** Endorses a batch on `trades`, and gives a function that sends it for ordering. */
function endorse(items: unknown[]): Promise<() => Promise<string>> {
  return new Promise((hold) => {
    const ordering = jest.spyOn(Orderer.prototype, 'order');
    ordering.mockImplementationOnce(function (this: Orderer, ...endorsed) {
      return new Promise((commit) => {
        hold(() => {
          commit(this.order(...endorsed));
          return fate;
        });
      });
    });
    const fate = market.apply('trades', items).then(
      () => 'committed',
      (error: LedgerError) => error.failure,
    );
  });
}

test.each([
  // first in the block, steps in the relay (it closes, then refunds), what becomes of the second
  ['order', 1, 'committed'],
  ['order', 2, 'conflict'],
  ['relay', 1, 'conflict'],
  ['relay', 2, 'conflict'],
])('an order from before a kill is not kept (%s first, %i steps)', async (first, steps, fate) => {
  await market.init();
  const { seller, customer, asset } = await market.shop(10);
  const order = await endorse([market.sign(customer, 'order.place', orderFor(asset, 'editorial'))]);
  const number = await kill(market, seller, asset);
  const relay = await endorse(Array(steps).fill(refundStep(number)));
  // In one turn, since the embedded ledger finds conflicts only within a block.
  const fates = first === 'order' ? [order(), relay()] : [relay(), order()];
  expect(await Promise.all(fates)).toEqual(['committed', fate]);

  await refundThrough(market, number);
  expect(await market.reader.query('trades', 'LicenceCount', { asset: asset.id })).toBe(0);
  expect(await auditedBalances(market, customer, seller)).toEqual([10, 0]);
});

test('a licence that has run out can be bought again, and only that one is refunded', async () => {
  await market.init();
  const { seller, customer, asset } = await market.shop(50);
  const grant = { durationDays: 1 };
  await market.act(market.admin, 'terms.set', { editorial: grant, commercial: grant });
  const settings = await market.reader.query('admin', 'Settings', {});
  const buy = (licence: 'editorial' | 'commercial') => {
    const termsHash = hashTerms(termsFor(settings, offerOf(asset), licence));
    return market.act(
      customer,
      'order.place',
      orderFor(asset, licence, { termsVersion: 2, termsHash }),
    );
  };
  await buy('editorial');
  const { receipt } = await buy('commercial');

  jest.spyOn(Date, 'now').mockReturnValue(Date.parse(receipt.expiresAt!));
  expect(await buy('editorial')).toMatchObject({ created: true });
  await refundThrough(market, await kill(market, seller, asset));
  const { items } = await market.reader.query('trades', 'Licences', { customer: customer.name });
  expect(items.map(({ status }) => status)).toEqual(['expired', 'expired', 'refunded']);
  expect(await auditedBalances(market, customer, seller)).toEqual([10, 40]);
});

test('more debts than one request may pay are all paid before anything is spent', async () => {
  await market.init();
  const [seller, customer] = await market.register('photographer', 'customer');
  await market.fund(customer, 60);
  const assets = await market.publish(seller, ...Array.from({ length: 60 }, () => pricedAt(1)));
  await market.settle(
    'trades',
    assets.map((asset) => market.sign(customer, 'order.place', orderFor(asset, 'editorial'))),
  );
  const { id: payout } = await market.act(seller, 'payout.request', { amount: 60 });
  await market.act(market.admin, 'payout.settle', { payout, status: 'paid', reference: null });
  await market.settle(
    'photos',
    assets.map(({ id }) => market.sign(seller, 'asset.kill', { asset: id, reason: 'Staged' })),
  );
  await market.settle('trades', Array(120).fill(refundStep(60)));
  await market.fund(seller, 65);

  const spend = market.sign(seller, 'payout.request', { amount: 6 });
  expect((await market.apply('trades', [spend, spend])).map(codeOf)).toEqual([
    'deferred',
    'insufficient_coins',
  ]);
  expect(await auditedBalances(market, customer, seller)).toEqual([60, 5]);
});

// A value over its table's cap would throw, and in a refund that would hold up every later kill.
test('the longest names and texts fit through an edit, a payout, a kill and a debt', async () => {
  await market.init();
  const long = (length: number, character = '写') => character.repeat(length);
  const [seller, customer] = ['真', '客'].map((letter) => ({
    name: long(LIMITS.nameLength, letter),
    key: generateKey(),
  }));
  await market.settle('clients', [
    market.registration(seller, 'photographer'),
    market.registration(customer, 'customer'),
  ]);
  const [reference, note] = [long(LIMITS.referenceLength), long(LIMITS.reasonLength)];
  const { admin } = market;
  const [asset] = await market.publish(seller, largestPublication());
  await market.fund(customer, 30);
  await market.act(customer, 'order.place', orderFor(asset, 'commercial', { reference }));

  const { edit } = await market.act(customer, 'edit.ask', { asset: asset.id, note });
  await market.act(seller, 'edit.answer', { edit, grant: true });
  await market.act(customer, 'edit.propose', {
    edit,
    caption: long(LIMITS.captionLength, '真'),
    note,
  });
  await market.act(seller, 'edit.decide', { edit, proposal: 1, approve: true });
  const { id: payout } = await market.act(seller, 'payout.request', { amount: 30 });
  await market.act(admin, 'payout.settle', { payout, status: 'paid', reference });
  const { kill: number } = await market.act(admin, 'asset.takedown', {
    asset: asset.id,
    reason: note,
  });
  await refundThrough(market, number);

  const { mint } = await market.act(admin, 'coins.mint', {
    account: seller.name,
    amount: 5,
    reference,
  });
  await market.fund(seller, 30);
  await market.act(admin, 'mint.reverse', { mint: mint.id, reason: note });
  await market.settle('trades', [{ step: 'debts.repay', account: seller.name }]);
  expect(await auditedBalances(market, customer, seller)).toEqual([30, 0]);
});

test('an order that missed a correction cannot commit once its version is superseded', async () => {
  await market.init();
  const { seller, customer, asset } = await market.shop(10);
  const order = market.sign(customer, 'order.place', orderFor(asset, 'editorial'));
  const commit = await endorse([order]);
  const correction = { asset: asset.id, changes: { caption: 'New' }, file: null, reason: null };
  await market.act(seller, 'asset.correct', correction);
  const supersede = await endorse([{ step: 'versions.supersede', asset: asset.id, version: 2 }]);

  expect(await Promise.all([supersede(), commit()])).toEqual(['committed', 'conflict']);
  expect((await market.apply('trades', [order])).map(codeOf)).toEqual(['version_changed']);
});
