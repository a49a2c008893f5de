import type { Definition } from '../runtime/definition';
import { payDebt, repay } from './debts';
import { migrations } from './migrations';
import { creditMints, reverseMint } from './mints';
import { cancelPayout, payOutFees, requestPayout, settlePayout } from './payouts';
import { placeOrder, saleOutcomes } from './place-order';
import { recheckKill, refundKills } from './refunds';
import { settleRun, startRun } from './runs';
import { supersede } from './supersede';
import * as tables from './tables';
import { foldInbox } from './wallet';

export const trades: Definition<'trades'> = {
  channel: 'trades',
  tables,
  actions: {
    'order.place': placeOrder,
    'mint.reverse': reverseMint,
    'payout.request': requestPayout,
    'payout.cancel': cancelPayout,
    'payout.settle': settlePayout,
    'run.open': startRun,
    'run.settle': settleRun,
    'fees.payout': payOutFees,
    'debt.pay': payDebt,
  },
  steps: {
    'mints.credit': creditMints,
    'inbox.fold': foldInbox,
    'kills.refund': refundKills,
    'kill.recheck': recheckKill,
    'versions.supersede': supersede,
    'debts.repay': repay,
  },
  toldElsewhere: saleOutcomes,
  migrations,
};
