import fc from 'fast-check';
import { described, modelFilter } from '../../test/support/filter-model';
import { type Asset, NO_TEXT } from '../asset';
import { LIMITS } from '../limits';
import { unwrap } from '../refusals';
import { withAncestors } from '../topic';
import { asksOnlyForTopics, Candidate, parseFilter, topicsCovering } from '.';

const photo = {
  ...NO_TEXT,
  photographer: 'pia',
  kind: 'photo',
  format: 'jpeg',
  fileName: 'x.jpg',
  width: 6000,
  height: 4000,
  bytes: 9000,
  title: 'Zürich',
  caption: "A late goal in 's-Hertogenbosch, not offside. 東京",
  keywords: ['World Cup', 'final'],
  creator: 'Jane Doe',
  topics: ['sport/football'],
  prices: { editorial: 50, commercial: 20, exclusive: null },
  takenAt: '2027-01-31T23:30:00-05:00',
  publishedAt: '2027-02-01T04:45:10.500Z',
  embargo: null,
} as Asset;

const matches = (text: string, asset = photo) =>
  new Candidate(asset).matches(unwrap(parseFilter(text)));

test.each([
  ['', true],
  ['topic = sport AND (goal OR final) AND editorial < 100', true],
  ['topic = SPORT/Football', true],
  ['topic = spo', false],
  ['topic != sport', false],
  ['zurich GOAL', true],
  ['zurich, cricket', false],
  ['"late goal"', true],
  ['“goal late”', false],
  ["'late goal'", true],
  ["'s-Hertogenbosch", true],
  ['"cup final"', false],
  ['"not" offside', true],
  ['not offside', false],
  ['東京', true],
  ['goal or cricket and rugby', true],
  ['(goal or cricket) and rugby', false],
  ['NOT cricket AND rugby', false],
  ['NOT (cricket AND rugby)', true],
  ['NOT NOT goal', true],
  ['keyword = "world cup"', true],
  ['keywords = world', false],
  ['creator = "JANE  DOE" photographer == Pia', true],
  ['credit = "Jane Doe"', false],
  ['kind = Photo format=JPG', true],
  ['editorial < 50', false],
  ['editorial<=50', true],
  ['editorial ≥ 51', false],
  ['price = 20 goal', true],
  ['topic＝sport editorial＜＝50', true],
  ['keyword = "final" is', false],
  ['exclusive < 1000', false],
  ['exclusive > 0', false],
  ['exclusive <> 5', true],
  ['width > 5999 height < 4001 bytes = 9000', true],
  ['taken = 2027-01-31', true],
  ['taken = 2027-01', true],
  ['takenAt > 2027-01', false],
  ['taken <= 2027', true],
  ['taken = 2027-01-31t23:30', true],
  ['taken = "2027-02-01 04:30z"', true],
  ['taken < 2027-02-01T00:00Z', false],
  ['published = 2027-02-01', true],
  ['published = 2027-02-01T05:45:10+01:00', true],
  ['published > 2027-02-01T04:45:10.499Z', true],
  ['published > 2027-02-01T04:45', false],
  ['embargo > 1970', false],
  ['NOT embargo > 1970', true],
])('%s is %s', (text, expected) => {
  expect(matches(text)).toBe(expected);
});

