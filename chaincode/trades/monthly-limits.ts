import type { Key } from '../../protocol/account';
import { limitsOf } from '../../protocol/key-limits';
import type { State } from '../runtime/state';
import type { Ref } from '../runtime/table';
import { spending } from './tables';

export interface MonthlyTally {
  ref: Ref<number>;
  limit: number;
  spent: number;
}

export const monthOf = (instant: string): string => instant.slice(0, 7);

/** Only a key under a limit has any, so other orders read and write nothing more. */
export async function talliesOf(
  read: Pick<State, 'get'>,
  account: string,
  key: Key,
  month: string,
): Promise<MonthlyTally[]> {
  const tallies: MonthlyTally[] = [];
  for (const { key: holder, coins: limit } of limitsOf(key)) {
    const ref = spending.at(account, month, holder);
    tallies.push({ ref, limit, spent: (await read.get(ref)) ?? 0 });
  }
  return tallies;
}

/** What the tightest limit leaves, or `undefined` if there is none. */
export function coinsLeft(tallies: readonly MonthlyTally[]): number | undefined {
  if (tallies.length === 0) return undefined;
  return Math.min(...tallies.map(({ limit, spent }) => limit - spent));
}
