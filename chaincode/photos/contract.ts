import { Context, Contract, Info, Returns, Transaction } from '../runtime/contract-api';
import type { Host } from '../runtime/host';
import { Runtime } from '../runtime/runtime';
import { photos } from './definition';
import { photosQueries } from './queries';
import { skip } from './skip';

@Info({ title: 'photos', description: 'Assets, their prices and the feed' })
export class PhotosContract extends Contract {
  readonly #runtime: Runtime;

  constructor(host: Host) {
    super('photos');
    this.#runtime = new Runtime(photos, host);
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

  @Transaction()
  @Returns('string')
  Skip(ctx: Context, input: string): Promise<string> {
    return this.#runtime.operate(ctx, 'Skip', skip, input);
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
  Feed(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Feed, query);
  }

  @Transaction(false)
  @Returns('string')
  Asset(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Asset, query);
  }

  @Transaction(false)
  @Returns('string')
  Titles(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Titles, query);
  }

  @Transaction(false)
  @Returns('string')
  Versions(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Versions, query);
  }

  @Transaction(false)
  @Returns('string')
  Changes(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Changes, query);
  }

  @Transaction(false)
  @Returns('string')
  Edits(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Edits, query);
  }

  @Transaction(false)
  @Returns('string')
  LostOriginals(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.LostOriginals, query);
  }

  @Transaction(false)
  @Returns('string')
  UnhashedFiles(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.UnhashedFiles, query);
  }

  @Transaction(false)
  @Returns('string')
  SealedFeeds(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.SealedFeeds, query);
  }

  @Transaction(false)
  @Returns('string')
  SealedEntries(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.SealedEntries, query);
  }

  @Transaction(false)
  @Returns('string')
  SealedInbox(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.SealedInbox, query);
  }

  @Transaction(false)
  @Returns('string')
  Edit(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Edit, query);
  }

  @Transaction(false)
  @Returns('string')
  Ownership(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Ownership, query);
  }

  @Transaction(false)
  @Returns('string')
  Takedowns(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Takedowns, query);
  }

  @Transaction(false)
  @Returns('string')
  Looks(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Looks, query);
  }

  @Transaction(false)
  @Returns('string')
  AssetsOf(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.AssetsOf, query);
  }

  @Transaction(false)
  @Returns('string')
  Review(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Review, query);
  }

  @Transaction(false)
  @Returns('string')
  Reviews(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Reviews, query);
  }

  @Transaction(false)
  @Returns('string')
  Redactions(ctx: Context, query: string): Promise<string> {
    return this.#runtime.query(ctx, photosQueries.Redactions, query);
  }
}
