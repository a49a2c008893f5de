// A throw-away market on either ledger.
const { mkdtempSync } = require('node:fs');
const { rm } = require('node:fs/promises');
const { tmpdir } = require('node:os');
const { join } = require('node:path');
const { findPrograms, networkDown, networkUp } = require('../../dist/network/fabric');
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

function withNetwork(dir, work) {
  const abort = new AbortController();
  const starting = networkUp({ dir, ...FABRIC_SHAPE, signal: abort.signal });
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

/** `market.withGateway(work)` starts a new gateway process on what earlier ones have committed. */
function withMarket(ledger, work) {
  const folder = mkdtempSync(join(tmpdir(), 'hps-bench-'));
  const network = ledger === 'fabric' ? join(folder, 'network') : undefined;
  const market = {
    withGateway: (use, settings) =>
      withChild('gateway', async (call) => {
        const url = await call('start', { dataDir: join(folder, 'gateway'), network, ...settings });
        return use({ url, call });
      }),
  };
  return stoppingAfter(
    () => rm(folder, { recursive: true, force: true }),
    () => (network ? withNetwork(network, () => work(market)) : work(market)),
  );
}

module.exports = { LEDGERS, whyUnavailable, withMarket };
