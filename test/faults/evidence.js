// What the market holds at the end, read from the ledger and the stores with no gateway between.
const { createHash } = require('node:crypto');
const { blobKey } = require('../../dist/store/names');
const { MarketReader } = require('../../dist/network/market');
const { FEE_ACCOUNT } = require('../../dist/protocol/account');
const { CHANNELS } = require('../../dist/protocol/channels');
const { summaryOf } = require('./workload/reader');

async function readLedger(ledger, accounts) {
  const reader = new MarketReader(ledger);
  await Promise.all(CHANNELS.map((channel) => reader.catchUp(channel)));

  async function all(channel, name, input = {}) {
    const items = [];
    for (let page = { more: true }; page.more; items.push(...page.items)) {
      page = await reader.query(channel, name, { ...input, after: page.cursor, limit: 200 });
    }
    return items;
  }

  const receipts = [];
  const wallets = [];
  for (const account of [...accounts, FEE_ACCOUNT]) {
    const { balance, onHold, owes } = await reader.query('trades', 'Wallet', { account });
    wallets.push({ account, balance, onHold, owes });
    const own = await all('trades', 'Licences', { customer: account });
    for (const { id, asset, licence, customer, photographer, price, fee, ...rest } of own) {
      const { reference, status } = rest;
      receipts.push({ id, asset, licence, customer, photographer, price, fee, reference, status });
    }
  }
  return {
    feed: (await all('photos', 'Feed')).map(summaryOf),
    mints: await all('admin', 'Mints'),
    payouts: await all('trades', 'Payouts'),
    receipts,
    wallets,
  };
}

/** For each store, the hash of what it keeps under each published hash, or `null`. */
async function readCopies(stores, feed) {
  const copies = {};
  for (const store of stores) {
    copies[store.role] = {};
    for (const sha256 of new Set(feed.map((entry) => entry.sha256))) {
      const bytes = await store.read(blobKey(sha256));
      copies[store.role][sha256] = bytes ? createHash('sha256').update(bytes).digest('hex') : null;
    }
  }
  return copies;
}

/** The embedded ledger can be opened only once its gateway has gone. */
async function gatherEvidence(market, accounts) {
  const ledger = await market.openLedger();
  try {
    const held = await readLedger(ledger, accounts);
    return { ...held, copies: await readCopies(market.stores, held.feed) };
  } finally {
    await ledger.close();
  }
}

module.exports = { gatherEvidence };
