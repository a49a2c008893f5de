import crypto from 'node:crypto';
import fc from 'fast-check';
import * as mcl from 'mcl-wasm';
import { type Abe, type AbeKey, type KeyLeaf, loadAbe } from './abe';
import { type Gate, leafGate, leavesOf } from './gates';

const SEED = 20261227;
const [a, b, c, d] = ['aa', 'bb', 'cc', 'dd'] as const;
const TOKENS: string[] = [a, b, c, d];

const gate = <Leaf>(part: Leaf | Gate<Leaf>) =>
  (typeof part === 'object' && 'op' in part! ? part : leafGate(part)) as Gate<Leaf>;
const and = <Leaf>(...of: (Leaf | Gate<Leaf>)[]): Gate<Leaf> => ({ op: 'and', of: of.map(gate) });
const or = <Leaf>(...of: (Leaf | Gate<Leaf>)[]): Gate<Leaf> => ({ op: 'or', of: of.map(gate) });

function policies(depth: number): fc.Arbitrary<Gate<string>> {
  const leaf = fc.constantFrom(...TOKENS).map(leafGate);
  if (depth === 0) return leaf;
  const of = fc.array(fc.oneof(leaf, policies(depth - 1)), { minLength: 2, maxLength: 3 });
  return fc.record({ op: fc.constantFrom('and', 'or'), of });
}

function isSatisfied(policy: Gate<string>, tokens: string[]): boolean {
  if (policy.op === 'leaf') return tokens.includes(policy.leaf);
  return policy.of[policy.op === 'and' ? 'every' : 'some']((part) => isSatisfied(part, tokens));
}

let abe: Abe;
let master: ReturnType<Abe['setUp']>;
beforeAll(async () => {
  abe = await loadAbe();
  master = abe.setUp();
});
afterEach(() => jest.restoreAllMocks());

function encrypted(tokens: string[], Y = master.Y) {
  const { secret, S, C } = abe.encrypt(Y, tokens);
  const pointOf = (token: string) => C[tokens.indexOf(token)];
  const opensWith = (key: AbeKey) => abe.decrypt(key, S, pointOf, 'It')?.equals(secret) ?? false;
  return { secret, S, C, opensWith };
}

test('a key decrypts exactly when its policy holds', () => {
  const outcomes = new Set<boolean>();
  fc.assert(
    fc.property(policies(3), fc.subarray(TOKENS), (policy, tokens) => {
      const isDue = isSatisfied(policy, tokens);
      outcomes.add(isDue);
      expect(encrypted(tokens).opensWith(master.keyFor(policy))).toBe(isDue);
    }),
    { seed: SEED, numRuns: 80 },
  );
  expect(outcomes.size).toBe(2);
});

test('a holder who rewrites a policy that fails gains nothing, whichever leaves it takes', () => {
  const failing = fc
    .tuple(policies(2), fc.subarray(TOKENS, { minLength: 1 }))
    .filter(([policy, tokens]) => !isSatisfied(policy, tokens))
    .filter(([policy, tokens]) => leavesOf(policy).some((token) => tokens.includes(token)));
  fc.assert(
    fc.property(failing, ([policy, tokens]) => {
      const [key, { opensWith }] = [master.keyFor(policy), encrypted(tokens)];
      const usable = leavesOf(key.policy).filter(({ token }) => tokens.includes(token));
      for (let chosen = 1; chosen < 2 ** Math.min(usable.length, 4); chosen++) {
        const leaves = usable.filter((_, index) => (chosen >> index) & 1);
        expect(opensWith({ ...key, policy: and(...leaves) })).toBe(false);
      }
    }),
    { seed: SEED, numRuns: 20 },
  );
});

