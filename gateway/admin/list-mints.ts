import type { z } from 'zod';
import { referenceRef } from '../../chaincode/admin/actions';
import { reversals } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import type { MintsQuery } from '../../protocol/http/desk-inputs';
import type { ListedMint, Page } from '../../protocol/http/replies';

export async function listMints(
  reader: MarketReader,
  { reference, ...query }: z.infer<typeof MintsQuery>,
): Promise<Page<ListedMint, number>> {
  await Promise.all([reader.catchUp('admin'), reader.catchUp('trades')]);
  const use = reference === undefined ? undefined : await reader.get(referenceRef(reference));
  const { after = 0 } = query;
  if (reference !== undefined && (use?.mint ?? 0) <= after) {
    return { items: [], cursor: after, more: false };
  }
  const page = await reader.query(
    'admin',
    'Mints',
    use ? { after: use.mint - 1, limit: 1 } : query,
  );
  const undone = await reader.read(page.items.map((mint) => reversals.at(mint.number)));
  const items = page.items.map((mint, index) => ({ ...mint, reversal: undone[index] ?? null }));
  return { items, cursor: page.cursor, more: page.more && !use };
}
