// Orders on Fabric through the gateway's ledger path, against the plain design on the same network.
const { charted } = require('../harness/chart');
const { figure, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { perSecond } = require('../orders/drive');
const { ageInboxes, ledgerPathRate, SECONDS, settle } = require('../orders/loads');
const { withPlainDesign } = require('../orders/plain');
const { orderBook } = require('../orders/shop');
const { withTrading } = require('../orders/trading');

/** `tried` are the numbers in flight among which the plain design may choose. */
const SELLER_MIXES = [
  { sellers: 'spread', name: '1,000 sellers', tried: [25, 50, 100, 200, 400], least: 10 },
  { sellers: 'hot', name: 'One seller', tried: [1, 2, 4, 16], least: 50 },
];
const PLAIN_MOST_PER_SECOND = tiny(1000, 10);

async function compare({ trading, gateway, plainRate }, { runs, seconds }, shape) {
  const { sellers, name, tried, least } = shape;
  // These warm both sides up, too.
  await ledgerPathRate(trading, gateway, sellers, seconds / 2);
  await plainRate(sellers, tried[0], seconds / 2);
  const trials = await repeat(tried.length, (at) => plainRate(sellers, tried[at], seconds));
  const best = tried[trials.indexOf(Math.max(...trials))];

  const pairs = await repeat(runs, async () => ({
    plain: await plainRate(sellers, best, seconds),
    ours: await ledgerPathRate(trading, gateway, sellers, seconds),
  }));
  const [plain, ours] = ['plain', 'ours'].map((side) => pairs.map((pair) => pair[side]));
  return [
    charted(figure(`${name}, HyperPubSub`, 'a second', ours), `Fabric, ${name.toLowerCase()}`),
    charted(
      figure(`  the plain design, at its best: ${best} in flight`, 'a second', plain),
      'the same with the plain design',
      true,
    ),
    ratio(`  ${name.toLowerCase()} against the plain design`, ours, plain, { least }),
  ];
}

const measure = (options) =>
  withTrading('fabric', (trading, gateway) =>
    withPlainDesign(trading.market, trading.shop, async (plain) => {
      const orders = orderBook(trading.shop);
      const plainRate = async (sellers, inFlight, seconds) => {
        const listed = orders(sellers, PLAIN_MOST_PER_SECOND * seconds);
        await settle();
        return perSecond(await plain.sell(listed, { inFlight, seconds }));
      };
      await ageInboxes(trading, gateway);
      const figures = [];
      for (const shape of SELLER_MIXES) {
        figures.push(...(await compare({ trading, gateway, plainRate }, options, shape)));
      }
      return figures;
    }),
  );

module.exports = {
  summary: 'Orders a second against the plain design, with 1,000 sellers and with one',
  ledgers: ['fabric'],
  sizes: [SECONDS],
  measure,
};
