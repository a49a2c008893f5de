import { Context, Contract, Info, Returns, Transaction } from '../runtime/contract-api';
import type { Host } from '../runtime/host';
import { Runtime } from '../runtime/runtime';
import { trades } from './definition';
import { certify, tradesQueries } from './queries';

@Info({ title: 'trades', description: 'Wallets, licences and exclusivity' })
export class TradesContract extends Contract {
  readonly #runtime: Runtime;

  constructor(host: Host) {
    super('trades');
    this.#runtime = new Runtime(trades, host);
  }

  @Transaction()
  @Returns('string')
  Init(ctx: Context, genesis: string): Promise<string> {
    return this.#runtime.init(ctx, genesis);
  }

  @Transaction()
  @Returns('string')
  Import(ctx: Context, page: string): Promise<string> {
    return this.#runtime.import(ctx, page);
  }

  @Transaction()
  @Returns('string')
  Upgrade(ctx: Context, step: string): Promise<string> {
    return this.#runtime.upgrade(ctx, step);
  }

  @Transaction()
  @Returns('string')
  Apply(ctx: Context, batch: string): Promise<string> {
    return this.#runtime.apply(ctx, batch);
  }

  @Transaction(false)
  @Returns('string')
  Read(ctx: Context, keys: string): Promise<string> {
    return this.#runtime.read(ctx, keys);
  }

  @Transaction(false)
  @Returns('string')
  Outcome(ctx: Context, query: string): Promise<string> {
    return this.#runtime.outcome(ctx, query);
  }

  @Transaction(false)
  @Returns('string')
  Wallet(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Wallet, query);
  }

  @Transaction(false)
  @Returns('string')
  Receipt(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Receipt, query);
  }

  @Transaction(false)
  @Returns('string')
  Certify(ctx: Context, query: string): Promise<string> {
    return this.#runtime.attest(ctx, certify, query);
  }

  @Transaction(false)
  @Returns('string')
  Licences(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Licences, query);
  }

  @Transaction(false)
  @Returns('string')
  Held(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Held, query);
  }

  @Transaction(false)
  @Returns('string')
  LicenceCount(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.LicenceCount, query);
  }

  @Transaction(false)
  @Returns('string')
  Statement(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Statement, query);
  }

  @Transaction(false)
  @Returns('string')
  Balances(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Balances, query);
  }

  @Transaction(false)
  @Returns('string')
  Totals(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Totals, query);
  }

  @Transaction(false)
  @Returns('string')
  Payouts(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Payouts, query);
  }

  @Transaction(false)
  @Returns('string')
  Debtors(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Debtors, query);
  }

  @Transaction(false)
  @Returns('string')
  Debts(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Debts, query);
  }

  @Transaction(false)
  @Returns('string')
  Holders(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, tradesQueries.Holders, query);
  }
}
