// A gateway, put together as `startGateway` does it, around a ledger that is watched.
const { join } = require('node:path');
const { createApp } = require('../../dist/gateway/app');
const { assemble } = require('../../dist/gateway/assemble');
const { listen } = require('../../dist/gateway/http/listener');
const { createLogger } = require('../../dist/gateway/http/logging');
const { RATES } = require('../../dist/gateway/http/rate-limits');
const { openLedger } = require('../../dist/gateway/open-ledger');
const { openStores } = require('../../dist/gateway/store');
const { answerCalls } = require('../harness/child');
const { memoryAfterCollection } = require('../harness/gauges');
const stock = require('../harness/stock');
const { watchLedger } = require('../harness/watched-ledger');

let services;
let seen;

async function start({ dataDir, network, rates = RATES }) {
  const log = createLogger('warn');
  const listener = await listen('127.0.0.1', 0);
  const watched = watchLedger((await openLedger({ dataDir, network })).ledger);
  const store = await openStores({ primary: join(dataDir, 'store'), log });
  const settings = { dataDir, registration: 'open', rates, log };
  services = await assemble({ ledger: watched.ledger, store, ...settings });
  seen = watched.seen;
  listener.serve(createApp(services, log));
  return listener.url;
}

answerCalls({
  start,
  register: (role, names) => stock.register(services, role, names),
  publish: (token, photos) => stock.publish(services, token, photos),
  // Loaded late, so that it adds nothing to the memory that other cases measure.
  storeThumbnails: (photographer, count) =>
    require('../harness/thumbnails').storeThumbnails(services.store, photographer, count),
  finishIndexing: () => services.catalogue.update(),
  seen: () => seen,
  memory: memoryAfterCollection,
});
