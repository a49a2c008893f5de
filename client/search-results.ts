import type { Asset } from '../protocol/asset';
import type { Page, PublicAccount } from '../protocol/http/replies';
import type { Connection } from './connection';
import type { SearchFilter } from './options';

export interface SearchResult {
  asset: Asset;
  photographer: PublicAccount | undefined;
}

type ResultPage = Page<Asset, number> & { photographers?: Record<string, PublicAccount> };

export async function* searchResults(
  connection: Connection,
  { topics, ...filter }: SearchFilter,
): AsyncGenerator<SearchResult> {
  for (let after: number | undefined; ;) {
    const page: ResultPage = await connection.get('/v1/assets', {
      ...filter,
      topic: topics,
      after,
    });
    const accounts = new Map(Object.entries(page.photographers ?? {}));
    for (const asset of page.items) yield { asset, photographer: accounts.get(asset.photographer) };
    if (!page.more) return;
    after = page.cursor;
  }
}
