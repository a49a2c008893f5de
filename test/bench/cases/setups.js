// What the other connector, plain state calls and six peers cost, against the usual network.
const { join } = require('node:path');
const { bytesIn } = require('../harness/disk');
const { figure, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { ledgerPathRate, SECONDS } = require('../orders/loads');
const { withTrading } = require('../orders/trading');

const BLOCK_FILES = /blockfile_\d+$/;

/** The first run warms up, and is left out. */
async function rates(trading, gateway, { runs, seconds }) {
  const all = await repeat(1 + runs, () => ledgerPathRate(trading, gateway, 'spread', seconds));
  return all.slice(1);
}

async function blockBytes(trading, gateway, { runs, seconds }) {
  const peer = join(trading.market.network, 'nodes', 'peer0');
  const samples = await repeat(runs, async () => {
    const [bytes, sold] = [bytesIn(peer, BLOCK_FILES), trading.sold()];
    await ledgerPathRate(trading, gateway, 'spread', seconds / 2);
    return (bytesIn(peer, BLOCK_FILES) - bytes) / (trading.sold() - sold);
  });
  return figure("An order in a peer's blocks", 'bytes', samples);
}

/** One network at a time: peers that lag go on committing, and would slow another's run. */
async function measure(options) {
  const { bytes, usual, otherConnector } = await withTrading(
    'fabric',
    async (trading, gateway) => ({
      bytes: await blockBytes(trading, gateway, options),
      usual: await rates(trading, gateway, options),
      otherConnector: await trading.withGateway((second) => rates(trading, second, options), {
        sdk: 'fabric-network',
      }),
    }),
  );
  const onNetwork = (shape) =>
    withTrading('fabric', (trading, gateway) => rates(trading, gateway, options), shape);
  const others = {
    'fabric-network': otherConnector,
    'Bulk calls off': await onNetwork({ bulk: false }),
    'Six peers': await onNetwork({ peers: tiny(6, 2) }),
  };
  return [
    bytes,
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
