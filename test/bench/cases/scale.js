// A large market against one of a tenth of its size, and its restart against an empty one's.
const assert = require('node:assert/strict');
const { existsSync, mkdirSync, readFileSync, readdirSync, statSync } = require('node:fs');
const { writeFile } = require('node:fs/promises');
const { join, resolve } = require('node:path');
const { MIB } = require('../../../dist/protocol/limits');
const {
  BUSY_CUSTOMER,
  BUSY_SELLER,
  SHOOT_PHOTOS,
  eventOf,
  fileNameAt,
  photoAt,
} = require('../harness/archive');
const { PAGE_ITEMS, answeredSearches } = require('../harness/archive-searches');
const { withServe } = require('../harness/command');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { fillMarkets, noteSale } = require('../harness/large-market');
const { withFolder } = require('../harness/market');
const { tiny } = require('../harness/tiny');
const { whyNoUsage } = require('../harness/usage');

const SAME_COST = { most: 1.5 };
const RESTART_COST = { most: 2 };
const WARM_UPS = tiny(5, 1);
const TIMED = tiny(15, 1);
const RESTARTS_PER_RUN = tiny(3, 1);

const withQuery = (path, query) => `${path}?${new URLSearchParams(query)}`;

/** With a `body`, it is a POST that must create something. */
async function timeRequest(address, token, body) {
  const headers = { Authorization: `Bearer ${token}`, 'Content-Type': 'application/json' };
  const sending = body && { method: 'POST', body: JSON.stringify(body) };
  const startedAt = performance.now();
  const reply = await fetch(address, { headers, ...sending });
  const text = await reply.text();
  const elapsedMs = performance.now() - startedAt;
  assert.equal(reply.status, body ? 201 : 200, `${address}: ${text}`);
  return { elapsedMs, answer: JSON.parse(text) };
}

function withGateway({ dataDir }, work) {
  const use = ({ url, usage }) =>
    work({ usage, ask: (path, token, body) => timeRequest(url + path, token, body) });
  return withServe(dataDir, use, ['--rate-limit', 'off']);
}

// A request is `{ name, time(gateway, market, turn) }`, and checks the answer that it times.

function feedPage(name, topic) {
  return {
    name,
    async time(gateway, { assets, tokens }, turn) {
      // A new place at each turn, in the first half so that a filtered page is filled too.
      const after = Math.floor((assets / 2) * (turn / (WARM_UPS + TIMED)));
      const path = withQuery('/v1/feed', { after, limit: PAGE_ITEMS, ...(topic && { topic }) });
      const { elapsedMs, answer } = await gateway.ask(path, tokens.customer);
      const due = [];
      for (let index = after; index < assets && due.length < PAGE_ITEMS; index++) {
        if (!topic || photoAt(index).topics.includes(topic)) due.push(fileNameAt(index));
      }
      const given = answer.items.map(({ asset }) => asset.fileName);
      assert.deepEqual(given, due, `${path} gave the wrong entries`);
      return elapsedMs;
    },
  };
}

async function timeSearch(gateway, { tokens }, { query, found }, limit) {
  const path = withQuery('/v1/assets', { ...query, limit });
  const { elapsedMs, answer } = await gateway.ask(path, tokens.customer);
  assert.deepEqual(
    { found: answer.items.map(({ fileName }) => fileName), more: answer.more },
    { found: found.slice(0, limit), more: found.length > limit },
    `${path} gave the wrong assets`,
  );
  return elapsedMs;
}

function searches(tenth) {
  return tenth.searches.map(({ name, found }, at) => {
    // A longer page costs more at any size, so both are asked for what the smaller can give.
    const limit = Math.min(found.length, PAGE_ITEMS) || PAGE_ITEMS;
    return {
      name: `Search, ${name}`,
      time: (gateway, market) => timeSearch(gateway, market, market.searches[at], limit),
    };
  });
}

