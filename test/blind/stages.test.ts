import { randomBytes } from 'node:crypto';
import fc from 'fast-check';
import { Candidate } from '../../protocol/filter';
import { assetWith, filterOf } from '../support/confidential-asset';
import { described, modelFilter, TOPICS } from '../support/filter-model';
import type { ConfidentialAsset } from '../../confidential/asset';
import { markAll, markAt, Marks, newNonce, sortedByMark } from '../../confidential/marks';
import { formulaOf, policyOf } from '../../confidential/blind/formula';
import { holds } from '../../confidential/blind/gates';
import { evaluate, layOut, match, shuffle, unshuffle } from '../../confidential/blind/stages';
import { tagsOf } from '../../confidential/blind/tags';
import { tokenOf } from '../../confidential/blind/tokens';

const SEED = 20261227;

/** Which of the filters the three stages deliver each asset to. */
function deliveries(filters: string[], assets: ConfidentialAsset[]): boolean[][] {
  const tagKey = randomBytes(32).toString('hex');
  // Every asset has this, and it keeps a filter of NOTs alone from being refused.
  const formulas = filters.map((filter) => formulaOf(`photographer = pia AND (${filter})`, TOPICS));
  const { pool, shuffleKey, trees } = layOut(tagKey, formulas);
  const order = shuffle(shuffleKey, pool.length / 16);
  const mailboxes = trees.map((tree) => ({ tree }));
  return assets.map((asset) => {
    const [tags, nonce] = [tagsOf(asset, TOPICS), newNonce()];
    const all = markAll(
      Buffer.from(tags.map((tag) => tokenOf(tagKey, tag)).join(''), 'hex'),
      nonce,
    );
    const sorted = sortedByMark(tags.map((_, index) => ({ mark: markAt(all, index) })));
    const marks = new Marks(Buffer.concat(sorted.map(({ mark }) => mark)));
    const served = evaluate(mailboxes, unshuffle(order, match(pool, { nonce, marks })));
    return mailboxes.map((mailbox, index) => {
      const isServed = served.includes(mailbox);
      const opens = holds(policyOf(formulas[index]!), (tag) => tags.includes(tag));
      if (isServed && !opens) throw new Error(`No key for "${filters[index]}" would open it`);
      return isServed;
    });
  });
}

const several = <T>(one: fc.Arbitrary<T>) => fc.array(one, { minLength: 1, maxLength: 5 });

test('the three stages deliver exactly what plain matching does', () => {
  fc.assert(
    fc.property(several(modelFilter), several(described), (filters, assets) => {
      const texts = filters.map(({ text }) => text);
      expect(deliveries(texts, assets.map(assetWith))).toEqual(
        assets.map((asset) => filters.map((filter) => filter.holds(asset))),
      );
    }),
    { seed: SEED, numRuns: 150 },
  );
});

test('a pool of many thousand tokens is matched as a small one is', () => {
  const filters = Array.from({ length: 5000 }, (_, index) => `word${index % 7}`);
  expect(deliveries(filters, [assetWith({ caption: 'word3' })])).toEqual([
    filters.map((filter) => filter === 'word3'),
  ]);
});

