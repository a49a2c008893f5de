// A closed loop of orders: each of a number of callers sends its next when the last is answered.
const { nowMs } = require('../harness/gauges');

/**
 * Takes no new order after `seconds`, and waits for those in flight. `place(order, isOver)` resolves
 * to whether the order was committed.
 */
async function drive(orders, { inFlight, seconds }, place) {
  const startedAtMs = nowMs();
  const isOver = () => nowMs() > startedAtMs + seconds * 1000;
  const waiting = orders.values();
  let committed = 0;
  async function caller() {
    for (const order of waiting) {
      if (await place(order, isOver)) committed += 1;
      if (isOver()) return;
    }
  }
  await Promise.all(Array.from({ length: inFlight }, caller));
  return { committed, startedAtMs, endedAtMs: nowMs() };
}

/** Of loops that ran side by side: from the first start to the last answer. */
function perSecond(...loops) {
  const startedAtMs = Math.min(...loops.map((loop) => loop.startedAtMs));
  const endedAtMs = Math.max(...loops.map((loop) => loop.endedAtMs));
  const committed = loops.reduce((sum, loop) => sum + loop.committed, 0);
  return (committed * 1000) / (endedAtMs - startedAtMs);
}

module.exports = { drive, perSecond };
