/**
 * Key-policy attribute-based encryption: FABEO (Riepel and Wee, CCS 2022) on BLS12-381, used to
 * agree on a secret. `P` and `Q` generate G1 and G2, and `H` hashes a token into G1.
 *
 *     setup    secret α, public Y = e(P, Q)^α
 *     key      D = λ·P + r_j·H(t) for a leaf with the share λ that is the j-th use of t; R_j = r_j·Q
 *     encrypt  S = s·Q and C = s·H(t) for each token; the secret is Y^s
 *     decrypt  Y^s = e(ΣD, S) / Π_j e(ΣC of the j-th uses, R_j)
 */
import { randomBytes } from 'node:crypto';
import * as mcl from 'mcl-wasm';
import { labelled } from '../bytes';
import { damaged } from '../errors';
import { type Gate, leafGate, witnessOf } from './gates';

/** Tokens, points and `Y` are in hex. */
export interface KeyLeaf {
  token: string;
  /** How many leaves before this one have the same token. */
  use: number;
  D: string;
}

export interface AbeKey {
  policy: Gate<KeyLeaf>;
  R: string[];
}

let loading: Promise<Abe> | undefined;

export function loadAbe(): Promise<Abe> {
  return (loading ??= mcl.init(mcl.BLS12_381).then(() => {
    // The usual compressed encoding, and hashing by RFC 9380. Stored keys and headers rely on both.
    mcl.setETHserialization(true);
    mcl.setMapToMode(mcl.IRTF);
    mcl.verifyOrderG1(true);
    mcl.verifyOrderG2(true);
    return new Abe();
  }));
}

export type { Abe };

class Abe {
  private readonly P = mcl.hashAndMapToG1(labelled('blind generator'));
  private readonly Q = mcl.hashAndMapToG2(labelled('blind generator'));

  /** `α` lives only as long as `keyFor` does. */
  setUp(): { Y: string; keyFor(policy: Gate<string>): AbeKey } {
    const αP = mcl.mul(this.P, randomScalar());
    const hashes = new Map<string, mcl.G1>();
    const H = (token: string): mcl.G1 => {
      const hash = hashes.get(token) ?? hashToken(token);
      hashes.set(token, hash);
      return hash;
    };
    return {
      Y: mcl.pairing(αP, this.Q).serializeToHexStr(),
      keyFor: (policy) => this.keyFor(αP, H, policy),
    };
  }

  encrypt(Y: string, tokens: readonly string[]): { secret: Buffer; S: Buffer; C: Buffer[] } {
    const base = decode(new mcl.GT(), Buffer.from(Y, 'hex'), "The epoch's public key");
    if (base.isOne()) throw malformed("The epoch's public key");
    const s = randomScalar();
    return {
      secret: bytesOf(mcl.pow(base, s)),
      S: bytesOf(mcl.mul(this.Q, s)),
      C: tokens.map((token) => bytesOf(mcl.mul(hashToken(token), s))),
    };
  }

  /** @throws ConfidentialError if no key could use it. */
  checkS(S: Buffer, what: string): void {
    decode(new mcl.G2(), S, what);
  }

  /** It cannot be told from a token's `C`. */
  randomPoint(): Buffer {
    return bytesOf(mcl.hashAndMapToG1(randomBytes(32)));
  }

  /**
   * `undefined` unless the tokens that have a `C` satisfy the policy. A key from another setup gives
   * a wrong secret, which shows when it is used.
   */
  decrypt(
    key: AbeKey,
    S: Buffer,
    C: (token: string) => Buffer | undefined,
    what: string,
  ): Buffer | undefined {
    const leaves = witnessOf(key.policy, ({ token }) => C(token) !== undefined);
    if (!leaves) return undefined;
    const g1 = (bytes: Buffer = Buffer.alloc(0)): mcl.G1 => decode(new mcl.G1(), bytes, what);
    const g2 = (bytes: Buffer): mcl.G2 => decode(new mcl.G2(), bytes, what);

    let ΣD = new mcl.G1();
    const ΣC = new Map<number, mcl.G1>();
    for (const { token, use, D } of leaves) {
      ΣD = mcl.add(ΣD, g1(Buffer.from(D, 'hex')));
      ΣC.set(use, mcl.add(ΣC.get(use) ?? new mcl.G1(), g1(C(token))));
    }
    let product = mcl.millerLoop(ΣD, g2(S));
    for (const [use, sum] of ΣC) {
      const R = g2(Buffer.from(key.R[use] ?? '', 'hex'));
      product = mcl.mul(product, mcl.millerLoop(mcl.neg(sum), R));
    }
    return bytesOf(mcl.finalExp(product));
  }

  /** With one `r` for two uses of a token, their difference would cancel `H` and bare the shares. */
  private keyFor(αP: mcl.G1, H: (token: string) => mcl.G1, policy: Gate<string>): AbeKey {
    const r: mcl.Fr[] = [];
    const uses = new Map<string, number>();
    const share = (gate: Gate<string>, λP: mcl.G1): Gate<KeyLeaf> => {
      if (gate.op === 'leaf') {
        const token = gate.leaf;
        const use = uses.get(token) ?? 0;
        uses.set(token, use + 1);
        const D = mcl.add(λP, mcl.mul(H(token), (r[use] ??= randomScalar())));
        return leafGate({ token, use, D: D.serializeToHexStr() });
      }
      if (gate.op === 'or') return { op: 'or', of: gate.of.map((part) => share(part, λP)) };
      let rest = λP;
      const of = gate.of.map((part, index) => {
        if (index === gate.of.length - 1) return share(part, rest);
        const summand = mcl.mul(this.P, randomScalar());
        rest = mcl.sub(rest, summand);
        return share(part, summand);
      });
      return { op: 'and', of };
    };
    const shared = share(policy, αP);
    return { policy: shared, R: r.map((r_j) => mcl.mul(this.Q, r_j).serializeToHexStr()) };
  }
}

/** Twice the order's length, so that reducing it leaves no bias to speak of. */
function randomScalar(): mcl.Fr {
  const scalar = new mcl.Fr();
  scalar.setLittleEndianMod(randomBytes(64));
  return scalar;
}

function hashToken(token: string): mcl.G1 {
  return mcl.hashAndMapToG1(labelled('blind token', Buffer.from(token, 'hex')));
}

function bytesOf(element: mcl.G1 | mcl.G2 | mcl.GT): Buffer {
  return Buffer.from(element.serialize());
}

/** mcl refuses a point that is off the curve or outside the subgroup. */
function decode<T extends mcl.G1 | mcl.G2 | mcl.GT>(element: T, bytes: Buffer, what: string): T {
  try {
    element.deserialize(bytes);
  } catch {
    throw malformed(what);
  }
  if (element.isZero()) throw malformed(what);
  return element;
}

function malformed(what: string): Error {
  return damaged(what, 'it holds a malformed point');
}
