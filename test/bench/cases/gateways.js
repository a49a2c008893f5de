// Four gateways that sell one seller's photos, against one. The load in total is the same.
const { figure, ratio, repeat } = require('../harness/figures');
const { perSecond } = require('../orders/drive');
const { CROWD, SECONDS } = require('../orders/loads');
const { CUSTOMERS } = require('../orders/shop');
const { withTrading } = require('../orders/trading');

const GATEWAYS = 4;

function withGateways(trading, gateways, work) {
  if (gateways.length === GATEWAYS) return work(gateways);
  return trading.withGateway((next) => withGateways(trading, [...gateways, next], work));
}

async function totals(gateways) {
  const seen = await Promise.all(gateways.map(({ call }) => call('seen')));
  const sum = (what) => seen.reduce((total, { trades }) => total + trades[what], 0);
  return { submitted: sum('submitted'), conflicts: sum('conflicts') };
}

/** A customer keeps to one gateway, as the command line does until that one fails. */
async function sell(trading, gateways, seconds) {
  const share = (whole) => whole / gateways.length;
  const customers = share(CUSTOMERS);
  const places = await Promise.all(
    gateways.map((gateway, index) => {
      const count = share(CROWD.mostPerSecond * seconds);
      const orders = trading.orders('hot', count, { from: index * customers, customers });
      return trading.overHttp(gateway, orders, { inFlight: share(CROWD.inFlight), seconds });
    }),
  );
  const before = await totals(gateways);
  const rate = perSecond(...(await Promise.all(places.map((place) => place()))));
  const after = await totals(gateways);
  const conflicts = (after.conflicts - before.conflicts) / (after.submitted - before.submitted);
  return { rate, conflictPercent: conflicts * 100 };
}

async function compare(trading, gateways, { runs, seconds }) {
  const [, ...pairs] = await repeat(1 + runs, async () => ({
    one: await sell(trading, gateways.slice(0, 1), seconds),
    all: await sell(trading, gateways, seconds),
  }));
  const [one, all] = ['one', 'all'].map((side) => pairs.map((pair) => pair[side].rate));
  const conflicts = pairs.map((pair) => pair.all.conflictPercent);
  return [
    figure('Four gateways', 'a second', all),
    figure('  one gateway', 'a second', one),
    ratio('  four gateways against one', all, one, { least: 0.7 }),
    figure('  transactions of the four that conflicted', '%', conflicts, { most: 1 }),
  ];
}

const measure = (options) =>
  withTrading('fabric', (trading, first) =>
    withGateways(trading, [first], (gateways) => compare(trading, gateways, options)),
  );

module.exports = {
  summary: 'Orders a second of four gateways against one',
  ledgers: ['fabric'],
  sizes: [SECONDS],
  measure,
};
