import { ShortId } from '../scalars';
import { idWord, spellings } from '../spellings';
import { queryParts } from '../text';
import { allOf, anyOf, type Filter } from './syntax';

/** Deeper brackets are passed over, which keeps a query within what the index can nest. */
const MAX_DEPTH = 5;

/**
 * Reads what is typed into a search box. `NOT` or a leading minus binds tightest, then `OR`, so
 * `goal Borg OR Berg` needs the goal. Nothing is a mistake: a sign with nothing to join is dropped.
 */
export function searchFilter(query: string): Filter {
  const parts = queryParts(query).reverse();
  // Alone, an operator is a word.
  const [only] = parts;
  if (parts.length === 1 && only) return words(only.text) ?? allOf([]);

  function group(depth: number): Filter | undefined {
    const required: Filter[][] = [];
    let [isNegated, isAlternative] = [false, false];
    for (let part = parts.pop(); part; part = parts.pop()) {
      const sign = part.isSign ? part.text : undefined;
      if (sign === ')' && depth > 0) break;
      if (sign === 'OR') isAlternative = true;
      if (sign === 'NOT' || sign === '-') isNegated = true;
      const isGroup = sign === '(' && depth < MAX_DEPTH;
      const found = isGroup ? group(depth + 1) : sign === undefined && words(part.text);
      if (!found) continue;
      const condition: Filter = isNegated ? { op: 'not', of: found } : found;
      const before = isAlternative ? required.pop() : undefined;
      required.push([...(before ?? []), condition]);
      [isNegated, isAlternative] = [false, false];
    }
    return required.length > 0 ? allOf(required.map(anyOf)) : undefined;
  }
  return group(0) ?? allOf([]);
}

function words(text: string): Filter | undefined {
  const id = ShortId.safeParse(text.toLowerCase()).data;
  const phrases = [...spellings(text), ...(id === undefined ? [] : [idWord(id)])];
  if (phrases.length === 0) return undefined;
  return anyOf(phrases.map((phrase) => ({ op: 'words', phrase, inAnySpelling: true })));
}
