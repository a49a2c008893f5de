// A gateway without HTTP, which commits requests that were signed elsewhere.
const assert = require('node:assert/strict');
const { writeFile } = require('node:fs/promises');
const { join } = require('node:path');
const pLimit = require('p-limit');
const { assemble } = require('../../../dist/gateway/assemble');
const { createLogger } = require('../../../dist/gateway/http/logging');
const { openLedger } = require('../../../dist/gateway/open-ledger');
const { replyTo } = require('../../../dist/gateway/requests/perform');
const { openStores } = require('../../../dist/store');
const { unwrap } = require('../../../dist/protocol/refusals');
const { readRequest } = require('../../../dist/protocol/request');
const { originalAt, publicationAt } = require('../harness/archive');
const stock = require('../harness/stock');
const { answerCalls } = require('./answer');

/** Enough to fill a batch in every lane, and too few for any to wait out its deadline. */
const IN_FLIGHT = 1600;

let ledger;
let services;

async function open(dataDir) {
  const log = createLogger('warn');
  ({ ledger } = await openLedger({ dataDir }));
  const store = await openStores({ primary: join(dataDir, 'store'), log });
  const settings = { dataDir, ledgerKind: 'embedded', registration: 'open', rates: null, log };
  services = await assemble({ ledger, store, ...settings });
  return services.network;
}

function commitAll(requests, use) {
  const limit = pLimit(IN_FLIGHT);
  const commit = async ({ compact, found }) => {
    const request = { ...unwrap(readRequest(compact, services.network)), found };
    const result = unwrap(await services.committer.request(request));
    assert.notEqual(result.created, false, `${request.action} had been done before`);
    return use(result, request);
  };
  return Promise.all(requests.map((request) => limit(commit, request)));
}

/** `serve` refuses a store that has none of the first originals. */
async function storeFirstOriginal(path) {
  const { sha256, bytes } = publicationAt(0).publication;
  await writeFile(path, originalAt(0));
  await services.store.putBlob({ path, sha256, bytes });
}

async function balances(accounts) {
  const found = {};
  for (const account of accounts) {
    found[account] = (await services.reader.query('trades', 'Wallet', { account })).balance;
  }
  return found;
}

async function close() {
  await services.catalogue.update();
  await services.close();
  await services.store.close();
  await ledger.close();
}

answerCalls({
  open,
  storeFirstOriginal,
  register: (role, names) => stock.register(services, role, names),
  async administer(requests) {
    await commitAll(requests, () => undefined);
    await services.mintRelay.recover();
  },
  settings: () => services.reader.query('admin', 'Settings', {}),
  publish: (requests) => commitAll(requests, ({ asset }) => asset),
  async order(requests) {
    await commitAll(requests, (result, request) =>
      replyTo(services, request, result).then(Boolean),
    );
  },
  balances,
  close,
});
