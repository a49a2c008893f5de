import { LRUCache } from 'lru-cache';
import { RefusalError } from '../../protocol/refusals';
import { addressKey } from '../http/addresses';

/**
 * After `free` wrong passwords the wait starts at a second, and doubles up to `longestWaitMs`. An
 * account's wait is far shorter than an address's, so that a few addresses cannot lock its owner out.
 */
export const GUESSES = {
  address: { free: 5, longestWaitMs: 5 * 60_000, whose: 'for this account from this address' },
  account: { free: 20, longestWaitMs: 15_000, whose: 'for this account' },
};
type Rule = (typeof GUESSES)['address'];

const FIRST_WAIT_MS = 1000;
const FORGET_MS = 60 * 60_000;
/** Each tally costs its maker a password hash, so pushing one out takes hours. */
const MAX_REMEMBERED = 100_000;

interface Tally {
  wrong: number;
  lastAt: number;
}

/** Slows password guessing. It has no say over keys and tokens, and treats unknown names alike. */
export class PasswordGuesses {
  private readonly tallies = new LRUCache<string, Tally>({ max: MAX_REMEMBERED });
  /** Where an account's password has been right. Guesses from elsewhere cause no wait there. */
  private readonly familiar = new LRUCache<string, true>({ max: MAX_REMEMBERED });

  constructor(
    private readonly isOn: boolean,
    private readonly now: () => number = () => performance.now(),
  ) {}

  /**
   * Runs `unlock`, which gives `undefined` for a wrong password.
   * @throws RefusalError `rate_limited`, without running it, if it is too soon.
   */
  async check<T>(
    account: string,
    address: string | undefined,
    unlock: () => Promise<T | undefined>,
  ): Promise<T | undefined> {
    if (!this.isOn) return unlock();
    const pair = pairKey(account, address);
    this.refuseIfTooSoon(pair, GUESSES.address);
    if (!this.familiar.has(pair)) this.refuseIfTooSoon(account, GUESSES.account);

    // Wrong until shown to be right, or guesses that are sent together would all be free.
    this.charge(pair);
    this.charge(account);
    try {
      const unlocked = await unlock();
      if (unlocked === undefined) return undefined;
      this.refund(account);
      this.markFamiliar(account, address);
      return unlocked;
    } catch (error) {
      this.refund(pair);
      this.refund(account);
      throw error;
    }
  }

  /** For an address that has shown that it knows the password, or has just chosen it. */
  markFamiliar(account: string, address: string | undefined): void {
    const pair = pairKey(account, address);
    this.tallies.delete(pair);
    this.familiar.set(pair, true);
  }

  private tally(key: string): Tally | undefined {
    const tally = this.tallies.get(key);
    return tally && this.now() - tally.lastAt < FORGET_MS ? tally : undefined;
  }

  private refuseIfTooSoon(key: string, { free, longestWaitMs, whose }: Rule): void {
    const tally = this.tally(key);
    if (!tally || tally.wrong < free) return;
    const waitMs = Math.min(FIRST_WAIT_MS * 2 ** (tally.wrong - free), longestWaitMs);
    const retryAfter = Math.ceil((tally.lastAt + waitMs - this.now()) / 1000);
    if (retryAfter <= 0) return;
    throw new RefusalError(
      'rate_limited',
      `After ${free} wrong passwords ${whose}, each further try must wait. Try again in ${retryAfter} s. Keys and tokens still work.`,
      { retryAfter },
    );
  }

  private charge(key: string): void {
    this.tallies.set(key, { wrong: (this.tally(key)?.wrong ?? 0) + 1, lastAt: this.now() });
  }

  private refund(key: string): void {
    const tally = this.tally(key);
    if (tally && --tally.wrong === 0) this.tallies.delete(key);
  }
}

/** No name holds a line break, so this is never also the key of an account. */
function pairKey(account: string, address: string | undefined): string {
  return `${account}\n${addressKey(address)}`;
}
