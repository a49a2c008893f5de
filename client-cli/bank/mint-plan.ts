import pLimit from 'p-limit';
import type { Client } from '../../client';
import type { ListedMint } from '../../protocol/http/replies';
import { RefusalError } from '../../protocol/refusals';
import { quoted } from '../../protocol/text';
import { coins } from '../terminal/units';
import type { Transfer } from './bank-file';

export const REQUESTS_AT_ONCE = 8;

export type MintStatus =
  'to_mint' | 'minted' | 'already_minted' | 'reversed' | 'conflict' | 'unknown_account';

export interface PlannedMint extends Transfer {
  status: MintStatus;
  /** The id of the mint that carries this reference. */
  mint: string | null;
  /** Why this row stops the whole file. */
  fault?: string;
}

/** Asks the market what each transfer would do. It changes nothing. */
export async function planMints(client: Client, transfers: Transfer[]): Promise<PlannedMint[]> {
  const accounts = new Map<string, Promise<boolean>>();
  const exists = (name: string): Promise<boolean> => {
    const known = accounts.get(name) ?? accountExists(client, name);
    accounts.set(name, known);
    return known;
  };
  const plan = async (transfer: Transfer): Promise<PlannedMint> => {
    const earlier = await latestMint(client, transfer.reference);
    if (earlier) return stepAfter(earlier, transfer);
    if (await exists(transfer.account)) return { ...transfer, status: 'to_mint', mint: null };
    const fault = `There is no account ${transfer.account}. Check its spelling.`;
    return { ...transfer, status: 'unknown_account', mint: null, fault };
  };
  const limit = pLimit(REQUESTS_AT_ONCE);
  try {
    return await Promise.all(transfers.map((transfer) => limit(plan, transfer)));
  } finally {
    limit.clearQueue();
  }
}

function stepAfter(earlier: ListedMint, transfer: Transfer): PlannedMint {
  const step = { ...transfer, mint: earlier.id };
  // The market would mint it again, but running an old file must not undo a reversal.
  if (earlier.reversal) return { ...step, status: 'reversed' };
  if (earlier.account === transfer.account && earlier.amount === transfer.amount) {
    return { ...step, status: 'already_minted' };
  }
  const fault = `The reference ${quoted(earlier.reference)} already minted ${coins(earlier.amount)} for ${earlier.account}. Correct the row or remove it.`;
  return { ...step, status: 'conflict', fault };
}

async function latestMint(client: Client, reference: string): Promise<ListedMint | undefined> {
  for await (const mint of client.mints({ reference })) return mint;
  return undefined;
}

async function accountExists(client: Client, name: string): Promise<boolean> {
  try {
    await client.account(name);
    return true;
  } catch (error) {
    if (error instanceof RefusalError && error.code === 'unknown_account') return false;
    throw error;
  }
}
