// What the other connector, plain state calls and six peers cost, against the usual network.
const { join } = require('node:path');
const { bytesIn } = require('../harness/disk');
const { figure, ratio, repeat } = require('../harness/figures');
const { ledgerPathRate, SECONDS } = require('../orders/loads');
const { withTrading } = require('../orders/trading');

const BLOCK_FILES = /blockfile_\d+$/;

/** The setups take turns, so that each run of one has a run of the usual one beside it. */
async function compare(usual, other, { runs, seconds }) {
  const rate = ({ trading, gateway }) => ledgerPathRate(trading, gateway, 'spread', seconds);
  const [, ...pairs] = await repeat(1 + runs, async () => ({
    usual: await rate(usual),
    other: await rate(other),
  }));
  const [usuals, others] = ['usual', 'other'].map((side) => pairs.map((pair) => pair[side]));
  return [
    figure(other.name, 'a second', others),
    ratio('  against one peer, bulk calls and fabric-gateway', others, usuals),
  ];
}

async function blockBytes({ trading, gateway }, { runs, seconds }) {
  const peer = join(trading.market.network, 'nodes', 'peer0');
  const samples = await repeat(runs, async () => {
    const [bytes, sold] = [bytesIn(peer, BLOCK_FILES), trading.sold()];
    await ledgerPathRate(trading, gateway, 'spread', seconds / 2);
    return (bytesIn(peer, BLOCK_FILES) - bytes) / (trading.sold() - sold);
  });
  return figure("An order in a peer's blocks", 'bytes', samples);
}

const measure = (options) =>
  withTrading('fabric', async (trading, gateway) => {
    const usual = { trading, gateway };
    const onNetwork = (name, shape) =>
      withTrading(
        'fabric',
        (its, itsGateway) => compare(usual, { name, trading: its, gateway: itsGateway }, options),
        shape,
      );
    return [
      await blockBytes(usual, options),
      ...(await trading.withGateway(
        (second) => compare(usual, { name: 'fabric-network', trading, gateway: second }, options),
        { sdk: 'fabric-network' },
      )),
      ...(await onNetwork('Bulk calls off', { bulk: false })),
      ...(await onNetwork('Six peers', { peers: 6 })),
    ];
  });

module.exports = {
  summary: 'Orders a second with the other connector, without bulk calls, and on six peers',
  ledgers: ['fabric'],
  sizes: [SECONDS],
  measure,
};
