// One order on an idle network, against a transaction that does nothing but write one key.
const assert = require('node:assert/strict');
const { randomUUID } = require('node:crypto');
const { setTimeout: sleep } = require('node:timers/promises');
const { figure, median, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { withPlainDesign } = require('../orders/plain');
const { withTrading } = require('../orders/trading');

const TURNS_PER_RUN = tiny(40, 1);
/** Lets the peer and the gateway finish what the last transaction left them to do. */
const REST_MS = 30;
const ALONE = { inFlight: 1, seconds: Infinity };
const TARGET = { most: 1.5 };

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
  const turn = async () => ({
    put: await timePut(plain),
    http: await timeOrder(trading.overHttp(gateway, next(), ALONE)),
    path: await timeOrder(await trading.overLedgerPath(gateway, next(), ALONE)),
  });
  const [, ...warm] = await repeat(1 + runs, () => repeat(TURNS_PER_RUN, turn));
  const [put, http, path] = ['put', 'http', 'path'].map((way) =>
    warm.map((turns) => median(turns.map((times) => times[way]))),
  );
  return [
    figure('One bare putState', 'ms', put),
    figure('An order through the ledger path', 'ms', path),
    ratio('  its latency against putState', path, put, TARGET),
    figure('An order over HTTP, on a new connection', 'ms', http),
    ratio('  its latency over HTTP against putState', http, put, TARGET),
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
