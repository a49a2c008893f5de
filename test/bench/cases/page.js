// A page at the start of a long feed, against one at its end.
const assert = require('node:assert/strict');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { LEDGERS, withMarket } = require('../harness/market');
const { tiny } = require('../harness/tiny');

const PAGE_ITEMS = 50;
const PAGES_PER_RUN = tiny(15, 1);
/** A filtered page looks this far ahead, and would have less to do any nearer to the end. */
const LOOK_AHEAD = 1000;
const PUBLISHED_AT_ONCE = 5000;
/** A slow start would be as much a fault as a slow end. */
const SAME_COST = { least: 1 / 1.5, most: 1.5 };

const TOPICS = ['sport', 'nature', 'politics', 'weather'];

/** The feed repeats itself, so that a page has the same work wherever it starts. */
function photoAt(index) {
  const title = index % 10 === 0 ? 'The final whistle' : 'After the match';
  return { topics: [TOPICS[index % TOPICS.length]], title };
}

const FILTERS = [
  { name: 'No filter', query: {}, matches: () => true },
  { name: 'A topic', query: { topic: 'sport' }, matches: ({ topics }) => topics[0] === 'sport' },
  { name: 'A word', query: { filter: 'whistle' }, matches: ({ title }) => /whistle/.test(title) },
];

/** Resolves to what the feed must then hold. */
async function fillFeed(call, entries) {
  const [seller] = await call('register', 'photographer', ['pia']);
  const feed = Array.from({ length: entries }, (_, index) => photoAt(index));
  for (let from = 0; from < entries; from += PUBLISHED_AT_ONCE) {
    const photos = feed.slice(from, from + PUBLISHED_AT_ONCE);
    const ids = await call('publish', seller, photos);
    photos.forEach((photo, index) => (photo.id = ids[index]));
  }
  await call('finishIndexing');
  return feed;
}

async function timePage({ url, token, feed }, { query, matches }, after) {
  const address = `${url}/v1/feed?${new URLSearchParams({ ...query, after, limit: PAGE_ITEMS })}`;
  const startedAt = performance.now();
  const reply = await fetch(address, { headers: { Authorization: `Bearer ${token}` } });
  const body = await reply.text();
  const elapsedMs = performance.now() - startedAt;

  assert.equal(reply.status, 200, body);
  const due = feed
    .slice(after, after + LOOK_AHEAD)
    .filter(matches)
    .slice(0, PAGE_ITEMS);
  assert.deepEqual(
    JSON.parse(body).items.map(({ asset }) => asset.id),
    due.map(({ id }) => id),
    `${address} gave the wrong entries`,
  );
  return elapsedMs;
}

async function measureFilter(reading, filter, runs) {
  // In turns, so that both ends have the same noise.
  const timeBoth = async () => ({
    start: await timePage(reading, filter, 0),
    end: await timePage(reading, filter, reading.feed.length - LOOK_AHEAD),
  });
  const [, ...warm] = await repeat(1 + runs, () => repeat(PAGES_PER_RUN, timeBoth));
  const [start, end] = ['start', 'end'].map((place) =>
    warm.map((pairs) => median(pairs.map((pair) => pair[place]))),
  );
  return [
    figure(`${filter.name}, at the start`, 'ms', start),
    figure(`  at the end of ${reading.feed.length}`, 'ms', end),
    ratio('  end against start', end, start, SAME_COST),
  ];
}

function measureOn(market, { runs, entries }) {
  return market.withGateway(async ({ url, call }) => {
    const [token] = await call('register', 'customer', ['cal']);
    const reading = { url, token, feed: await fillFeed(call, entries) };
    const figures = [];
    for (const filter of FILTERS) figures.push(...(await measureFilter(reading, filter, runs)));
    return figures;
  });
}

module.exports = {
  summary: 'A page at the start and at the end of a long feed',
  ledgers: LEDGERS,
  sizes: [
    { flag: '--entries', help: "page: the feed's length", least: 2000, tiny: 1100, usual: 30_000 },
  ],
  measure: (options) => withMarket(options.ledger, (market) => measureOn(market, options)),
};