test.each([
  ['goal AND', 9, /but the filter ends/],
  ['OR goal', 1, /not "OR"/],
  ['😀a AND AND b', 8, /not "AND"/],
  ['(goal OR final', 1, /never closed/],
  ['goal)', 5, /never opened/],
  ['()', 2, /not "\)"/],
  ['a "late goal', 3, /quotation mark/],
  ['colour = red', 1, /no field "colour".*editorial/],
  ['constructor = 1', 1, /no field/],
  ['topic < sport', 7, /only = and !=/],
  ['topic =', 8, /value must follow/],
  ['topic = a+b', 9, /must be a topic/],
  ['kind = video', 8, /photo or file/],
  ['editorial < 12.50', 13, /whole number/],
  ['10 < editorial', 1, /no field "10"/],
  ['editorial > 1 < 5', 15, /between a field and a value/],
  ['taken > 2027-02-30', 9, /takes a date/],
  ['taken > 01/02/2027', 9, /takes a date/],
  ['creator = Jane Doe', 16, /"Jane Doe" in quotes/],
  ['goal -final', 6, /AND, OR or NOT/],
  ['goal && final', 6, /AND, OR or NOT/],
  ['goal|final', 5, /AND, OR or NOT/],
  ['final –goal', 7, /AND, OR or NOT/],
  ['final −goal', 7, /AND, OR or NOT/],
  ['topic = sport -goal', 15, /AND, OR or NOT/],
  ['keyword = goal,final', 15, /one value/],
  ['keyword = goal|final', 15, /AND, OR or NOT/],
  ['creator = Jane*', 15, /whole words/],
  ['caption:goal', 8, /colon/],
  ['topic in (sport, nature)', 7, /=, !=/],
  ['editorial between 10 and 100', 11, /=, !=/],
  ['taken > 2027-01-31 18:00', 20, /in quotes/],
  ['format = jpge', 10, /one of jpeg/],
  ['a\0b', 2, /control/],
  ['goa*', 4, /whole words/],
  ['topic:sport', 6, /colon/],
  ['goal "…"', 6, /no letter/],
])('%s has its mistake at %i', (text, position, detail) => {
  expect(parseFilter(text)).toMatchObject({
    refusal: { code: 'invalid_filter', data: { position }, detail: expect.stringMatching(detail) },
  });
});

test.each([
  ['characters', LIMITS.filterLength, (n: number) => 'a'.repeat(n)],
  ['deep', LIMITS.filterDepth, (n: number) => `${'('.repeat(n)}a${')'.repeat(n)}`],
  ['deep', LIMITS.filterDepth, (n: number) => `${'NOT '.repeat(n)}a`],
  ['conditions', LIMITS.filterConditions, (n: number) => Array(n).fill('a').join(' OR ')],
  ['conditions', LIMITS.filterConditions, (n: number) => [...Array(n).keys()].join(',a')],
])('the limit on %s is %i', (unit, limit, make) => {
  expect(parseFilter(make(limit)).ok).toBe(true);
  expect(parseFilter(make(limit + 1))).toMatchObject({
    refusal: { detail: expect.stringContaining(`at most ${limit} ${unit}`) },
  });
});

test.each([
  ['topic = a OR topic = b', ['a', 'b'], true],
  ['(topic = a OR topic = b) AND topic = c AND goal', ['c'], false],
  ['topic = a OR goal', undefined, false],
  ['NOT topic = a', undefined, false],
  ['', undefined, true],
])('%s is read from the indexes of %j', (text, topics, isAll) => {
  const filter = unwrap(parseFilter(text));
  expect([topicsCovering(filter), asksOnlyForTopics(filter)]).toEqual([topics, isAll]);
});

test('a filter means what its parts say, and its topics cover every match', () => {
  const verdicts = { true: 0, false: 0 };
  const agrees = fc.property(modelFilter, described, (filter, asset) => {
    const holds = filter.holds(asset);
    verdicts[`${holds}`]++;
    expect(matches(filter.text, { ...photo, ...asset, keywords: [] })).toBe(holds);
    const cover = topicsCovering(unwrap(parseFilter(filter.text)));
    if (holds && cover)
      expect(withAncestors(asset.topics).some((t) => cover.includes(t))).toBe(true);
  });
  fc.assert(agrees, { seed: 20261225, numRuns: 2000 });
  expect(Math.min(verdicts.true, verdicts.false)).toBeGreaterThan(500);
});

test('any text is either a filter or a mistake with a position in it', () => {
  const piece = fc.oneof(
    fc.constantFrom(...'( ) " \' = < >= != AND OR NOT topic taken price 2027 -1'.split(' '), ' '),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const total = fc.property(fc.array(piece, { maxLength: 12 }), fc.boolean(), (pieces, spaced) => {
    const text = pieces.join(spaced ? ' ' : '');
    const parsed = parseFilter(text);
    if (parsed.ok) return typeof new Candidate(photo).matches(parsed.value) === 'boolean';
    const position = parsed.refusal.data!.position as number;
    return position >= 1 && position <= [...text].length + 1;
  });
  fc.assert(total, { seed: 20261225, numRuns: 5000 });
});
