import { mintId } from '../../protocol/accounting';
import { canonicalJson } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { accept, changedMeanwhile, refuse } from '../../protocol/refusals';
import type { Mint, MintOrder } from '../../protocol/trade';
import { accounts } from '../clients/tables';
import type { ActionHandler, StepHandler } from '../runtime/definition';
import { decideMint, referenceHash, withTopic } from './rules';
import {
  coinHistory,
  mints,
  mintTotals,
  NO_MINTS,
  pastTerms,
  references,
  settings,
  topics,
} from './tables';

export function referenceRef(reference: string): ReturnType<typeof references.at> {
  return references.at(referenceHash(reference));
}

/** Where a statement's payment is also found by its bank's id, as an admin would type that. */
function idRefs({ payment }: MintOrder): ReturnType<typeof references.at>[] {
  return payment?.idHash === undefined ? [] : [references.at(payment.idHash)];
}

export const mintCoins: ActionHandler<'coins.mint'> = {
  reads: ({ input }) => [
    accounts.at(input.account),
    referenceRef(input.reference),
    ...idRefs(input),
    mintTotals.at(),
  ],
  async decide({ account: mintedBy, input: order }, tx) {
    const { state } = tx;
    const use = await state.get(referenceRef(order.reference));
    const decided = decideMint(order, {
      accountExists: (await state.get(accounts.at(order.account))) !== undefined,
      earlier: use && !use.isFree ? await state.get(mints.at(use.mint)) : undefined,
      totals: (await state.get(mintTotals.at())) ?? NO_MINTS,
    });
    if (!decided.ok) return decided;
    if ('repeats' in decided.value) return accept({ created: false, mint: decided.value.repeats });

    const { totals } = decided.value;
    const number = totals.count;
    const mint: Mint = { id: mintId(number), number, ...order, mintedBy, mintedAt: tx.now };
    state.put(mintTotals.at(), totals);
    state.put(mints.at(number), mint);
    state.put(referenceRef(order.reference), { mint: number, isFree: false });
    for (const ref of idRefs(order)) {
      if ((await state.get(ref))?.isFree !== false) state.put(ref, { mint: number, isFree: false });
    }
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
  async decide({ input: { feeBasisPoints, basedOn } }, tx) {
    const current = await tx.state.require(settings.at());
    if (basedOn !== undefined && basedOn !== current.feeBasisPoints)
      return changedMeanwhile('The fee has');
    tx.state.put(settings.at(), { ...current, feeBasisPoints });
    tx.emit({ type: 'fee.set', feeBasisPoints });
    return accept({ feeBasisPoints });
  },
};

export const setCoin: ActionHandler<'coin.set'> = {
  reads: () => [settings.at(), coinHistory.at()],
  async decide({ input: coin }, tx) {
    const { state, now } = tx;
    const current = await state.require(settings.at());
    if (canonicalJson(coin) === canonicalJson(current.coin)) return accept({ coin });
    const history = (await state.get(coinHistory.at())) ?? [];
    if (history.length >= LIMITS.coinChanges) {
      return refuse('limit_reached', `A coin's worth changes at most ${LIMITS.coinChanges} times.`);
    }
    // A clock that is behind must not put this before an earlier change.
    const last = history.at(-1)?.since ?? now;
    state.put(coinHistory.at(), [...history, { ...coin, since: last > now ? last : now }]);
    state.put(settings.at(), { ...current, coin });
    tx.emit({ type: 'coin.set', ...coin });
    return accept({ coin });
  },
};

export const freeReference: StepHandler<'reference.free'> = {
  reads: ({ mint }) => [mints.at(mint)],
  async decide({ mint: number }, { state }) {
    const mint = await state.get(mints.at(number));
    if (!mint) return 'behind';
    for (const ref of [referenceRef(mint.reference), ...idRefs(mint)]) {
      if ((await state.require(ref)).mint === number)
        state.put(ref, { mint: number, isFree: true });
    }
    return accept(null);
  },
};

export const setTerms: ActionHandler<'terms.set'> = {
  reads: () => [settings.at()],
  async decide({ input }, tx) {
    const current = await tx.state.require(settings.at());
    if (input.basedOn !== undefined && input.basedOn !== current.termsVersion) {
      return changedMeanwhile('The text of the terms has');
    }
    const terms = {
      editorial: { ...current.terms.editorial, ...input.editorial },
      commercial: { ...current.terms.commercial, ...input.commercial },
      exclusive: { ...current.terms.exclusive, ...input.exclusive },
    };
    if (canonicalJson(terms) === canonicalJson(current.terms)) {
      return accept({ created: false, termsVersion: current.termsVersion });
    }
    const termsVersion = current.termsVersion + 1;
    tx.state.put(pastTerms.at(current.termsVersion), current.terms);
    tx.state.put(settings.at(), { ...current, termsVersion, terms });
    tx.emit({ type: 'terms.set', termsVersion });
    return accept({ created: true, termsVersion });
  },
};
