import { files, offers, reviewsBy } from '../../chaincode/photos/tables';
import { sales } from '../../chaincode/trades/tables';
import type { MarketReader } from '../../network/market';
import type { Asset } from '../../protocol/asset';
import { type Refused, RefusalError } from '../../protocol/refusals';
import { checkTopics } from '../../protocol/topic';

/** A version as `photos` has it, the latest by default. */
export async function requireAsset(
  reader: MarketReader,
  id: string,
  version?: number,
): Promise<Asset> {
  const asset = await reader.confirmed('photos', () =>
    reader.query('photos', 'Asset', { id, version }),
  );
  if (asset) return asset;
  throw unknownAsset(version === undefined ? id : `${id} at version ${version}`);
}

export function unknownAsset(which: string): RefusalError {
  return new RefusalError('unknown_asset', `There is no asset ${which}. Check the id.`);
}

/** A look-alike that has never been published, as its photographer or an admin sees it. */
export async function heldAsset(reader: MarketReader, id: string): Promise<Asset | undefined> {
  const review = await reader.get(reviewsBy.at(id));
  if (review === undefined) return undefined;
  const { held, answer, status } = (await reader.query('photos', 'Review', { id: review })) ?? {};
  return held && status !== 'allowed' ? { ...held, reason: answer ?? null } : undefined;
}

/** The latest version that any gateway has acknowledged: a kill must show on all of them at once. */
export async function freshAsset(reader: MarketReader, id: string): Promise<Asset> {
  await reader.catchUp('photos');
  return requireAsset(reader, id);
}

/** A killed picture must not live on as the cover of something else. */
export async function assertCoverUsable(reader: MarketReader, sha256: string): Promise<void> {
  const published = await reader.get(files.at(sha256));
  if (published && (await reader.get(offers.at(published.asset)))?.status === 'killed') {
    throw new RefusalError('asset_killed', `The cover picture was killed as ${published.asset}.`);
  }
}

/** A version whose files are wanted. No version of a killed asset has any. */
export async function usableAsset(
  reader: MarketReader,
  id: string,
  version?: number,
): Promise<Asset> {
  const latest = await freshAsset(reader, id);
  if (latest.status === 'killed') {
    throw new RefusalError(
      'asset_killed',
      `This asset was killed and must not be used: ${latest.reason ?? ''}`,
    );
  }
  if (version === undefined) return latest;
  return { ...(await requireAsset(reader, id, version)), embargo: latest.embargo };
}

/** `photos` never knows that an asset was sold, so that is asked of `trades`. */
export async function markSold(reader: MarketReader, assets: Asset[]): Promise<Asset[]> {
  await reader.catchUp('trades');
  const records = await reader.read(assets.map((asset) => sales.at(asset.id)));
  return assets.map((asset, index) =>
    records[index]?.closed === 'sold' && asset.status !== 'killed'
      ? { ...asset, status: 'sold' }
      : asset,
  );
}

export async function showAsset(
  reader: MarketReader,
  id: string,
  version?: number,
): Promise<Asset> {
  const asset = await (version === undefined
    ? freshAsset(reader, id)
    : requireAsset(reader, id, version));
  const [marked = asset] = await markSold(reader, [asset]);
  return marked;
}

export async function vetTopics(
  reader: MarketReader,
  wanted: readonly string[],
): Promise<Refused | undefined> {
  if (wanted.length === 0) return undefined;
  return reader.confirmed(
    'admin',
    async () => checkTopics(wanted, await reader.query('admin', 'Topics', {})),
    (refused) => refused === undefined,
  );
}
