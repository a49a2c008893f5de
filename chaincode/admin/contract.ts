import { Context, Contract, Info, Returns, Transaction } from '../runtime/contract-api';
import type { Host } from '../runtime/host';
import { Runtime } from '../runtime/runtime';
import { admin } from './definition';
import { adminQueries } from './queries';

@Info({ title: 'admin', description: 'Mints, topics, licence terms and the fee' })
export class AdminContract extends Contract {
  readonly #runtime: Runtime;

  constructor(host: Host) {
    super('admin');
    this.#runtime = new Runtime(admin, host);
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
  Settings(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, adminQueries.Settings, query);
  }

  @Transaction(false)
  @Returns('string')
  Topics(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, adminQueries.Topics, query);
  }

  @Transaction(false)
  @Returns('string')
  Mints(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, adminQueries.Mints, query);
  }
}
