// What one publication costs a sealed feed's publisher and a broker, beside open routing.
const assert = require('node:assert/strict');
const { createCipheriv, randomBytes } = require('node:crypto');
const { withDescribedFile } = require('../../../dist/client/confidential/describe-file');
const { Identity } = require('../../../dist/confidential/identity');
const { Marks } = require('../../../dist/confidential/marks');
const { signCharter } = require('../../../dist/confidential/sealed/charter');
const { parseHeader } = require('../../../dist/confidential/sealed/header');
const { Roster } = require('../../../dist/confidential/sealed/roster');
const { Router } = require('../../../dist/confidential/sealed/router');
const { selectorOf } = require('../../../dist/confidential/sealed/wraps');
const { Candidate, parseFilter } = require('../../../dist/protocol/filter');
const audience = require('../harness/audience');
const { figure, median, ratio, repeat } = require('../harness/figures');

const { timed } = audience;
const TURNS_PER_RUN = 5;
const FASTER = { least: 20 };

function feedOf(mode, saved) {
  const publisher = new Identity();
  const terms = { network: 'n'.repeat(20), publisher: 'pia', name: 'scoops', mode, about: null };
  const selectors = saved.stretches.map((keys) => Buffer.from(selectorOf(mode, keys), 'hex'));
  const router = new Router(mode);
  selectors.forEach((selector, index) => router.add(selector, index));
  return { roster: new Roster(publisher, signCharter(publisher, terms), saved), selectors, router };
}

/** As v-CAPS does, but fairly: each filter is marked once, and most comparisons are of one word. */
function tryEachOnEach(selectors, { nonce, labels }) {
  const cipher = createCipheriv('aes-128-ecb', nonce, null).setAutoPadding(false);
  const firsts = Int32Array.from({ length: labels.length / 16 }, (_, at) =>
    labels.readInt32LE(16 * at),
  );
  return selectors.filter((selector) => {
    const mark = cipher.update(selector);
    for (let at = 0; at < 16; at++) mark[at] ^= selector[at];
    const first = mark.readInt32LE();
    for (let at = 0; at < firsts.length; at++) {
      if (firsts[at] === first && mark.equals(labels.subarray(16 * at, 16 * at + 16))) return true;
    }
    return false;
  });
}

async function sealedTurn({ roster, router }, asset, due) {
  const [fileKey, sha256] = [0, 1].map(() => randomBytes(32).toString('hex'));
  const body = { sha256, bytes: 1 };
  const publication = { asset, sha256, fileKey, body, abstract: null, earlierVersions: [] };
  const draft = { changes: [], letters: [], publication };
  const publisher = await timed(() => roster.compose(draft, new Date().toISOString()));
  const { header } = publisher.value;
  const broker = await timed(() => {
    const { nonce, labels } = parseHeader(header.bytes);
    return router.route({ nonce, labels: new Marks(labels) });
  });
  assert.deepEqual([publisher.value.reached, broker.value.length], [due, due]);
  return { publisher: publisher.ms, broker: broker.ms, bytes: header.bytes.length, header };
}

async function openTurn(filters, asset, due) {
  const { ms, value } = await timed(() => {
    const candidate = new Candidate(asset);
    return filters.filter((filter) => candidate.matches(filter));
  });
  assert.equal(value.length, due);
  return { broker: ms };
}

async function measureOne({ rv, srv, filters }, popularity, { runs }) {
  const listing = audience.listingFor(popularity);
  const { asset } = await withDescribedFile(__filename, listing, 'pia', (file) => file);
  const due = audience.matchesAmong(filters.length, popularity);
  const turn = async () => ({
    open: await openTurn(filters, asset, due),
    rv: await sealedTurn(rv, asset, due),
    srv: await sealedTurn(srv, asset, due),
  });
  await turn();
  const measured = await repeat(runs, async () => {
    const turns = await repeat(TURNS_PER_RUN, turn);
    const each = await timed(() => tryEachOnEach(srv.selectors, turns[0].srv.header));
    assert.equal(each.value.length, due);
    return { turns, eachMs: each.ms };
  });
  const all = (way, key) => measured.map(({ turns }) => median(turns.map((one) => one[way][key])));
  const eachMs = measured.map((run) => run.eachMs);
  return [
    figure(`${filters.length} at ${popularity.name}: open, broker`, 'ms', all('open', 'broker')),
    ...['rv', 'srv'].flatMap((mode) => [
      figure(`  ${mode}, publisher`, 'ms', all(mode, 'publisher')),
      figure(`  ${mode}, broker`, 'ms', all(mode, 'broker')),
      figure(`  ${mode}, header`, 'bytes', all(mode, 'bytes')),
    ]),
    figure('  srv, trying each filter on each entry', 'ms', eachMs),
    ratio(
      '  against the broker',
      eachMs,
      all('srv', 'broker'),
      filters.length >= audience.MOST.usual ? FASTER : undefined,
    ),
  ];
}

async function measure(options) {
  const figures = [];
  for (const count of audience.sizesUpTo(options.subscriptions)) {
    const saved = audience.savedRoster(count);
    const filters = audience.filtersOf(count).map((text) => parseFilter(text).value);
    const feeds = { rv: feedOf('rv', saved), srv: feedOf('srv', saved), filters };
    for (const popularity of audience.POPULARITIES) {
      figures.push(...(await measureOne(feeds, popularity, options)));
    }
  }
  return figures;
}

module.exports = {
  summary: "A sealed publication's cost to its publisher and to a broker, beside open routing",
  // It uses no ledger, and so runs only once.
  ledgers: ['embedded'],
  sizes: [audience.MOST],
  measure,
};
