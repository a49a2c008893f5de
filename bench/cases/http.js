// Orders over HTTP for one seller's photos: many in flight against one at a time.
const { figure, ratio, repeat } = require('../harness/figures');
const { LEDGERS } = require('../harness/market');
const { HTTP, httpRate, SECONDS } = require('../orders/loads');
const { withTrading } = require('../orders/trading');

const measure = ({ ledger, runs, seconds }) =>
  withTrading(ledger, async (trading, gateway) => {
    const [, ...pairs] = await repeat(1 + runs, async () => ({
      many: await httpRate(trading, gateway, HTTP.inFlight, seconds),
      one: await httpRate(trading, gateway, 1, seconds),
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
