import { LRUCache } from 'lru-cache';
import { MIB } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';

const DAY_MS = 24 * 60 * 60_000;

/**
 * Bytes a day that an account may write without paying. They are kept apart so that a script which
 * spends one stops neither the day's work nor the owner's way back in.
 */
export const ALLOWANCES = { work: 64 * MIB, logins: 2 * MIB, passwords: MIB, other: 4 * MIB };
export type Allowance = keyof typeof ALLOWANCES;

const COUNTED: Record<Allowance, string> = {
  work: 'corrections, acknowledgements and small publications',
  logins: 'logins',
  passwords: 'changes of password and logouts everywhere',
  other: 'refused requests and other writes that cost nothing',
};

/** Token buckets: each holds a day's allowance, fills evenly, and can be overdrawn. */
export class Allowances {
  /** When each will be full again, by a clock that nobody can set. */
  private readonly fullAt = new LRUCache<string, number>({ max: 100_000 });

  /** Negative `bytes` give back what was held. */
  spend(holder: string, allowance: Allowance, bytes: number): void {
    const name = `${allowance} ${holder}`;
    const from = Math.max(this.fullAt.get(name) ?? 0, performance.now());
    this.fullAt.set(name, from + (bytes / ALLOWANCES[allowance]) * DAY_MS);
  }

  isSpent(holder: string, allowance: Allowance): boolean {
    return this.waitMs(holder, allowance) > 0;
  }

  /** @throws RefusalError `rate_limited` if it is spent. */
  require(holder: string, allowance: Allowance): void {
    const retryAfter = Math.ceil(this.waitMs(holder, allowance) / 1000);
    if (retryAfter <= 0) return;
    throw new RefusalError(
      'rate_limited',
      `The limit is ${ALLOWANCES[allowance] / MIB} MiB a day of ${COUNTED[allowance]} for one account, since the ledger keeps them for ever. Try again in ${retryAfter} s. Paid orders still work.`,
      { retryAfter },
    );
  }

  private waitMs(holder: string, allowance: Allowance): number {
    return (this.fullAt.get(`${allowance} ${holder}`) ?? 0) - DAY_MS - performance.now();
  }
}
