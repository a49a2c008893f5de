import fc from 'fast-check';
import { itemFor, requestIn } from './batch';
import { sha256Hex, shortId } from './hashing';
import { intent } from './intents';
import { unwrap } from './refusals';
import { readRequest, signRequest } from './request';
import { generateKey } from './signing';

const [key, network] = [generateKey(), shortId('market')];
const count = fc.integer({ min: 1, max: 1_000_000_000 });

const signedOrders = fc
  .record({
    account: fc.constantFrom('cal', 'müller', '写真'),
    id: fc.stringMatching(/^[A-Za-z0-9._:-]{1,128}$/),
    expiresAt: fc.date({ min: new Date('0001'), max: new Date('9999'), noInvalidDate: true }),
    input: fc.record({
      asset: fc.string().map((seed) => shortId(seed)),
      version: count,
      licence: fc.constantFrom('editorial', 'commercial', 'exclusive'),
      price: count,
      termsVersion: count,
      termsHash: fc.string().map(sha256Hex),
      reference: fc.constantFrom(null, 'page 1', '"Süd\\West" 📷'),
      earlierLicences: fc.option(fc.nat()),
      pass: fc.option(fc.string(), { nil: undefined }),
    }),
  })
  .map(({ input, expiresAt, ...envelope }) => {
    const body = { ...intent('order.place', input), ...envelope, network };
    return signRequest({ ...body, expiresAt: expiresAt.toISOString() }, key).compact;
  });

const [example] = fc.sample(signedOrders, { seed: 3, numRuns: 1 });
const sent = (compact) =>
  JSON.parse(JSON.stringify(itemFor(unwrap(readRequest(compact, network)))));

test('every order that the library signs is packed, and comes back to the byte', () => {
  fc.assert(
    fc.property(signedOrders, (compact) => {
      const item = sent(compact);
      expect(item).toBeInstanceOf(Array);
      expect(requestIn(item)).toEqual({ request: compact });
    }),
    { seed: 22 },
  );
});

test('an order whose JSON is spelt another way is sent as it is', () => {
  const [header, payload, signature] = example.split('.');
  const spaced = Buffer.from(` ${Buffer.from(payload, 'base64url')}`).toString('base64url');
  const compact = [header, spaced, signature].join('.');
  expect(sent(compact)).toBe(compact);
});

test('a list with any one value replaced is no request, or another one, and never throws', () => {
  const item = sent(example);
  fc.assert(
    fc.property(fc.nat(12), fc.oneof(fc.jsonValue(), fc.maxSafeInteger()), (at, value) => {
      fc.pre(value !== item[at]);
      expect(requestIn(item.with(at, value))?.request).not.toBe(example);
    }),
    { seed: 22, numRuns: 300 },
  );
});
