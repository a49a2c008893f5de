/** From a filter to gates over tags. */
import { type Condition, type Filter, parseFilter, valuesNamed } from '../../protocol/filter';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import { quoted } from '../../protocol/text';
import { checkTopics, withAncestors } from '../../protocol/topic';
import { constantOf, type Gate, joinGates, leafGate, leavesOf, replaceLeaves } from './gates';
import { BLIND_LIMITS } from './limits';
import { coveringTags } from './ranges';
import { isShortPhrase, lackingTag, phraseTag, valueTag } from './tags';

export type Formula = Gate<{ tag: string; isNegated: boolean }>;

/** Without `topics`, any topic is let through. @throws RefusalError for what cannot be approved. */
export function formulaOf(text: string, topics?: readonly string[]): Formula {
  const filter = unwrap(parseFilter(text));
  if (topics) throwIfRefused(checkTopics(valuesNamed(filter, 'topic'), withAncestors(topics)));
  const formula = gatesOf(filter, false);
  const leaves = leavesOf(formula).length;
  if (leaves > BLIND_LIMITS.leaves) {
    throw unusable(
      `takes ${leaves} leaves, and a blind one has at most ${BLIND_LIMITS.leaves}. Use fewer comparisons of numbers and dates`,
    );
  }
  if (constantOf(formula) === false) throw unusable('can match nothing');
  if (constantOf(policyOf(formula))) {
    throw unusable(
      'would give a key that opens everything. Every match must have something, such as a topic or a word',
    );
  }
  return formula;
}

/** What a key enforces. It cannot show that a tag is absent, so that is left to the evaluator. */
export function policyOf(formula: Formula): Gate<string> {
  return replaceLeaves(formula, ({ tag, isNegated }) =>
    isNegated ? joinGates('and', []) : leafGate(tag),
  );
}

function gatesOf(filter: Filter, isNegated: boolean): Formula {
  if (filter.op === 'not') return gatesOf(filter.of, !isNegated);
  const [and, or] = isNegated ? (['or', 'and'] as const) : (['and', 'or'] as const);
  if ('of' in filter) {
    const parts = filter.of.map((part) => gatesOf(part, isNegated));
    return joinGates(filter.op === 'and' ? and : or, parts);
  }
  if (isNegated && filter.op === 'is' && filter.field === 'topic') {
    return leafGate({ tag: lackingTag(filter.value), isNegated: false });
  }
  return joinGates(
    or,
    tagsFor(filter).map((tag) => leafGate({ tag, isNegated })),
  );
}

/** The condition holds if a publication has any of them. */
function tagsFor(condition: Condition): string[] {
  switch (condition.op) {
    case 'is':
      return [valueTag(condition.field, condition.value)];
    case 'within':
      return coveringTags(condition.field, condition.min, condition.max);
    case 'words':
      if (isShortPhrase(condition.phrase.split(' '))) {
        return [phraseTag(condition.phrase)];
      }
      throw unusable(
        `has the phrase ${quoted(condition.phrase)}, and a blind one takes at most ${BLIND_LIMITS.phraseWords} words in a row, or ${BLIND_LIMITS.phraseCharacters} characters of a script without spaces. Join shorter runs of it with AND`,
      );
  }
}

function unusable(fault: string): RefusalError {
  return new RefusalError('invalid_filter', `The filter ${fault}.`);
}
