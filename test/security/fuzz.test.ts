import fc from 'fast-check';
import { ACTIONS, type Action } from '../../protocol/actions';
import { formatToken, readProof, readToken, signProof } from '../../protocol/credentials';
import { signatureHolds, signJws } from '../../protocol/jws';
import { LIMITS } from '../../protocol/limits';
import { RefusalError } from '../../protocol/refusals';
import { readRequest } from '../../protocol/request';
import { keyFromSeed } from '../../protocol/signing';
import { MintOrder } from '../../protocol/trade';
import { publication } from '../conformance/market';
import { bankDesk } from '../support/bank-desk';

// The filter's parser is fuzzed beside its code. Each parser here must either refuse in words or give
// something sound: any other exception fails the property.

const runs = (numRuns: number) => ({ seed: 20261225, numRuns });
const network = 'n'.repeat(20);
const credential = { account: 'zoë', key: keyFromSeed(Buffer.alloc(32, 7)) };
const expiresAt = '2027-01-31T18:00:00.000Z';

/** A few splices of `good`, which reach deeper than random text does. */
function mutantsOf(good: string, piece = fc.string({ unit: 'binary', maxLength: 3 })) {
  const splice = fc.tuple(fc.nat(good.length), fc.nat(4), piece);
  return fc
    .array(splice, { minLength: 1, maxLength: 4 })
    .map((splices) =>
      splices.reduce(
        (text, [at, cut, put]) => text.slice(0, at) + put + text.slice(at + cut),
        good,
      ),
    );
}

const letters = fc.string({ unit: fc.constantFrom(...'AQgwz09-_.= \n'), maxLength: 4 });

test('a damaged token is refused, or is a whole token of its own', () => {
  const token = formatToken(credential);
  const seen = { true: 0, false: 0 };
  const sound = fc.property(fc.oneof(mutantsOf(token), mutantsOf(token, letters)), (text) => {
    const read = readToken(text);
    seen[`${read.ok}`]++;
    if (!read.ok)
      return (
        read.refusal.code === 'unauthenticated' && !read.refusal.detail.includes(token.slice(-20))
      );
    const again = readToken(formatToken(read.value));
    return (
      again.ok &&
      again.value.account === read.value.account &&
      again.value.key.id === read.value.key.id
    );
  });
  fc.assert(sound, runs(3000));
  expect(Math.min(seen.true, seen.false)).toBeGreaterThan(20);
});

test('no damaged proof verifies', () => {
  const proof = signProof(credential, network, expiresAt);
  const sound = fc.property(mutantsOf(proof, letters), (text) => {
    return text === proof || !readProof(text).ok || !signatureHolds(text, credential.key.publicKey);
  });
  fc.assert(sound, runs(2000));
});

test("whatever a key's holder signs is refused in a few words, or passes its action's schema", () => {
  const envelope = {
    v: 1,
    network,
    account: 'pia',
    id: 'a',
    expiresAt,
    fingerprint: '0'.repeat(64),
  };
  const valid = {
    ...envelope,
    action: 'asset.publish',
    input: publication({ sha256: '0'.repeat(64) }),
  };
  const value = fc.oneof(fc.jsonValue({ maxDepth: 3 }), fc.string({ unit: 'binary' }));
  const field = (of: object) => fc.constantFrom(...Object.keys(of), '__proto__', 'constructor');
  const payload = fc.oneof(
    value,
    fc.tuple(field(valid), value).map(([name, put]) => ({ ...valid, [name]: put })),
    fc
      .tuple(field(valid.input), value)
      .map(([name, put]) => ({ ...valid, input: { ...valid.input, [name]: put } })),
    fc
      .tuple(fc.constantFrom(...Object.keys(ACTIONS)), value)
      .map(([action, input]) => ({ ...envelope, action, input })),
  );
  let accepted = 0;
  const sound = fc.property(payload, (signed) => {
    const read = readRequest(signJws('hps-request', signed, credential.key), network);
    if (!read.ok) return read.refusal.detail.length < 1500;
    accepted++;
    return ACTIONS[read.value.action as Action].input.safeParse(read.value.input).success;
  });
  fc.assert(sound, runs(3000));
  expect(accepted).toBeGreaterThan(20);
});

test('a request that is nested as deep as its size allows is refused', () => {
  const [header, , signature] = signJws('hps-request', {}, credential.key).split('.');
  const deep = `{"input":${'['.repeat(45_000)}${']'.repeat(45_000)}}`;
  const compact = `${header}.${Buffer.from(deep).toString('base64url')}.${signature}`;
  expect(readRequest(compact, network)).toMatchObject({ refusal: { code: 'invalid_input' } });
});

test('a damaged bank file is refused, or gives only sound mints with each reference once', async () => {
  const good =
    'Statement\r\nAccount;Amount;Reference\r\ncal;"1.000,00";b-1\r\npia;250;"b ""2"""\r\nTotal;1.250,00;\r\n';
  const piece = fc.oneof(
    fc.constantFrom(...';,"\t\r\n.-0 \ufeff\0'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  const bytes = fc.oneof(
    fc.uint8Array({ maxLength: 80 }).map((random) => Buffer.from(random)),
    fc
      .tuple(mutantsOf(good, piece), fc.constantFrom('utf8', 'utf16le', 'latin1'))
      .map(([text, encoding]) => Buffer.from(text, encoding)),
  );
  let mints = 0;
  const sound = fc.asyncProperty(bytes, async (file) => {
    try {
      const due = (await bankDesk().read(file)).payments.filter(
        ({ status }) => status === 'to_mint',
      );
      for (const { account, amount, reference, payment } of due) {
        MintOrder.parse({ account, amount, reference, payment });
        expect(amount).toBeLessThanOrEqual(LIMITS.mint);
      }
      expect(new Set(due.map(({ reference }) => reference)).size).toBe(due.length);
      mints += due.length;
    } catch (error) {
      if (!(error instanceof RefusalError)) throw error;
    }
  });
  await fc.assert(sound, runs(3000));
  expect(mints).toBeGreaterThan(200);
});
