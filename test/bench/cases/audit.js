// The command `audit` on the embedded ledger, against the time that its orders took to place.
const assert = require('node:assert/strict');
const { runCommand } = require('../harness/command');
const { figure, ratio, repeat } = require('../harness/figures');
const { tiny } = require('../harness/tiny');
const { CROWD } = require('../orders/loads');
const { withTrading } = require('../orders/trading');

const ORDERS = tiny(40_000, 20);

/** Self-signed orders are the quicker to place. The audit also has the shop's opening to check. */
const placeAndAudit = () =>
  withTrading('embedded', async (trading, gateway) => {
    const orders = trading.orders('spread', ORDERS);
    const pace = { ...CROWD, seconds: Infinity };
    const { startedAtMs, endedAtMs } = await trading.overHttp(
      gateway,
      orders,
      pace,
      'self-signed',
    )();
    const { ms, output } = await runCommand(['audit', '--data', trading.market.dataDir, '--json']);
    assert.equal(JSON.parse(output).counts.receipts, ORDERS, 'The receipts that were audited');
    return { placing: (endedAtMs - startedAtMs) / 1000, auditing: ms / 1000 };
  });

async function measure({ runs }) {
  const measured = await repeat(runs, placeAndAudit);
  const [placing, auditing] = ['placing', 'auditing'].map((part) =>
    measured.map((run) => run[part]),
  );
  return [
    figure(`Auditing ${ORDERS} orders`, 's', auditing),
    figure('  placing them over HTTP', 's', placing),
    ratio('  auditing against placing', auditing, placing, { most: 1 }),
  ];
}

module.exports = {
  summary: 'An audit against the time that its orders took to place',
  ledgers: ['embedded'],
  measure,
};
