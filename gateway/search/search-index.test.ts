import fc from 'fast-check';
import { type Asset, NO_TEXT } from '../../protocol/asset';
import { filterFor } from '../../protocol/feed';
import { Candidate } from '../../protocol/filter';
import { AssetsQuery } from '../../protocol/http/inputs';
import { unwrap } from '../../protocol/refusals';
import { SearchIndex } from './search-index';

let index: SearchIndex;
beforeEach(() => void (index = SearchIndex.open(':memory:', 'market')));
afterEach(() => index.close());

const priced = (editorial: number) => ({ editorial, commercial: null, exclusive: null });
const asset = (id: string, fields: Partial<Asset> = {}) =>
  ({
    ...NO_TEXT,
    id,
    status: 'available',
    photographer: 'pia',
    fileName: '_',
    topics: ['sport'],
    prices: priced(50),
    publishedAt: '2026-06-01T12:00:00.000Z',
    ...fields,
  }) as Asset;

function add(...assets: Asset[]) {
  const { cursor } = index;
  const entries = assets.map((asset, at) => ({
    cursor: cursor + at + 1,
    type: 'published',
    asset,
  }));
  index.add(entries as never, cursor + assets.length);
}

/** Reads in small pages, so that every test also tests the cursor. */
function find(query: object = {}, after = 0): string[] {
  const page = index.search(AssetsQuery.parse({ ...query, limit: 7, after }));
  return [...page.items.map(({ id }) => id), ...(page.more ? find(query, page.cursor) : [])];
}

test('a later version replaces the earlier one and keeps its place', () => {
  add(asset('a', { caption: 'heron' }), asset('b'));
  add(asset('a', { caption: 'egret', topics: ['animal'], prices: priced(5) }));
  expect(find()).toEqual(['b', 'a']);
  expect(find({ q: 'egret', topic: 'animal', maxPrice: 5 })).toEqual(['a']);
  expect(find({ q: 'heron' })).toEqual([]);
  expect(find({ topic: 'sport' })).toEqual(['b']);
});

test('a withdrawn asset is found only under its photographer, and a killed one only if asked for', () => {
  add(asset('a'), asset('b'), asset('c'), asset('a', { status: 'withdrawn' }));
  add(asset('c', { status: 'killed' }));
  expect(find()).toEqual(['b']);
  expect(find({ photographer: 'pia' })).toEqual(['b', 'a']);
  expect(find({ photographer: 'pia', killed: 'include' })).toEqual(['c', 'b', 'a']);
  expect(find({ killed: 'include' })).toEqual(['b']);
});

test.each([
  ['Tromsø', 'TROMSO', true],
  ['Lodz', 'Łódź', true],
  ['Đà Nẵng', 'da nang', true],
  ['Ærø, Þór, cœur', 'aero thor coeur', true],
  ['Straße in Diyarbakır, İzmir', 'strasse diyarbakir izmir', true],
  ['O’Brien', "o'brien", true],
  ['مُحَمَّد', 'محمد', true],
  ['שָׁלוֹם', 'שלום', true],
  ['北京天安门广场', '天安门，北京', true],
  ['京都の東', '東京', false],
  ['東京タワーの夜景', 'ﾀﾜｰ', true],
  ['バス', 'ハス', false],
  ['서울에서', '서울', true],
  ['น้ำท่วมในกรุงเทพมหานคร', 'กรุงเทพ น้ำ', true],
  ['ข้าว', 'ขาว', false],
  ['a late, late goal', '"late goal"', true],
  ['a late, late goal', '„goal late“', false],
  ['a late, late goal', '«goal late»', false],
  ['a late, late goal', '"a late" "goal late', true],
  ['goalkeeper', 'goal*', false],
  ['war and peace', 'AND', true],
])('in %s, looking for %s gives %s', (caption, q, isFound) => {
  add(asset('a', { caption }));
  expect(find({ q })).toEqual(isFound ? ['a'] : []);
});

test('a phrase stays within one field, and the longest query is no error', () => {
  add(asset('a', { keywords: ['late', 'goal'] }));
  expect(find({ q: '"late goal"' })).toEqual([]);
  const q = Array.from({ length: 250 }, (_, at) => String.fromCodePoint(0x4e00 + at)).join(' ');
  expect(find({ q, from: '0000-01-01', to: '9999-12-31', takenTo: '9999-12-31' })).toEqual([]);
});

