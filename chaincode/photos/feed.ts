import { type Asset, Licence } from '../../protocol/asset';
import { type FeedPage, type FeedQuery, filterFor } from '../../protocol/feed';
import { asksOnlyForTopics, Candidate, topicsCovering } from '../../protocol/filter';
import { conditionsOf } from '../../protocol/filter/syntax';
import { unwrap } from '../../protocol/refusals';
import { PageBudget } from '../runtime/page';
import type { State } from '../runtime/state';
import { lastPart, type Range } from '../runtime/table';
import { feed, feedHead, lineages, type Posting, redactions, topicFeeds, versions } from './tables';
import { shown } from './versions';

/** The most index entries that one page looks at, over all its topics. */
const SCAN_LIMIT = 1000;

/** Assets are fetched a few at a time, since a page may be full before all are needed. */
const FETCH_SIZE = 20;

/** A filter that names none of these sees no difference in a repricing. */
const PRICE_FIELDS: readonly string[] = [...Licence.options, 'price'];

type Numbered = [cursor: number, posting: Posting];

/**
 * One page of a subscription. The cursor is the last position up to which every topic has been
 * looked at, so reading on from it misses nothing, and it advances even when nothing matched.
 * `index` lists the entries for a filter that no topics cover. Scoops come only with `unlisted`.
 */
export async function readFeed(
  query: FeedQuery & { unlisted?: boolean | undefined },
  state: State,
  index = feed,
): Promise<FeedPage> {
  const filter = unwrap(filterFor(query));
  const head = (await state.get(feedHead.at())) ?? 0;
  const after = query.after === 'latest' ? head : query.after;
  // A reader that comes from a fresher peer can be past this one's head.
  if (after >= head) return { items: [], cursor: after, more: false };

  const bounds = { from: after + 1, before: head + 1 };
  const ranges = topicsCovering(filter)?.map((topic) => topicFeeds.range([topic], bounds)) ?? [
    index.range([], bounds),
  ];
  const allMatch = asksOnlyForTopics(filter);
  const share = Math.floor(SCAN_LIMIT / ranges.length);
  const most = allMatch ? Math.min(share, query.limit) : share;
  const { postings, scannedTo } = await scanPostings(state, ranges, { most, head });

  const matches = (asset: Asset): boolean => allMatch || new Candidate(asset).matches(filter);
  const budget = new PageBudget(query.limit);
  const items: FeedPage['items'] = [];
  let reached = after;

  const readsPrices = conditionsOf(filter).some(
    (condition) => condition.op === 'within' && PRICE_FIELDS.includes(condition.field),
  );
  // Whoever saw a photo must see its correction and its kill, even if those no longer match.
  const earlierMatches = async ({ asset: id, version }: Posting): Promise<boolean> => {
    if (version === 1) return false;
    const alike = new Set(readsPrices ? [] : (await state.require(lineages.at(id))).repricings);
    const refs = Array.from({ length: version - 1 }, (_, past) => past + 1)
      .filter((past) => !alike.has(past))
      .map((past) => versions.at(id, past));
    await state.load(refs);
    const earlier = await Promise.all(refs.map((ref) => state.require(ref)));
    budget.examine(earlier);
    return earlier.some(matches);
  };

  for (const [place, [cursor, posting]] of postings.entries()) {
    if (budget.isFull) return { items, cursor: reached, more: true };
    if (place % FETCH_SIZE === 0) {
      const upcoming = postings.slice(place, place + FETCH_SIZE);
      await state.load(
        upcoming.flatMap(([, { asset, version }]) => [
          versions.at(asset, version),
          redactions.at(asset),
        ]),
      );
    }
    const asset = await shown(
      state,
      await state.require(versions.at(posting.asset, posting.version)),
    );
    reached = cursor;
    budget.examine(asset);
    // No version has another photographer, so there is no need to fetch the earlier ones.
    if ((query.photographer ?? asset.photographer) !== asset.photographer) continue;
    if (asset.orderKey !== undefined && !query.unlisted) continue;
    // Matching on erased text would give it away, so such a kill goes to all who may have seen it.
    const isDue = async (): Promise<boolean> =>
      asset.redacted ? posting.type === 'killed' : earlierMatches(posting);
    if (!matches(asset) && !(await isDue())) continue;
    items.push({ cursor, type: posting.type, asset });
    budget.count();
  }
  return { items, cursor: scannedTo, more: scannedTo < head };
}

/** Merges the topics' indexes, as far as the one that was cut off soonest. */
async function scanPostings(
  state: State,
  ranges: Range<Posting>[],
  { most, head }: { most: number; head: number },
): Promise<{ postings: Numbered[]; scannedTo: number }> {
  const merged = new Map<number, Posting>();
  let scannedTo = head;
  for (const range of ranges) {
    let count = 0;
    for await (const [key, posting] of state.scan(range)) {
      const cursor = Number(lastPart(key));
      if (cursor > scannedTo) break;
      if (count++ === most) {
        scannedTo = cursor - 1;
        break;
      }
      merged.set(cursor, posting);
    }
  }
  const postings = [...merged].filter(([cursor]) => cursor <= scannedTo).sort(([a], [b]) => a - b);
  return { postings, scannedTo };
}
