// A throw-away market on either ledger, with every process within reach.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');
const { embeddedLedgerDir } = require('../../../dist/gateway/data-folder');
const { connectNetwork } = require('../../../dist/network/fabric');
const { whyNoFabric } = require('../../support/fabric');
const { whyNoHosts } = require('../../support/hosts');
const { whyMissing } = require('../../support/programs');
const { withDisk } = require('./disk');
const { withGateways } = require('./gateway');
const { withHosts } = require('./hosts');
const { withNetwork } = require('./network');
const { withS3Stores } = require('./s3-stores');

const LEDGERS = ['embedded', 'fabric', 'hosts'];

const tokenIn = (dir) => readFileSync(join(dir, 'admin.token'), 'utf8').trim();

function whyUnavailable(ledger) {
  if (process.platform !== 'linux') return 'Only on Linux can a run see that its faults strike.';
  if (ledger === 'embedded') return undefined;
  return whyNoFabric() ?? whyMissing('minio') ?? (ledger === 'hosts' ? whyNoHosts() : undefined);
}

function withFabricMarket(withNodes, folder, { peers, gateways: count, sdk }, work) {
  return withS3Stores(folder, (stores) =>
    withNodes((network) => {
      const [primary, backup] = stores;
      const env = { HYPERPUBSUB_STORE: primary.url, HYPERPUBSUB_BACKUP_STORE: backup.url };
      const settings = Array.from({ length: count }, (_, index) => ({
        name: `gateway${index}`,
        folder,
        dataDir: join(folder, `gateway${index}`),
        args: ['--network', network.dir, '--peer', `${index % peers}`, '--sdk', sdk],
        env,
      }));
      return withGateways(settings, (gateways) =>
        work({
          network,
          gateways,
          stores,
          adminToken: tokenIn(network.dir),
          auditing: { args: ['--network', network.dir], env },
          openLedger: () => connectNetwork(network.dir, { deadlines: { heightMs: 20_000 } }),
        }),
      );
    }),
  );
}

function withEmbeddedMarket(folder, options, work) {
  return withDisk(folder, options, (disk) => {
    const dataDir = join(disk.dir, 'data');
    const store = {
      role: 'primary',
      owesWrites: () => false,
      read(key) {
        const path = join(dataDir, 'store', key);
        return existsSync(path) ? readFileSync(path) : undefined;
      },
    };
    return withGateways([{ name: 'gateway', folder, dataDir }], (gateways) =>
      work({
        disk,
        gateways,
        stores: [store],
        adminToken: tokenIn(dataDir),
        auditing: { args: ['--data', dataDir] },
        openLedger() {
          const { openEmbeddedLedger } = require('../../../dist/network/embedded');
          return openEmbeddedLedger({ dir: embeddedLedgerDir(dataDir) });
        },
      }),
    );
  });
}

function withMarket(ledger, folder, options, work) {
  if (ledger === 'embedded') return withEmbeddedMarket(folder, options, work);
  if (ledger === 'hosts') {
    return withFabricMarket(
      (use) => withHosts(folder, use),
      folder,
      { ...options, peers: 3 },
      work,
    );
  }
  return withFabricMarket((use) => withNetwork(folder, options.peers, use), folder, options, work);
}

module.exports = { LEDGERS, whyUnavailable, withMarket };
