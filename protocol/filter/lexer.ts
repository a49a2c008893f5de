import { NOT_TEXT, QUOTE_MARKS } from '../text';
import { FilterSyntaxError } from './syntax';

export type Comparator = '=' | '!=' | '<' | '<=' | '>' | '>=';

export type Token = { at: number; text: string } & (
  | { kind: 'word' | 'quoted' | '(' | ')' | 'AND' | 'OR' | 'NOT' | 'end' }
  | { kind: 'comparator'; comparator: Comparator }
);

const COMPARATORS: Record<string, Comparator> = {
  '＜＝': '<=',
  '＞＝': '>=',
  '<=': '<=',
  '>=': '>=',
  '!=': '!=',
  '<>': '!=',
  '==': '=',
  '=': '=',
  '<': '<',
  '>': '>',
  '＝': '=',
  '＜': '<',
  '＞': '>',
  '≤': '<=',
  '≥': '>=',
  '≠': '!=',
};

const PIECE = new RegExp(
  [
    '(?<bracket>[()（）])',
    `(?<comparator>${Object.keys(COMPARATORS).join('|')})`,
    `[${QUOTE_MARKS}](?<quoted>[^${QUOTE_MARKS}]*)[${QUOTE_MARKS}]`,
    // Otherwise an apostrophe is part of its word, as in 's-Hertogenbosch.
    "['‘](?<singleQuoted>[^'‘’]+)['’](?=[\\s)）]|$)",
    `(?<unclosed>[${QUOTE_MARKS}])`,
    `(?<word>(?:(?!!=)[^\\s()（）=<>＝＜＞≤≥≠${QUOTE_MARKS}])+)`,
  ].join('|'),
  'gu',
);

/** Every character but white space belongs to one token. */
export function tokenise(source: string): Token[] {
  const control = source.search(NOT_TEXT);
  if (control >= 0) throw new FilterSyntaxError(control, 'this is a control character');
  return [...source.matchAll(PIECE)].map(({ 0: text, index: at, groups = {} }): Token => {
    if (groups.unclosed !== undefined)
      throw new FilterSyntaxError(at, 'this quotation mark is never closed');
    if (groups.bracket !== undefined) return { at, text, kind: '(（'.includes(text) ? '(' : ')' };
    const inQuotes = groups.quoted ?? groups.singleQuoted;
    if (inQuotes !== undefined) return { at, text: inQuotes, kind: 'quoted' };
    const comparator = groups.comparator && COMPARATORS[text];
    if (comparator) return { at, text, kind: 'comparator', comparator };
    const upper = text.toUpperCase();
    const isOperator = upper === 'AND' || upper === 'OR' || upper === 'NOT';
    return { at, text, kind: isOperator ? upper : 'word' };
  });
}
