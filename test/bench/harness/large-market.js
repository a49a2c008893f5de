// Fills a market from the archive, in rounds. This process signs while another commits.
const assert = require('node:assert/strict');
const { readFileSync } = require('node:fs');
const { cp } = require('node:fs/promises');
const { join } = require('node:path');
const { setImmediate: nextTurn, setTimeout: sleep } = require('node:timers/promises');
const { ADMIN_TOKEN_FILE } = require('../../../dist/gateway/data-folder');
const { FEE_ACCOUNT } = require('../../../dist/protocol/account');
const { readToken } = require('../../../dist/protocol/credentials');
const { intent, orderIntent } = require('../../../dist/protocol/intents');
const { unwrap } = require('../../../dist/protocol/refusals');
const { BASIS_POINTS, offerOf } = require('../../../dist/protocol/trade');
const archive = require('./archive');
const { withChild } = require('./child');
const { signFor } = require('./stock');

const { BUSY_CUSTOMER, BUSY_SELLER, CUSTOMER_NAMES, PHOTOGRAPHER_NAMES } = archive;

const FEE_BASIS_POINTS = 1000;
const COINS_EACH = 10_000_000_000;
const ROUND = { mostAssets: 2000, mostOrders: 5000, leastCount: 8 };
const SIGNED_IN_ONE_TURN = 10;
const UNSOLD_PER_ROUND = 50;
/** Beyond this, a round would run short of pairs of a customer and a photo. */
const MOST_ORDERS_PER_ASSET = 100;

/** Enters a sale in the balances that the wallets must then show. */
function noteSale(balances, { customer, photographer, price }) {
  const fee = (price * FEE_BASIS_POINTS) / BASIS_POINTS;
  balances[customer] -= price;
  balances[photographer] += price - fee;
  balances[FEE_ACCOUNT] += fee;
}

function withFiller(dataDir, work) {
  return withChild('filler', async (call) => {
    const result = await work(call, await call('open', dataDir));
    await call('close');
    return result;
  });
}

class Filling {
  tokens = {};
  balances = { [FEE_ACCOUNT]: 0 };
  assets = 0;
  orders = 0;
  /** Before `at`, the photos before `index` were published, and the busy seller had `earned`. */
  marks = [];
  /** Photos of the busy seller's, for which the busy customer has no commercial licence. */
  unsold = [];
  elapsedMs = { publish: 0, order: 0 };
  #credentials = new Map();
  #random = archive.randomFrom(2 ** 30);
  #committing = Promise.resolve();
  #call;
  #network;
  #settings;

  constructor(dataDir) {
    this.dataDir = dataDir;
  }

  /** Resolves once the folder is closed, with all that it must then hold. */
  growTo(size) {
    return withFiller(this.dataDir, async (call, network) => {
      [this.#call, this.#network] = [call, network];
      if (this.assets === 0) await this.#openAccounts();
      await this.#trade(size);
      assert.deepEqual(await call('balances', Object.keys(this.balances)), this.balances);
      const tokens = {
        customer: this.tokens[BUSY_CUSTOMER],
        seller: this.tokens[BUSY_SELLER],
      };
      return structuredClone({ ...this, tokens });
    });
  }

  async #openAccounts() {
    for (const [role, names, coins] of [
      ['photographer', PHOTOGRAPHER_NAMES, 0],
      ['customer', CUSTOMER_NAMES, COINS_EACH],
    ]) {
      const tokens = await this.#call('register', role, names);
      names.forEach((name, at) => {
        this.tokens[name] = tokens[at];
        this.balances[name] = coins;
        this.#credentials.set(name, unwrap(readToken(tokens[at])));
      });
    }
    const adminToken = readFileSync(join(this.dataDir, ADMIN_TOKEN_FILE), 'utf8').trim();
    const admin = unwrap(readToken(adminToken));
    const intents = [
      intent('fee.set', { feeBasisPoints: FEE_BASIS_POINTS }),
      ...CUSTOMER_NAMES.map((account) =>
        intent('coins.mint', { account, amount: COINS_EACH, reference: `bank-${account}` }),
      ),
    ];
    await this.#call(
      'administer',
      intents.map((one) => this.#sign(admin, one)),
    );
    this.#settings = await this.#call('settings');
    await this.#call('storeFirstOriginal', `${this.dataDir}-original`);
  }

