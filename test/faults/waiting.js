// A market under faults may take long to recover, and looking at it too often would slow it.
const wait = require('../support/wait');

const PATIENCE = { limitMs: 120_000, pollMs: 50 };

module.exports = {
  eventually: (holds, limitMs = PATIENCE.limitMs) =>
    wait.eventually(holds, { ...PATIENCE, limitMs }),
  until: (goal, holds) => wait.until(goal, holds, PATIENCE),
};
