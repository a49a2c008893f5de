// The accounts and photos that the order cases trade in, and the orders that they place.
const assert = require('node:assert/strict');
const tables = require('../../../dist/chaincode/photos/tables');
const { LONG_INBOX } = require('../../../dist/gateway/orders/inboxes');
const { readToken } = require('../../../dist/protocol/credentials');
const { orderIntent } = require('../../../dist/protocol/intents');
const { unwrap } = require('../../../dist/protocol/refusals');
const stock = require('../harness/stock');
const { tiny } = require('../harness/tiny');

const PRICE = 50;
const START_COINS = 1_000_000;
const LICENCES = ['editorial', 'commercial'];
const CUSTOMERS = tiny(400, 52);
const SELLERS = tiny(1000, 20);
/** With `MOST_SECONDS`, enough that no customer runs out of things to buy. */
const HOT_PHOTOS = tiny(3000, 20);
const MOST_SECONDS = 56;
/** Has no factor in common with the number of photos, so a customer's steps reach every photo once. */
const STRIDE = 401;

const named = (prefix, count) => Array.from({ length: count }, (_, index) => `${prefix}${index}`);

/** In the gateway's process. `spread` has a photo of each seller, and `hot` many of one. */
async function openShop(services, adminToken) {
  const [sellers, customers] = [named('seller', SELLERS), named('desk', CUSTOMERS)];
  const sellerTokens = await stock.register(services, 'photographer', sellers);
  const tokens = await stock.register(services, 'customer', customers);
  await stock.mint(services, adminToken, customers, START_COINS);

  const prices = { editorial: PRICE, commercial: PRICE, exclusive: null };
  // Each has a credit line of her own, and so her own terms.
  const publish = (seller, count) =>
    stock.publish(
      services,
      sellerTokens[seller],
      Array(count).fill({ prices, creator: sellers[seller] }),
    );
  const spread = (await Promise.all(sellers.map((_, seller) => publish(seller, 1)))).flat();
  const hot = await publish(0, HOT_PHOTOS);
  await services.catalogue.update();

  const { network, reader } = services;
  const offers = await stock.inTurn([...spread, ...hot], async (id) => [
    id,
    await reader.get(tables.offers.at(id)),
  ]);
  const settings = await reader.query('admin', 'Settings', {});
  const photos = { spread, hot };
  return {
    network,
    sellers,
    customers,
    tokens,
    photos,
    offers: Object.fromEntries(offers),
    settings,
  };
}

/**
 * Gives a function that lists orders that it has never listed before, as `[customer, asset, licence]`.
 * Customers take turns, and neighbours in the list want different photos.
 */
function orderBook({ photos }) {
  const placed = { spread: Array(CUSTOMERS).fill(0), hot: Array(CUSTOMERS).fill(0) };
  return (sellers, count, { from = 0, customers = CUSTOMERS } = {}) =>
    Array.from({ length: count }, (_, index) => {
      const customer = from + (index % customers);
      const step = placed[sellers][customer]++;
      const { length } = photos[sellers];
      const licence = LICENCES[Math.floor(step / length)];
      assert(licence, 'A customer has bought everything.');
      return [customer, photos[sellers][(customer + step * STRIDE) % length], licence];
    });
}

/**
 * Rounds of orders that leave the sellers' inboxes at every length up to the one that is folded,
 * as in a market that has run for a while. They take the licence that `orderBook` comes to last.
 */
function agingRounds({ photos }) {
  return Array.from({ length: LONG_INBOX - 1 }, (_, round) =>
    photos.spread.flatMap((asset, seller) =>
      seller % LONG_INBOX > round ? [[(seller + round) % CUSTOMERS, asset, LICENCES.at(-1)]] : [],
    ),
  );
}

/** Two more than the runs, for warming up. */
function whyTooLong({ runs, seconds }) {
  if ((runs + 2) * seconds <= MOST_SECONDS) return undefined;
  return `Its customers would run out of photos. Keep (runs + 2) × seconds within ${MOST_SECONDS}.`;
}

function signOrders({ network, tokens, offers, settings }, orders) {
  const credentials = [];
  return orders.map(([customer, asset, licence]) => {
    const intent = orderIntent({ asset, licence, price: PRICE }, offers[asset], settings);
    credentials[customer] ??= unwrap(readToken(tokens[customer]));
    return stock.signFor(network, credentials[customer], intent);
  });
}

/** In the gateway's process: the coins of `sold` orders, and no others, have changed hands. */
async function assertBooks({ reader }, { sellers, customers }, sold) {
  await reader.catchUp('trades');
  async function total(accounts) {
    const wallets = await stock.inTurn(accounts, (account) =>
      reader.query('trades', 'Wallet', { account }),
    );
    return wallets.reduce((sum, { balance }) => sum + balance, 0);
  }
  assert.equal(await total(sellers), sold * PRICE, 'What the sellers earned');
  assert.equal(await total(customers), CUSTOMERS * START_COINS - sold * PRICE, 'What was left');
}

module.exports = {
  agingRounds,
  whyTooLong,
  assertBooks,
  CUSTOMERS,
  openShop,
  orderBook,
  PRICE,
  signOrders,
  START_COINS,
};
