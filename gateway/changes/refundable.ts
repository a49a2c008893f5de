import { isActive } from '../../chaincode/trades/licences';
import { holdings, receipts } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import { Licence } from '../../protocol/asset';
import type { Refundable } from '../../protocol/http/replies';
import { LIMITS } from '../../protocol/limits';

/** What a kill would refund now. It reads every licence, so it is for one who is about to kill. */
export async function refundable(reader: MarketReader, asset: string): Promise<Refundable> {
  await reader.catchUp('trades');
  const now = new Date().toISOString();
  // By receipt, since a customer with several licences is listed for each.
  const prices = new Map<string, number>();
  for (let after = '', more = true; more;) {
    const page = await reader.query('trades', 'Holders', { asset, after, limit: LIMITS.pageItems });
    const held = await reader.read(
      page.items.flatMap((customer) =>
        Licence.options.map((licence) => holdings.at(asset, customer, licence)),
      ),
    );
    const active = held.flatMap((one) =>
      one && isActive(one, now) ? [receipts.at(one.receipt)] : [],
    );
    for (const receipt of await reader.read(active))
      if (receipt) prices.set(receipt.id, receipt.price);
    ({ cursor: after, more } = page);
  }
  return {
    licences: prices.size,
    coins: [...prices.values()].reduce((sum, price) => sum + price, 0),
  };
}
