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

/** Accents, and the vowel points and stretching that Hebrew and Arabic mostly go without. */
const OPTIONAL_MARKS = /(?=\p{M})[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0670]|\u0640/gu;

/** Letters that Unicode does not take apart, as a keyboard without them spells them. */
const PLAIN_SPELLING: Record<string, string> = {
  æ: 'ae',
  ð: 'd',
  đ: 'd',
  ə: 'e',
  ħ: 'h',
  ł: 'l',
  ŋ: 'n',
  ø: 'o',
  œ: 'oe',
  ŧ: 't',
  þ: 'th',
  ɓ: 'b',
  ɗ: 'd',
  ƙ: 'k',
  ɛ: 'e',
  ɔ: 'o',
  // Apostrophes that count as letters.
  '\u02bb': "'",
  '\u02bc': "'",
};
const SPECIAL_LETTER = new RegExp(`[${Object.keys(PLAIN_SPELLING).join('')}]`, 'gu');

/** As `canonical`, and without accents, for matching words. */
export function searchable(text: string): string {
  return canonical(text)
    .normalize('NFD')
    .replace(OPTIONAL_MARKS, '')
    .replace(SPECIAL_LETTER, (letter) => PLAIN_SPELLING[letter] ?? letter)
    .normalize('NFC');
}

/** Korean has spaces, but joins its particles to the word before. */
const UNSPACED =
  '\\p{scx=Han}\\p{scx=Hiragana}\\p{scx=Katakana}\\p{sc=Hangul}' +
  '\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const LETTER = '[\\p{L}\\p{M}\\p{N}]';
const TOKEN = new RegExp(`(?=${LETTER})[${UNSPACED}]\\p{M}*|(?:(?![${UNSPACED}])${LETTER})+`, 'gu');

/**
 * The words of a text. Scripts written without spaces give one token for each character: a
 * dictionary would differ between versions of Node, and peers must agree.
 */
export function tokens(text: string): string[] {
  return searchable(text).match(TOKEN) ?? [];
}

const UNSPACED_TOKEN = new RegExp(`^[${UNSPACED}]`, 'u');

/** Whether a token is one character of a script without spaces, and so usually less than a word. */
export function isCharacterToken(token: string): boolean {
  return UNSPACED_TOKEN.test(token);
}

/** Languages disagree on which mark opens and which closes, so any of them does either. */
export const QUOTE_MARKS = '"“”„‟«»＂「」『』〝〞〟';
const QUOTE = new RegExp(`[${QUOTE_MARKS}]`);
const BETWEEN_WORDS = /[\s;，、；。]|(?<!\d),|,(?!\d)/;

/** A word, a quoted phrase, or else a sign: `OR`, `AND`, `NOT`, a bracket or a leading minus. */
export interface QueryPart {
  text: string;
  isSign: boolean;
}

const SIGNED_WORD = /^(?<before>[-−–(]*)(?<word>.*?)(?<after>\)*)$/su;
const OPERATOR = /^(OR|AND|NOT)$/;

export function queryParts(query: string): QueryPart[] {
  const signs = (marks: string): QueryPart[] =>
    Array.from(marks.replace(/[−–]/g, '-'), (text) => ({ text, isSign: true }));
  return query.split(QUOTE).flatMap((part, index, parts): QueryPart[] => {
    const isQuoted = index % 2 === 1 && index < parts.length - 1;
    if (isQuoted) return [{ text: part, isSign: false }];
    const spaced = part.replace(/\b(OR|AND|NOT)\(/g, '$1 (');
    return spaced.split(BETWEEN_WORDS).flatMap((piece, place, pieces) => {
      const { before = '', word = '', after = '' } = SIGNED_WORD.exec(piece)?.groups ?? {};
      const touchesQuote = place === pieces.length - 1 && index < parts.length - 1;
      // A dash that stands alone is punctuation.
      const leading = word !== '' || touchesQuote ? before : before.replace(/[-−–]+$/, '');
      const own = word === '' ? [] : [{ text: word, isSign: OPERATOR.test(word) }];
      return [...signs(leading), ...own, ...signs(after)];
    });
  });
}

/** The same words as a query in which none is an operator, and no minus leads. */
export function withoutOperators(query: string): string {
  const parts = queryParts(query);
  if (!parts.some(({ text, isSign }) => isSign && !'()'.includes(text))) return query;
  return query
    .replace(/\b(OR|AND|NOT)\b/g, (operator) => operator.toLowerCase())
    .replace(new RegExp(`(?<=^|[\\s,;，、；。${QUOTE_MARKS}])[-−–(]+`, 'gu'), (marks) =>
      marks.replace(/[-−–]/g, ''),
    );
}

/** Whether each word is part of one of the fields, whatever their case, accents or digit groups. */
export function hasParts(words: string, fields: readonly (string | number | null)[]): boolean {
  const texts = fields.map((field) =>
    searchable(String(field ?? '')).replace(/(?<=\d)\s(?=\d)/g, ''),
  );
  return searchable(words)
    .split(QUOTE)
    .flatMap((part) => part.split(/\s+/))
    .every((word) => texts.some((field) => field.includes(word)));
}

/** Control characters other than tab and line breaks, and halves of a surrogate pair. */
export const NOT_TEXT = /(?![\t\n\r])[\p{Cc}\p{Cs}]/u;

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
