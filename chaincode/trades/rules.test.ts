import {
  hashTerms,
  INITIAL_SETTINGS,
  type Offer,
  type Order,
  termsFor,
} from '../../protocol/trade';
import { feeOn, type OrderSituation, settleOrder } from './rules';

const offer: Offer = {
  photographer: 'pia',
  version: 2,
  status: 'available',
  sha256: 'a'.repeat(64),
  prices: { editorial: 30, commercial: null, exclusive: 900 },
  conditions: { creditLine: 'Pia', instructions: null, usageTerms: null, embargo: null },
};
const termsHash = hashTerms(termsFor(INITIAL_SETTINGS, offer, 'exclusive'));

type Case = { order: Order; situation: OrderSituation };

/** An order with every fault at once. */
const hopeless: Case = {
  order: {
    asset: 'a'.repeat(20),
    version: 1,
    licence: 'commercial',
    price: 899,
    termsVersion: 1,
    termsHash: 'b'.repeat(64),
    reference: null,
    earlierLicences: 2,
  },
  situation: {
    customer: 'pia',
    offer: { ...offer, status: 'withdrawn', lost: true },
    settings: INITIAL_SETTINGS,
    isSold: true,
    isSellerSuspended: true,
    earlierLicences: 3,
    coins: 899,
  },
};

// Each row repairs the fault that it names, so the table also pins which refusal wins.
const repairs: [code: string, order: Partial<Order>, situation: Partial<OrderSituation>][] = [
  ['own_asset', {}, { customer: 'cal' }],
  ['asset_sold', {}, { isSold: false }],
  ['asset_withdrawn', {}, { offer: { ...offer, lost: true } }],
  ['seller_suspended', {}, { isSellerSuspended: false }],
  ['original_lost', {}, { offer }],
  ['licence_not_offered', { licence: 'exclusive' }, {}],
  ['price_changed', { price: 900 }, {}],
  ['terms_changed', { termsHash }, {}],
  ['version_changed', { version: 2 }, {}],
  ['earlier_licences', { earlierLicences: 3 }, {}],
  ['insufficient_coins', {}, { coins: 900 }],
];

const afterRepairs = (count: number) =>
  repairs.slice(0, count).reduce<Case>(
    (was, [, order, situation]) => ({
      order: { ...was.order, ...order },
      situation: { ...was.situation, ...situation },
    }),
    hopeless,
  );
const good = afterRepairs(repairs.length);

test.each(repairs.map(([code], index) => [code, index] as const))(
  '%s comes before every later refusal',
  (code, index) => {
    const { order, situation } = afterRepairs(index);
    expect(settleOrder(order, situation)).toMatchObject({ ok: false, refusal: { code } });
  },
);

test.each([
  // coins, missing
  [0, 900],
  [899, 1],
])('a wallet of %i coins is told that %i are missing', (coins, missing) => {
  expect(settleOrder(good.order, { ...good.situation, coins })).toMatchObject({
    refusal: { data: { missing }, detail: expect.stringContaining(`${missing} missing`) },
  });
});

test('offering more than the price is refused, not charged', () => {
  const outcome = settleOrder({ ...good.order, price: 901 }, { ...good.situation, coins: 5000 });
  expect(outcome).toMatchObject({ refusal: { code: 'price_changed', data: { price: 900 } } });
});

test.each([
  // allowed, standing, sold
  [null, 50, true],
  [0, 0, true],
  [0, 1, false],
  [3, 2, true],
])('allowing %s earlier licences when %i stand sells: %s', (allowed, standing, sold) => {
  const order = { ...good.order, earlierLicences: allowed };
  expect(settleOrder(order, { ...good.situation, earlierLicences: standing }).ok).toBe(sold);
});

test.each([
  // basis points, fee, net
  [0, 0, 900],
  [11, 0, 900],
  [12, 1, 899],
  [1250, 112, 788],
  [10_000, 900, 0],
])('%i basis points split 900 coins into %i and %i', (feeBasisPoints, fee, net) => {
  const settings = { ...INITIAL_SETTINGS, feeBasisPoints };
  expect(settleOrder(good.order, { ...good.situation, settings })).toMatchObject({
    ok: true,
    value: { fee, net },
  });
});

test.each([
  // price, basis points, fee
  [1, 9999, 0],
  [999_999_999, 9999, 999_899_999],
  [1_000_000_000, 1, 100_000],
])('the fee on %i at %i basis points is exactly %i', (price, basisPoints, fee) => {
  expect(feeOn(price, basisPoints)).toBe(fee);
});
