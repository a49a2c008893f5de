import type { AssetText } from '../../protocol/asset';
import { LIMITS } from '../../protocol/limits';
import type { BlockKind, MetadataBlocks } from '../containers/container';
import type { PhotoFacts } from '../types';
import { cut, printable } from './characters';
import { wellFormedDate } from './dates';
import { readExif } from './exif';
import { readIim } from './iim';
import type { Reading } from './reading';
import { readXmp } from './xmp';

/** In order of precedence. */
const READERS: { kind: BlockKind; name: string; read: (block: Buffer) => Reading }[] = [
  { kind: 'xmp', name: 'XMP', read: readXmp },
  { kind: 'iim', name: 'IPTC-IIM', read: readIim },
  { kind: 'exif', name: 'EXIF', read: readExif },
];

type TextField = Exclude<keyof AssetText, 'keywords' | 'takenAt'>;
type ReadingField = Exclude<keyof Reading, 'dates' | 'hasGps'>;

/** Never throws: a block that cannot be read costs only what it says. */
export function readText(blocks: MetadataBlocks): Pick<PhotoFacts, 'text' | 'hasGps' | 'warnings'> {
  const warnings: string[] = [];
  const readings = readAll(blocks, warnings);

  const first = (...fields: ReadingField[]): string[] =>
    fields
      .flatMap((field) => readings.map((reading) => clean(reading[field])))
      .find((values) => values.length > 0) ?? [];
  const single = (field: TextField, values = first(field)): string | null =>
    fitText(field, values.join(', '), warnings);

  const text: AssetText = {
    title: single('title', first('headline', 'title')),
    caption: single('caption'),
    keywords: fitKeywords(first('keywords'), warnings),
    creator: single('creator'),
    credit: single('credit'),
    copyright: single('copyright'),
    instructions: single('instructions'),
    usageTerms: single('usageTerms'),
    takenAt:
      clean(readings.flatMap((reading) => reading.dates))
        .map(wellFormedDate)
        .find((date) => date !== undefined) ?? null,
  };
  return { text, hasGps: readings.some((reading) => reading.hasGps), warnings };
}

function readAll(blocks: MetadataBlocks, warnings: string[]): Reading[] {
  const readings: Reading[] = [];
  for (const { kind, name, read } of READERS) {
    let unreadable = blocks.unreadable.has(kind);
    for (const block of blocks[kind]) {
      try {
        readings.push(read(block));
      } catch {
        unreadable = true;
      }
    }
    if (unreadable) {
      warnings.push(
        `Some of the photo's ${name} metadata is damaged or too large, and was not read. ` +
          'Check the caption and credit.',
      );
    }
  }
  return readings;
}

function clean(values: string[] = []): string[] {
  return values.map((value) => printable(value).trim()).filter((value) => value !== '');
}

function fitText(field: TextField, text: string, warnings: string[]): string | null {
  const maxLength = LIMITS[`${field}Length`];
  if (text.length <= maxLength) return text || null;
  warnings.push(`The ${field} field has ${text.length} characters, and was cut to ${maxLength}.`);
  return cut(text, maxLength);
}

function fitKeywords(keywords: string[], warnings: string[]): string[] {
  const kept: string[] = [];
  let room: number = LIMITS.keywordsLength;
  for (const keyword of keywords) {
    if (kept.length === LIMITS.keywords || keyword.length > room) continue;
    kept.push(keyword);
    room -= keyword.length;
  }
  if (kept.length < keywords.length) {
    warnings.push(
      `Kept ${kept.length} of ${keywords.length} keywords: the limit is ${LIMITS.keywords}, ` +
        `of ${LIMITS.keywordsLength} characters in all.`,
    );
  }
  return kept;
}
