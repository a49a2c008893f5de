// Fills a market with signed requests, without the passwords and files that would take all the time.
const { createHash, randomUUID } = require('node:crypto');
const pLimit = require('p-limit');
const { NO_TEXT } = require('../../../dist/protocol/asset');
const { formatToken, readToken } = require('../../../dist/protocol/credentials');
const { intent } = require('../../../dist/protocol/intents');
const { LIMITS } = require('../../../dist/protocol/limits');
const { unwrap } = require('../../../dist/protocol/refusals');
const { newRequestId, signRequest } = require('../../../dist/protocol/request');
const { generateKey } = require('../../../dist/protocol/signing');

/** Enough to fill each batch, and too few for any to wait out its deadline. */
const IN_FLIGHT = 400;

const CAPTION =
  'Players and supporters gather on the pitch after the second half of the evening match at the ' +
  'municipal stadium, where heavy rain had delayed the start by more than an hour on Saturday.';

function inTurn(items, work) {
  const limit = pLimit(IN_FLIGHT);
  return Promise.all(items.map((item) => limit(work, item)));
}

function signFor(network, { account, key }, wanted) {
  const expiresAt = new Date(Date.now() + LIMITS.requestLifetimeMs).toISOString();
  return signRequest({ network, account, id: newRequestId(), expiresAt, ...wanted }, key);
}

async function commit({ network, committer }, credential, action, input) {
  return unwrap(await committer.request(signFor(network, credential, intent(action, input))));
}

/** Resolves to a token for each name. */
function register(services, role, names) {
  return inTurn(names, async (account) => {
    const credential = { account, key: generateKey() };
    const input = { role, publicKey: credential.key.publicKey, label: 'bench', login: false };
    await commit(services, credential, 'account.register', input);
    return formatToken(credential);
  });
}

function publication(fields) {
  return {
    kind: 'photo',
    sha256: createHash('sha256').update(randomUUID()).digest('hex'),
    bytes: 8_800_000,
    format: 'jpeg',
    width: 6000,
    height: 4000,
    fileName: 'DSC_0001.jpg',
    ...NO_TEXT,
    title: 'After the match',
    caption: CAPTION,
    keywords: ['football', 'stadium', 'rain', 'supporters'],
    creator: 'Pia Roth',
    copyright: '© Pia Roth',
    takenAt: '2027-01-31T18:00:00+01:00',
    topics: ['sport'],
    prices: { editorial: 50, commercial: 200, exclusive: 2000 },
    embargo: null,
    cover: null,
    ...fields,
  };
}

/** Publishes a photo for each set of fields, in their order, and resolves to the assets' ids. */
function publish(services, token, photos) {
  const credential = unwrap(readToken(token));
  return inTurn(photos, async (fields) => {
    const { asset } = await commit(services, credential, 'asset.publish', publication(fields));
    return asset;
  });
}

/** Resolves once the coins are in each account's wallet. */
async function mint(services, adminToken, accounts, amount) {
  const admin = unwrap(readToken(adminToken));
  await inTurn(accounts, (account) =>
    commit(services, admin, 'coins.mint', { account, amount, reference: randomUUID() }),
  );
  await services.mintRelay.recover();
}

module.exports = { inTurn, mint, publish, register, signFor };
