// Plain matching in a heap of its own. In a large and used one it takes up to twice as long.
const { median, repeat } = require('../harness/figures');
const { plainMatcher } = require('../harness/plain-matching');
const { answerCalls } = require('./answer');

let plainly;

answerCalls({
  async time(count, asset, turns) {
    plainly ??= plainMatcher(count);
    return median(await repeat(turns, () => plainly(asset)));
  },
});
