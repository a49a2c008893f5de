import type { Asset, FileFacts } from '../../protocol/asset';
import type { AssetChanges } from '../../protocol/change';
import type { FeedEntry } from '../../protocol/feed';
import { canonicalJson } from '../../protocol/hashing';
import { LIMITS } from '../../protocol/limits';
import { accept, type Outcome, type Refused, refuse } from '../../protocol/refusals';
import type { Lineage } from './tables';

export function unknownAsset(id: string): Refused {
  return refuse('unknown_asset', `There is no asset ${id}. Check the id.`);
}

export function killed(): Refused {
  return refuse('asset_killed', 'This asset has been killed, which is final. It must not be used.');
}

export function scoopHasNoText(): Refused {
  const detail = 'Only the prices of a scoop can be changed here. Its text is in its sealed feed.';
  return refuse('invalid_input', detail);
}

export function checkRoom({ version }: Asset, { repricings = [] }: Lineage): Refused | undefined {
  const most = LIMITS.versionsPerAsset;
  if (version - repricings.length < most) return undefined;
  return refuse('limit_reached', `An asset has at most ${most} versions, besides repricings.`);
}

export interface Revision {
  /** `null` if nothing differs. */
  type: Extract<FeedEntry['type'], 'corrected' | 'repriced'> | null;
  asset: Asset;
}

export function revise(
  latest: Asset,
  lineage: Lineage,
  changes: AssetChanges,
  file: (FileFacts & Partial<Pick<Asset, 'credentials'>>) | null,
): Outcome<Revision> {
  if (latest.status === 'killed') return killed();
  if (file && file.kind !== latest.kind) {
    return refuse('invalid_input', `A ${latest.kind} can only be replaced by another.`);
  }
  if (latest.orderKey && (file || Object.keys(changes).some((field) => field !== 'prices'))) {
    return scoopHasNoText();
  }
  const prices = { ...latest.prices, ...changes.prices };
  if (Object.values(prices).every((price) => price === null)) {
    return refuse(
      'invalid_input',
      'An asset needs at least one price. To stop sales, withdraw it.',
    );
  }
  const asset: Asset = { ...latest, ...changes, ...file, prices };
  const was = canonicalJson(latest);
  if (canonicalJson(asset) === was) return accept({ type: null, asset: latest });

  // A feed entry is matched against every version so far, and listed under every topic so far.
  const isRepricing = canonicalJson({ ...asset, prices: latest.prices }) === was;
  const repricings = lineage.repricings?.length ?? 0;
  if (isRepricing && repricings >= LIMITS.repricingsPerAsset) {
    const most = LIMITS.repricingsPerAsset;
    return refuse('limit_reached', `An asset can be repriced at most ${most} times.`);
  }
  const full = isRepricing ? undefined : checkRoom(latest, lineage);
  if (full) return full;
  if (new Set([...lineage.topics, ...asset.topics]).size > LIMITS.topicsEverPerAsset) {
    const most = LIMITS.topicsEverPerAsset;
    return refuse('limit_reached', `An asset has at most ${most} topics over all its versions.`);
  }
  return accept({ type: isRepricing ? 'repriced' : 'corrected', asset });
}
