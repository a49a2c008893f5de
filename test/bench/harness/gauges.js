// Readings that a process takes of itself.
const { setTimeout: sleep } = require('node:timers/promises');

const COLLECTIONS = 3;

/** The system's monotonic clock, so that times from different processes can be subtracted. */
function nowMs() {
  return Number(process.hrtime.bigint()) / 1e6;
}

async function memoryAfterCollection() {
  // Buffers and sockets are freed a turn after the objects that held them.
  for (let pass = 0; pass < COLLECTIONS; pass++) {
    globalThis.gc();
    await sleep(100);
  }
  const { heapUsed, external, rss } = process.memoryUsage();
  return { heldBytes: heapUsed + external, residentBytes: rss };
}

module.exports = { memoryAfterCollection, nowMs };
