import { createPublicKey, type KeyObject, sign, verify } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { canonicalJson } from './hashing';
import { parseJson } from './parse';
import { accept, type Outcome, refuse } from './refusals';
import { ShortId } from './scalars';
import type { SigningKey } from './signing';

/** Each use has its own type, so a proof can never be passed off as a request. */
export type JwsType = 'hps-request' | 'hps-proof' | 'hps-consent' | 'hps-pass';

/** A compact JWS (RFC 7515, EdDSA) that has been read but not yet verified. */
export interface Jws<T> {
  compact: string;
  keyId: string;
  payload: T;
}

const Header = z.strictObject({ alg: z.literal('EdDSA'), typ: z.string(), kid: ShortId });
const COMPACT = /^([\w-]+)\.([\w-]+)\.[\w-]{85}[AQgw]$/;

const encode = (json: string): string => Buffer.from(json).toString('base64url');
const decode = (part: string): string => Buffer.from(part, 'base64url').toString();

/** What the signature covers: all before the last dot. */
export function signingInput(type: JwsType, keyId: string, payloadJson: string): string {
  return `${encode(JSON.stringify({ alg: 'EdDSA', typ: type, kid: keyId }))}.${encode(payloadJson)}`;
}

export function signJws(type: JwsType, payload: unknown, key: SigningKey): string {
  const signed = signingInput(type, key.id, canonicalJson(payload));
  return `${signed}.${sign(null, Buffer.from(signed), key.privateKey).toString('base64url')}`;
}

export function readJws<T>(type: JwsType, schema: z.ZodType<T>, compact: string): Outcome<Jws<T>> {
  const [, headerPart, payloadPart] = COMPACT.exec(compact) ?? [];
  if (headerPart === undefined || payloadPart === undefined) {
    return refuse('invalid_input', 'This is not a compact JWS with an Ed25519 signature.');
  }
  const header = parseJson(Header, decode(headerPart), 'The JWS header');
  if (!header.ok) return header;
  if (header.value.typ !== type) return refuse('invalid_input', `The JWS type must be ${type}.`);
  const payload = parseJson(schema, decode(payloadPart), 'The JWS payload');
  if (!payload.ok) return payload;
  return accept({ compact, keyId: header.value.kid, payload: payload.value });
}

/** For a JWS that has been through `readJws` before. */
export function payloadOf(compact: string): unknown {
  return JSON.parse(decode(compact.split('.')[1] ?? ''));
}

/** Importing a key costs a fifth of checking a signature, and the same accounts keep signing. */
const importedKeys = new LRUCache<string, KeyObject>({
  max: 2000,
  memoMethod: (x) => createPublicKey({ key: { kty: 'OKP', crv: 'Ed25519', x }, format: 'jwk' }),
});

function verifying(compact: string, publicKey: string): [null, Buffer, KeyObject, Buffer] {
  const lastDot = compact.lastIndexOf('.');
  const signature = Buffer.from(compact.slice(lastDot + 1), 'base64url');
  return [null, Buffer.from(compact.slice(0, lastDot)), importedKeys.memo(publicKey), signature];
}

export function signatureHolds(compact: string, publicKey: string): boolean {
  return verify(...verifying(compact, publicKey));
}

/** As `signatureHolds`, on Node.js's thread pool. */
export function signatureHoldsInPool(compact: string, publicKey: string): Promise<boolean> {
  return new Promise((resolve, reject) => {
    verify(...verifying(compact, publicKey), (error, holds) =>
      error ? reject(error) : resolve(holds),
    );
  });
}
