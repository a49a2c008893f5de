import type { MarketReader } from '../../network/market';
import { RefusalError } from '../../protocol/refusals';

/** The latest cursor that any gateway has acknowledged. */
export async function feedHead(reader: MarketReader): Promise<number> {
  await reader.catchUp('photos');
  return (await reader.query('photos', 'Feed', { after: 'latest' })).cursor;
}

/** A cursor past the end would silently skip every entry up to it. */
export async function vetCursor(reader: MarketReader, cursor: number): Promise<void> {
  const head = await feedHead(reader);
  if (cursor <= head) return;
  throw new RefusalError(
    'cursor_ahead',
    `The feed has only reached ${head}. Check that ${cursor} is a cursor of this market, or try another gateway.`,
    { head },
  );
}
