import type { VersionResult } from '../../protocol/actions';
import { type Asset, type FileFacts, type Licence, masked } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import type { FeedEntry } from '../../protocol/feed';
import { canonicalJson } from '../../protocol/hashing';
import {
  accept,
  changedMeanwhile,
  type Outcome,
  refuse,
  type Refused,
} from '../../protocol/refusals';
import { withAncestors } from '../../protocol/topic';
import { offerOf } from '../../protocol/trade';
import type { Tx } from '../runtime/definition';
import type { State } from '../runtime/state';
import type { Ref } from '../runtime/table';
import { unknownAsset } from './rules';
import {
  feed,
  feedHead,
  files,
  type Lineage,
  lineages,
  notices,
  offers,
  type Posting,
  redactions,
  reviewsBy,
  topicFeeds,
  versions,
} from './tables';

export interface Latest {
  asset: Asset;
  lineage: Lineage;
}

export function latestReads(id: string): Ref<unknown>[] {
  return [offers.at(id), lineages.at(id), feedHead.at()];
}

/** An asset's latest version. With `owner`, only if it is hers. */
export async function latestOf(state: State, id: string, owner?: string): Promise<Outcome<Latest>> {
  const offer = await state.get(offers.at(id));
  if (!offer && (await state.get(reviewsBy.at(id))) !== undefined) {
    const detail = `${id} was held, and is no asset. While it waits, its photographer can publish the file again with other text or prices, or withdraw it.`;
    return refuse('unknown_asset', detail);
  }
  if (!offer) return unknownAsset(id);
  if (owner !== undefined && owner !== offer.photographer) {
    return refuse('not_owner', `Only its photographer, ${offer.photographer}, can change ${id}.`);
  }
  const asset = await state.require(versions.at(id, offer.version));
  return accept({ asset, lineage: await state.require(lineages.at(id)) });
}

/** A version as readers get it. */
export async function shown(state: State, asset: Asset): Promise<Asset> {
  return (await state.get(redactions.at(asset.id))) ? masked(asset) : asset;
}

/** Refuses changes that would replace what their author has not seen. Other fields may have moved on. */
export async function checkBasis(
  state: State,
  latest: Asset,
  basedOn: number | undefined,
  { prices = {}, ...changes }: AssetChanges & Partial<FileFacts>,
): Promise<Refused | undefined> {
  if (basedOn === undefined || basedOn === latest.version) return undefined;
  const replaced = (asset: Asset): string =>
    canonicalJson([
      (Object.keys(changes) as (keyof Asset)[]).map((field) => asset[field]),
      (Object.keys(prices) as Licence[]).map((licence) => asset.prices[licence]),
    ]);
  const read = await state.get(versions.at(latest.id, basedOn));
  if (read && replaced(read) === replaced(latest)) return undefined;
  return changedMeanwhile('What this would replace has');
}

export function unchanged({ id, version }: Asset): VersionResult {
  return { created: false, asset: id, version };
}

/** Stores `changed` as the version after `latest`. */
export function addNextVersion(
  tx: Tx,
  type: FeedEntry['type'],
  { asset, lineage }: Latest,
  changed: Partial<Asset> & Pick<Asset, 'reason' | 'editedBy'>,
): Promise<VersionResult> {
  const next = { ...asset, ...changed, version: asset.version + 1, updatedAt: tx.now };
  return addVersion(tx, type, next, lineage);
}

/** Stores a version and gives it the feed's next number. */
export async function addVersion(
  tx: Tx,
  type: FeedEntry['type'],
  asset: Asset,
  before: Lineage,
): Promise<VersionResult> {
  const { state } = tx;
  const { id, version } = asset;
  const cursor = ((await state.get(feedHead.at())) ?? 0) + 1;
  const posting: Posting = { type, asset: id, version };
  // Whoever saw the photo under an earlier topic must see its correction and its kill.
  const topics = [...new Set([...before.topics, ...asset.topics])];
  const hashes = [...new Set([...before.files, asset.sha256])];
  const repricings =
    type === 'repriced' ? [...(before.repricings ?? []), version] : before.repricings;
  const file = await state.get(files.at(asset.sha256));

  state.put(versions.at(id, version), asset);
  state.put(offers.at(id), { ...offerOf(asset), lost: file?.lost });
  state.put(lineages.at(id), { topics, files: hashes, repricings });
  state.put(feedHead.at(), cursor);
  state.put(feed.at(cursor), posting);
  for (const topic of withAncestors(topics)) state.put(topicFeeds.at(topic, cursor), posting);
  if (type === 'corrected' || type === 'killed') state.put(notices.at(cursor), posting);
  tx.emit({ type: `asset.${type}`, asset: id, version, cursor });
  return { created: true, asset: id, version };
}
