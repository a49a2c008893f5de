import { LRUCache } from 'lru-cache';
import { offers } from '../../chaincode/photos/tables';
import type { MarketReader } from '../../network/market';
import { READS_FROM } from '../../protocol/channels';
import type { AskedOrder } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { hashTerms, type Offer, type Order, type Settings, termsFor } from '../../protocol/trade';
import type { LostOriginals } from '../assets/lost-originals';
import { unknownAsset } from '../assets/read-assets';
import type { IssuedReceipts } from './issued-receipts';

/**
 * What a gateway finds out before it sends an order. The ledger's refusals are final, so its peer
 * must first have caught up on every channel that the chaincode will read.
 */
export class OfferLookups {
  /** From an asset's version and a version of the terms, which both exist, to that version's file. */
  private readonly seen = new LRUCache<string, string>({ max: 50_000 });

  constructor(
    private readonly reader: MarketReader,
    private readonly lostOriginals: LostOriginals,
    private readonly issuedReceipts: IssuedReceipts,
  ) {}

  /** Always read afresh, since whatever the customer left open is taken from these. */
  async present(
    order: Pick<AskedOrder, 'asset' | 'licence' | 'version'> & { termsVersion?: number },
  ): Promise<{ offer: Offer; settings: Settings }> {
    const { reader } = this;
    const { asset, version = 0, termsVersion = 0 } = order;
    await this.catchUp();
    // By key and not by query, so that orders for different assets share one call to the peer.
    const [offer, settings] = await Promise.all([
      reader.get(offers.at(asset)),
      reader.query('admin', 'Settings', {}),
    ]);
    if (!offer) throw unknownAsset(asset);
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
    await this.lostOriginals.record(offer.sha256);
    this.seen.set(`${asset} ${offer.version} ${settings.termsVersion}`, offer.sha256);
    const terms = termsFor(settings, offer, order.licence);
    this.issuedReceipts.expect(hashTerms(terms), terms);
    return { offer, settings };
  }

  /** Refuses a signed order that names what does not exist. What once existed always will. */
  async vet(order: Order): Promise<void> {
    const sha256 = this.seen.get(`${order.asset} ${order.version} ${order.termsVersion}`);
    if (sha256 === undefined) await this.present(order);
    else await Promise.all([this.catchUp(), this.lostOriginals.record(sha256)]);
  }

  private async catchUp(): Promise<void> {
    await Promise.all(READS_FROM.trades.map((channel) => this.reader.catchUp(channel)));
  }
}
