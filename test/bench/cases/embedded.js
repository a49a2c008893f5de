// Orders on the embedded ledger, against one core that only checks their signatures.
const assert = require('node:assert/strict');
const { createPublicKey, verify } = require('node:crypto');
const { join } = require('node:path');
const { readToken } = require('../../../dist/protocol/credentials');
const { charted } = require('../harness/chart');
const { bytesIn } = require('../harness/disk');
const { figure, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { ageInboxes, crowdRate, ledgerPathRate, SECONDS } = require('../orders/loads');
const { orderBook, signOrders } = require('../orders/shop');
const { withTrading } = require('../orders/trading');

const SIGNATURES = tiny(5000, 100);

/** Keys are imported and requests split beforehand, so that nothing else is timed. */
function signatureRate(shop) {
  const keys = shop.tokens.map((token) => createPublicKey(readToken(token).value.key.privateKey));
  const orders = orderBook(shop)('hot', SIGNATURES);
  const checks = signOrders(shop, orders).map(({ compact }, index) => {
    const lastDot = compact.lastIndexOf('.');
    const signature = Buffer.from(compact.slice(lastDot + 1), 'base64url');
    return [Buffer.from(compact.slice(0, lastDot)), keys[orders[index][0]], signature];
  });
  const startedAt = performance.now();
  for (const [signed, key, signature] of checks) assert(verify(null, signed, key, signature));
  return (SIGNATURES * 1000) / (performance.now() - startedAt);
}

const measure = ({ runs, seconds }) =>
  withTrading('embedded', async (trading, gateway) => {
    // The write-ahead log is reused, and does not grow with the market.
    const ledgerBytes = () => bytesIn(join(trading.market.dataDir, 'ledger'), /\.db$/);
    const bytesAtFirst = ledgerBytes();
    await ageInboxes(trading, gateway);
    const [, ...pairs] = await repeat(1 + runs, async () => ({
      checks: signatureRate(trading.shop),
      orders: await ledgerPathRate(trading, gateway, 'spread', seconds),
      http: await crowdRate(trading, gateway, { sellers: 'spread', way: 'self-signed', seconds }),
    }));
    const [checks, orders, http] = ['checks', 'orders', 'http'].map((side) =>
      pairs.map((pair) => pair[side]),
    );
    return [
      charted(figure('Embedded, 1,000 sellers, over HTTP', 'a second', http)),
      figure('  signatures that one core checks', 'a second', checks),
      ratio('  against signatures alone', http, checks),
      figure('The ledger alone, without HTTP', 'a second', orders),
      ratio('  against signatures alone', orders, checks, { least: 0.3 }),
      figure('An order in blocks and state', 'bytes', [
        (ledgerBytes() - bytesAtFirst) / trading.sold(),
      ]),
    ];
  });

module.exports = {
  summary: 'Orders a second on the embedded ledger against checking signatures alone',
  ledgers: ['embedded'],
  sizes: [SECONDS],
  measure,
};
