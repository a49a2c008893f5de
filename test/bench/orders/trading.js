// A market with gateways and a stocked shop, whose books are checked when the trading is over.
const assert = require('node:assert/strict');
const { Agent, request } = require('node:http');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');
const { withMarket } = require('../harness/market');
const { drive } = require('./drive');
const { orderBook, PRICE, signOrders } = require('./shop');

/** As `serve --rate-limit off`: no picture desk buys as fast as this does. */
const SERVING = { rates: null, logsRequests: true };

/** `fetch` would take more of the shared cores than the gateway does. */
function post(url, agent, { path, headers, body }) {
  return new Promise((resolve, reject) => {
    request(url + path, { method: 'POST', agent, headers }, resolve)
      .on('error', reject)
      .end(body);
  });
}

const asJson = (path, content, headers) => ({
  path,
  headers: { 'Content-Type': 'application/json', ...headers },
  body: JSON.stringify(content),
});

/** How customers order. Signing is their work, so it is done before the clock starts. */
const WAYS = {
  'by token': ({ tokens }, orders) =>
    orders.map(([customer, asset, licence]) =>
      asJson(
        '/v1/orders',
        { asset, licence, price: PRICE },
        { Authorization: `Bearer ${tokens[customer]}` },
      ),
    ),
  'self-signed': (shop, orders) =>
    signOrders(shop, orders).map(({ compact }) => asJson('/v1/requests', { request: compact })),
};

function tradingIn(market, shop) {
  let sold = 0;
  const counted = (loop) => {
    sold += loop.committed;
    return loop;
  };

  /** Gives a function that places the orders over HTTP. */
  function overHttp({ url }, orders, pace, way = 'by token') {
    const calls = WAYS[way](shop, orders);
    return async () => {
      const agent = new Agent({ keepAlive: true, maxFreeSockets: Infinity });
      const loop = await drive(calls, pace, async (call) => {
        const reply = await post(url, agent, call);
        assert.equal(reply.statusCode, 201, await text(reply));
        return true;
      }).finally(() => agent.destroy());
      return counted(loop);
    };
  }

  /** Signs the orders, and gives a function that places them through the gateway's ledger path. */
  async function overLedgerPath({ call }, orders, pace) {
    await call('signOrders', orders);
    return async () => counted(await call('placeSigned', pace));
  }

  let gateways = 0;
  const withGateway = (work, settings) => {
    const dataDir = join(market.folder, `gateway${++gateways}`);
    const joined = (gateway) => gateway.call('joinShop', shop).then(() => work(gateway));
    return market.withGateway(joined, { ...SERVING, dataDir, ...settings });
  };
  const orders = orderBook(shop);
  return { market, shop, orders, overHttp, overLedgerPath, withGateway, sold: () => sold };
}

/** `work(trading, gateway)`. On Fabric, `trading.withGateway` starts further gateways. */
function withTrading(ledger, work, shape) {
  const onMarket = (market) =>
    market.withGateway(async (gateway) => {
      const shop = await gateway.call('openShop');
      const trading = tradingIn(market, shop);
      const result = await work(trading, gateway);
      await gateway.call('assertBooks', trading.sold());
      return result;
    }, SERVING);
  return withMarket(ledger, onMarket, shape);
}

module.exports = { WAYS: Object.keys(WAYS), withTrading };
