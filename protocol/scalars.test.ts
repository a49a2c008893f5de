import fc from 'fast-check';
import { DayOrInstant } from './http/inputs';
import { Price, typed, TypedAccountName, TypedInstant } from './scalars';
import { canonical, queryParts, tokens } from './text';
import { checkTopics, topicList, withAncestors } from './topic';

test.each([
  [' Pia ', 'pia'],
  ['ZOE\u0308', 'zoë'],
  ['ＡＦＰ', 'afp'],
  ['STRASSE', 'strasse'],
  ['Straße', 'strasse'],
  ['Иван', 'иван'],
  ['\u0430dmin', undefined],
  ['\u0440\u0456\u0430', undefined],
  ['admin\ufe0f', 'admin'],
  ['cal\u034f\u3164', 'cal'],
  ['\u3164', undefined],
  ['2024', '2024'],
  ['a|b', undefined],
  ['a b', undefined],
  ['-a', undefined],
  ['', undefined],
  ['a'.repeat(41), undefined],
])('the name %j is %j', (given, expected) => {
  expect(TypedAccountName.safeParse(given).data).toBe(expected);
});

test('a canonical spelling is its own canonical spelling', () => {
  const letters = fc.constantFrom(...'aAßẞσςΣİıIiǅΐᾳᾼŉ\u0301\u0307\u0345 Ａﬁ');
  fc.assert(
    fc.property(fc.string({ unit: letters }), (text) => {
      expect(canonical(canonical(text))).toBe(canonical(text));
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  ['50', 50],
  [' 50 ', 50],
  ['1000000000', 1e9],
  ...['0', '-1', '12.50', '12.00', '1,000', '1e3', '0x10', '', '1000000001'].map((bad) => [
    bad,
    undefined,
  ]),
])('the price %j is %j', (given, expected) => {
  expect(typed(Price).safeParse(given).data).toBe(expected);
});

test.each([
  ['2027-01-31T18:00:00+01:00', '2027-01-31T17:00:00.000Z'],
  ['2027-01-31 18:00z', '2027-01-31T18:00:00.000Z'],
  ['2027-01-31T18:00:00', undefined],
  ['2027-02-30T18:00:00Z', undefined],
  ['9999-12-31T23:59:59-12:00', undefined],
])('the time %j is %j', (given, expected) => {
  expect(TypedInstant.safeParse(given).data).toBe(expected);
});

test.each(['31/01/2027', '2027-02-30', '2027-01-31T18:00'])(
  'the refusal of %j offers a day only where one is taken',
  (given) => {
    expect(DayOrInstant.safeParse(given).error?.issues).toMatchObject([
      { message: expect.stringMatching(/with its zone.*, or a day, such as 2027-01-31$/) },
    ]);
    expect(TypedInstant.safeParse(given).error?.issues).toMatchObject([
      { message: expect.not.stringContaining('a day') },
    ]);
  },
);

test('topics are read as people type them, and reach their ancestors', () => {
  const topics = topicList(['Sport / Football, NATURE,', 'nature']);
  expect(topics).toEqual(['sport/football', 'nature']);
  expect(withAncestors(topics)).toEqual(['sport', 'sport/football', 'nature']);
});

test('the refusal of a topic stays short however many there are', () => {
  const known = Array.from({ length: 500 }, (_, index) => `${'写'.repeat(70)}${index}`);
  const refused = checkTopics(['写'.repeat(80)], known);
  expect(refused?.refusal.detail).toContain(`${known[0]}, `);
  expect(Buffer.byteLength(JSON.stringify(refused))).toBeLessThan(3000);
});

test('words ignore case and accents, and unspaced scripts match by character', () => {
  expect(tokens('Café T-45A, 東京タワー')).toEqual([
    'cafe',
    't',
    '45a',
    '東',
    '京',
    'タ',
    'ワ',
    'ー',
  ]);
  const parts = queryParts('"T-45A" * 東京').map((part) => tokens(part.text).join(' '));
  expect(parts).toEqual(['t 45a', '', '東 京']);
});
