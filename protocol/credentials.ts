import { z } from 'zod';
import { type Jws, readJws, signJws } from './jws';
import { accept, type Outcome, refuse } from './refusals';
import { AccountName, Instant, ShortId } from './scalars';
import { keyFromSeed, seedOf, type SigningKey } from './signing';

/** A key, and the account that it belongs to. */
export interface Credential {
  account: string;
  key: SigningKey;
}

const TOKEN_PREFIX = 'hps1.';
const TOKEN = /^hps1\.([\w-]{2,160})\.([\w-]{43})$/;

/** A token is a private key written as a string: whoever holds it can sign as its account. */
export function formatToken({ account, key }: Credential): string {
  const name = Buffer.from(account).toString('base64url');
  return `${TOKEN_PREFIX}${name}.${seedOf(key).toString('base64url')}`;
}

export function looksLikeToken(bearer: string): boolean {
  return bearer.startsWith(TOKEN_PREFIX);
}

export function readToken(token: string): Outcome<Credential> {
  const [, name, seed] = TOKEN.exec(token.trim()) ?? [];
  const account = AccountName.safeParse(Buffer.from(name ?? '', 'base64url').toString());
  if (seed === undefined || !account.success) {
    return refuse('unauthenticated', 'This is not a whole token. Copy it again, or log in.');
  }
  return accept({ account: account.data, key: keyFromSeed(Buffer.from(seed, 'base64url')) });
}

/** Shows for a few minutes that its sender holds a key. It can change nothing on the ledger. */
const Proof = z.strictObject({
  v: z.literal(1),
  network: ShortId,
  account: AccountName,
  expiresAt: Instant,
});
export type Proof = z.infer<typeof Proof>;

export function signProof(credential: Credential, network: string, expiresAt: string): string {
  const proof: Proof = { v: 1, network, account: credential.account, expiresAt };
  return signJws('hps-proof', proof, credential.key);
}

export function readProof(compact: string): Outcome<Jws<Proof>> {
  const proof = readJws('hps-proof', Proof, compact);
  return proof.ok ? proof : refuse('unauthenticated', 'The bearer is neither a token nor a proof.');
}
