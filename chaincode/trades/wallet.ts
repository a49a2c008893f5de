import assert from 'node:assert';
import { MAX_FOLDED_ENTRIES } from '../../protocol/batch';
import { accept } from '../../protocol/refusals';
import type { StepHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { lastPart } from '../runtime/table';
import { inboxes, wallets } from './tables';

/** An account's wallet together with some of its inbox. */
export interface Funds {
  account: string;
  coins: number;
  /** The inbox entries that `coins` includes. */
  entries: string[];
}

export async function walletOf(state: State, account: string): Promise<Funds> {
  return { account, coins: (await state.get(wallets.at(account)))?.coins ?? 0, entries: [] };
}

/**
 * Gathers `wanted` coins, going into the inbox, oldest first, only if the wallet falls short:
 * reading the inbox conflicts with the account's sales. If there are more entries than one request
 * may fold, it folds those and defers, so that the next attempt gets further.
 */
export async function gatherFunds(
  state: State,
  account: string,
  wanted: number,
): Promise<Funds | 'deferred'> {
  const funds = await walletOf(state, account);
  if (funds.coins >= wanted) return funds;
  for await (const [key, entry] of state.scan(inboxes.range([account]))) {
    if (funds.entries.length === MAX_FOLDED_ENTRIES) {
      settleWallet(state, funds, 0);
      return 'deferred';
    }
    funds.coins += entry.coins;
    funds.entries.push(lastPart(key));
    if (funds.coins >= wanted) break;
  }
  return funds;
}

/** Folds the gathered inbox entries into the wallet, and changes it by `coins`. */
export function settleWallet(state: State, funds: Funds, coins: number): void {
  const balance = funds.coins + coins;
  assert(Number.isSafeInteger(balance) && balance >= 0);
  for (const entry of funds.entries) state.delete(inboxes.at(funds.account, entry));
  state.put(wallets.at(funds.account), { coins: balance });
}

/** Reads nothing from the peer: the key is new to this transaction, so it cannot conflict. */
export function creditInbox({ state, now, id }: Tx, account: string, coins: number): void {
  if (coins === 0) return;
  const entry = inboxes.at(account, `${now}:${id.slice(0, 32)}`);
  state.put(entry, { coins: (state.written(entry)?.coins ?? 0) + coins });
}

/** Names its entries, where a spend scans for them, so that it conflicts with no sale. */
export const foldInbox: StepHandler<'inbox.fold'> = {
  // Its entries are loaded when its turn comes: a batch of folds could name 100,000 of them.
  reads: ({ account }) => [wallets.at(account)],
  async decide({ account, entries }, { state }) {
    await state.load(entries.map((entry) => inboxes.at(account, entry)));
    const funds = await walletOf(state, account);
    for (const entry of new Set(entries)) {
      const found = await state.get(inboxes.at(account, entry));
      if (!found) continue;
      funds.coins += found.coins;
      funds.entries.push(entry);
    }
    if (funds.entries.length > 0) settleWallet(state, funds, 0);
    return accept({ folded: funds.entries.length });
  },
};
