import { z } from 'zod';

/** The one spelling of a name, topic or reference, whatever its case, spaces or Unicode form. */
export function canonical(text: string): string {
  // Invisible marks come along with pasted text, and would make two things look like one.
  const visible = text.replace(/\p{Default_Ignorable_Code_Point}/gu, '');
  // Going through upper case makes ß and ss, or σ and ς, the same letter.
  return visible
    .normalize('NFKC')
    .toLowerCase()
    .toUpperCase()
    .toLowerCase()
    .normalize('NFKC')
    .trim();
}

/** As `canonical`, and without accents, for matching words. */
export function searchable(text: string): string {
  return canonical(text)
    .normalize('NFD')
    .replace(/[\u0300-\u036f]/g, '')
    .normalize('NFC');
}

const UNSPACED = '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}';
const LETTER = '[\\p{L}\\p{M}\\p{N}]';
const TOKEN = new RegExp(`(?=${LETTER})[${UNSPACED}]|(?:(?![${UNSPACED}])${LETTER})+`, 'gu');

/** The words of a text. Scripts written without spaces give one token for each character. */
export function tokens(text: string): string[] {
  return searchable(text).match(TOKEN) ?? [];
}

/** What a query asks for: each of its parts is a run of tokens that must stand together. */
export function queryPhrases(query: string): string[] {
  return query
    .split(/\s+/)
    .map((part) => tokens(part).join(' '))
    .filter((phrase) => phrase !== '');
}

/** Control characters other than tab and line breaks, and halves of a surrogate pair. */
const NOT_TEXT = /(?![\t\n\r])[\p{Cc}\p{Cs}]/u;

export function text(maxLength: number): z.ZodString {
  return z
    .string()
    .min(1, 'must not be empty')
    .refine((value) => value.length <= maxLength, `must be at most ${maxLength} characters`)
    .refine((value) => !NOT_TEXT.test(value), 'must not hold control characters')
    .meta({ maxLength });
}

export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Someone's input, cut to a length that suits a message. */
export function quoted(input: string): string {
  return JSON.stringify(input.length > 80 ? `${input.slice(0, 80)}…` : input);
}
