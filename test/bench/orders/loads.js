// The loads that several cases put on a gateway. Each resolves to committed orders a second.
const { setTimeout: sleep } = require('node:timers/promises');
const { tiny } = require('../harness/tiny');
const { perSecond } = require('./drive');
const { agingRounds, whyTooLong } = require('./shop');

const SECONDS = {
  flag: '--seconds',
  help: 'orders: how long a run lasts',
  least: 1,
  usual: 6,
  whyRefused: whyTooLong,
};

/** Twice what the gateway's four transactions hold. A run ends early if its orders run out. */
const LEDGER_PATH = tiny(
  { inFlight: 1600, mostPerSecond: 4000 },
  { inFlight: 16, mostPerSecond: 104 },
);
/** All the customers, with enough in flight to fill those four. */
const CROWD = { inFlight: tiny(800, 8), mostPerSecond: tiny(3000, 104) };
const HTTP = { inFlight: tiny(400, 8), customers: 50, mostPerSecond: tiny(2000, 100) };

/** A peer goes on compacting after a heavy load, which would slow a baseline and flatter us. */
const settle = () => sleep(tiny(2000, 0));

/** From empty inboxes, a short run would never pay for folding one. */
async function ageInboxes(trading, gateway) {
  for (const orders of agingRounds(trading.shop)) {
    const pace = { ...LEDGER_PATH, seconds: 600 };
    await (
      await trading.overLedgerPath(gateway, orders, pace)
    )();
  }
}

async function ledgerPathRate(trading, gateway, sellers, seconds) {
  const orders = trading.orders(sellers, LEDGER_PATH.mostPerSecond * seconds);
  const place = await trading.overLedgerPath(gateway, orders, { ...LEDGER_PATH, seconds });
  return perSecond(await place());
}

async function crowdRate(trading, gateway, { sellers, way, seconds }) {
  const orders = trading.orders(sellers, CROWD.mostPerSecond * seconds);
  return perSecond(await trading.overHttp(gateway, orders, { ...CROWD, seconds }, way)());
}

async function httpRate(trading, gateway, inFlight, seconds) {
  const count = Math.min(HTTP.mostPerSecond, inFlight * 200) * seconds;
  const orders = trading.orders('hot', count, HTTP);
  return perSecond(await trading.overHttp(gateway, orders, { inFlight, seconds })());
}

module.exports = {
  ageInboxes,
  CROWD,
  crowdRate,
  HTTP,
  httpRate,
  ledgerPathRate,
  SECONDS,
  settle,
};
