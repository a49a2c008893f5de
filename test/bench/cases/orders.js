// Orders on Fabric as customers place them, against the plain design on the same network.
const { join } = require('node:path');
const { charted } = require('../harness/chart');
const { bytesIn } = require('../harness/disk');
const { figure, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { perSecond } = require('../orders/drive');
const { ageInboxes, crowdRate, SECONDS, settle } = require('../orders/loads');
const { SLOWER_TIMER, TIMERS, withPlainDesign } = require('../orders/plain');
const { orderBook } = require('../orders/shop');
const { WAYS, withTrading } = require('../orders/trading');

/** `tried` are the numbers in flight among which the plain design may choose. */
const SELLER_MIXES = [
  { sellers: 'spread', name: '1,000 sellers', tried: [50, 100, 200, 400], least: 6 },
  { sellers: 'hot', name: 'One seller', tried: [1, 2, 4], least: 70 },
];
const PLAIN_MOST_PER_SECOND = tiny(1000, 10);
const BLOCK_BYTES = { most: 2300 };

async function inTurn(items, work) {
  return repeat(items.length, (at) => work(items[at]));
}

/** With the blocks in which the sellers' inboxes are folded, even those that follow the last order. */
async function ourRun({ trading, gateway }, sellers, way, seconds) {
  const blocks = () => bytesIn(join(trading.market.network, 'nodes/peer0'), /blockfile_\d+$/);
  const [bytes, sold] = [blocks(), trading.sold()];
  const rate = await crowdRate(trading, gateway, { sellers, way, seconds });
  await settle();
  return { rate, bytes: (blocks() - bytes) / (trading.sold() - sold) };
}

async function compare(sides, { runs, seconds }, { sellers, name, tried, least }) {
  const { plain, plainRate } = sides;
  // These warm both sides up, too.
  await inTurn(WAYS, (way) => ourRun(sides, sellers, way, seconds / 2));
  await plainRate(sellers, tried[0], seconds / 2);
  const paces = await inTurn(TIMERS, async (timer) => {
    const trials = await plain.under(timer, () =>
      inTurn(tried, (inFlight) => plainRate(sellers, inFlight, seconds / 2)),
    );
    return { timer, inFlight: tried[trials.indexOf(Math.max(...trials))] };
  });

  const measured = await repeat(runs, async () => ({
    plain: await inTurn(paces, ({ timer, inFlight }) =>
      plain.under(timer, () => plainRate(sellers, inFlight, seconds)),
    ),
    ours: await inTurn(WAYS, (way) => ourRun(sides, sellers, way, seconds)),
  }));
  const best = measured.map((run) => Math.max(...run.plain));
  const slower = measured.map((run) => run.plain[TIMERS.indexOf(SLOWER_TIMER)]);
  const figures = [
    charted(figure(`${name}, the plain design at its best`, 'a second', best), true),
    figure(`  with blocks cut after ${SLOWER_TIMER}`, 'a second', slower),
    ...WAYS.flatMap((way, at) => {
      const rates = measured.map((run) => run.ours[at].rate);
      return [
        charted(figure(`${name}, over HTTP, ${way}`, 'a second', rates)),
        ratio('  against the plain design at its best', rates, best, { least }),
        ratio(`  against it with blocks cut after ${SLOWER_TIMER}`, rates, slower),
      ];
    }),
  ];
  if (sellers !== 'spread') return figures;
  const bytes = measured.flatMap((run) => run.ours.map((one) => one.bytes));
  return [...figures, figure("An order in a peer's blocks", 'bytes', bytes, BLOCK_BYTES)];
}

const measure = (options) =>
  withTrading('fabric', (trading, gateway) =>
    withPlainDesign(trading.market, trading.shop, async (plain) => {
      const orders = orderBook(trading.shop);
      const plainRate = async (sellers, inFlight, seconds) => {
        const listed = orders(sellers, PLAIN_MOST_PER_SECOND * seconds);
        return perSecond(await plain.sell(listed, { inFlight, seconds }));
      };
      await ageInboxes(trading, gateway);
      const sides = { trading, gateway, plain, plainRate };
      return (await inTurn(SELLER_MIXES, (mix) => compare(sides, options, mix))).flat();
    }),
  );

module.exports = {
  summary: 'Orders a second over HTTP against the plain design, and their bytes',
  ledgers: ['fabric'],
  sizes: [SECONDS],
  measure,
};
