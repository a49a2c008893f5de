import { offers } from '../../chaincode/photos/tables';
import type { Results } from '../../protocol/actions';
import type { AskedOrder } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import type { Offer, Receipt, Settings } from '../../protocol/trade';
import { unknownAsset } from '../assets/read-assets';
import { created, type Reply } from '../http/route';
import type { Services } from '../services';

/**
 * The offer and settings that an order is about. The ledger's refusals are final, and whatever the
 * customer left open is taken from these, so they must not come from a peer that is behind.
 */
export async function lookUpOrder(
  { reader, lostOriginals }: Services,
  order: Pick<AskedOrder, 'asset' | 'version'> & { termsVersion?: number },
): Promise<{ offer: Offer; settings: Settings }> {
  const { version = 0, termsVersion = 0 } = order;
  // By key and not by query, so that orders for different assets share one call to the peer.
  const [offer, settings] = await Promise.all([
    reader.catchUp('photos').then(() => reader.get(offers.at(order.asset))),
    reader.catchUp('admin').then(() => reader.query('admin', 'Settings', {})),
    // The chaincode looks there for a suspension of the seller.
    reader.catchUp('clients'),
  ]);
  if (!offer) throw unknownAsset(order.asset);
  // To the ledger, a version that does not exist yet looks like one that it has yet to hear of.
  if (offer.version < version) {
    throw new RefusalError(
      'version_changed',
      `The asset is at version ${offer.version}; there is no version ${version}.`,
      { version: offer.version },
    );
  }
  if (settings.termsVersion < termsVersion) {
    throw new RefusalError('terms_changed', `The terms have no version ${termsVersion}.`);
  }
  await lostOriginals.record(offer.sha256);
  return { offer, settings };
}

export function orderReply(
  { inboxFolder, licenceCounts }: Services,
  result: Results['order.place'],
): Reply<Receipt> {
  if (result.created) {
    inboxFolder.noteSale(result.receipt);
    // Its event may come later than the buyer's next look at the asset.
    licenceCounts.noteChange(result.receipt);
  }
  return created(result.receipt, result.created);
}
