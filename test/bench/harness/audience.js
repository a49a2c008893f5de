// Many subscriptions, all different, and publications that a known share of them match.
const { Identity } = require('../../../dist/confidential/identity');
const { filterKey } = require('../../../dist/confidential/sealed/covering');
const { newStretchKeys } = require('../../../dist/confidential/sealed/wraps');
const { parseFilter } = require('../../../dist/protocol/filter');
const { unwrap } = require('../../../dist/protocol/refusals');

const MOST = {
  flag: '--subscriptions',
  help: 'routing, sealed: the most, beside a tenth and a hundredth',
  least: 1000,
  tiny: 100,
  usual: 100_000,
};

/** Each is matched by one subscription in `every`, and by at least one. */
const POPULARITIES = [
  { name: '10%', every: 10, caption: 'cup' },
  { name: '1%', every: 100, caption: 'final' },
  { name: '0.01%', every: 10_000, caption: 'winner' },
];
const OTHER_TOPICS = ['animal', 'entertainment', 'human', 'nature', 'politics', 'weather'];

const sizesUpTo = (most) => [100, 10, 1].map((part) => Math.ceil(most / part));
const matchesAmong = (count, { every }) => Math.ceil(count / every);
const listingFor = ({ caption }) => ({ kind: 'file', topics: ['sport'], caption });

function filterAt(index) {
  const words = POPULARITIES.filter(({ every }) => index % every === 0).map((one) => one.caption);
  const topic = words.length > 0 ? 'sport' : OTHER_TOPICS[index % OTHER_TOPICS.length];
  const wanted = [`story${index}`, ...words].join(' OR ');
  return `topic = ${topic} AND (${wanted}) AND bytes < ${1e8 + (index % 900)}`;
}

const filtersOf = (count) => Array.from({ length: count }, (_, index) => filterAt(index));

/** A publisher's checkpoint in which all have joined and hold their keys, without their letters. */
function savedRoster(count) {
  const { keys } = new Identity();
  const filters = filtersOf(count);
  const stretches = filters.map((filter) => ({
    ...newStretchKeys(),
    filterKey: filterKey(unwrap(parseFilter(filter))),
    count: 0,
    isOpen: true,
  }));
  const members = filters.map((filter, index) => ({
    ...{ member: `agency${index}`, keys, status: 'granted', keyings: 1 },
    credential: { filter, from: null, to: null },
    holds: stretches[index].id,
  }));
  const empty = { sequence: 0, head: null, heard: [], edits: [], versions: [], files: [] };
  return { ...empty, members, stretches };
}

async function timed(work) {
  const startedAt = performance.now();
  const value = await work();
  return { ms: performance.now() - startedAt, value };
}

module.exports = {
  filtersOf,
  listingFor,
  matchesAmong,
  MOST,
  POPULARITIES,
  savedRoster,
  sizesUpTo,
  timed,
};
