// The baseline of blind matching: the open market's matcher, on filters that are already parsed.
const assert = require('node:assert/strict');
const { Candidate, parseFilter } = require('../../../dist/protocol/filter');
const { unwrap } = require('../../../dist/protocol/refusals');
const { timed } = require('./audience');
const { filtersOf, matchesAmong } = require('./blind-audience');

/** Gives a function that times one publication. */
function plainMatcher(count) {
  const filters = filtersOf(count).map((text) => unwrap(parseFilter(text)));
  return async (asset) => {
    const { ms, value } = await timed(() => {
      const candidate = new Candidate(asset);
      return filters.filter((filter) => candidate.matches(filter));
    });
    assert.equal(value.length, matchesAmong(count));
    return ms;
  };
}

module.exports = { plainMatcher, WITHIN_TENFOLD: { most: 10 } };
