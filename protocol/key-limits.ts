import type { Key } from './account';

/** Every monthly limit that a key's purchases count against, by the key that has it. */
export function limitsOf({
  id,
  monthlyLimit,
  sharedLimits = [],
}: Pick<Key, 'id' | 'monthlyLimit' | 'sharedLimits'>): { key: string; coins: number }[] {
  return monthlyLimit === undefined
    ? sharedLimits
    : [...sharedLimits, { key: id, coins: monthlyLimit }];
}
