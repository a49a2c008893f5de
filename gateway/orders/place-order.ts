import type { MarketReader } from '../../network/market';
import type { Results } from '../../protocol/actions';
import type { Asset } from '../../protocol/asset';
import type { AskedOrder } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import type { Receipt, Settings } from '../../protocol/trade';
import { requireAsset } from '../assets/read-assets';
import { created, type Reply } from '../http/route';
import type { Services } from '../services';

/**
 * The asset and settings that an order is about. The ledger's refusals are final, so if they are
 * not what the customer saw, this first makes sure that its peer is not merely behind.
 */
export async function lookUpOrder(
  reader: MarketReader,
  order: Pick<AskedOrder, 'asset' | 'licence' | 'price' | 'version'> & { termsVersion?: number },
): Promise<{ asset: Asset; settings: Settings }> {
  const { version = 0, termsVersion = 0 } = order;
  const [asset, settings] = await Promise.all([
    reader.confirmed(
      'photos',
      () => requireAsset(reader, order.asset),
      (latest) => latest.version >= version && latest.prices[order.licence] === order.price,
    ),
    reader.confirmed(
      'admin',
      () => reader.query('admin', 'Settings', {}),
      (current) => current.termsVersion >= termsVersion,
    ),
  ]);
  // To the ledger, a version that does not exist yet looks like one that it has yet to hear of.
  if (asset.version < version) {
    throw new RefusalError(
      'version_changed',
      `The asset is at version ${asset.version}; there is no version ${version}.`,
      { version: asset.version },
    );
  }
  if (settings.termsVersion < termsVersion) {
    throw new RefusalError('terms_changed', `The terms have no version ${termsVersion}.`);
  }
  return { asset, settings };
}

export function orderReply(
  { inboxFolder }: Services,
  result: Results['order.place'],
): Reply<Receipt> {
  if (result.created) inboxFolder.noteSale(result.receipt);
  return created(result.receipt, result.created);
}
