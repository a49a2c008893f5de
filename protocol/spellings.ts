import { addIrregularRule, singular } from 'pluralize';
import { type Asset, type AssetText, searchedText } from './asset';
import { tokens } from './text';

// A search finds a word however it is commonly written. Both the text and the query are brought to
// the forms below, so the index and the feed agree. The filter language does without them: it also
// decides who may read a confidential feed.

/** Letters that Arabic, Persian and Urdu keyboards give for one another. */
const LETTER_FORMS: Record<string, string> = {
  '\u0671': '\u0627', // alef wasla: alef
  '\u0649': '\u064a', // alef maksura: yeh
  '\u06cc': '\u064a', // Farsi yeh: yeh
  '\u06a9': '\u0643', // keheh: kaf
  '\u0629': '\u0647', // teh marbuta: heh
  '\u06c1': '\u0647', // heh goal: heh
  '\u06d5': '\u0647', // ae, left of heh with yeh above: heh
};
const OTHER_FORM = new RegExp(`[${Object.keys(LETTER_FORMS).join('')}]`, 'gu');

/** Arabic and Persian digits, each of which has its value in its last four bits. */
const EASTERN_DIGIT = /[\u0660-\u0669\u06f0-\u06f9]/gu;

const INNER_APOSTROPHE = /(?<=[\p{L}\p{M}])['’‘`´\u02bb\u02bc](?=\p{L})/gu;
const INNER_JOINER = /(?<=[\p{L}\p{M}])['’‘`´\u02bb\u02bc.\p{Pd}](?=\p{L})/gu;
/** A capital inside a name, as in DeNiro, or the half space of Persian. */
const UNSPACED_BREAK = /(?<=\p{Ll})(?=\p{Lu})|\u200c/gu;

/** Every plural that `singular` knows ends like this, and asking it is slow. */
const MAY_BE_PLURAL = /^(?=[a-z]{3,}$).*(s|en|ple|ice|eet|eeth|eese|[aix]|ae)$/;

addIrregularRule('lens', 'lenses');

/** No rule tells rookies from cities, or niches from matches, so these get both singulars. */
const AMBIGUOUS_PLURAL = /(ie|che|oe|ve|se)s\b/gi;

function plain(text: string): string {
  return tokens(text)
    .join(' ')
    .replace(OTHER_FORM, (letter) => LETTER_FORMS[letter] ?? letter)
    .replace(EASTERN_DIGIT, (digit) => String(digit.charCodeAt(0) % 16))
    .replace(/0*(\d+)/g, ' $1 ')
    .split(' ')
    .filter((word) => word !== '')
    .map((word) => (MAY_BE_PLURAL.test(word) ? singular(word) : word))
    .join(' ');
}

/**
 * A text as runs of words: as it stands, with its names joined, and with them taken apart. Digits
 * stand alone and lose their leading zeros, so `U21` is `U-21` and `DSC04817` holds `4817`.
 */
export function spellings(text: string): string[] {
  const written = new Set([
    text,
    text.replace(INNER_APOSTROPHE, ''),
    text.replace(INNER_JOINER, ''),
    text.replace(UNSPACED_BREAK, ' '),
    text.replace(AMBIGUOUS_PLURAL, '$1'),
  ]);
  return [...new Set([...written].map(plain))].filter((run) => run !== '');
}

/** An id is one word, which no text can give. Taken apart, it would match any digit. */
export function idWord(id: string): string {
  return `§id${id}`;
}

/** All the runs of words in which a search looks. */
export function searchedSpellings(
  asset: AssetText & Pick<Asset, 'id' | 'photographer' | 'fileName'>,
): string[] {
  // Some cameras put a folder's number before the frame's, as in P1014817.
  const frame = /\d(\d{4})\D*$/.exec(asset.fileName)?.[1] ?? '';
  const texts = [...searchedText(asset), frame, asset.photographer];
  return [...texts.flatMap(spellings), idWord(asset.id)];
}
