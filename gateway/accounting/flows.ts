import { payouts } from '../../chaincode/trades/tables';
import type { Payout } from '../../protocol/accounting';
import { created, type Reply } from '../http/route';
import type { Flows } from '../requests/flow';
import type { Services } from '../services';

/** The ledger answers a repeat as it did at first, and the payout may have been settled since. */
async function payoutNow({ reader }: Services, asked: Payout): Promise<Reply<Payout>> {
  await reader.catchUp('trades');
  return created((await reader.get(payouts.at(asked.id))) ?? asked);
}

export const accountingFlows = {
  'payout.request': { reply: payoutNow },
  'fees.payout': { reply: payoutNow },
} satisfies Flows;
