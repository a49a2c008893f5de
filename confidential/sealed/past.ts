import type { Charter } from '../../protocol/sealed';
import type { ConfidentialAsset } from '../asset';
import type { Identity } from '../identity';
import { readMemo } from './changes';
import type { Header } from './header';
import { type Past, Roster } from './roster';

/**
 * Works out who had an asset's versions, from the feed's entries up to the last of them. No entry
 * lists its readers, since the length of the list would betray their number.
 */
export async function pastOf(
  asset: string,
  publisher: Identity,
  charter: Charter,
  headers: AsyncIterable<Header> | Iterable<Header>,
): Promise<Past> {
  const roster = new Roster(publisher, charter);
  const versions: ConfidentialAsset[] = [];
  const readers = new Set<string>();
  const firstFilters = new Map<string, string>();
  for await (const header of headers) {
    const audience = roster.replay(header);
    if (roster.versions.get(asset)?.at(-1) !== header.sequence) continue;
    const reached = new Set(audience);
    for (const { member, holds } of roster.members.all()) {
      if (!holds) continue;
      if (reached.has(holds)) readers.add(member);
      if (versions.length === 0) firstFilters.set(member, holds.filterKey);
    }
    for (const change of readMemo(publisher, header)) {
      if (change.type === 'published') versions.push(change.asset);
    }
  }
  return { versions, readers, firstFilters };
}
