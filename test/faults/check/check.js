// The checker: a pure function of what the clients wrote down and what the market holds.
const { checkCoins } = require('./coins');
const { checkCoverage } = require('./coverage');
const { checkFeeds } = require('./feeds');
const { checkOriginals } = require('./originals');
const { checkWrites } = require('./writes');

/** Gives every violation as `{kind, detail}`. */
function check(history, evidence) {
  return [checkWrites, checkCoins, checkFeeds, checkOriginals, checkCoverage]
    .flatMap((part) => [...part(history, evidence)])
    .map(([kind, detail]) => ({ kind, detail }));
}

module.exports = { check };
