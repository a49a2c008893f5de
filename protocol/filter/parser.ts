import { LIMITS } from '../limits';
import { accept, type Outcome, refuse } from '../refusals';
import { queryParts, quoted, tokens } from '../text';
import { comparison } from './comparison';
import { type Token, tokenise } from './lexer';
import { refuseMisreadValue, refuseMisreadWord } from './misreadings';
import { allOf, anyOf, conditionsOf, type Filter, FilterSyntaxError } from './syntax';

/**
 * Reads the filter language. `NOT` binds tightest, then `AND`, which may be left out, then `OR`.
 * A mistake is refused with its `position`, in characters from 1. An empty filter matches everything.
 */
export function parseFilter(source: string): Outcome<Filter> {
  try {
    if (source.length > LIMITS.filterLength) {
      throw new FilterSyntaxError(
        LIMITS.filterLength,
        `a filter has at most ${LIMITS.filterLength} characters`,
      );
    }
    return accept(new Parser(source).whole());
  } catch (error) {
    if (!(error instanceof FilterSyntaxError)) throw error;
    const position = Array.from(source.slice(0, error.at)).length + 1;
    const detail = `The filter has a mistake at position ${position}: ${error.message}.`;
    return refuse('invalid_filter', detail, { position });
  }
}

const STARTS_CONDITION: readonly Token['kind'][] = ['word', 'quoted', '(', 'NOT'];

class Parser {
  private readonly tokens: Token[];
  private readonly end: Token;
  private place = 0;
  private conditions = 0;

  constructor(source: string) {
    this.tokens = tokenise(source);
    this.end = { kind: 'end', at: source.length, text: '' };
  }

  whole(): Filter {
    if (this.tokens.length === 0) return allOf([]);
    const filter = this.alternatives(0);
    const rest = this.peek();
    if (rest.kind !== 'end') throw stray(rest);
    return filter;
  }

  private alternatives(depth: number): Filter {
    const parts = [this.requirements(depth)];
    while (this.skip('OR')) parts.push(this.requirements(depth));
    return anyOf(parts);
  }

  private requirements(depth: number): Filter {
    const parts = [this.term(depth)];
    while (this.skip('AND') || STARTS_CONDITION.includes(this.peek().kind)) {
      parts.push(this.term(depth));
    }
    return allOf(parts);
  }

  private term(depth: number): Filter {
    const token = this.take();
    if (!STARTS_CONDITION.includes(token.kind)) {
      throw new FilterSyntaxError(
        token.at,
        `a word, a comparison or "(" must come here, ${instead(token)}`,
      );
    }
    if (token.kind === 'word' || token.kind === 'quoted') return this.condition(token);
    if (depth === LIMITS.filterDepth) {
      throw new FilterSyntaxError(
        token.at,
        `brackets and NOT nest at most ${LIMITS.filterDepth} deep`,
      );
    }
    if (token.kind === 'NOT') return { op: 'not', of: this.term(depth + 1) };

    const inner = this.alternatives(depth + 1);
    const closing = this.take();
    if (closing.kind === ')') return inner;
    throw closing.kind === 'end'
      ? new FilterSyntaxError(token.at, 'this bracket is never closed')
      : stray(closing);
  }

  private condition(first: Token): Filter {
    const filter = this.comparisonOf(first) ?? words(first, this.peek());
    this.conditions += conditionsOf(filter).length;
    if (this.conditions <= LIMITS.filterConditions) return filter;
    throw new FilterSyntaxError(
      first.at,
      `a filter has at most ${LIMITS.filterConditions} conditions`,
    );
  }

  private comparisonOf(name: Token): Filter | undefined {
    const sign = this.peek();
    if (sign.kind !== 'comparator') return undefined;
    this.take();
    const value = this.take();
    if (value.kind !== 'word' && value.kind !== 'quoted') {
      throw new FilterSyntaxError(value.at, `a value must follow ${sign.text}, ${instead(value)}`);
    }
    refuseMisreadValue(name, value, this.peek(), this.peek(1));
    return comparison(name, sign, value);
  }

  private peek(ahead = 0): Token {
    return this.tokens[this.place + ahead] ?? this.end;
  }

  private take(): Token {
    return this.tokens[this.place++] ?? this.end;
  }

  private skip(kind: Token['kind']): boolean {
    if (this.peek().kind !== kind) return false;
    this.take();
    return true;
  }
}

function instead({ kind, text }: Token): string {
  return kind === 'end' ? 'but the filter ends' : `not ${quoted(text)}`;
}

function stray({ kind, at, text }: Token): FilterSyntaxError {
  return kind === ')'
    ? new FilterSyntaxError(at, 'this bracket was never opened')
    : new FilterSyntaxError(
        at,
        `${text} must stand between a field and a value, as in editorial < 100`,
      );
}

function words(token: Token, next: Token): Filter {
  const { kind, at, text } = token;
  refuseMisreadWord(token, next);
  const parts = kind === 'quoted' ? [text] : queryParts(text).map((part) => part.text);
  const phrases = [...new Set(parts.map((part) => tokens(part).join(' ')))].filter(Boolean);
  if (!phrases[0])
    throw new FilterSyntaxError(at, `${quoted(text)} holds no letter or digit to look for`);
  return allOf(phrases.map((phrase) => ({ op: 'words', phrase })));
}
