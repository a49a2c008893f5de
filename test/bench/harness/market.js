// A throw-away market on either ledger.
const { mkdtempSync } = require('node:fs');
const { rm } = require('node:fs/promises');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { findPrograms, networkDown, networkUp } = require('../../../dist/network/fabric');
const { withChild } = require('./child');
const { stoppingAfter } = require('./running');

const LEDGERS = ['embedded', 'fabric'];
const FABRIC_SHAPE = { orderers: 3, peers: 1 };

function whyUnavailable(ledger) {
  try {
    if (ledger === 'fabric') findPrograms();
    return undefined;
  } catch (error) {
    return error.message;
  }
}

function withNetwork(dir, shape, work) {
  const abort = new AbortController();
  const starting = networkUp({ dir, ...FABRIC_SHAPE, ...shape, signal: abort.signal });
  async function stop() {
    abort.abort();
    // A start that fails has stopped its own processes.
    await starting.then(
      () => networkDown(dir),
      () => undefined,
    );
  }
  return stoppingAfter(stop, () => starting.then(work));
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
