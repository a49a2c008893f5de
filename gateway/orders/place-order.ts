import type { MarketReader } from '../../network/market';
import type { Results } from '../../protocol/actions';
import type { Asset } from '../../protocol/asset';
import type { AskedOrder } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import type { Receipt, Settings } from '../../protocol/trade';
import { freshAsset } from '../assets/read-assets';
import { created, type Reply } from '../http/route';
import type { Services } from '../services';

/**
 * The asset and settings that an order is about. The ledger's refusals are final, and whatever the
 * customer left open is taken from these, so they must not come from a peer that is behind.
 */
export async function lookUpOrder(
  reader: MarketReader,
  order: Pick<AskedOrder, 'asset' | 'version'> & { termsVersion?: number },
): Promise<{ asset: Asset; settings: Settings }> {
  const { version = 0, termsVersion = 0 } = order;
  const [asset, settings] = await Promise.all([
    freshAsset(reader, order.asset),
    reader.catchUp('admin').then(() => reader.query('admin', 'Settings', {})),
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
