import { offers } from '../../chaincode/photos/tables';
import { ACTIONS } from '../../protocol/actions';
import { type AskedOrder, type Intent, orderIntent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import type { Offer, Order, Settings } from '../../protocol/trade';
import { unknownAsset } from '../assets/read-assets';
import { type Caller, permit } from '../auth/caller';
import { created } from '../http/route';
import type { Flow } from '../requests/flow';
import type { Services } from '../services';

/**
 * The offer and settings that an order is about. The ledger's refusals are final, and whatever the
 * customer left open is taken from these, so they must not come from a peer that is behind.
 */
async function lookUpOrder(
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

/** Orders that were drafted from a look-up a moment ago, which need not be made again. */
const drafted = new WeakSet<Order>();

/** An order for a caller who has left the version and the terms to the gateway. */
export async function draftOrder(
  services: Services,
  caller: Caller,
  asked: AskedOrder,
): Promise<Intent<'order.place'>> {
  const { offer, settings } = await lookUpOrder(services, asked).catch((error: unknown) => {
    // A key that may not buy must not learn which assets exist.
    permit(caller, ACTIONS['order.place']);
    throw error;
  });
  const ordering = orderIntent(asked, offer, settings);
  drafted.add(ordering.input);
  return ordering;
}

export const orderFlow = {
  vet: async (services, { input }) => drafted.has(input) || lookUpOrder(services, input),
  reply({ inboxes, licenceCounts }, result) {
    if (result.created) {
      inboxes.noteSale(result.receipt);
      // Its event may come later than the buyer's next look at the asset.
      licenceCounts.noteChange(result.receipt);
    }
    return created(result.receipt, result.created);
  },
} satisfies Flow<'order.place'>;
