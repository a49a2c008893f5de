import { type Asset, type AssetText, searchedText } from '../asset';
import { readClock } from '../clock';
import { tokens } from '../text';
import { withAncestors } from '../topic';
import type { Filter, RangeField, TextField } from './syntax';

/** All that a filter can ask about. */
export type Filtered = AssetText &
  Pick<Asset, 'photographer' | 'fileName' | 'topics' | 'prices' | 'embargo' | 'publishedAt'> &
  Pick<Asset, 'kind' | 'format' | 'width' | 'height' | 'bytes'>;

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
};

const NUMBERS: Record<RangeField, (asset: Filtered) => number | null> = {
  editorial: ({ prices }) => prices.editorial,
  commercial: ({ prices }) => prices.commercial,
  exclusive: ({ prices }) => prices.exclusive,
  price: ({ prices }) => Math.min(...Object.values(prices).filter((price) => price !== null)),
  width: ({ width }) => width,
  height: ({ height }) => height,
  bytes: ({ bytes }) => bytes,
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

/** One version of an asset, ready to be tried against filters. Its text is split at most once. */
export class Candidate {
  private words: string | undefined;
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
      case 'words':
        // The line break keeps a phrase from running on into the next field.
        this.words ??= ` ${spelled(searchedText(this.asset)).join(' \n ')} `;
        return this.words.includes(` ${filter.phrase} `);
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
