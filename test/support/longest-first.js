// Without timings from an earlier run, Jest starts the largest files first. The suites that start
// networks are small files that take minutes, and one of them would end up running alone at the end.
const { default: Sequencer } = require('@jest/test-sequencer');

const LONGEST = /[\\/]test[\\/](bench|faults|fabric|upgrade)[\\/]/;

module.exports = class extends Sequencer {
  async sort(tests) {
    const rank = ({ path }) => (LONGEST.test(path) ? 0 : 1);
    return (await super.sort(tests)).toSorted((a, b) => rank(a) - rank(b));
  }
};
