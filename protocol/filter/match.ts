import { type Asset, type AssetText, searchedText } from '../asset';
import { readClock } from '../clock';
import { generatedLabel } from '../source-type';
import { searchedSpellings } from '../spellings';
import { tokens } from '../text';
import { withAncestors } from '../topic';
import type { Filter, RangeField, TextField } from './syntax';

/** All that a filter can ask about. */
export type Filtered = AssetText &
  Pick<Asset, 'photographer' | 'fileName' | 'topics' | 'prices' | 'embargo' | 'publishedAt'> &
  Pick<Asset, 'id' | 'kind' | 'format' | 'width' | 'height' | 'bytes'> &
  Partial<Pick<Asset, 'credentials'>> & { original?: { bytes: number } | undefined };

const spelled = (texts: (string | null)[]): string[] =>
  texts.flatMap((text) => (text === null ? [] : [tokens(text).join(' ')]));

const TEXTS: Record<TextField, (asset: Filtered) => string[]> = {
  topic: ({ topics }) => withAncestors(topics),
  photographer: ({ photographer }) => [photographer],
  keyword: ({ keywords }) => spelled(keywords),
  creator: ({ creator }) => spelled([creator]),
  credit: ({ credit }) => spelled([credit]),
  kind: ({ kind }) => [kind],
  format: ({ format }) => spelled([format]),
  event: ({ event }) => spelled([event]),
  location: ({ location }) => spelled([location]),
  city: ({ city }) => spelled([city]),
  state: ({ state }) => spelled([state]),
  country: ({ country }) => spelled([country]),
  person: ({ people }) => spelled(people),
  job: ({ jobId }) => spelled([jobId]),
  source: (asset) =>
    [asset.digitalSourceType, generatedLabel(asset) && 'generated'].filter((one) => one !== null),
  credentials: ({ credentials: found }) =>
    found ? [found.state, ...(found.trusted ? ['trusted'] : [])] : [],
};

const NUMBERS: Record<RangeField, (asset: Filtered) => number | null> = {
  editorial: ({ prices }) => prices.editorial,
  commercial: ({ prices }) => prices.commercial,
  exclusive: ({ prices }) => prices.exclusive,
  price: ({ prices }) => Math.min(...Object.values(prices).filter((price) => price !== null)),
  width: ({ width }) => width,
  height: ({ height }) => height,
  bytes: ({ bytes, original }) => original?.bytes ?? bytes,
  published: ({ publishedAt }) => Date.parse(publishedAt),
  embargo: ({ embargo }) => (embargo === null ? null : Date.parse(embargo)),
  taken: ({ takenAt }) => (takenAt === null ? null : readClock(takenAt).local),
  takenUtc: ({ takenAt }) => (takenAt === null ? null : readClock(takenAt).utc),
};

/** As `field = value` compares them. */
export function textsIn(asset: Filtered, field: TextField): string[] {
  return TEXTS[field](asset);
}

export function numberIn(asset: Filtered, field: RangeField): number | null {
  return NUMBERS[field](asset);
}

/** The line break keeps a phrase from running on into the next field. */
function asOneText(fields: string[]): string {
  return ` ${fields.join(' \n ')} `;
}

/** One version of an asset, ready to be tried against filters. Its text is split at most once. */
export class Candidate {
  private words: string | undefined;
  private spellings: string | undefined;
  private readonly texts: Partial<Record<TextField, string[]>> = {};

  constructor(private readonly asset: Filtered) {}

  matches(filter: Filter): boolean {
    switch (filter.op) {
      case 'and':
        return filter.of.every((part) => this.matches(part));
      case 'or':
        return filter.of.some((part) => this.matches(part));
      case 'not':
        return !this.matches(filter.of);
      case 'words': {
        const words = filter.inAnySpelling
          ? (this.spellings ??= asOneText(searchedSpellings(this.asset)))
          : (this.words ??= asOneText(spelled(searchedText(this.asset))));
        return words.includes(` ${filter.phrase} `);
      }
      case 'is':
        return (this.texts[filter.field] ??= TEXTS[filter.field](this.asset)).includes(
          filter.value,
        );
      case 'within': {
        const value = NUMBERS[filter.field](this.asset);
        return value !== null && filter.min <= value && value <= filter.max;
      }
    }
  }
}
