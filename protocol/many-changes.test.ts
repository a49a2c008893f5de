import { assetOf } from '../test/support/mock-gateway';
import { inBatches } from './batching';
import { LIMITS } from './limits';
import { changesFor, keepsName } from './many-changes';

const captioned = (caption: string) => assetOf(Buffer.from('a'), { caption });

test.each([
  [
    'Berg',
    'Borg',
    "Berg's goal (Berg), not Bergen or Lindberg",
    "Borg's goal (Borg), not Bergen or Lindberg",
  ],
  ['Berg', 'Anna Berg', 'Berg hugs Anna Berg', 'Anna Berg hugs Anna Berg'],
  ['Berg', 'Berg-Olsen', 'Berg scores', 'Berg-Olsen scores'],
  ['Anna Berg', 'Berg', 'Anna\u00a0Berg and Berg', 'Berg and Berg'],
  ['Green', 'Greene', 'GREEN WINS: Green, in green', 'GREENE WINS: Greene, in green'],
  ['Mcdonald', 'McDonald', 'Mcdonald, MCDONALD', 'McDonald, MCDONALD'],
  ['Müller', 'Möller', 'Mu\u0308ller scores', 'Möller scores'],
  ['Jose', 'Joao', 'José and Jose', 'José and Joao'],
  ["O'Neil", "O'Neill", 'O’Neil scores', "O'Neill scores"],
  ['Neil', 'Neal', "O'Neil and Neil", "O'Neil and Neal"],
  ['Berg', 'Borg', 'Berg-Hansen, the Berg-led side', 'Berg-Hansen, the Borg-led side'],
  ['van Dijk', 'van Dyk', 'Van Dijk heads', 'Van Dyk heads'],
  ['Erik Berg', 'Erik Borg', 'Erik BERG', 'Erik BORG'],
  ['Berg', 'Anna Berg', 'Anna BERG and Berg', 'Anna BERG and Anna Berg'],
  ['山田', '山本', '優勝した山田選手', '優勝した山本選手'],
  ['Berg', 'Borg', '優勝したBerg選手', '優勝したBorg選手'],
  ['A. (Al)', '$& $1', 'By A. (Al), not Ab (Al)', 'By $& $1, not Ab (Al)'],
])('%s becomes %s, and only once', (old, wanted, before, after) => {
  const replacement = { old, new: wanted };
  expect(changesFor(captioned(before), {}, replacement)).toEqual({ caption: after });
  expect(changesFor(captioned(after), {}, replacement)).toBeUndefined();
});

test("a name changes in lists and details, and not in the photographer's own credit", () => {
  const asset = assetOf(Buffer.from('a'), {
    title: 'Berg',
    keywords: ['berg', 'ice berg', 'Berg', 'Borg'],
    people: ['Anna Berg'],
    credit: 'Petra Berg',
  });
  expect(changesFor(asset, {}, { old: 'Berg', new: 'Borg' })).toEqual({
    title: 'Borg',
    keywords: ['borg', 'ice berg', 'Borg'],
    people: ['Anna Borg'],
  });
});

test.each([
  ['Berg and anna berg', true],
  ['Berg-Hansen', true],
  ['Berg in Bergen', false],
])('in %j, the name is left: %s', (caption, isLeft) => {
  expect(keepsName(captioned(caption), { old: 'Berg', new: 'Erik Berg' })).toBe(isLeft);
});

test('what is like that already is left out', () => {
  const asset = captioned('A goal');
  const prices = { editorial: 50, commercial: 70 };
  expect(changesFor(asset, { caption: 'A goal', prices })).toEqual({ prices: { commercial: 70 } });
  expect(changesFor(asset, { prices: { editorial: 50 }, title: undefined })).toBeUndefined();
});

test('batches keep to both limits', () => {
  const sizes = (count: number, bytes: number) =>
    inBatches(Array(count).fill(0), () => bytes).map(({ length }) => length);
  expect(sizes(500, 10)).toEqual([199, 199, 102]);
  expect(sizes(5, LIMITS.jsonBodyBytes / 3)).toEqual([2, 2, 1]);
});
