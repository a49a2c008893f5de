// Many live subscribers on one topic and one gateway, beside a bare server with as many.
const assert = require('node:assert/strict');
const { setTimeout: sleep } = require('node:timers/promises');
const { withChild } = require('../harness/child');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { LEDGERS, withMarket } = require('../harness/market');
const { tiny } = require('../harness/tiny');

const FEED = '/v1/feed?topic=sport&after=latest';
const DELAY = { most: 1000 };
const MEMORY = { most: 50 };

const ENTRIES_PER_CROWD = tiny(9, 1);
/** Lets the queries that an entry causes finish, so that they are counted with it. */
const PAUSE_MS = 100;
/** V8 gives back the room that a burst of connections took only some time afterwards. */
const QUIET_MS = tiny(30_000, 100);

/**
 * Grows the crowd to each size, and at each takes a few entries and the memory.
 * `server.sendEntry(delivered)` makes one entry and resolves to what was measured of it.
 */
function growCrowd(server, tokens, sizes) {
  return withChild('subscribers', async (call) => {
    const sendEntry = () => server.sendEntry((cursor) => call('delivered', cursor));
    const crowds = await repeat(sizes.length, async (step) => {
      const joining = tokens.slice(sizes[step - 1] ?? 0, sizes[step]);
      const startedAt = performance.now();
      await call('add', server.url + FEED, joining);
      const joinedPerSecond = (1000 * joining.length) / (performance.now() - startedAt);
      const entries = await repeat(ENTRIES_PER_CROWD, sendEntry);
      return { joinedPerSecond, entries, memory: await server.call('memory') };
    });
    Object.assign(crowds.at(-1), await server.rest?.());
    // Shows that the memory was taken with everyone still there.
    await sendEntry();
    return crowds;
  });
}

function onGateway(market, { seller, tokens, sizes, feed }) {
  return market.withGateway(({ url, call }) => {
    async function sendEntry(delivered) {
      const before = await call('seen');
      const [id] = await call('publish', seller, [{}]);
      const { entry, lastAtMs } = await delivered(feed.length + 1);
      assert.equal(entry.asset.id, id, 'The subscribers got another asset');
      feed.push(entry);
      await sleep(PAUSE_MS);
      const { queries, sentAtMs, committedAtMs } = await call('seen');
      return {
        delayMs: lastAtMs - committedAtMs,
        sinceSentMs: lastAtMs - sentAtMs,
        queries: queries - before.queries,
      };
    }
    async function rest() {
      const before = await call('seen');
      await sleep(QUIET_MS);
      const queries = (await call('seen')).queries - before.queries;
      return { quietQueriesPerSecond: (1000 * queries) / QUIET_MS, quiet: await call('memory') };
    }
    return growCrowd({ url, call, sendEntry, rest }, tokens, sizes);
  });
}

function onBareServer({ tokens, sizes, feed }) {
  return withChild('bare-server', async (call) => {
    let cursor = 0;
    async function sendEntry(delivered) {
      const startedAtMs = await call('send', { ...feed.at(-1), cursor: ++cursor });
      const { lastAtMs } = await delivered(cursor);
      await sleep(PAUSE_MS);
      return { delayMs: lastAtMs - startedAtMs };
    }
    return growCrowd({ url: await call('start'), call, sendEntry }, tokens, sizes);
  });
}

function figuresOf(runs, sizes) {
  const [gateway, bare] = [runs.map((run) => run.gateway), runs.map((run) => run.bare)];
  const most = sizes.at(-1);
  const values = (crowd, key) => crowd.entries.map((entry) => entry[key]);
  const typical = (side, key, step = -1) => side.map((run) => median(values(run.at(step), key)));
  const kilobytesEach = (side, key, when = 'memory') =>
    side.map((run) => (run.at(-1)[when][key] - run[0].memory[key]) / (most - sizes[0]) / 1000);

  const ofLargest = (key) => gateway.map((run) => run.at(-1)[key]);

  const [delay, bareDelay] = [typical(gateway, 'delayMs'), typical(bare, 'delayMs')];
  const slowest = gateway.map((run) => Math.max(...values(run.at(-1), 'delayMs')));
  // Medians, since a gateway's timed checks now and then fall on an entry.
  const queries = sizes.map((_, step) => typical(gateway, 'queries', step));
  return [
    figure(`From commit to the last of ${most}`, 'ms', delay, DELAY),
    figure('  the slowest entry of a run', 'ms', slowest, DELAY),
    figure('  from sending the transaction', 'ms', typical(gateway, 'sinceSentMs')),
    figure('  a bare server', 'ms', bareDelay),
    ratio('  against the bare server', delay, bareDelay),
    figure('Heap and buffers a subscriber', 'KB', kilobytesEach(gateway, 'heldBytes'), MEMORY),
    figure('  a bare server', 'KB', kilobytesEach(bare, 'heldBytes')),
    figure('Resident memory a subscriber', 'KB', kilobytesEach(gateway, 'residentBytes'), MEMORY),
    figure('  a bare server', 'KB', kilobytesEach(bare, 'residentBytes')),
    figure(
      `  the gateway, ${QUIET_MS / 1000} s later`,
      'KB',
      kilobytesEach(gateway, 'residentBytes', 'quiet'),
      MEMORY,
    ),
    ...sizes.map((size, step) => figure(`Queries an entry, to ${size}`, '', queries[step])),
    ratio(`  ${most} against ${sizes[0]}`, queries.at(-1), queries[0], { most: 1 }),
    figure('Queries while nothing is published', 'a second', ofLargest('quietQueriesPerSecond')),
    figure('Subscribers that connect', 'a second', ofLargest('joinedPerSecond')),
  ];
}

async function measureOn(market, { runs, subscribers }) {
  // An account each, since one shared key would hide whatever is checked or kept for each key.
  const names = Array.from({ length: subscribers }, (_, index) => `desk${index}`);
  const accounts = await market.withGateway(async ({ call }) => ({
    seller: (await call('register', 'photographer', ['pia']))[0],
    tokens: await call('register', 'customer', names),
  }));
  const setting = { ...accounts, sizes: [1, Math.round(subscribers / 10), subscribers], feed: [] };

  // Each run has new processes, since resident memory does not shrink again.
  const results = await repeat(runs, async () => ({
    gateway: await onGateway(market, setting),
    bare: await onBareServer(setting),
  }));
  return figuresOf(results, setting.sizes);
}

module.exports = {
  summary: 'Delay, memory and ledger queries of live subscribers',
  ledgers: LEDGERS,
  sizes: [{ flag: '--subscribers', help: 'live: the most at once', least: 20, usual: 5000 }],
  measure: (options) => withMarket(options.ledger, (market) => measureOn(market, options)),
};
