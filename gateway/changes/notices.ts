import { holdings } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { Licence } from '../../protocol/asset';
import type { Notice } from '../../protocol/change';
import type { Page } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';

/** How many pages of other people's changes one call reads before it answers with none. */
const PAGES_PER_CALL = 10;

/** An order can commit after a change that its peer had not seen, but within this time. */
const ORDER_IN_FLIGHT_MS = 60_000;

/**
 * `photos` lists every correction and kill, and `trades` knows who holds what. Joining them when
 * asked means that nothing has to be written for each holder.
 */
export async function readNotices(
  reader: MarketReader,
  customer: string,
  { after = 0, limit }: { after?: number | undefined; limit: number },
): Promise<Page<Notice, number>> {
  await reader.catchUp('photos');
  const page: Page<Notice, number> = { items: [], cursor: after, more: true };
  for (let read = 0; read < PAGES_PER_CALL && page.more && page.items.length === 0; read++) {
    const query = { after: page.cursor, limit: LIMITS.pageItems };
    const { items, cursor, more } = await reader.query('photos', 'Changes', query);
    // After the changes were read, so that every purchase made before one of them is seen.
    await reader.catchUp('trades');
    const held = await reader.read(
      items.flatMap(({ asset }) =>
        Licence.options.map((licence) => holdings.at(asset.id, customer, licence)),
      ),
    );
    const each = Licence.options.length;
    const news = items.filter(({ asset }, index) =>
      held.slice(index * each, (index + 1) * each).some((one) => one && one.since < asset.version),
    ) as Notice[];

    page.items = news.slice(0, limit);
    const last = news.length > limit ? page.items.at(-1) : undefined;
    page.cursor = last?.cursor ?? cursor;
    page.more = more || last !== undefined;

    // The cursor waits before a fresh change, so that it is looked at again for such an order.
    const told = page.items.at(-1)?.cursor ?? 0;
    const recent = new Date(Date.now() - ORDER_IN_FLIGHT_MS).toISOString();
    const fresh = items.find((entry) => entry.cursor > told && entry.asset.updatedAt > recent);
    if (fresh && !page.more) page.cursor = fresh.cursor - 1;
  }
  return page;
}
