// One order on an idle network, against a transaction that does nothing but write one key.
const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { SLOWER_TIMER, withPlainDesign } = require('../orders/plain');
const { WAYS, withTrading } = require('../orders/trading');

const TURNS_PER_RUN = tiny(40, 1);
/** Lets the peer and the gateway finish what the last transaction left them to do. */
const REST_MS = 30;
const ALONE = { inFlight: 1, seconds: Infinity };
const TARGET = { most: 1.4 };

async function timeOrder(place) {
  await sleep(REST_MS);
  const { startedAtMs, endedAtMs } = await place();
  return endedAtMs - startedAtMs;
}

async function timePut(plain) {
  const [key, value] = [randomUUID(), randomUUID()];
  await sleep(REST_MS);
  const startedAt = performance.now();
  await plain.put(key, value);
  const elapsedMs = performance.now() - startedAt;
  assert.equal(await plain.get(key), value);
  return elapsedMs;
}

async function compare(trading, gateway, plain, runs) {
  const next = () => trading.orders('spread', 1, { customers: 1 });
  const turn = async () => [
    await timePut(plain),
    ...(await repeat(WAYS.length, (at) =>
      timeOrder(trading.overHttp(gateway, next(), ALONE, WAYS[at])),
    )),
  ];
  const [, ...warm] = await repeat(1 + runs, async () => ({
    turns: await repeat(TURNS_PER_RUN, turn),
    slower: await plain.under(SLOWER_TIMER, () => repeat(TURNS_PER_RUN, () => timePut(plain))),
  }));
  const timesAt = (at) => warm.map(({ turns }) => median(turns.map((times) => times[at])));
  const slower = warm.map((run) => median(run.slower));
  return [
    figure('One bare putState', 'ms', timesAt(0)),
    figure(`  with blocks cut after ${SLOWER_TIMER}`, 'ms', slower),
    ...WAYS.flatMap((way, at) => [
      figure(`An order ${way}, on a new connection`, 'ms', timesAt(at + 1)),
      ratio('  against putState', timesAt(at + 1), timesAt(0), TARGET),
      ratio(`  against it with blocks cut after ${SLOWER_TIMER}`, timesAt(at + 1), slower),
    ]),
  ];
}

module.exports = {
  summary: 'One order on an idle network against one bare putState',
  ledgers: ['fabric'],
  measure: ({ runs }) =>
    withTrading('fabric', (trading, gateway) =>
      withPlainDesign(trading.market, trading.shop, (plain) =>
        compare(trading, gateway, plain, runs),
      ),
    ),
};