const ORDER = {
  name: 'An order, busy customer and seller',
  async time(gateway, { unsold, balances, tokens }) {
    const [order] = unsold.splice(Math.floor(Math.random() * unsold.length), 1);
    assert(order, 'No photo is left to buy. Ask for more --assets or fewer --runs.');
    const { elapsedMs, answer } = await gateway.ask('/v1/orders', tokens.customer, order);
    const sale = { ...order, customer: BUSY_CUSTOMER, photographer: BUSY_SELLER };
    for (const [field, value] of Object.entries(sale)) assert.equal(answer[field], value);
    noteSale(balances, sale);
    return elapsedMs;
  },
};

const EVENTS = {
  name: 'A page of events',
  async time(gateway, { assets, tokens }) {
    const { elapsedMs, answer } = await gateway.ask('/v1/events?limit=5', tokens.customer);
    assert.equal(answer.items[0].name, eventOf(Math.floor((assets - 1) / SHOOT_PHOTOS)));
    return elapsedMs;
  },
};

/** With an exclusive on offer, it also compares the picture's look with all her others. */
const OFFERS = {
  name: "The offers of a busy seller's photo",
  async time(gateway, { unsold, tokens }, turn) {
    const { asset } = unsold[turn % unsold.length];
    const { elapsedMs, answer } = await gateway.ask(`/v1/assets/${asset}/offers`, tokens.customer);
    assert.deepEqual([answer.offers.length, answer.similar], [3, []]);
    return elapsedMs;
  },
};

/** It waits until the gateway has loaded every look. */
const FIRST_OFFERS = { ...OFFERS, name: 'The first offers after a restart', turns: 1 };

function latestPage(list, role) {
  return {
    name: `A page of the busy ${role}'s ${list}`,
    async time(gateway, { marks, tokens }) {
      const { at: from } = marks[tiny(Math.floor(marks.length / 2), 0)];
      const path = withQuery(`/v1/${list}`, { from, limit: tiny(PAGE_ITEMS, 1) });
      const { elapsedMs, answer } = await gateway.ask(path, tokens[role]);
      assert(
        answer.items.length > 0 && answer.items.every((one) => (one.at ?? one.issuedAt) >= from),
      );
      return elapsedMs;
    },
  };
}

const BALANCES = {
  name: "The busy seller's closing balance",
  async time(gateway, { balances, tokens }) {
    const { elapsedMs, answer } = await gateway.ask('/v1/statement/balances', tokens.seller);
    assert.equal(answer.closing.coins, balances[BUSY_SELLER]);
    return elapsedMs;
  },
};

/** The last round of the filling has about as many sales in both markets. */
const PERIOD_BALANCES = {
  name: "The busy seller's balances for her latest period",
  async time(gateway, { balances, marks, tokens }) {
    const { at: from, earned } = marks.at(-1);
    const path = withQuery('/v1/statement/balances', { from });
    const { elapsedMs, answer } = await gateway.ask(path, tokens.seller);
    assert.deepEqual([answer.opening.coins, answer.closing.coins], [earned, balances[BUSY_SELLER]]);
    return elapsedMs;
  },
};

function wallet(role, account) {
  return {
    name: `The busy ${role}'s wallet`,
    async time(gateway, { balances, tokens }) {
      const { elapsedMs, answer } = await gateway.ask('/v1/wallet', tokens[role]);
      assert.equal(answer.balance, balances[account], `${account} has the wrong balance`);
      return elapsedMs;
    },
  };
}

/** In turns, so that both have the same noise, and each goes first as often. */
async function inTurns(times, time) {
  const samples = [[], []];
  for (let turn = 0; turn < times; turn++) {
    for (const side of turn % 2 ? [1, 0] : [0, 1]) samples[side].push(await time(side, turn));
  }
  return samples;
}

/** One run, in new processes. Each of its readings is a pair: the tenth's and the full market's. */
function serveBoth(markets, requests) {
  const run = async (gateways) => {
    const times = [];
    for (const { time, turns = WARM_UPS + TIMED } of requests) {
      const samples = await inTurns(turns, (side, turn) =>
        time(gateways[side], markets[side], turn),
      );
      times.push(samples.map((side) => median(side.slice(-TIMED))));
    }
    return { times, memory: gateways.map((gateway) => gateway.usage().peakMib) };
  };
  return withGateway(markets[0], (tenth) => withGateway(markets[1], (full) => run([tenth, full])));
}

