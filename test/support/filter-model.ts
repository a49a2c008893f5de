import fc from 'fast-check';
import type { Asset } from '../../protocol/asset';

/** A filter's text, beside what it means, worked out with none of the product's code. */
export interface ModelFilter {
  text: string;
  holds(asset: Described): boolean;
}

export type Described = Pick<Asset, 'topics' | 'caption' | 'prices' | 'takenAt'>;

export const TOPICS = ['sport', 'sport/football', 'nature', 'weather'];
const WORDS = ['goal', 'final', 'storm', 'oak'];
const DAYS = ['2027-01-30', '2027-01-31', '2027-02-01'];

const COMPARE = {
  '=': (a, b) => a === b,
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
} satisfies Record<string, (a: number | string, b: number | string) => boolean>;

const sign = fc.constantFrom(...(Object.keys(COMPARE) as (keyof typeof COMPARE)[]));
const price = fc.constantFrom(10, 20, 30);
const word = fc.constantFrom(...WORDS);

export const described: fc.Arbitrary<Described> = fc.record(
  {
    topics: fc.subarray(TOPICS, { minLength: 1, maxLength: 2 }),
    caption: fc.array(word, { minLength: 1, maxLength: 3 }).map((words) => words.join(' ')),
    prices: fc.record(
      { editorial: price, commercial: fc.option(price), exclusive: fc.constant(null) },
      { noNullPrototype: true },
    ),
    takenAt: fc.option(fc.constantFrom(...DAYS).map((day) => `${day}T23:30:00-05:00`)),
  },
  { noNullPrototype: true },
);

const condition = fc.oneof<fc.Arbitrary<ModelFilter>[]>(
  fc.constantFrom(...TOPICS).map((topic) => ({
    text: `topic = ${topic}`,
    holds: ({ topics }) => topics.some((own) => own === topic || own.startsWith(`${topic}/`)),
  })),
  fc.array(word, { minLength: 1, maxLength: 2 }).map((words) => ({
    text: words.length === 1 ? words[0]!.toUpperCase() : `"${words.join(' ')}"`,
    holds: ({ caption }) => ` ${caption} `.includes(` ${words.join(' ')} `),
  })),
  fc.tuple(fc.constantFrom('editorial', 'commercial'), sign, price).map(([licence, is, coins]) => ({
    text: `${licence}${is}${coins}`,
    holds: ({ prices }) => prices[licence] !== null && COMPARE[is](prices[licence], coins),
  })),
  fc.tuple(sign, fc.constantFrom(...DAYS)).map(([is, day]) => ({
    text: `taken ${is} ${day}`,
    holds: ({ takenAt }) => takenAt !== null && COMPARE[is](takenAt.slice(0, 10), day),
  })),
);

function nested(depth: number): fc.Arbitrary<ModelFilter> {
  if (depth === 0) return condition;
  const part = nested(depth - 1);
  return fc.oneof<fc.Arbitrary<ModelFilter>[]>(
    condition,
    part.map((a) => ({ text: `NOT ${a.text}`, holds: (asset) => !a.holds(asset) })),
    fc.tuple(part, part).map(([a, b]) => ({
      text: `(${a.text} AND ${b.text})`,
      holds: (asset) => a.holds(asset) && b.holds(asset),
    })),
    fc.tuple(part, part).map(([a, b]) => ({
      text: `(${a.text} or ${b.text})`,
      holds: (asset) => a.holds(asset) || b.holds(asset),
    })),
  );
}

export const modelFilter = nested(3);
