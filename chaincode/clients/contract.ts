import { Context, Contract, Info, Returns, Transaction } from '../runtime/contract-api';
import type { Host } from '../runtime/host';
import { Runtime } from '../runtime/runtime';
import { clients } from './definition';
import { clientsQueries } from './queries';

@Info({ title: 'clients', description: 'Accounts, their roles and their keys' })
export class ClientsContract extends Contract {
  readonly #runtime: Runtime;

  constructor(host: Host) {
    super('clients');
    this.#runtime = new Runtime(clients, host);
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
  Account(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, clientsQueries.Account, query);
  }

  @Transaction(false)
  @Returns('string')
  Accounts(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, clientsQueries.Accounts, query);
  }

  @Transaction(false)
  @Returns('string')
  Keys(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, clientsQueries.Keys, query);
  }

  @Transaction(false)
  @Returns('string')
  Subscriptions(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, clientsQueries.Subscriptions, query);
  }

  @Transaction(false)
  @Returns('string')
  Dependents(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, clientsQueries.Dependents, query);
  }

  @Transaction(false)
  @Returns('string')
  ReplacedKeys(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, clientsQueries.ReplacedKeys, query);
  }
}