function timeRestart(market) {
  const search = market.searches.find(({ name }) => name === 'a very common word');
  const startedAt = performance.now();
  return withGateway(market, async (gateway) => {
    assert.equal((await gateway.ask('/health', market.tokens.customer)).answer.status, 'ok');
    await timeSearch(gateway, market, search, PAGE_ITEMS);
    return performance.now() - startedAt;
  });
}

function compared(name, unit, pairs, target, baseline = 'a tenth') {
  const [small, large] = [0, 1].map((side) => pairs.map((pair) => pair[side]));
  return [
    figure(name, unit, large),
    figure(`  ${baseline}`, unit, small),
    ratio('  ratio', large, small, target),
  ];
}

function fillFigures({ dataDir, assets, orders, elapsedMs }) {
  const bytes = readdirSync(dataDir, { recursive: true })
    .map((name) => statSync(join(dataDir, name)).size)
    .reduce((sum, size) => sum + size);
  return [
    figure(`Filling with ${assets} assets`, 'a second', [(1000 * assets) / elapsedMs.publish]),
    figure(`  and ${orders} orders`, 'a second', [(1000 * orders) / elapsedMs.order]),
    figure('  on disk', 'MiB', [bytes / MIB]),
  ];
}

async function measureOn(markets, runs) {
  const [tenth, full] = [markets.tenth, markets.full].map((market) => ({
    ...market,
    searches: answeredSearches(market),
  }));
  const empty = {
    ...markets.empty,
    searches: full.searches.map((search) => ({ ...search, found: [] })),
  };
  // The wallets come last, and so show that the orders were paid.
  const requests = [
    FIRST_OFFERS,
    feedPage('A feed page'),
    feedPage('A feed page of a topic', 'weather'),
    ...searches(tenth),
    EVENTS,
    OFFERS,
    latestPage('licences', 'customer'),
    latestPage('statement', 'seller'),
    ORDER,
    BALANCES,
    PERIOD_BALANCES,
    wallet('customer', BUSY_CUSTOMER),
    wallet('seller', BUSY_SELLER),
  ];
  const served = await repeat(runs, () => serveBoth([tenth, full], requests));
  const restarts = await repeat(runs, async () =>
    (await inTurns(RESTARTS_PER_RUN, (side) => timeRestart([empty, full][side]))).map(median),
  );
  const timesOf = (at) => served.map(({ times }) => times[at]);
  const memory = served.map((run) => run.memory);
  return [
    ...requests.flatMap(({ name }, at) => compared(name, 'ms', timesOf(at), SAME_COST)),
    ...compared("The gateway's peak memory", 'MiB', memory, SAME_COST),
    ...compared('Restart, to a first search', 'ms', restarts, RESTART_COST, 'an empty market'),
    ...fillFigures(full),
  ];
}

/** For development: the markets stay in `kept`, and a later run of the same size does not fill. */
async function measureKept(kept, { assets, orders, runs }) {
  const folder = resolve(kept, `${assets}-assets-${orders}-orders`);
  const notes = join(folder, 'markets.json');
  if (!existsSync(notes)) {
    assert(!existsSync(folder), `${folder} holds a fill that did not finish. Remove it.`);
    mkdirSync(folder, { recursive: true });
    await writeFile(notes, JSON.stringify(await fillMarkets(folder, { assets, orders })));
  }
  const markets = JSON.parse(readFileSync(notes, 'utf8'));
  // Measuring places orders, which the next run must know of.
  return measureOn(markets, runs).finally(() => writeFile(notes, JSON.stringify(markets)));
}

module.exports = {
  summary: 'A large market against a tenth of it',
  ledgers: ['embedded'],
  sizes: [
    {
      flag: '--assets',
      help: 'scale: the assets in the market',
      least: 10_000,
      tiny: 1000,
      usual: 400_000,
    },
    {
      flag: '--orders',
      help: 'scale: the orders in the market',
      least: 1000,
      tiny: 200,
      usual: 1_000_000,
    },
  ],
  whyUnavailable: whyNoUsage,
  measure: (options) =>
    process.env.BENCH_KEEP
      ? measureKept(process.env.BENCH_KEEP, options)
      : withFolder(async (folder) => measureOn(await fillMarkets(folder, options), options.runs)),
};