describe('a comparison holds exactly as it does in the open', () => {
  const sign = fc.constantFrom('=', '!=', '<', '<=', '>', '>=');

  function expectAsInTheOpen(filter: string, assets: ConfidentialAsset[]) {
    const due = assets.map((asset) => [new Candidate(asset).matches(filterOf(filter))]);
    expect(deliveries([`${filter} OR nowhere`], assets)).toEqual(due);
  }

  test('for numbers, at and around its bound', () => {
    const bound = fc.oneof(
      fc.nat(70),
      fc.nat(1_000_000_000),
      fc.nat(29).map((bit) => 2 ** bit),
    );
    fc.assert(
      fc.property(fc.constantFrom('editorial', 'price'), sign, bound, (field, is, value) => {
        const around = [null, 0, Math.max(value - 1, 0), value, value + 1, 1_000_000_000];
        const prices = around.map((editorial) => ({
          editorial,
          commercial: null,
          exclusive: null,
        }));
        expectAsInTheOpen(
          `${field} ${is} ${value}`,
          prices.map((one) => assetWith({ prices: one })),
        );
      }),
      { seed: SEED, numRuns: 100 },
    );
  });

  test('for dates of any precision, in any zone', () => {
    const [min, max] = [new Date('1826-01-01'), new Date('2999-01-01')];
    const time = fc.date({ min, max, noInvalidDate: true });
    const lengths = fc.constantFrom(4, 7, 10, 16, 19);
    const fields = fc.constantFrom('published', 'taken', 'embargo');
    const zones = fc.constantFrom('', 'Z', '+05:30');
    fc.assert(
      fc.property(fields, sign, time, lengths, zones, (field, is, at, length, zone) => {
        const written = at.toISOString().slice(0, length) + (length > 10 ? zone : '');
        const start = Date.parse(written.slice(0, length) + (length > 10 ? zone || 'Z' : ''));
        const assets = [-1, 0, 999, 1000, 59_999, 60_000, 86_399_999, 86_400_000].map((ms) => {
          const instant = new Date(start + ms).toISOString();
          const takenAt = `${instant.slice(0, 19)}-05:00`;
          return assetWith({ publishedAt: instant, embargo: ms === 0 ? null : instant, takenAt });
        });
        expectAsInTheOpen(`${field} ${is} ${written}`, assets);
      }),
      { seed: SEED, numRuns: 80 },
    );
  });
});

test.each([
  ['"late winning goal"', true],
  ['"winning late"', false],
  ['"goal zurich"', false],
  ['ZÜRICH', true],
  ['keyword = "World Cup"', true],
  ['keyword = world', false],
  ['creator = "pia é" AND kind = photo AND format = JPEG', true],
  ['credit = "pia é"', false],
  ['topic = sport AND NOT topic = nature', true],
  ['NOT topic = sport', false],
  ['width > 5999 AND height = 4000 AND bytes < 1001', true],
])('text and fields are read as in the open: %s', (filter, isDue) => {
  const asset = assetWith({
    topics: ['sport/football'],
    caption: 'A late, winning goal',
    keywords: ['Zürich', 'world cup'],
    creator: 'Pia É',
  });
  expect(new Candidate(asset).matches(filterOf(filter))).toBe(isDue);
  expect(deliveries([filter], [asset])).toEqual([[isDue]]);
});

test.each([
  ['東京オリンピック', true],
  ['大谷翔平 AND NOT 大谷平', true],
  ['"2027 大谷翔平"', true],
  ['우크라이나', true],
  ['ฟุตบอล', true],
  ['オリンピック大谷', false],
])('a word in a script without spaces is found as in the open: %s', (filter, isDue) => {
  const asset = assetWith({ caption: '東京オリンピック2027大谷翔平、우크라이나에서 ฟุตบอลโลก' });
  expect(new Candidate(asset).matches(filterOf(filter))).toBe(isDue);
  expect(deliveries([filter], [asset])).toEqual([[isDue]]);
});

test('a pool is padded to a power of two, and shuffled by its key', () => {
  const formulas = Array.from({ length: 65 }, (_, index) => formulaOf(`word${index}`));
  const tagKey = randomBytes(32).toString('hex');
  const { pool, shuffleKey } = layOut(tagKey, formulas);
  expect(pool.length / 16).toBe(128);
  const order = [...shuffle(shuffleKey, 128)];
  expect(order.toSorted((x, y) => x - y)).toEqual([...Array(128).keys()]);
  expect(order).not.toEqual([...shuffle(randomBytes(32), 128)]);
  expect(markAt(pool, order.indexOf(7)).toString('hex')).toBe(tokenOf(tagKey, 'words:word7'));
});
