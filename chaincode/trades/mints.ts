import { mintNumber, type Reversal } from '../../protocol/accounting';
import { accept, refuse } from '../../protocol/refusals';
import type { Mint } from '../../protocol/trade';
import { referenceHash } from '../admin/rules';
import { mints } from '../admin/tables';
import type { ActionHandler, StepHandler, Tx } from '../runtime/definition';
import { addRow } from './statement';
import { creditedMints, creditedReferences, reversals, wallets } from './tables';
import { gatherFunds, settleWallet, walletOf } from './wallet';

const MINTS_PER_STEP = 100;

const referenceOf = (mint: Mint): ReturnType<typeof creditedReferences.at> =>
  creditedReferences.at(referenceHash(mint.reference));

/**
 * Fabric cannot write across channels, so a mint is final on `admin` first and then read from
 * there. Counting them in order credits each exactly once, whoever asks and however often.
 */
export const creditMints: StepHandler<'mints.credit'> = {
  reads: () => [creditedMints.at()],

  async decide({ through }, tx) {
    const { state } = tx;
    const credited = (await state.get(creditedMints.at())) ?? 0;
    if (through <= credited) return accept({ credited });

    const count = Math.min(through - credited, MINTS_PER_STEP);
    const refs = Array.from({ length: count }, (_, index) => mints.at(credited + 1 + index));
    await state.load(refs);
    const due = await Promise.all(refs.map((ref) => state.get(ref)));
    if (!due.every((mint) => mint !== undefined)) return 'behind';

    await state.load(due.flatMap((mint) => [wallets.at(mint.account), referenceOf(mint)]));
    for (const mint of due) await credit(tx, mint);
    state.put(creditedMints.at(), credited + count);
    return accept({ credited: credited + count });
  },
};

async function credit(tx: Tx, mint: Mint): Promise<void> {
  const { state } = tx;
  const { id: source, number, account, amount, reference, mintedBy } = mint;
  // `admin` cannot read reversals, so it takes a gateway's word that a reference is free again.
  // This is where that word is checked.
  if ((await state.get(referenceOf(mint))) !== undefined) {
    recordReversal(tx, mint, 'Never credited: an earlier mint holds its reference', mintedBy);
    return;
  }
  state.put(referenceOf(mint), number);
  await settleWallet(state, await walletOf(state, account), amount);
  addRow(tx, account, { type: 'mint', amount, counterparty: mintedBy, reference, source });
  tx.emit({ type: 'mint.credited', mint: number, account, amount });
}

function recordReversal(tx: Tx, mint: Mint, reason: string, reversedBy: string): Reversal {
  const { id, number, account, amount } = mint;
  const reversal = { mint: id, account, amount, reason, reversedBy, reversedAt: tx.now };
  tx.state.put(reversals.at(number), reversal);
  return reversal;
}

export const reverseMint: ActionHandler<'mint.reverse'> = {
  reads: ({ input }) => {
    const number = mintNumber(input.mint);
    return [creditedMints.at(), mints.at(number), reversals.at(number)];
  },

  async decide({ account: admin, input }, tx) {
    const { state } = tx;
    const number = mintNumber(input.mint);
    const mint = await state.get(mints.at(number));
    if (!mint || ((await state.get(creditedMints.at())) ?? 0) < number) return 'behind';
    const earlier = await state.get(reversals.at(number));
    if (earlier) return accept({ created: false, reversal: earlier });

    const { id: source, account, amount, reference } = mint;
    const funds = await gatherFunds(state, account, amount);
    if (funds === 'deferred') return funds;
    if (funds.coins < amount) {
      return refuse(
        'coins_spent',
        `${account} holds ${funds.coins} of this mint's ${amount} coins. A mint is reversed whole or not at all.`,
        { balance: funds.coins, missing: amount - funds.coins },
      );
    }
    await settleWallet(state, funds, -amount);
    state.delete(referenceOf(mint));
    addRow(tx, account, {
      type: 'reversal',
      amount: -amount,
      counterparty: admin,
      reference,
      source,
    });
    tx.emit({ type: 'mint.reversed', mint: number, account, amount });
    return accept({ created: true, reversal: recordReversal(tx, mint, input.reason, admin) });
  },
};
