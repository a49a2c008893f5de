// Orders over HTTP for one seller's photos: many in flight against one at a time.
const { figure, ratio, repeat } = require('../harness/figures');
const { LEDGERS } = require('../harness/market');
const { HTTP, httpRate, SECONDS, settle } = require('../orders/loads');
const { withTrading } = require('../orders/trading');

/** The gateway's request path is still being compiled after the first thousands of orders. */
const WARM_UPS = 2;

const measure = ({ ledger, runs, seconds }) =>
  withTrading(ledger, async (trading, gateway) => {
    const rate = (inFlight) => httpRate(trading, gateway, inFlight, seconds);
    await repeat(WARM_UPS, () => rate(HTTP.inFlight));
    const pairs = await repeat(runs, async () => ({
      many: await rate(HTTP.inFlight),
      one: await settle().then(() => rate(1)),
    }));
    const [many, one] = ['many', 'one'].map((side) => pairs.map((pair) => pair[side]));
    const target = ledger === 'fabric' ? { least: 25 } : undefined;
    return [
      figure(`${HTTP.customers} customers, ${HTTP.inFlight} in flight`, 'a second', many),
      figure('  one at a time', 'a second', one),
      ratio('  over HTTP against one at a time', many, one, target),
    ];
  });

module.exports = {
  summary: 'Orders a second over HTTP against one at a time',
  ledgers: LEDGERS,
  sizes: [SECONDS],
  measure,
};
