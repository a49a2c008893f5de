// What each kind of client does. A role gives the function that takes one turn.
const { createHash } = require('node:crypto');
const { rm, writeFile } = require('node:fs/promises');
const { join } = require('node:path');

const TOPICS = ['sport', 'nature'];
/** More than any wallet holds, so that the ledger has something to refuse. */
const TOO_DEAR = 900_000_000;
const FRESH_ASSETS = 6;

function photographer(actor, { folder, assets, sold, payouts }) {
  const { random } = actor;
  const own = [];
  let payoutsAsked = 0;

  async function publish() {
    const bytes = random.bytes(random.between(1000, 100_000));
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    const path = join(folder, `${actor.name}.bin`);
    await writeFile(path, bytes);
    const prices = { editorial: random.between(200, 900), commercial: TOO_DEAR, exclusive: 2000 };
    const listing = { kind: 'file', topics: [random.pick(TOPICS)], ...prices };
    const published = await actor.write('publish', { sha256 }, async (options) => {
      const { asset } = await actor.client.publish(path, listing, options);
      return { id: asset.id };
    });
    if (published) [own, assets].forEach((list) => list.push(published.id));
  }

  async function kill() {
    // The newest has orders in flight, and one that is sold has refunds to make.
    const index = random.chance(0.5) ? -1 : own.findLastIndex((id) => sold.has(id));
    const [asset] = own.splice(index, 1);
    if (!asset) return;
    await actor.write('kill', { asset }, async (options) => {
      const { id } = await actor.client.kill(asset, options.requestId, options);
      return { id };
    });
  }

  async function askForPayout() {
    // A payout carries no reference, so its amount is what tells it from the account's others.
    const amount = ++payoutsAsked + (random.chance(0.2) ? TOO_DEAR : 0);
    const payout = await actor.write('payout', { amount }, async (options) => {
      const { id } = await actor.client.payouts.request(amount, options);
      return { id };
    });
    if (payout) payouts.push(payout.id);
  }

  return () => random.pick([publish, publish, publish, publish, kill, askForPayout])();
}

function customer(actor, { folder, assets, sold }) {
  const { random } = actor;

  async function download(asset) {
    const path = join(folder, `${actor.name}.download`);
    await actor.read('download', { asset: asset.id }, () =>
      actor.client.download(asset, path, { overwrite: true }),
    );
    await rm(path, { force: true });
  }

  // Among the latest few, so that orders race each other and the kills.
  return async () => {
    const asset = random.pick(assets.slice(-FRESH_ASSETS));
    if (!asset) return;
    let shown;
    await actor.read('look', { asset }, async () => {
      shown = await actor.client.offers(asset);
    });
    if (shown?.asset.status !== 'available') return;
    const licence = random.pick([...Array(6).fill('editorial'), 'commercial', 'exclusive']);
    const { price } = shown.offers.find((offer) => offer.licence === licence);
    const bought = await actor.write('order', { asset, licence, price }, async (options) => {
      const order = { ...options, reference: options.requestId };
      const { created, receipt } = await actor.client.buy(shown, licence, order);
      return { id: receipt.id, created };
    });
    if (bought) sold.add(asset);
    if (bought?.created && random.chance(0.5)) await download(shown.asset);
  };
}

function admin(actor, { customers, payouts }) {
  const { random } = actor;

  async function mint() {
    const input = { account: random.pick(customers), amount: random.between(1000, 5000) };
    await actor.write('mint', input, async (options) => {
      const { mint } = await actor.client.mint({ ...input, reference: options.requestId }, options);
      return { id: mint.id };
    });
  }

  async function settle() {
    const payout = payouts.shift();
    const status = random.pick(['paid', 'paid', 'rejected']);
    await actor.write('settle', { payout, status }, async (options) => {
      const settlement = { ...options, reference: options.requestId };
      const step = status === 'paid' ? 'pay' : 'reject';
      const { id } = await actor.client.admin[step](payout, settlement);
      return { id };
    });
  }

  return () => (payouts.length > 0 && random.chance(0.5) ? settle() : mint());
}

module.exports = { ROLES: { photographer, customer, admin }, TOPICS };
