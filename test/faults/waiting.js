// Waits for conditions. The limits only keep a broken run from lasting for ever.
const { setTimeout: sleep } = require('node:timers/promises');

const LIMIT_MS = 120_000;
const POLL_MS = 50;

/** Whether the condition came to hold in time. */
async function eventually(condition, limitMs = LIMIT_MS) {
  const deadline = Date.now() + limitMs;
  while (!(await condition())) {
    if (Date.now() > deadline) return false;
    await sleep(POLL_MS);
  }
  return true;
}

async function until(goal, condition) {
  if (!(await eventually(condition))) throw new Error(`Waited in vain until ${goal}`);
}

module.exports = { eventually, until };
