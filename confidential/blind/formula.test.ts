import { assetWith } from '../../test/support/confidential-asset';
import { formulaOf, policyOf } from './formula';
import { leavesOf } from './gates';
import { tagsOf } from './tags';

const TOPICS = ['sport/football', 'nature'];
const manyRanges = Array.from({ length: 20 }, (_, index) => `bytes > ${1001 + index}`).join(' OR ');

test.each([
  ['NOT goal', /a key that opens everything/],
  ['topic = sport OR NOT goal', /a key that opens everything/],
  ['editorial != 5', /a key that opens everything/],
  ['editorial < 0', /can match nothing/],
  ['"a late winning goal"', /at most 3 words in a row/],
  ['東京オリンピック開会式', /or 8 characters of a script without spaces/],
  [manyRanges, /takes \d+ leaves, and a blind one has at most 256/],
  ['topic = cooking', /cooking/],
  ['topic = sport AND', /position 18/],
])('a filter that cannot be approved is refused with its reason (%#)', (filter, reason) => {
  expect(() => formulaOf(filter, TOPICS)).toThrow(reason);
});

test("a key enforces a topic's NOT, and leaves any other to the evaluator", () => {
  const policy = policyOf(formulaOf('goal AND NOT (topic = nature OR rain)', TOPICS));
  expect(leavesOf(policy)).toEqual(['words:goal', 'not:nature']);
});

test('a publication with too many tags, or an unknown topic, is refused', () => {
  const caption = Array.from({ length: 3000 }, (_, index) => `w${index}`).join(' ');
  expect(() => tagsOf(assetWith({ caption }), TOPICS)).toThrow(/at most 8192. Shorten the caption/);
  expect(() => tagsOf(assetWith({ topics: ['cooking'] }), TOPICS)).toThrow('cooking');
});
