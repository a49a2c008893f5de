import assert from 'node:assert';
import { MAX_FOLDED_ENTRIES } from '../../protocol/batch';
import { packHash } from '../../protocol/packed-order';
import { accept } from '../../protocol/refusals';
import type { StepHandler, Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import { lastPart } from '../runtime/table';
import {
  type InboxEntry,
  inboxes,
  type Posting,
  postings,
  type WalletRecord,
  wallets,
} from './tables';

/** An account's wallet together with some of its inbox. */
export interface Funds {
  account: string;
  coins: number;
  /** The inbox entries that `coins` includes, by their places. */
  entries: Map<string, InboxEntry>;
}

export async function walletOf(state: State, account: string): Promise<Funds> {
  const coins = (await state.get(wallets.at(account)))?.coins ?? 0;
  return { account, coins, entries: new Map() };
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
    if (funds.entries.size === MAX_FOLDED_ENTRIES) {
      await settleWallet(state, funds, 0);
      return 'deferred';
    }
    funds.coins += entry.coins;
    funds.entries.set(lastPart(key), entry);
    if (funds.coins >= wanted) break;
  }
  return funds;
}

/** Folds the gathered inbox entries into the wallet, and changes it by `coins`. */
export async function settleWallet(state: State, funds: Funds, coins: number): Promise<void> {
  const { account } = funds;
  const balance = funds.coins + coins;
  assert(Number.isSafeInteger(balance) && balance >= 0);
  const waiting: Posting[] = [];
  for (const [place, { lastRow }] of funds.entries) {
    state.delete(inboxes.at(account, place));
    if (lastRow) waiting.push({ place, first: 1, last: lastRow });
  }
  post(state, account, { ...(await state.get(wallets.at(account))), coins: balance }, waiting);
}

/** Stores a wallet, and gives each of `added` the account's next number. */
export function post(state: State, account: string, wallet: WalletRecord, added: Posting[]): void {
  let count = wallet.postings ?? 0;
  for (const posting of added) state.put(postings.at(account, ++count), posting);
  state.put(wallets.at(account), { ...wallet, postings: count });
}

/** Names a transaction in keys, which then sort by its time. 96 bits of its id make it unique. */
export function placeOf({ now, id }: Tx): string {
  return `${now}:${packHash(id.slice(0, 24))}`;
}

/** Reads nothing from the peer: the key is new to this transaction, so it cannot conflict. */
export function addToInbox(tx: Tx, account: string, added: InboxEntry): void {
  if (added.coins === 0 && !added.lastRow) return;
  const ref = inboxes.at(account, placeOf(tx));
  const entry = tx.state.written(ref);
  tx.state.put(ref, { ...entry, ...added, coins: (entry?.coins ?? 0) + added.coins });
}

/** Names its entries, where a spend scans for them, so that it conflicts with no sale. */
export const foldInbox: StepHandler<'inbox.fold'> = {
  // Its entries are loaded when its turn comes: a batch of folds could name 100,000 of them.
  reads: ({ account }) => [wallets.at(account)],
  async decide({ account, entries }, { state }) {
    await state.load(entries.map((entry) => inboxes.at(account, entry)));
    const funds = await walletOf(state, account);
    for (const place of new Set(entries)) {
      const found = await state.get(inboxes.at(account, place));
      if (!found) continue;
      funds.coins += found.coins;
      funds.entries.set(place, found);
    }
    if (funds.entries.size > 0) await settleWallet(state, funds, 0);
    return accept({ folded: funds.entries.size });
  },
};