test('a period finds its assets though the clocks that published them disagree', () => {
  const at = (second: number) => `2026-06-01T12:00:0${second}.000Z`;
  const seconds = [2, 2, 5, 1, 3, 3, 8, 4, 7, 2, 6];
  add(...seconds.map((second, id) => asset(String(id), { publishedAt: at(second) })));
  for (let from = 0; from <= 9; from++) {
    for (let to = 0; to <= 9; to++) {
      const due = seconds.flatMap((second, id) =>
        second >= from && second < to ? String(id) : [],
      );
      expect(find({ from: at(from), to: at(to) })).toEqual(due.reverse());
    }
  }
});

test("capture time goes by the camera's clock unless the bound has a zone", () => {
  add(
    asset('sydney', { takenAt: '2024-05-02T01:00:00+10:00' }),
    asset('zoneless', { takenAt: '2024-05-01T23:59:59' }),
    asset('year', { takenAt: '1936' }),
    asset('undated'),
  );
  expect(find({ takenFrom: '2024-05-02' })).toEqual(['sydney']);
  expect(find({ takenFrom: '2024-05-01T23:30', takenTo: '2024-05-02' })).toEqual(['zoneless']);
  expect(find({ takenFrom: '2024-05-01T17:00+02:00', takenTo: '2024-05-01T15:01Z' })).toEqual([
    'sydney',
  ]);
  expect(find({ takenFrom: '1936-01-01', takenTo: '1937-01-01' })).toEqual(['year']);
  expect(find({ takenFrom: '2025-01-01', takenTo: '2020-01-01' })).toEqual([]);
});

test("search agrees with the feed's filter, whatever is typed and however assets change", () => {
  const pieces = [
    ...['goal', 'GOAL', 'late', 'Łódź', 'lodz', 'é', '\u0301', '東', '京', 'น้ำ', 'ß', '7', '🙂'],
    ...[' ', ' ', ' ', '"', '“', '”', "'", '-', '*', '(', ':', '^', ',', ' OR ', ' NOT ', 'NEAR('],
    ...['¶', '§offered', '\0', 'goals', ')', ' -', ' (', ' AND ', '007', 'U-7'],
  ];
  const piece = fc.oneof(
    { weight: 12, arbitrary: fc.constantFrom(...pieces) },
    fc.string({ unit: 'binary', maxLength: 2 }),
  );
  const text = (maxLength: number) =>
    fc.array(piece, { maxLength, size: 'max' }).map((parts) => parts.join(''));
  const time = fc.integer({ min: 0, max: 9000 }).map((n) => new Date(1.7e12 + n * 6e5).toJSON());
  const price = fc.oneof(fc.integer({ min: 1, max: 300 }), fc.integer({ min: 1, max: 1e9 }));
  const photographer = fc.constantFrom('pia', 'pia.b');
  const version = fc.record({
    id: fc.nat(29).map(String),
    caption: text(25),
    keywords: fc.array(text(3), { maxLength: 3 }),
    prices: price.map(priced),
    publishedAt: time,
    photographer,
  });
  const query = fc.record(
    { q: text(5), photographer, maxPrice: price, from: time, to: time },
    { requiredKeys: ['q'] },
  );

  let hits = 0;
  const versions = fc.array(version, { minLength: 20, maxLength: 50 });
  const agrees = fc.property(versions, fc.array(query, { minLength: 20 }), (changes, queries) => {
    index.close();
    index = SearchIndex.open(':memory:', 'market');
    const assets = changes.map((fields) => asset(fields.id, fields));
    add(...assets.slice(0, 15));
    add(...assets.slice(15));
    const latest = [...new Map(assets.map((one) => [one.id, one])).values()].reverse();
    for (const asked of queries) {
      const { maxPrice = Infinity, from = '0', to = '9' } = asked;
      const expected = latest
        .filter((asset) =>
          new Candidate(asset).matches(unwrap(filterFor({ topics: [], ...asked }))),
        )
        .filter(({ prices }) => prices.editorial! <= maxPrice)
        .filter(({ publishedAt }) => publishedAt >= from && publishedAt < to);
      expect(find(asked)).toEqual(expected.map(({ id }) => id));
      if (expected.length > 0 && expected.length < latest.length) hits++;
    }
  });
  fc.assert(agrees, { seed: 20261225, numRuns: 60 });
  expect(hits).toBeGreaterThan(200);
});