test('two keys that do not match open nothing together', () => {
  const { opensWith } = encrypted([a, d]);
  const joined = (first: AbeKey, second: AbeKey): AbeKey => {
    const leafOf = (key: AbeKey, sought: string) =>
      leavesOf(key.policy).find(({ token }) => token === sought)!;
    const policy = and<KeyLeaf>(leafOf(first, a), { ...leafOf(second, d), use: 1 });
    return { policy, R: [first.R[0]!, second.R[0]!] };
  };
  expect(opensWith(joined(master.keyFor(and(a, b)), master.keyFor(and(c, d))))).toBe(false);
  expect(opensWith(joined(master.keyFor(and(a, b)), master.keyFor(and(a, d))))).toBe(false);

  const whole = master.keyFor(and(a, d));
  expect(opensWith(joined(whole, whole))).toBe(true);
});

test("a key from an old epoch opens nothing new, even with the new epoch's tokens", () => {
  const key = master.keyFor(and(a, b));
  expect(encrypted([a, b]).opensWith(key)).toBe(true);
  expect(encrypted([a, b], abe.setUp().Y).opensWith(key)).toBe(false);
});

describe('b alone against a AND (a OR b)', () => {
  const policy = and(a, or(a, b));

  /** With one `r`, D₁ − D₂ + 2·D₃ would be α·P + 2r·H(b), in which `a` plays no part. */
  function cancelling(key: AbeKey): AbeKey[] {
    const leaves = leavesOf(key.policy);
    const [D1, D2, D3] = leaves.map(({ D }) => mcl.deserializeHexStrToG1(D));
    const D = mcl.add(mcl.sub(D1!, D2!), D3!).serializeToHexStr();
    const forged = and<KeyLeaf>({ token: b, use: 0, D }, leaves[2]!);
    return key.R.map((R_j) => ({ policy: forged, R: [R_j] }));
  }

  test('fails, also for a holder who cancels one use of a with the other', () => {
    const [key, { opensWith }] = [master.keyFor(policy), encrypted([b])];
    expect([key, ...cancelling(key)].map(opensWith)).toEqual([false, false, false]);
    expect(encrypted([a]).opensWith(key)).toBe(true);
  });

  test('would open if both uses of a had the same random value', () => {
    const [summand, r] = [crypto.randomBytes(64), crypto.randomBytes(64)];
    const draws = jest.spyOn(crypto, 'randomBytes') as jest.SpyInstance;
    draws.mockReturnValueOnce(summand).mockReturnValue(r);
    const key = master.keyFor(policy);
    draws.mockRestore();
    expect(cancelling(key).map(encrypted([b]).opensWith)).toEqual([true, true]);
  });
});

describe('a malformed point', () => {
  const compressed = (bytes: number, flags: number, x: number) => {
    const point = Buffer.alloc(bytes);
    point[0] = flags;
    point[bytes - 1] = x;
    return point;
  };

  // G1 is y² = x³ + 4. 1 + 4 is no square, and the points at x = 4 lie outside the subgroup.
  test.each([
    ['off the curve', compressed(48, 0x80, 1)],
    ['outside the subgroup', compressed(48, 0x80, 4)],
    ['at infinity', compressed(48, 0xc0, 0)],
    ['cut short', Buffer.alloc(47, 0x80)],
  ])('%s is refused', (_, point) => {
    const { S } = encrypted([a]);
    expect(() => abe.decrypt(master.keyFor(leafGate(a)), S, () => point, 'Entry 7')).toThrow(
      /^Entry 7 .*malformed point/,
    );
  });

  test('outside the subgroup is refused by that check, and by no other', () => {
    mcl.verifyOrderG1(false);
    try {
      new mcl.G1().deserialize(compressed(48, 0x80, 4));
      expect(() => new mcl.G1().deserialize(compressed(48, 0x80, 1))).toThrow();
    } finally {
      mcl.verifyOrderG1(true);
    }
  });

  test('at infinity for S, which would make every secret 1, is refused', () => {
    const { C } = encrypted([a]);
    const S = compressed(96, 0xc0, 0);
    expect(() => abe.decrypt(master.keyFor(leafGate(a)), S, () => C[0], 'It')).toThrow('malformed');
  });
});
