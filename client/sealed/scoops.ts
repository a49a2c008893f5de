import { rm } from 'node:fs/promises';
import { z } from 'zod';
import { ConfidentialAsset } from '../../confidential/asset';
import { damaged } from '../../confidential/errors';
import type { Asset, Licence } from '../../protocol/asset';
import type { Offers } from '../../protocol/http/replies';
import { RefusalError } from '../../protocol/refusals';
import type { Review } from '../../protocol/review';
import { ShortId, Version } from '../../protocol/scalars';
import { SealedPicture, signPass } from '../../protocol/scoop';
import { keyFromSeed, type SigningKey } from '../../protocol/signing';
import type { Receipt } from '../../protocol/trade';
import { type SavedFile, saveDecrypted } from '../confidential/save-file';
import { checked, type Connection } from '../connection';
import { assetPath, download } from '../download';
import type { WriteOptions } from '../options';
import { orderAsShown } from '../order';
import { namesIn, readRecord, replaceRecord } from '../records';
import type { LocalCache } from './local-cache';

const FOLDER = 'scoops';

const Received = z.object({
  sequence: Version,
  /** Its latest version, with the keys. */
  asset: ConfidentialAsset.required({ scoop: true }),
  isKilled: z.boolean().optional(),
  /** From the original, once that has been bought. */
  sealedPicture: SealedPicture.optional(),
});
type Received = z.infer<typeof Received>;

/** A scoop that this device has read, or bought, must not be used. */
export interface KilledScoop {
  type: 'killed';
  sequence: number;
  asset: string;
  fileName: string;
  reason: string | null;
}

/** The priced publications that a member has read on this device. Each is named by its id. */
export class Scoops {
  constructor(
    private readonly connection: Connection,
    private readonly cache: LocalCache,
  ) {}

  /** As `client.offers`, with the text from the sealed entry. */
  async offers(id: string): Promise<Offers> {
    const { asset: sealed } = await this.received(id);
    const offers = await this.connection.get<Offers>(assetPath(sealed.scoop.asset, '/offers'));
    const { photographer, orderKey } = offers.asset;
    if (photographer !== sealed.photographer || orderKey !== orderKeyOf(sealed).publicKey) {
      throw damaged(`The publication ${id}`, 'the asset that it names is not its own');
    }
    const { title, caption, digitalSourceType, embargo } = sealed;
    const fileName = sealed.original?.fileName ?? sealed.fileName;
    const text = { title, caption, digitalSourceType, embargo, fileName };
    return { ...offers, asset: { ...offers.asset, ...text } };
  }

  /** As `client.buy`. The order also shows that its customer is a member. */
  async buy(
    id: string,
    shown: Offers,
    licence: Licence,
    options: WriteOptions & { reference?: string } = {},
  ): Promise<{ created: boolean; receipt: Receipt }> {
    const { connection } = this;
    const pass = signPass(
      orderKeyOf((await this.received(id)).asset),
      connection.credential.account,
    );
    const order = orderAsShown(shown, licence, options.reference, pass);
    const { created, reply } = await connection.submit(order, options.requestId);
    return { created, receipt: reply };
  }

  /** Fetches the original under a licence, and saves it decrypted in `folder`, beside its text. */
  async save(id: string, folder: string): Promise<SavedFile> {
    const { connection, cache } = this;
    const received = await this.received(id);
    const { scoop, original, fileName, bytes, ...present } = received.asset;
    const asset = await connection.get<Asset>(assetPath(scoop.asset));
    const path = cache.path(FOLDER, `${scoop.asset}-${String(process.pid)}.sealed`);
    let { sealedPicture } = received;
    try {
      await download(connection, asset, path, { overwrite: true });
      const saved = await saveDecrypted(path, Buffer.from(scoop.fileKey, 'hex'), {
        folder,
        prefix: `${cache.charter.publisher}-${cache.charter.name}-${received.sequence}`,
        what: `The original of ${id}`,
        vet: (sent) => void ({ sealedPicture } = sent),
        present,
      });
      await this.keep({ ...received, sealedPicture });
      return saved;
    } finally {
      await rm(path, { force: true });
    }
  }

  /** Reports an open asset to the admins, with proof that this scoop had its picture first. */
  async report(id: string, asset: string, reason: string): Promise<Review> {
    const { sealedPicture: priority } = await this.received(id);
    if (!priority) {
      throw new RefusalError(
        'licence_required',
        `The proof comes with the original of ${id}. Buy it first.`,
      );
    }
    return this.connection.write('asset.report', { asset, reason: reason.trim(), priority }, {});
  }

  /** @internal */
  async remember(sequence: number, asset: ConfidentialAsset): Promise<void> {
    const { scoop } = asset;
    if (!scoop) return;
    const earlier = await readRecord(this.pathOf(asset.id), Received);
    await this.keep({ sequence, ...earlier, asset: { ...asset, scoop } });
  }

  /**
   * It asks for all of the publisher's kills, so the market does not learn which this member has.
   * @internal
   */
  async *newKills(): AsyncGenerator<KilledScoop, void> {
    const names = (await namesIn(this.cache.path(FOLDER))).filter((name) => name.endsWith('.json'));
    if (names.length === 0) return;
    const path = `/v1/accounts/${encodeURIComponent(this.cache.charter.publisher)}/killed-scoops`;
    const reasons = new Map<string, string | null>();
    for await (const { id, reason } of this.connection.list<Asset>(path)) reasons.set(id, reason);
    for (const name of reasons.size > 0 ? names : []) {
      const received = await readRecord(this.cache.path(FOLDER, name), Received);
      const reason = received && reasons.get(received.asset.scoop.asset);
      if (!received || reason === undefined || received.isKilled) continue;
      const { id, fileName, original } = received.asset;
      const { sequence } = received;
      yield {
        type: 'killed',
        sequence,
        asset: id,
        fileName: original?.fileName ?? fileName,
        reason,
      };
      await this.keep({ ...received, isKilled: true });
    }
  }

  private async received(id: string): Promise<Received> {
    const received = await readRecord(this.pathOf(id), Received);
    if (received) return received;
    const detail = `This device has read no priced publication ${id} in ${this.cache.title}. Read the feed first.`;
    throw new RefusalError('unknown_asset', detail);
  }

  private keep(received: Received): Promise<void> {
    return replaceRecord(this.pathOf(received.asset.id), received);
  }

  private pathOf(id: string): string {
    return this.cache.path(FOLDER, `${checked(ShortId, id, 'The publication')}.json`);
  }
}

function orderKeyOf({ scoop }: Received['asset']): SigningKey {
  return keyFromSeed(Buffer.from(scoop.orderSeed, 'hex'));
}
