import { Readable } from 'node:stream';
import { type Account, type Key, type OpenRole } from '../protocol/account';
import type { Debt, Payout, Reversal } from '../protocol/accounting';
import type { Asset } from '../protocol/asset';
import { readToken } from '../protocol/credentials';
import type { BankReview } from '../protocol/http/bank-files';
import type { Report } from '../protocol/http/books';
import { TypedCoin } from '../protocol/http/inputs';
import type { StoreCheckPage } from '../protocol/http/store';
import { unwrap } from '../protocol/refusals';
import { type Takedown } from '../protocol/review';
import { TypedAccountName } from '../protocol/scalars';
import type { Settings, TermsChanges } from '../protocol/trade';
import { PayoutRuns } from './accounting';
import { checked, type Connection, jsonPost, withQuery } from './connection';
import { readReply } from './exchange';
import type { BankFileAnswers, Period, WriteOptions } from './options';

type SettleOptions = WriteOptions & { reference?: string };

const nameOf = (typed: string): string => checked(TypedAccountName, typed, 'The name');

/** An admin's say over other people's assets, coins and accounts. */
export class Admin {
  readonly runs: PayoutRuns;

  constructor(private readonly connection: Connection) {
    this.runs = new PayoutRuns(connection);
  }

  /** Kills anyone's asset. Nobody can publish its picture again, until `release`. */
  takeDown(asset: string, reason: string, options: WriteOptions = {}): Promise<Asset> {
    return this.connection.write('asset.takedown', { asset, reason: reason.trim() }, options);
  }

  /** Lets one photographer publish a picture that was taken down. */
  async release(asset: string, name: string, options: WriteOptions = {}): Promise<Takedown> {
    return this.connection.write('asset.release', { asset, account: nameOf(name) }, options);
  }

  /** As `takeDown`, and also hides the text of every version and deletes the files. */
  redact(asset: string, reason: string, options: WriteOptions = {}): Promise<Asset> {
    return this.connection.write('asset.redact', { asset, reason: reason.trim() }, options);
  }

  /** Takes anyone's asset off sale. Its licences stand, and only `relist` here undoes it. */
  withdraw(asset: string, reason: string, options: WriteOptions = {}): Promise<Asset> {
    return this.connection.write('asset.pull', { asset, reason: reason.trim() }, options);
  }

  relist(asset: string, options: WriteOptions = {}): Promise<Asset> {
    return this.connection.write('asset.restore', { asset }, options);
  }

  /** Whatever their status, scoops too. */
  async *assetsOf(name: string): AsyncIterable<Asset> {
    yield* this.connection.list<Asset>(`/v1/accounts/${encodeURIComponent(nameOf(name))}/assets`);
  }

  /** Withdraws or takes down all of an account's assets, and counts them. It is safe to repeat. */
  async retractAll(name: string, reason: string, { kill = false } = {}): Promise<number> {
    const asked = { photographer: nameOf(name), kill, reason: reason.trim() };
    for (let [after, count] = ['', 0]; ;) {
      const part = await this.connection.write('assets.retract', { ...asked, after }, {});
      [after, count] = [part.cursor, count + part.count];
      if (!part.more) return count;
    }
  }

  /** Makes the account that `token`, from `createToken`, names. The token then works as `reset`'s. */
  async invite(token: string, role: OpenRole, options: WriteOptions = {}): Promise<Account> {
    const { account, key } = unwrap(readToken(token));
    const input = { account, role, publicKey: key.publicKey };
    return (await this.connection.write('account.invite', input, options)).account;
  }

  async setVerified(name: string, verified: boolean, options: WriteOptions = {}): Promise<Account> {
    return this.connection.write('account.verify', { account: nameOf(name), verified }, options);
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

  /** What a bank statement would mint, or what must first be answered. `mint` takes each payment. */
  reviewBankFile(
    file: Buffer,
    { askAgain, ...answers }: BankFileAnswers = {},
  ): Promise<BankReview> {
    const path = withQuery('/v1/bank-files', {
      ...answers,
      askAgain: askAgain ? 'true' : undefined,
    });
    return this.connection.withProof({
      request: () => ({ method: 'POST', path, body: Readable.from([file]) }),
      read: readReply<BankReview>,
    });
  }

  /** What a coin is worth from now on, such as `{ currency: 'EUR', value: '0.10' }`. */
  async setCoin(
    coin: { currency: string; value?: string },
    options: WriteOptions = {},
  ): Promise<Settings> {
    return this.connection.write('coin.set', checked(TypedCoin, coin), options);
  }

  /** Money in and out, sales, fees, refunds and the coins outstanding. */
  report(period: Period = {}): Promise<Report> {
    return this.connection.get('/v1/report', { ...period });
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
    return this.connection.write('account.suspend', { account: nameOf(name), suspended }, options);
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
