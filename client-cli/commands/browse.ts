import { AssetsQuery, FeedParameters } from '../../protocol/http/inputs';
import { LIMITS } from '../../protocol/limits';
import { Price, typed, Version, wholeNumber } from '../../protocol/scalars';
import { argument, idArgument, optional } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { openSession } from '../session';
import { note, printEach, printResult } from '../terminal/output';
import { stdoutIsOpen } from '../terminal/pipes';
import { assetDetails, assetSummary, entrySummary } from '../views/asset';

const Limit = typed(wholeNumber(1, 1_000_000_000));

interface FilterOptions extends GlobalOptions {
  topic?: string[];
  photographer?: string;
  limit?: string;
}

interface SearchOptions extends FilterOptions {
  from?: string;
  to?: string;
  maxPrice?: string;
}

export async function search(options: SearchOptions, words: string[]): Promise<void> {
  const { shape } = AssetsQuery;
  const limit = argument(Limit, options.limit, '--limit');
  const filter = {
    q: argument(shape.q, words.join(' ') || undefined, 'WORDS'),
    topics: options.topic,
    photographer: argument(shape.photographer, options.photographer, '--photographer'),
    from: argument(shape.from, options.from, '--from'),
    to: argument(shape.to, options.to, '--to'),
    maxPrice: optional(typed(Price), options.maxPrice, '--max-price'),
  };
  const { client } = await openSession(options);
  const count = await printEach(options, client.search(filter), assetSummary, limit);
  if (count === 0) note('Nothing matches.');
  if (count === limit && !options.json) note(`These are the newest ${limit}. --limit shows more.`);
}

export async function show(
  options: GlobalOptions & { version?: string },
  given: string,
): Promise<void> {
  const id = idArgument(given);
  const version = optional(typed(Version), options.version, '--version');
  const { client } = await openSession(options);
  const asset = await client.asset(id, { version });
  printResult(options, asset, ...assetDetails(asset));
}

export async function topics(options: GlobalOptions): Promise<void> {
  const { client } = await openSession(options);
  for (const name of await client.topics()) printResult(options, { name }, name);
}

export async function feed(
  options: FilterOptions & { words?: string; after: string },
): Promise<void> {
  const { shape } = FeedParameters;
  const wanted = optional(Limit, options.limit, '--limit') ?? Infinity;
  const filter = {
    q: argument(shape.q, options.words, '--words'),
    topics: options.topic,
    photographer: argument(shape.photographer, options.photographer, '--photographer'),
  };
  let after = argument(shape.after, options.after, '--after');
  const { client } = await openSession(options);

  let count = 0;
  for (let more = true; more && count < wanted;) {
    const limit = Math.min(wanted - count, LIMITS.pageItems);
    const page = await client.feedPage({ ...filter, after, limit });
    for (const entry of page.items) printResult(options, entry, ...entrySummary(entry));
    if (!stdoutIsOpen()) return;
    count += page.items.length;
    ({ cursor: after, more } = page);
  }
  if (options.json) return;
  note(`${count === 0 ? 'Nothing new. ' : ''}To go on from here, add --after ${after}`);
}
