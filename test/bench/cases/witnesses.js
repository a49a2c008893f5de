// What one witness costs. It shares the cores here, and would have its own in real use.
const { figure, median, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { HTTP, httpRate, SECONDS, settle } = require('../orders/loads');
const { withTrading } = require('../orders/trading');

const TURNS_PER_RUN = tiny(30, 1);
const ALONE = { inFlight: 1, seconds: Infinity };

async function latency(trading, gateway) {
  const times = await repeat(TURNS_PER_RUN, async () => {
    const order = trading.orders('spread', 1, { customers: 1 });
    const { startedAtMs, endedAtMs } = await trading.overHttp(gateway, order, ALONE)();
    return endedAtMs - startedAtMs;
  });
  return median(times);
}

/** One network at a time, since even an idle one takes its share. The first run warms up. */
const measureWith = (witnesses, { runs, seconds }) =>
  withTrading(
    'fabric',
    async (trading, gateway) => {
      const [, ...rates] = await repeat(1 + runs, () =>
        httpRate(trading, gateway, HTTP.inFlight, seconds),
      );
      await settle();
      return { rates, latencies: await repeat(runs, () => latency(trading, gateway)) };
    },
    { witnesses },
  );

async function measure(options) {
  const alone = await measureWith(0, options);
  const figures = [
    figure('Orders over HTTP with no witness', 'a second', alone.rates),
    figure('  one on an idle network', 'ms', alone.latencies),
  ];
  for (const count of tiny([1, 2], [1])) {
    const { rates, latencies } = await measureWith(count, options);
    figures.push(
      figure(`With ${count === 1 ? 'one witness' : 'two witnesses'}`, 'a second', rates),
      ratio('  against none', rates, alone.rates),
      figure('  one on an idle network', 'ms', latencies),
      ratio('  its latency against none', latencies, alone.latencies),
    );
  }
  return figures;
}

module.exports = {
  summary: 'Orders a second and latency with one and two witnesses, against none',
  ledgers: ['fabric'],
  sizes: [SECONDS],
  measure,
};
