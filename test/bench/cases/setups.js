// What the other connector, plain state calls and six peers cost, against the usual network.
const { figure, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { crowdRate, SECONDS } = require('../orders/loads');
const { withTrading } = require('../orders/trading');

/** The first run warms up, and is left out. */
async function rates(trading, gateway, { runs, seconds }) {
  const all = await repeat(1 + runs, () =>
    crowdRate(trading, gateway, { sellers: 'spread', way: 'self-signed', seconds }),
  );
  return all.slice(1);
}

/** One network at a time: peers that lag go on committing, and would slow another's run. */
async function measure(options) {
  const { usual, otherConnector } = await withTrading('fabric', async (trading, gateway) => ({
    usual: await rates(trading, gateway, options),
    otherConnector: await trading.withGateway((second) => rates(trading, second, options), {
      sdk: 'fabric-network',
    }),
  }));
  const onNetwork = (shape) =>
    withTrading('fabric', (trading, gateway) => rates(trading, gateway, options), shape);
  const others = {
    'fabric-network': otherConnector,
    'Bulk calls off': await onNetwork({ bulk: false }),
    'Six peers': await onNetwork({ peers: tiny(6, 2) }),
  };
  return [
    figure('One peer, bulk calls and fabric-gateway', 'a second', usual),
    ...Object.entries(others).flatMap(([name, samples]) => [
      figure(name, 'a second', samples),
      ratio('  against the usual', samples, usual),
    ]),
  ];
}

module.exports = {
  summary: 'Orders a second with the other connector, without bulk calls, and on six peers',
  ledgers: ['fabric'],
  sizes: [SECONDS],
  measure,
};
