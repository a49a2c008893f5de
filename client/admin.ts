import type { Account, Key } from '../protocol/account';
import type { Debt, Payout, Reversal } from '../protocol/accounting';
import type { Asset } from '../protocol/asset';
import { readToken } from '../protocol/credentials';
import type { StoreCheckPage } from '../protocol/http/store';
import { unwrap } from '../protocol/refusals';
import { TypedAccountName } from '../protocol/scalars';
import type { Settings, TermsChanges } from '../protocol/trade';
import { checked, type Connection, jsonPost } from './connection';
import { readReply } from './exchange';
import type { WriteOptions } from './options';

type SettleOptions = WriteOptions & { reference?: string };

/** An admin's say over other people's assets, coins and accounts. */
export class Admin {
  constructor(private readonly connection: Connection) {}

  /** Kills anyone's asset, frees its bytes for their true owner, and gives the killed version. */
  takeDown(asset: string, reason: string, options: WriteOptions = {}): Promise<Asset> {
    return this.connection.write('asset.takedown', { asset, reason: reason.trim() }, options);
  }

  /** Takes back a mint whose coins are unspent, and frees its reference. */
  reverseMint(mint: string, reason: string, options: WriteOptions = {}): Promise<Reversal> {
    return this.connection.write('mint.reverse', { mint, reason: reason.trim() }, options);
  }

  /** Records that the money was sent. The coins on hold cease to exist. */
  pay(payout: string, options: SettleOptions = {}): Promise<Payout> {
    return this.settle(payout, 'paid', options);
  }

  /** Returns the coins on hold to their account. */
  reject(payout: string, options: SettleOptions = {}): Promise<Payout> {
    return this.settle(payout, 'rejected', options);
  }

  /** Puts fees on hold, as a payout of `platform` that `pay` or `reject` then settles. */
  payOutFees(amount: number, options: WriteOptions = {}): Promise<Payout> {
    return this.connection.write('fees.payout', { amount }, options);
  }

  /** Who owes whom for refunds. */
  debts(): AsyncIterable<Debt> {
    return this.connection.list('/v1/debts');
  }

  /** Pays from the fees what the seller owes on a receipt. She then owes it to `platform`. */
  payDebt(receipt: string, options: WriteOptions = {}): Promise<Debt> {
    return this.connection.write('debt.pay', { receipt }, options);
  }

  /** Applies to later orders only. */
  setTerms(changes: TermsChanges, options: WriteOptions = {}): Promise<Settings> {
    return this.connection.write('terms.set', changes, options);
  }

  suspend(name: string, options: WriteOptions = {}): Promise<Account> {
    return this.setSuspended(name, true, options);
  }

  unsuspend(name: string, options: WriteOptions = {}): Promise<Account> {
    return this.setSuspended(name, false, options);
  }

  /**
   * Makes `token`, from `createToken`, the only key of the account that it names, until the owner
   * has one of her own. Only its public half is sent.
   */
  async reset(token: string, options: WriteOptions = {}): Promise<{ account: Account; key: Key }> {
    const fresh = unwrap(readToken(token));
    const input = { account: fresh.account, publicKey: fresh.key.publicKey };
    const { account, key } = await this.connection.write('account.reset', input, options);
    return { account, key };
  }

  private settle(
    payout: string,
    status: 'paid' | 'rejected',
    options: SettleOptions,
  ): Promise<Payout> {
    const reference = options.reference?.trim() ?? null;
    return this.connection.write('payout.settle', { payout, status, reference }, options);
  }

  private async setSuspended(
    name: string,
    suspended: boolean,
    options: WriteOptions,
  ): Promise<Account> {
    const account = checked(TypedAccountName, name, 'The name');
    return this.connection.write('account.suspend', { account, suspended }, options);
  }
}

export async function* checkStore(
  connection: Connection,
  after: string | undefined,
): AsyncGenerator<StoreCheckPage, void> {
  for (let cursor = after; ;) {
    const request = jsonPost('/v1/store/check', { after: cursor });
    const page = await connection.withProof({
      request: () => request,
      read: readReply<StoreCheckPage>,
    });
    yield page;
    if (!page.more) return;
    cursor = page.cursor;
  }
}
