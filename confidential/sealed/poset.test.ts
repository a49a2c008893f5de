import fc from 'fast-check';
import { Candidate } from '../../protocol/filter';
import { assetWith, filterOf } from '../../test/support/confidential-asset';
import { described, modelFilter } from '../../test/support/filter-model';
import { covers, filterKey } from './covering';
import { Poset } from './poset';

const SEEDED = { seed: 20261226 };

test.each([
  ['price > 5', 'price > 10', true],
  ['price > 10', 'price > 5', false],
  ['editorial > 5', 'commercial > 10', false],
  ['taken = 2027', 'taken = 2027-01-31', true],
  ['topic = sport', 'topic = sport/football', true],
  ['topic = sport', 'topic = sportswear', false],
  ['goal', '"winning goal"', true],
  ['goal', 'goalkeeper', false],
  ['goal', 'goal AND final', true],
  ['goal AND final', 'goal', false],
  ['goal OR final', 'final', true],
  ['goal OR (final AND oak)', 'oak AND storm AND final', true],
  ['NOT price > 10', 'NOT price > 5', true],
  ['NOT price > 5', 'NOT price > 10', false],
  ['', 'goal', true],
  ['goal', '', false],
])('%j covers %j: %s', (wide, narrow, expected) => {
  expect(covers(filterOf(wide), filterOf(narrow))).toBe(expected);
});

test('filters are equal whatever their case, order and repeats, and only then', () => {
  const key = (text: string) => filterKey(filterOf(text));
  expect(key('Goal and (topic=Sport or FINAL) and goal')).toBe(
    key('(final OR topic = sport) goal'),
  );
  const different = ['goal final', 'goal OR final', '"goal final"', 'goal NOT final', 'goal', ''];
  expect(new Set(different.map(key)).size).toBe(different.length);
});

test('whatever matches a covered filter matches the one that covers it', () => {
  let related = 0;
  const assets = fc.array(described, { minLength: 10, maxLength: 10 });
  const isSound = fc.property(modelFilter, modelFilter, assets, (wide, narrow, tried) => {
    if (!covers(filterOf(wide.text), filterOf(narrow.text))) return;
    related += 1;
    expect(tried.filter((asset) => narrow.holds(asset) && !wide.holds(asset))).toEqual([]);
  });
  fc.assert(isSound, { ...SEEDED, numRuns: 6000 });
  expect(related).toBeGreaterThan(100);
});

test('the poset gives what trying every filter gives, as filters come and go', () => {
  const step = fc.oneof(
    { weight: 6, arbitrary: modelFilter.map((add) => ({ add })) },
    { weight: 1, arbitrary: fc.nat().map((remove) => ({ remove })) },
    { weight: 2, arbitrary: described.map((asset) => ({ asset })) },
  );
  const agrees = fc.property(fc.array(step, { minLength: 100, maxLength: 200 }), (steps) => {
    const poset = new Poset<number>();
    const held = new Map();
    steps.forEach((next, index) => {
      if ('add' in next) {
        poset.add(filterOf(next.add.text), index);
        held.set(index, next.add);
      } else if ('remove' in next) {
        const chosen = [...held.keys()][next.remove % held.size];
        poset.remove(chosen);
        held.delete(chosen);
      } else {
        const candidate = new Candidate(assetWith(next.asset));
        const found = poset.matching((filter) => candidate.matches(filter));
        const due = [...held.keys()].filter((key) => held.get(key).holds(next.asset));
        expect(found.sort((a, b) => a - b)).toEqual(due);
      }
    });
  });
  fc.assert(agrees, { ...SEEDED, numRuns: 100 });
});

test.each([
  ['a topic', (n: number) => `topic = nature AND word${n}`, []],
  ['a word', (n: number) => `storm AND word${n}`, ['storm']],
  ['a wider range', (n: number) => `width > ${7000 + n}`, []],
])('a miss on %s skips all beneath it, in whatever order they came', (_, text, widest) => {
  const poset = new Poset<string>();
  const narrowestFirst = Array.from({ length: 1000 }, (_, n) => text(1000 - n));
  for (const one of [...narrowestFirst, ...widest]) poset.add(filterOf(one), one);
  const candidate = new Candidate(assetWith());
  const holds = jest.fn((filter) => candidate.matches(filter));
  expect(poset.matching(holds)).toEqual([]);
  expect(holds).toHaveBeenCalledTimes(1);
});
