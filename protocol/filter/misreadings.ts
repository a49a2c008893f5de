// What people mean by other search languages' syntax would be lost if it were read as plain words,
// and the result would be a feed that is silent, or the opposite of what was wanted.
import { quoted } from '../text';
import { fieldNamed } from './comparison';
import type { Token } from './lexer';
import { DETAIL_FIELDS, FilterSyntaxError, NUMBER_FIELDS } from './syntax';

const OTHER_OPERATOR = /^[\p{Pd}−!]|&&|\||^&$|\*/u;
const SPELLED_COMPARATOR = /^(in|is|between|like|contains|has|equals)$/i;

export function refuseMisreadWord(word: Token, next: Token): void {
  if (word.kind !== 'word') return;
  refuseOtherOperator(word);
  const colon = word.text.search(/(?<=^\p{L}+)[:：](?!\/\/)/u);
  if (colon >= 0) {
    throw new FilterSyntaxError(
      word.at + colon,
      'a colon means nothing here; write field = value, or "words"',
    );
  }
  const field = fieldNamed(word.text);
  // The details have everyday names: `city in flames` is three words.
  const isTechnical = field !== undefined && !DETAIL_FIELDS.some((detail) => detail === field);
  if (isTechnical && next.kind === 'word' && SPELLED_COMPARATOR.test(next.text)) {
    throw new FilterSyntaxError(next.at, `compare ${word.text} with =, !=, <, <=, > or >=`);
  }
}

export function refuseMisreadValue(name: Token, value: Token, next: Token, afterNext: Token): void {
  if (value.kind !== 'word' || NUMBER_FIELDS.some((field) => field === fieldNamed(name.text)))
    return;
  refuseOtherOperator(value);
  const comma = value.text.search(/[,;，、]/);
  if (comma >= 0) {
    throw new FilterSyntaxError(
      value.at + comma,
      'a comparison takes one value; join several with OR',
    );
  }
  if (next.kind !== 'word' || afterNext.kind === 'comparator') return;
  refuseOtherOperator(next);
  const both = quoted(`${value.text} ${next.text}`);
  throw new FilterSyntaxError(
    next.at,
    `write ${both} in quotes if it is one value, or else put AND here`,
  );
}

function refuseOtherOperator({ at, text }: Token): void {
  const sign = OTHER_OPERATOR.exec(text);
  if (!sign) return;
  const advice = sign[0] === '*' ? 'only whole words match' : 'write AND, OR or NOT';
  throw new FilterSyntaxError(at + sign.index, `${sign[0]} means nothing here; ${advice}`);
}
