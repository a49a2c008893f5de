import { LRUCache } from 'lru-cache';
import { bankDetails } from '../../chaincode/clients/tables';
import { openRun, type RunRecord, runs } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { FIRST_ADMIN } from '../../protocol/account';
import type { BankDetails, BankStanding } from '../../protocol/http/books';
import { Erasable } from '../accounts/erasable';
import type { Services } from '../services';

export const banks = new Erasable<BankDetails>('bank');

const EXPECTED = { isExpected: true };

export async function bankStanding(
  { reader, store }: Services,
  account: string,
): Promise<BankStanding> {
  await reader.catchUp('clients');
  const {
    hash = null,
    changedAt = null,
    changes = 0,
  } = (await reader.get(bankDetails.at(account))) ?? {};
  return { account, details: await banks.get(store, account, hash, EXPECTED), changedAt, changes };
}

/** By hash. Every wallet shows them, and the page asks for its wallet often. */
const shownToPayers = new LRUCache<string, BankDetails>({ max: 4 });

/** `null` also while the store is away, which must not hide a balance. */
export async function operatorsBank({ reader, store }: Services): Promise<BankDetails | null> {
  const { hash } = (await reader.get(bankDetails.at(FIRST_ADMIN))) ?? {};
  if (!hash) return null;
  const details =
    shownToPayers.get(hash) ?? (await banks.get(store, FIRST_ADMIN, hash).catch(() => null));
  if (details) shownToPayers.set(hash, details);
  return details;
}

export async function runInProgress(reader: MarketReader): Promise<RunRecord | undefined> {
  await reader.catchUp('trades');
  const id = await reader.get(openRun.at());
  return id === undefined ? undefined : reader.get(runs.at(id));
}

/** Erases these details, unless they are their account's present ones or an open run pays to them. */
export async function dropOldDetails(
  { reader, store }: Services,
  candidates: { account: string; hash: string | null }[],
): Promise<void> {
  const [run] = await Promise.all([runInProgress(reader), reader.catchUp('clients')]);
  const present = await reader.read(candidates.map(({ account }) => bankDetails.at(account)));
  const kept = new Set([run?.payer, ...(run?.transfers ?? []).map(({ payee }) => payee)]);
  for (const [at, { account, hash }] of candidates.entries()) {
    if (hash === null || hash === present[at]?.hash || kept.has(hash)) continue;
    await banks.erase(store, account, hash);
  }
}
