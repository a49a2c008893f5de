// The loads that several cases put on a gateway. Each resolves to committed orders a second.
const { perSecond } = require('./drive');

const SECONDS = { flag: '--seconds', help: 'orders: how long a run lasts', least: 1, usual: 4 };

/** Twice what the gateway's four transactions hold. A run ends early if its orders run out. */
const LEDGER_PATH = { inFlight: 1600, mostPerSecond: 3000 };
const HTTP = { inFlight: 400, customers: 50, mostPerSecond: 2000 };

async function ledgerPathRate(trading, gateway, shelf, seconds) {
  const orders = trading.orders(shelf, LEDGER_PATH.mostPerSecond * seconds);
  const place = await trading.overLedgerPath(gateway, orders, { ...LEDGER_PATH, seconds });
  return perSecond(await place());
}

async function httpRate(trading, gateway, inFlight, seconds) {
  const count = Math.min(HTTP.mostPerSecond, inFlight * 200) * seconds;
  const orders = trading.orders('hot', count, HTTP);
  return perSecond(await trading.overHttp(gateway, orders, { inFlight, seconds })());
}

module.exports = { HTTP, httpRate, LEDGER_PATH, ledgerPathRate, SECONDS };
