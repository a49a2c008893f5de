import { referenceIdentity } from '../../protocol/accounting';
import { labelledHash } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { accept, type Outcome, refuse } from '../../protocol/refusals';
import { plural, quoted } from '../../protocol/text';
import { withAncestors } from '../../protocol/topic';
import type { Mint, MintOrder } from '../../protocol/trade';
import type { MintTotals } from './tables';

export function referenceHash(reference: string): string {
  return labelledHash('reference', referenceIdentity(reference));
}

export interface MintSituation {
  accountExists: boolean;
  /** The mint that already carries this reference. */
  earlier: Mint | undefined;
  totals: MintTotals;
}

/** Either the mint that this order repeats, or the totals after a new one. */
export function decideMint(
  order: MintOrder,
  { accountExists, earlier, totals }: MintSituation,
): Outcome<{ repeats: Mint } | { totals: MintTotals }> {
  if (earlier) {
    const isSame = earlier.account === order.account && earlier.amount === order.amount;
    if (isSame) return accept({ repeats: earlier });
    return refuse(
      'reference_used',
      `The reference ${quoted(earlier.reference)} already minted ${plural(earlier.amount, 'coin')} for ${earlier.account}. Each bank transaction mints once.`,
      { mint: earlier.id },
    );
  }
  if (!accountExists) {
    return refuse('unknown_account', `There is no account ${order.account}. Check its spelling.`);
  }
  // Every balance is a part of this sum, so none can ever be too large to count exactly.
  if (order.amount > LIMITS.lifetimeMints - totals.coins) {
    return refuse('limit_reached', `A market mints at most ${LIMITS.lifetimeMints} coins in all.`);
  }
  return accept({ totals: { count: totals.count + 1, coins: totals.coins + order.amount } });
}

/** A topic brings its missing ancestors with it. */
export function withTopic(known: readonly string[], topic: string): Outcome<string[]> {
  const all = [...new Set([...known, ...withAncestors([topic])])].sort();
  if (all.length > LIMITS.topics) {
    return refuse('limit_reached', `A market has at most ${LIMITS.topics} topics.`);
  }
  return accept(all);
}
