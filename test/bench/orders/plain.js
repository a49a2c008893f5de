// Deploys the plain design beside the market, on the `trades` channel of a network with one peer.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const {
  connectFabric,
  networkConnection,
  packageChaincode,
} = require('../../../dist/network/fabric');
const { connectionJson } = require('../../../dist/network/fabric/chaincode/package');
const { nodeMaterial } = require('../../../dist/network/fabric/launcher/certificates');
const { ROOMY_NURSERY } = require('../../../dist/network/fabric/launcher/chaincode-process');
const { setBatchTimeout } = require('../../../dist/network/fabric/launcher/config-edits');
const { updateChannel } = require('../../../dist/network/fabric/launcher/config-update');
const { BATCH_TIMEOUT } = require('../../../dist/network/fabric/launcher/genesis');
const { Launch } = require('../../../dist/network/fabric/launcher/launch');
const { Lifecycle } = require('../../../dist/network/fabric/launcher/lifecycle');
const { chaincodeProcess } = require('../../../dist/network/fabric/launcher/plan');
const {
  loopback,
  NetworkFolder,
  writePrivate,
} = require('../../../dist/network/fabric/network-folder');
const { fewAttempts, retry } = require('../../../dist/support/retry');
const { stoppingAfter } = require('../../support/cleanup');
const { freePort } = require('../../support/process');
const { withChild } = require('../harness/child');
const { drive } = require('./drive');
const { PRICE, START_COINS, signOrders } = require('./shop');

const NAME = 'plain';
/** A design that does no batching of its own may do better if the orderers wait for more. */
const SLOWER_TIMER = '20ms';
const TIMERS = [BATCH_TIMEOUT, SLOWER_TIMER];
/** Of one write, beside conflicts. A slow commit counts as one. */
const MOST_FAILURES = 10;

/** Resolves to the channels' names, with the plain design in the place of `trades`. */
async function deploy(dir, marketId, startChaincode) {
  const folder = new NetworkFolder(dir);
  const plan = folder.readPlan();
  const [peer] = plan.peers;
  const address = loopback(await freePort());

  const own = nodeMaterial(folder, 'peers', peer.name);
  const [rootCert, cert, key] = [own.tlsCa, own.tlsCert, own.tlsKey].map((file) =>
    readFileSync(file, 'utf8'),
  );
  const connection = { address, rootCert, client: { cert, key } };
  writePrivate(folder.nodePath(peer.name, `connections/${NAME}.json`), connectionJson(connection));
  const { packageId, bytes } = await packageChaincode(NAME, connection, NAME);

  const tls = nodeMaterial(folder, 'peers', chaincodeProcess(peer));
  const market = { network: marketId, names: plan.names };
  await startChaincode({ packageId, address, tls, market });

  const names = { ...plan.names, trades: { ...plan.names.trades, chaincode: NAME } };
  const release = { codeHash: NAME, packages: { trades: { packageId, bytes } } };
  await new Launch(folder, { ...plan, names }).during(async (launch) => {
    const lifecycle = new Lifecycle(launch, release, 'trades');
    await lifecycle.install(peer);
    await lifecycle.approve();
    await lifecycle.commit();
  });
  return names;
}

function setTimer(dir, timer) {
  const folder = new NetworkFolder(dir);
  return new Launch(folder, folder.readPlan()).during((launch) =>
    updateChannel(launch, 'trades', (root) => setBatchTimeout(root, timer)),
  );
}

function plainMarket(ledger, shop, dir) {
  const total = async (names) =>
    Number(await ledger.evaluate('trades', 'Total', [JSON.stringify(names)]));
  let sold = 0;

  async function order({ compact }, isOver) {
    // An order whose fate is unknown must be settled, or the books could not be checked.
    for (let failures = 0; failures > 0 || !isOver();) {
      try {
        await ledger.submit('trades', 'Order', [compact]);
        sold += 1;
        return true;
      } catch (error) {
        if (error.failure !== 'conflict' && ++failures > MOST_FAILURES) throw error;
      }
    }
    return false;
  }

  return {
    sell: (orders, pace) => drive(signOrders(shop, orders), pace, order),
    /** Does `work` while the orderers cut blocks after that time. */
    async under(timer, work) {
      await setTimer(dir, timer);
      return work().finally(() => setTimer(dir, BATCH_TIMEOUT));
    },
    put: (key, value) =>
      retry(() => ledger.submit('trades', 'Put', [key, value]), fewAttempts(MOST_FAILURES, 0)),
    get: (key) => ledger.evaluate('trades', 'Get', [key]),
    async assertBooks() {
      assert.equal(await total(shop.sellers), sold * PRICE, "The plain design's sellers");
      const left = shop.customers.length * START_COINS - sold * PRICE;
      assert.equal(await total(shop.customers), left, "The plain design's customers");
    },
  };
}

/** It is reached through the market's own connector, which signs faster than the SDK alone. */
function withPlainDesign({ network: dir }, shop, work) {
  const withChaincode = async (call) => {
    const names = await deploy(dir, shop.network, (settings) => call('start', settings));
    const ledger = await connectFabric({ ...networkConnection(dir, 'gateway'), names });
    return stoppingAfter(
      () => ledger.close(),
      async () => {
        await ledger.submit('trades', 'Fund', [JSON.stringify(shop.customers), `${START_COINS}`]);
        const plain = plainMarket(ledger, shop, dir);
        const result = await work(plain);
        await plain.assertBooks();
        return result;
      },
    );
  };
  return withChild('plain-chaincode', withChaincode, [ROOMY_NURSERY]);
}

module.exports = { SLOWER_TIMER, TIMERS, withPlainDesign };
