import fc from 'fast-check';
import { NO_TEXT } from './asset';
import { Candidate, conditionsOf, parseFilter, searchFilter } from './filter';
import { unwrap } from './refusals';
import { queryParts, tokens, withoutOperators } from './text';

const ID = 'k3j9x0a1b2c3d4e5f6g7';
const candidate = (fields: object) =>
  new Candidate({ ...NO_TEXT, id: ID, photographer: 'pia.roth', fileName: 'a.jpg', ...fields });
const finds = (query: string, fields: object) => candidate(fields).matches(searchFilter(query));

test.each([
  ['O’Keeffe', 'OKeeffe'],
  ['Hawaiʻi', 'Hawaii'],
  ['U-21', 'U21'],
  ['U 21', 'U21'],
  ['Jean-Paul Roux', 'JeanPaul Roux'],
  ['De Niro', 'DeNiro'],
  ['the U.S. team', 'US team'],
  ['علی', 'علي'],
  ['کریمی', 'كريمي'],
  ['القاهرة', 'القاهره'],
  ['٢٠٢٦', '2026'],
  ['۲۰۲۶', '٢٠٢٦'],
  ['goals', 'goal'],
  ['cities', 'city'],
  ['boxes', 'box'],
  ['horses', 'horse'],
  ['movies', 'movie'],
  ['knives', 'knife'],
  ['rookies', 'rookie'],
  ['selfies', 'selfie'],
  ['avalanches', 'avalanche'],
  ['matches', 'match'],
  ['lenses', 'lens'],
  ['children', 'child'],
  ['women', 'woman'],
  ['feet', 'foot'],
])('%s and %s find each other', (one, other) => {
  expect(finds(other.replace(/^the /, ''), { caption: one })).toBe(true);
  expect(finds(one.replace(/^the /, ''), { caption: other })).toBe(true);
});

test.each([
  ['news', 'new'],
  ['plane', 'plan'],
  ['glass', 'glas'],
  ['2026', '26'],
  ['U-21', 'U2'],
  ['Keeffe', 'OKeeffe'],
])('%s is not found by %s', (caption, query) => {
  expect(finds(query, { caption })).toBe(false);
});

test.each([
  ['DSC04817.jpg', ['4817', '04817', 'DSC04817', 'dsc_4817'], ['481', '817']],
  ['5D3A4817-2.jpg', ['4817'], ['34817']],
  ['P1014817.JPG', ['4817', 'P1014817'], ['14817']],
])('the frame %s is found by %j', (fileName, hits, misses) => {
  expect([...hits, ...misses].filter((query) => finds(query, { fileName }))).toEqual(hits);
});

test("an account's name and a whole id find a picture, and a part of the id does not", () => {
  const queries = ['pia.roth', 'Roth', ID, ID.toUpperCase(), 'k3', '9'];
  expect(queries.filter((query) => finds(query, {}))).toEqual(queries.slice(0, 4));
});

test.each([
  ['Borg OR(Berg)', ['Borg', 'Berg', 'Borg frame']],
  ['Borg NOT(frame)', ['Borg']],
  ['Borg –frame', ['Borg']],
])('%s finds %j', (query, found) => {
  const captions = ['Borg', 'Berg', 'Borg frame'];
  expect(captions.filter((caption) => finds(query, { caption }))).toEqual(found);
});

test('a filter still takes words as they are written, and a detail as a word', () => {
  const passes = (filter: string, caption: string) =>
    candidate({ caption }).matches(unwrap(parseFilter(filter)));
  expect([passes('goal', 'goals'), passes('roth', 'A goal')]).toEqual([false, false]);
  expect(passes('city in flames', 'A city in flames')).toBe(true);
});

test('a query without its operators requires all of the same words', () => {
  const pieces = [
    'Borg',
    'OR',
    'NOT',
    'AND',
    '5',
    ' ',
    ' ',
    ',',
    '-',
    '−',
    '–',
    '(',
    ')',
    '"',
    '_',
  ];
  const queries = fc.array(fc.constantFrom(...pieces)).map((some) => some.join(''));
  const wordsOf = (query: string) => queryParts(query).flatMap(({ text }) => tokens(text));
  fc.assert(
    fc.property(queries, (query) => {
      const plain = withoutOperators(query);
      expect(wordsOf(plain)).toEqual(wordsOf(query));
      const parts = queryParts(plain).filter(({ text }) => tokens(text).length > 0);
      const filter = searchFilter(plain);
      expect(candidate({ keywords: parts.map(({ text }) => text) }).matches(filter)).toBe(true);
      expect(JSON.stringify(filter)).not.toContain('"op":"not"');
      expect(conditionsOf(filter).length).toBeGreaterThanOrEqual(parts.length);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
