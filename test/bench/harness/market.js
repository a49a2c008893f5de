// A throw-away market on either ledger.
const { mkdtempSync } = require('node:fs');
const { rm } = require('node:fs/promises');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { stoppingAfter } = require('../../support/cleanup');
const { startNetwork, TestNetwork, whyNoFabric } = require('../../support/fabric');
const { withChild } = require('./child');
const { tiny } = require('./tiny');

const LEDGERS = ['embedded', 'fabric'];
const ORDERERS = tiny(3, 1);

const whyUnavailable = (ledger) => (ledger === 'fabric' ? whyNoFabric() : undefined);

function withNetwork(dir, shape, work) {
  const network = new TestNetwork(dir);
  return stoppingAfter(
    () => network.down(),
    () => startNetwork({ orderers: ORDERERS, ...shape }, network).then(work),
  );
}

function withFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), 'hps-bench-'));
  return stoppingAfter(
    () => rm(folder, { recursive: true, force: true }),
    () => work(folder),
  );
}

/**
 * `market.withGateway(work)` starts a new gateway process on what earlier ones have committed.
 * `shape` holds options of `networkUp`.
 */
function withMarket(ledger, work, shape) {
  return withFolder((folder) => {
    const network = ledger === 'fabric' ? join(folder, 'network') : undefined;
    const dataDir = join(folder, 'gateway');
    const market = {
      folder,
      network,
      dataDir,
      withGateway: (use, settings) =>
        withChild('gateway', async (call) => {
          const url = await call('start', { dataDir, network, ...settings });
          return use({ url, call });
        }),
    };
    return network ? withNetwork(network, shape, () => work(market)) : work(market);
  });
}

module.exports = { LEDGERS, whyUnavailable, withFolder, withMarket };
