import { AssetDetails, type AssetText, NO_TEXT } from '../../protocol/asset';
import { type Encoding, ENCODINGS } from '../../protocol/encodings';
import { LIMITS } from '../../protocol/limits';
import { type SourceType, sourceTypeNamed } from '../../protocol/source-type';
import { quoted } from '../../protocol/text';
import { TEXT_LABELS } from '../../protocol/text-labels';
import { type Tag, valuesOf } from '../exiftool';
import type { FileText } from '../types';
import { Blocks, USUAL_ENCODING } from './blocks';
import { cut } from './characters';
import { type Field, SIGNED_SOURCE_TYPE } from './fields';

type Single = Exclude<Field, 'headline' | 'keywords' | 'people' | 'digitalSourceType'>;

/** ExifTool's warnings that mean lost text. Its others are about form, or other metadata. */
const DAMAGE: [name: string, warning: RegExp][] = [
  ['XMP', /XMP format error|Error (reading|inflating) .*(XMP|XML)/i],
  ['IPTC-IIM', /(bad|invalid|truncated) (IPTC|Photoshop)/i],
];

export function damagedBlocks(tags: readonly Tag[]): string[] {
  const said = tags.flatMap(({ block, values }) => (block === 'ExifTool' ? values : [])).join('\n');
  return DAMAGE.filter(([, warning]) => warning.test(said)).map(([name]) => name);
}

/** Never throws: a block that cannot be read costs only what it says. */
export function readText(tags: readonly Tag[] | undefined, encoding?: Encoding): FileText {
  const unread = (what: string): string =>
    `${what} metadata is damaged or too large, and was not read. Check the caption and credit.`;
  if (!tags) return { text: NO_TEXT, warnings: [unread("The photo's")] };
  const warnings = damagedBlocks(tags).map((name) => unread(`Some of the photo's ${name}`));

  const blocks = new Blocks(tags, encoding);
  const doubtful: string[] = [];
  const read = (field: Exclude<Field, 'headline'>): string[] => {
    const headline = field === 'title' ? blocks.best('headline') : [];
    const texts = headline.length > 0 ? headline : blocks.best(field);
    // The same text in XMP shows that the guess was right.
    const sure = [field, 'headline' as const].flatMap((one) => blocks.xmp(one));
    const guess = texts.find((text) => blocks.guessed.has(text) && !sure.includes(text));
    if (guess !== undefined) doubtful.push(`${TEXT_LABELS[field]} ${quoted(telling(guess))}`);
    return texts;
  };
  const single = (field: Single): string | null =>
    fitText(field, [...new Set(read(field))].join(', '), warnings);
  const list = (field: 'keywords' | 'people'): string[] => fitList(field, read(field), warnings);

  const text: AssetText = {
    title: single('title'),
    caption: single('caption'),
    keywords: list('keywords'),
    creator: single('creator'),
    credit: single('credit'),
    copyright: single('copyright'),
    instructions: single('instructions'),
    usageTerms: single('usageTerms'),
    takenAt: blocks.takenAt(),
    event: single('event'),
    location: single('location'),
    city: single('city'),
    state: single('state'),
    country: single('country'),
    people: list('people'),
    jobId: single('jobId'),
    digitalSourceType: sourceTypeIn(blocks),
  };
  if (doubtful.length > 0 && encoding === undefined) {
    warnings.push(
      `The file does not name its text's encoding, so it was read as ${ENCODINGS[USUAL_ENCODING]}: ` +
        `${doubtful.join(', ')}. If that is wrong, correct it, and name your encoding for next time.`,
    );
  }
  return { text, warnings };
}

/** A text from shortly before its first letter that is in doubt. */
function telling(text: string): string {
  const start = text.search(/[^\0-~]/) - 30;
  return start > 0 ? `…${text.slice(start)}` : text;
}

function sourceTypeIn(blocks: Blocks): SourceType | null {
  const named = [...blocks.xmp('digitalSourceType'), ...valuesOf(blocks.tags, SIGNED_SOURCE_TYPE)];
  return named.flatMap((name) => sourceTypeNamed(String(name)) ?? [])[0] ?? null;
}

function isDetail(field: string): field is keyof AssetDetails {
  return field in AssetDetails.shape;
}

function fitText(field: Single, text: string, warnings: string[]): string | null {
  const maxLength = isDetail(field) ? LIMITS.detailLength : LIMITS[`${field}Length`];
  if (text.length <= maxLength) return text || null;
  warnings.push(`The ${field} field has ${text.length} characters, and was cut to ${maxLength}.`);
  return cut(text, maxLength);
}

function fitList(field: 'keywords' | 'people', items: string[], warnings: string[]): string[] {
  const [most, mostLength] = [LIMITS[field], LIMITS[`${field}Length`]];
  const longest = field === 'people' ? LIMITS.detailLength : mostLength;
  const kept: string[] = [];
  let room: number = mostLength;
  for (const item of items) {
    if (kept.length === most || item.length > Math.min(room, longest)) continue;
    kept.push(item);
    room -= item.length;
  }
  if (kept.length < items.length) {
    warnings.push(
      `Kept ${kept.length} of ${items.length} ${field}: the limit is ${most}, ` +
        `of ${mostLength} characters in all.`,
    );
  }
  return kept;
}
