// A gateway, put together as `startGateway` does it, around a ledger that is watched.
const { join } = require('node:path');
const pino = require('pino');
const { createApp } = require('../../../dist/gateway/app');
const { metered } = require('../../../dist/gateway/commit/metered-committer');
const { assemble } = require('../../../dist/gateway/assemble');
const { listen } = require('../../../dist/gateway/http/listener');
const { createLogger } = require('../../../dist/gateway/http/logging');
const { RATES } = require('../../../dist/gateway/http/rate-limits');
const { openLedger } = require('../../../dist/gateway/open-ledger');
const { openStores } = require('../../../dist/store');
const { crowdCalls } = require('../harness/crowd');
const { memoryAfterCollection } = require('../harness/gauges');
const stock = require('../harness/stock');
const { watchLedger } = require('../harness/watched-ledger');
const { ledgerPathCalls } = require('../orders/ledger-path');
const { answerCalls } = require('./answer');

const gateway = {};

/** `serve` writes a line for each request, which here would bury the results. */
const logToFile = (file) => pino({ base: null }, pino.destination(file));

async function start({ dataDir, network, sdk, rates = RATES, logsRequests = false }) {
  const log = createLogger('warn');
  const listener = await listen('127.0.0.1', 0);
  const { ledger, adminTokenFile } = await openLedger({ dataDir, network, sdk });
  const watched = watchLedger(ledger);
  const store = await openStores({ primary: join(dataDir, 'store'), log });
  const settings = { dataDir, registration: 'open', rates, log };
  const services = await assemble({ ledger: watched.ledger, store, ...settings });
  Object.assign(gateway, { services, seen: watched.seen, adminTokenFile });
  listener.serve(createApp(metered(services), logsRequests ? logToFile(`${dataDir}.log`) : log));
  return listener.url;
}

answerCalls({
  start,
  register: (role, names) => stock.register(gateway.services, role, names),
  publish: (token, photos) => stock.publish(gateway.services, token, photos),
  // Loaded late, so that it adds nothing to the memory that other cases measure.
  storeThumbnails: (photographer, count) =>
    require('../harness/thumbnails').storeThumbnails(gateway.services.store, photographer, count),
  finishIndexing: () => gateway.services.catalogue.update(),
  seen: () => gateway.seen,
  memory: memoryAfterCollection,
  ...ledgerPathCalls(gateway),
  ...crowdCalls(gateway),
});
