import { killCount, kills } from '../../chaincode/photos/tables';
import { lastPart } from '../../chaincode/runtime/table';
import { holdings, purchases, receipts, refundedKills } from '../../chaincode/trades/tables';
import { fail, failIfDifferent } from './finding';
import type { Replayed } from './replayed';
import { checkKey, counter, keyPart, named } from './stored';

/** A holding is what lets its customer download, so each must rest on a receipt. */
export async function checkHoldings(replayed: Replayed): Promise<void> {
  await replayed.each('receipt', holdings, (holding, key) => {
    const receipt = named('receipt', replayed, receipts.at(holding.receipt));
    const { asset, customer, licence, expiresAt, refunded } = receipt;
    checkKey('receipt', holdings.at(asset, customer, licence), key);
    const due = { ...holding, expiresAt, refunded };
    failIfDifferent('receipt', 'A licence is held on other terms than its receipt.', due, holding);
  });

  await replayed.each('receipt', purchases, (id, key) => {
    const { customer } = named('receipt', replayed, receipts.at(id));
    failIfDifferent('receipt', "A receipt is among another's.", customer, keyPart(key, 0));
  });
  await checkRefunds(replayed);
}

async function checkRefunds(replayed: Replayed): Promise<void> {
  const through = counter('receipt', replayed, refundedKills.at());
  const killed = counter('asset', replayed, killCount.at());
  if (through > killed) {
    const place = replayed.placeOf(refundedKills.at());
    const problem = 'More kills have been refunded than were made.';
    fail('receipt', problem, { ...place, expected: killed, found: through });
  }
  await replayed.each('receipt', kills, async ({ asset, at }, killKey) => {
    if (Number(lastPart(killKey)) > through) return;
    const { start, end } = holdings.range([asset]);
    for await (const [key] of replayed.rows('trades', start, end)) {
      const ref = { table: holdings, key };
      const { refunded, expiresAt } = named('receipt', replayed, ref);
      if (refunded || (expiresAt !== null && expiresAt <= at)) continue;
      const place = { ...replayed.placeOf(ref), account: keyPart(key, 1) };
      fail('receipt', "A kill's refunds have ended, and this licence got none.", place);
    }
  });
}
