import fc from 'fast-check';
import { readAnswers, writeAnswers } from './answers';

const sold = (request: string, terms: string) => ({
  ok: true,
  value: { created: true, receipt: { request, termsHash: `hash of ${terms}`, terms: { terms } } },
});

test('a result leaves out the request that it answers, and terms that it has already told', () => {
  const items = ['first', 'second', 'a repeat of an older order'];
  const answers = [sold('first', 'A'), sold('second', 'A'), sold('older', 'B')];
  const receipts = JSON.parse(writeAnswers(items, answers)).map(({ value }) => value.receipt);
  expect(receipts).toEqual([
    { termsHash: 'hash of A', terms: { terms: 'A' } },
    { termsHash: 'hash of A' },
    { termsHash: 'hash of B', terms: { terms: 'B' }, request: 'older' },
  ]);
});

test('any answers are read as they were written', () => {
  const request = fc.constantFrom('a', 'b', 'c');
  const answer = fc.oneof(
    fc.tuple(request, fc.constantFrom('A', 'B')).map(([signed, terms]) => sold(signed, terms)),
    fc.constantFrom(
      'behind',
      'deferred',
      { ok: true, value: null },
      { ok: true, value: { receipt: 'an id' } },
      { ok: false, refusal: { code: 'not_found', detail: 'No.' } },
    ),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(request, answer)), (pairs) => {
      const [items, answers] = [pairs.map(([item]) => item), pairs.map(([, given]) => given)];
      expect(readAnswers(items, writeAnswers(items, answers))).toEqual(answers);
    }),
    { seed: 8 },
  );
});
