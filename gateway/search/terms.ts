import { type Asset } from '../../protocol/asset';
import { DETAIL_FIELDS, type Filter, searchFilter, textsIn } from '../../protocol/filter';
import type { AssetsQuery } from '../../protocol/http/inputs';
import { searchedSpellings } from '../../protocol/spellings';
import { withAncestors } from '../../protocol/topic';
import { readClock } from '../../protocol/clock';

// Every filter is a term in the full-text index, beside the words. FTS5 then steps through all of
// them together from the newest asset, skips what any rules out, and stops when the page is full.
// No typed word holds § or ¶. So a query cannot name a filter's term, and a phrase cannot run from
// one field into the next.
const BETWEEN_FIELDS = ' ¶ ';
const ON_OFFER = '§offered';

const RADIX = 16;
const LEVELS = 8;
const END_OF_RANGE = RADIX ** LEVELS;

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const YEAR_ZERO = Date.parse('0000-01-01T00:00:00Z');

function lowestPrice({ prices }: Asset): number {
  return Math.min(...Object.values(prices).filter((price) => price !== null));
}

/** What the full-text index holds for an asset. */
export function termsOf(asset: Asset): string {
  const terms = [
    ...(asset.status === 'available' ? [ON_OFFER] : []),
    nameTerm(asset.status === 'killed' ? 'killed' : 'by', asset.photographer),
    ...withAncestors(asset.topics).map((topic) => nameTerm('topic', topic)),
    ...DETAIL_FIELDS.flatMap((field) => textsIn(asset, field).map((text) => nameTerm(field, text))),
    ...numberTerms('price', lowestPrice(asset)),
    ...numberTerms('published', hourOf(Date.parse(asset.publishedAt))),
    ...(asset.takenAt === null ? [] : numberTerms('taken', hourOf(readClock(asset.takenAt).local))),
  ];
  return [...searchedSpellings(asset), terms.join(' ')].join(BETWEEN_FIELDS);
}

/** The FTS5 expression for a query. It is exact but for times, which it widens to whole hours. */
export function matchFor(query: AssetsQuery): string {
  const { q = '', photographer, topic = [], maxPrice, from, to, takenFrom, takenTo } = query;
  const owned = query.killed ? ['by', 'killed'] : ['by'];
  const listed =
    photographer === undefined ? [ON_OFFER] : owned.map((field) => nameTerm(field, photographer));
  const groups = [listed];
  for (const field of DETAIL_FIELDS) {
    if (query[field] !== undefined) groups.push([nameTerm(field, query[field])]);
  }
  if (topic.length > 0) groups.push(topic.map((name) => nameTerm('topic', name)));
  if (maxPrice !== undefined) groups.push(rangeTerms('price', 0, maxPrice + 1));
  if (from ?? to) groups.push(periodTerms('published', from, to));
  if (takenFrom ?? takenTo) groups.push(periodTerms('taken', takenFrom, takenTo, DAY_MS));
  return narrowed(groups.map(anyTerm).join(' AND '), searchFilter(q), anyTerm(listed));
}

/** Terms are letters and digits only, so quoting them leaves FTS5 no operator to find. */
function anyTerm(terms: string[]): string {
  return `(${terms.map((term) => `"${term}"`).join(' OR ')})`;
}

/** Those of `found` that match a search. FTS5's NOT needs something to take from: `everything`. */
function narrowed(found: string | undefined, search: Filter, everything: string): string {
  const expression = (part: Filter): string => {
    if (part.op === 'words') return anyTerm([part.phrase]);
    if (part.op === 'or') return `(${part.of.map(expression).join(' OR ')})`;
    return `(${narrowed(undefined, part, everything)})`;
  };
  const parts = search.op === 'and' ? search.of : [search];
  const wanted = parts.flatMap((part) => (part.op === 'not' ? [] : expression(part)));
  const unwanted = parts.flatMap((part) => (part.op === 'not' ? expression(part.of) : []));
  const kept = [found ?? [], wanted].flat().join(' AND ') || everything;
  return unwanted.length > 0 ? `(${kept}) NOT (${unwanted.join(' OR ')})` : kept;
}

/** In hex, because the tokenizer would split a name at its punctuation. */
function nameTerm(field: string, name: string): string {
  return `§${field}${Buffer.from(name).toString('hex')}`;
}

function hourOf(ms: number): number {
  return Math.max(0, Math.floor((ms - YEAR_ZERO) / HOUR_MS));
}

/** `zoneMs` is how far the indexed clock can be from UTC. It matters to a bound with a zone. */
function periodTerms(field: string, from?: string, to?: string, zoneMs = 0): string[] {
  const hour = (bound: string, direction: number): number => {
    const { utc, hasZone } = readClock(bound);
    return hourOf(utc + (hasZone ? direction * zoneMs : 0));
  };
  const first = from === undefined ? 0 : hour(from, -1);
  const end = to === undefined ? END_OF_RANGE : hour(to, 1) + 1;
  // An expression cannot be empty, so a period that ends before it starts keeps one hour.
  return rangeTerms(field, first, Math.max(end, first + 1));
}

function blockTerm(field: string, level: number, value: number): string {
  return `§${field}${level}x${Math.floor(value / RADIX ** level)}`;
}

/** A number is filed under itself, its block of 16, its block of 256 and so on. */
function numberTerms(field: string, value: number): string[] {
  return Array.from({ length: LEVELS }, (_, level) => blockTerm(field, level, value));
}

/** The fewest blocks that cover the numbers from `first` up to, but without, `end`. */
function rangeTerms(field: string, first: number, end: number): string[] {
  const terms: string[] = [];
  for (let next = first; next < end;) {
    let level = LEVELS - 1;
    while (next % RADIX ** level !== 0 || next + RADIX ** level > end) level--;
    terms.push(blockTerm(field, level, next));
    next += RADIX ** level;
  }
  return terms;
}