  /** A round's photos are bought during the next, so that their ids are known by then. */
  async #trade({ assets, orders }) {
    const from = { assets: this.assets, orders: this.orders };
    const more = { assets: assets - from.assets, orders: orders - from.orders };
    const rounds = Math.ceil(
      Math.max(ROUND.leastCount, more.assets / ROUND.mostAssets, more.orders / ROUND.mostOrders),
    );
    const due = (kind, round) => from[kind] + Math.floor((more[kind] * round) / rounds);
    let earlier;
    for (let round = 1; round <= rounds; round++) {
      const latest = await this.#publishUpTo(due('assets', round));
      if (earlier) await this.#orderUpTo(due('orders', round - 1), earlier);
      earlier = latest;
    }
    await this.#committing;
    await this.#orderUpTo(orders, earlier);
    await this.#committing;
  }

  /** The photos get their ids once they are committed. */
  async #publishUpTo(count) {
    const index = this.assets;
    const made = Array.from({ length: count - index }, (_, at) =>
      archive.publicationAt(index + at),
    );
    const photos = made.map(({ photographer, publication }) => ({
      ...publication,
      photographer,
      version: 1,
    }));
    const requests = await this.#signAll(made, ({ photographer, publication }) => [
      photographer,
      intent('asset.publish', publication),
    ]);
    const items = requests.map((request, at) => ({ ...request, found: made[at].found }));
    await this.#committing;
    // So that no earlier photo shares the mark's millisecond.
    await sleep(2);
    this.marks.push({ index, at: new Date().toISOString(), earned: this.balances[BUSY_SELLER] });
    this.#startCommit('publish', items, (ids) => {
      photos.forEach((photo, at) => (photo.id = ids[at]));
      const busy = photos.filter(({ photographer }) => photographer === BUSY_SELLER);
      for (const { id, prices } of busy.slice(0, UNSOLD_PER_ROUND)) {
        this.unsold.push({ asset: id, licence: 'commercial', price: prices.commercial });
      }
    });
    this.assets = count;
    return photos;
  }

  async #orderUpTo(count, photos) {
    const sales = new Map();
    while (sales.size < count - this.orders) {
      const customer = archive.drawCustomer(this.#random);
      // Squared, so that some photos sell often and others never.
      const photo = photos[Math.floor(this.#random() ** 2 * photos.length)];
      const isCommercial = customer !== BUSY_CUSTOMER && this.#random() < 0.2;
      const licence = isCommercial ? 'commercial' : 'editorial';
      sales.set(`${customer} ${photo.id}`, { customer, photo, licence });
    }
    const requests = await this.#signAll(sales.values(), ({ customer, photo, licence }) => {
      const price = photo.prices[licence];
      noteSale(this.balances, { customer, photographer: photo.photographer, price });
      return [
        customer,
        orderIntent({ asset: photo.id, licence, price }, offerOf(photo), this.#settings),
      ];
    });
    await this.#committing;
    this.#startCommit('order', requests);
    this.orders = count;
  }

  #sign(credential, wanted) {
    return { compact: signFor(this.#network, credential, wanted).compact };
  }

  async #signAll(items, toIntent) {
    const requests = [];
    for (const item of items) {
      const [account, wanted] = toIntent(item);
      requests.push(this.#sign(this.#credentials.get(account), wanted));
      // The requests before these are still being written to the other process.
      if (requests.length % SIGNED_IN_ONE_TURN === 0) await nextTurn();
    }
    return requests;
  }

  #startCommit(method, requests, use) {
    const startedAt = performance.now();
    this.#committing = this.#call(method, requests).then((results) => {
      this.elapsedMs[method] += performance.now() - startedAt;
      use?.(results);
    });
    // A failure is thrown where the commit is next waited for.
    this.#committing.catch(() => undefined);
  }
}

/** Makes three closed markets in `folder`: an empty one, one of a tenth of `size`, and a full one. */
async function fillMarkets(folder, { assets, orders }) {
  assert(
    orders <= assets * MOST_ORDERS_PER_ASSET,
    `--orders can be at most ${MOST_ORDERS_PER_ASSET} times --assets`,
  );
  const empty = { dataDir: join(folder, 'empty'), assets: 0 };
  const [customer] = await withFiller(empty.dataDir, (call) =>
    call('register', 'customer', [BUSY_CUSTOMER]),
  );

  const filling = new Filling(join(folder, 'full'));
  const tenth = await filling.growTo({
    assets: Math.round(assets / 10),
    orders: Math.round(orders / 10),
  });
  tenth.dataDir = join(folder, 'tenth');
  await cp(filling.dataDir, tenth.dataDir, { recursive: true });
  const full = await filling.growTo({ assets, orders });
  return { empty: { ...empty, tokens: { customer } }, tenth, full };
}

module.exports = { fillMarkets, noteSale };
