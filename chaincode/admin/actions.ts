import { labelledHash } from '../../protocol/hashing';
import { accept } from '../../protocol/refusals';
import type { Mint } from '../../protocol/trade';
import { accounts } from '../clients/tables';
import type { ActionHandler } from '../runtime/definition';
import type { Ref } from '../runtime/table';
import { decideMint, referenceIdentity, withTopic } from './rules';
import { mints, mintTotals, NO_MINTS, references, settings, topics } from './tables';

function referenceRef(reference: string): Ref<number> {
  return references.at(labelledHash('reference', referenceIdentity(reference)));
}

export const mintCoins: ActionHandler<'coins.mint'> = {
  reads: ({ input }) => [
    accounts.at(input.account),
    referenceRef(input.reference),
    mintTotals.at(),
  ],
  async decide({ account: mintedBy, input: order }, tx) {
    const { state } = tx;
    const earlierNumber = await state.get(referenceRef(order.reference));
    const decided = decideMint(order, {
      accountExists: (await state.get(accounts.at(order.account))) !== undefined,
      earlier: earlierNumber === undefined ? undefined : await state.get(mints.at(earlierNumber)),
      totals: (await state.get(mintTotals.at())) ?? NO_MINTS,
    });
    if (!decided.ok) return decided;
    if ('repeats' in decided.value) return accept({ created: false, mint: decided.value.repeats });

    const { totals } = decided.value;
    const number = totals.count;
    const mint: Mint = { id: `mint-${number}`, number, ...order, mintedBy, mintedAt: tx.now };
    state.put(mintTotals.at(), totals);
    state.put(mints.at(number), mint);
    state.put(referenceRef(order.reference), number);
    tx.emit({ type: 'coins.minted', mint: number, account: order.account, amount: order.amount });
    return accept({ created: true, mint });
  },
};

export const addTopic: ActionHandler<'topic.add'> = {
  reads: () => [topics.at()],
  async decide({ input: { name } }, tx) {
    const known = await tx.state.require(topics.at());
    if (known.includes(name)) return accept({ created: false, name });
    const all = withTopic(known, name);
    if (!all.ok) return all;
    tx.state.put(topics.at(), all.value);
    tx.emit({ type: 'topic.added', topic: name });
    return accept({ created: true, name });
  },
};

export const setFee: ActionHandler<'fee.set'> = {
  reads: () => [settings.at()],
  async decide({ input: { feeBasisPoints } }, tx) {
    tx.state.put(settings.at(), { ...(await tx.state.require(settings.at())), feeBasisPoints });
    tx.emit({ type: 'fee.set', feeBasisPoints });
    return accept({ feeBasisPoints });
  },
};
