import type { Condition, Filter } from '../../protocol/filter';
import { canonicalJson, sha256Hex } from '../../protocol/hashing';

/** Deciding it in full is as hard as satisfiability, so after this many steps the answer is no. */
const MAX_STEPS = 1000;

/** Whether all that matches `narrow` certainly matches `wide`. If unsure, they are unrelated. */
export function covers(wide: Filter, narrow: Filter): boolean {
  let steps = 0;
  function holds(a: Filter, b: Filter): boolean {
    if (++steps > MAX_STEPS) return false;
    if (a.op === 'and') return a.of.every((part) => holds(part, b));
    if (b.op === 'or') return b.of.every((part) => holds(a, part));
    if (a.op === 'or' && a.of.some((part) => holds(part, b))) return true;
    if (b.op === 'and') return b.of.some((part) => holds(a, part));
    if (a.op === 'not') return b.op === 'not' && holds(b.of, a.of);
    return !('of' in a) && !('of' in b) && coversCondition(a, b);
  }
  return holds(wide, narrow);
}

function coversCondition(a: Condition, b: Condition): boolean {
  switch (a.op) {
    case 'words':
      return b.op === 'words' && ` ${b.phrase} `.includes(` ${a.phrase} `);
    case 'is':
      if (b.op !== 'is' || a.field !== b.field) return false;
      return a.value === b.value || (a.field === 'topic' && b.value.startsWith(`${a.value}/`));
    case 'within':
      return b.op === 'within' && a.field === b.field && a.min <= b.min && b.max <= a.max;
  }
}

/** The same for filters that differ only in spelling, in order or by a repeated part. */
export function filterKey(filter: Filter): string {
  return sha256Hex(spelled(filter));
}

function spelled(filter: Filter): string {
  if (!('of' in filter)) return canonicalJson(filter);
  if (filter.op === 'not') return `not(${spelled(filter.of)})`;
  const parts = [...new Set(filter.of.map(spelled))].sort();
  return parts.length === 1 ? parts.join() : `${filter.op}(${parts.join()})`;
}
