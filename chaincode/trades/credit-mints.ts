import { accept } from '../../protocol/refusals';
import { mints } from '../admin/tables';
import type { StepHandler } from '../runtime/definition';
import { creditedMints, wallets } from './tables';
import { settleWallet, walletOf } from './wallet';

const MINTS_PER_STEP = 100;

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

    await state.load(due.map((mint) => wallets.at(mint.account)));
    for (const { number, account, amount } of due) {
      settleWallet(state, await walletOf(state, account), amount);
      tx.emit({ type: 'mint.credited', mint: number, account, amount });
    }
    state.put(creditedMints.at(), credited + count);
    return accept({ credited: credited + count });
  },
};
