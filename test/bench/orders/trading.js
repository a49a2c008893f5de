// A market with gateways and a stocked shop, whose books are checked when the trading is over.
const assert = require('node:assert/strict');
const { Agent, request } = require('node:http');
const { join } = require('node:path');
const { text } = require('node:stream/consumers');
const { withMarket } = require('../harness/market');
const { drive } = require('./drive');
const { orderBook, PRICE } = require('./shop');

/** As `serve --rate-limit off`: no picture desk buys as fast as this does. */
const SERVING = { rates: null, logsRequests: true };

/** `fetch` would take more of the shared cores than the gateway does. */
function post(url, agent, token, body) {
  return new Promise((resolve, reject) => {
    const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
    request(url, { method: 'POST', agent, headers }, resolve)
      .on('error', reject)
      .end(JSON.stringify(body));
  });
}

function tradingIn(market, shop) {
  let sold = 0;
  const counted = (loop) => {
    sold += loop.committed;
    return loop;
  };

  /** Gives a function that places the orders over HTTP, with tokens that the gateway signs with. */
  const overHttp = ({ url }, orders, pace) =>
    async function place() {
      const agent = new Agent({ keepAlive: true });
      const loop = await drive(orders, pace, async ([customer, asset, licence]) => {
        const body = { asset, licence, price: PRICE };
        const reply = await post(`${url}/v1/orders`, agent, shop.tokens[customer], body);
        assert.equal(reply.statusCode, 201, await text(reply));
        return true;
      }).finally(() => agent.destroy());
      return counted(loop);
    };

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

module.exports = { withTrading };
