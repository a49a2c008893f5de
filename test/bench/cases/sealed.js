// From a publisher's call to a follower's saved file, and subscribing, sealed and in the open.
const assert = require('node:assert/strict');
const { randomBytes, randomUUID } = require('node:crypto');
const { readFile, writeFile } = require('node:fs/promises');
const { join } = require('node:path');
const { Client } = require('../../../dist/client');
const { replaceRecord } = require('../../../dist/client/records');
const { selectorOf } = require('../../../dist/confidential/sealed/wraps');
const audience = require('../harness/audience');
const { figure, median, repeat } = require('../harness/figures');
const { LEDGERS, withMarket } = require('../harness/market');
const { tiny } = require('../harness/tiny');

const { timed, POPULARITIES } = audience;
const FILE_BYTES = 100_000;
const TURNS_PER_RUN = tiny(3, 1);
const FOLLOWERS_FILTER = `topic = sport AND (${POPULARITIES.map((one) => one.caption).join(' OR ')})`;

async function clientFor({ url, call }, role) {
  const [token] = await call('register', role, [`a${randomUUID().slice(0, 8)}`]);
  return new Client({ gateways: [url], token });
}

// A way is `{ publish(path, listing), received(), subscribe() }`. `received` gives the next file's bytes.

async function openWay(scene, count, signal) {
  const [pia, cal] = [await clientFor(scene, 'photographer'), await clientFor(scene, 'customer')];
  await scene.call('gatherOpen', audience.filtersOf(count));
  const { cursor: after } = await cal.feedPage({ after: 'latest' });
  const following = cal.follow({ filter: FOLLOWERS_FILTER, after }, { signal });
  const entries = following[Symbol.asyncIterator]();
  return {
    publish: (path, listing) => pia.publish(path, { ...listing, editorial: 50 }),
    async received() {
      // The follower would have to buy first. A photographer's own download spares it that.
      const path = join(scene.folder, randomUUID());
      await pia.download((await entries.next()).value.asset, path);
      return readFile(path);
    },
    async subscribe() {
      const agency = await clientFor(scene, 'customer');
      return timed(() => agency.subscriptions.create('desk', { filter: FOLLOWERS_FILTER }));
    },
  };
}

async function sealedWay(scene, count, signal, mode) {
  const sealedFor = async (role) => {
    const client = await clientFor(scene, role);
    const home = join(scene.folder, client.name);
    return { name: client.name, home, sealed: await client.sealed(home) };
  };
  const pia = await sealedFor('photographer');
  const feed = await pia.sealed.open('scoops', { mode });
  const roster = audience.savedRoster(count);
  await replaceRecord(join(pia.home, 'feeds', feed.id, 'roster.json'), { roster });
  await scene.call(
    'gatherSealed',
    feed.id,
    roster.stretches.map((keys) => selectorOf(mode, keys)),
  );

  async function subscribe(filter = `word${randomBytes(4).toString('hex')}`) {
    const agency = await sealedFor('customer');
    await agency.sealed.keys.fingerprint();
    return timed(async () => {
      const membership = await agency.sealed.join(feed.title, { filter });
      assert.equal((await feed.members.grant(agency.name)).status, 'granted');
      return membership;
    });
  }
  const { value: membership } = await subscribe(FOLLOWERS_FILTER);
  const events = membership.read(join(scene.folder, 'saved'), { follow: true, signal });
  assert.equal((await events.next()).value.outcome, 'granted');
  return {
    publish: (path, listing) => feed.publish(path, listing),
    received: async () => readFile((await events.next()).value.path),
    subscribe,
  };
}

/** It lasts until the follower has the file and the whole crowd has its entry. */
async function deliver(scene, way, count, popularity) {
  const [path, content] = [join(scene.folder, 'photo.bin'), randomBytes(FILE_BYTES)];
  await writeFile(path, content);
  const due = audience.matchesAmong(count, popularity);
  const { ms, value } = await timed(() =>
    Promise.all([
      way.received(),
      scene.call('delivered', due),
      way.publish(path, audience.listingFor(popularity)),
    ]),
  );
  assert.ok(value[0].equals(content), 'The follower has other bytes');
  assert.equal(value[1], due);
  return ms;
}

async function measureWay(scene, name, count, runs) {
  const stopping = new AbortController();
  try {
    const way = await (name === 'open' ? openWay : sealedWay)(scene, count, stopping.signal, name);
    const sample = (work) => repeat(runs, async () => median(await repeat(TURNS_PER_RUN, work)));
    await deliver(scene, way, count, POPULARITIES[0]);
    const figures = [];
    for (const popularity of POPULARITIES) {
      const samples = await sample(() => deliver(scene, way, count, popularity));
      figures.push(figure(`${count}, ${name}: delivery at ${popularity.name}`, 'ms', samples));
    }
    return [
      ...figures,
      figure('  subscribing', 'ms', await sample(async () => (await way.subscribe()).ms)),
    ];
  } finally {
    stopping.abort();
    await scene.call('disperse');
  }
}

async function measureOn(scene, { runs, subscriptions }) {
  const figures = [];
  for (const count of audience.sizesUpTo(subscriptions)) {
    for (const name of ['open', 'rv', 'srv'])
      figures.push(...(await measureWay(scene, name, count, runs)));
  }
  return figures;
}

module.exports = {
  summary: 'Delivery and subscribing in sealed feeds, beside the open market',
  ledgers: LEDGERS,
  sizes: [audience.MOST],
  measure: (options) =>
    withMarket(options.ledger, ({ folder, withGateway }) =>
      withGateway((gateway) => measureOn({ folder, ...gateway }, options), { rates: null }),
    ),
};
