import { z } from 'zod';
import { Licence } from './asset';
import { signingInput } from './jws';
import type { SignedRequest } from './request';
import type { Order } from './trade';

// Every peer and orderer keeps an order twice: in its transaction's argument and in its receipt. As
// a list of its values it takes under half the bytes of its JWS, which can be rebuilt from them.

const MOST_DATE_MS = 8.64e15;

/** Only as strict as unpacking needs. The request that comes out is checked as any other is. */
export const PackedOrder = z.tuple([
  z.string().describe('network'),
  z.string().describe('key'),
  z.string().describe('account'),
  z.string().describe('id'),
  z.int().min(-MOST_DATE_MS).max(MOST_DATE_MS).describe('expiresAt'),
  z.string().describe('fingerprint'),
  z.string().describe('signature'),
  z.string().describe('asset'),
  z.number().describe('version'),
  Licence,
  z.number().describe('price'),
  z.number().describe('termsVersion'),
  z.string().describe('termsHash'),
  z.string().nullable().optional().describe('reference'),
  z.number().nullable().optional().describe('earlierLicences'),
  z.string().optional().describe('pass'),
]);
export type PackedOrder = z.infer<typeof PackedOrder>;

export const packHash = (hex: string): string => Buffer.from(hex, 'hex').toString('base64url');
export const unpackHash = (text: string): string => Buffer.from(text, 'base64url').toString('hex');

export function withoutTrailingNulls<List extends unknown[]>(list: List): List {
  return list.slice(0, list.findLastIndex((value) => (value ?? null) !== null) + 1) as List;
}

/** Gives nothing unless the signer spelt its JSON as `signRequest` does. */
export function packOrder(request: SignedRequest<'order.place'>): PackedOrder | undefined {
  const { compact, input } = request;
  const packed = withoutTrailingNulls<PackedOrder>([
    request.network,
    request.keyId,
    request.account,
    request.id,
    Date.parse(request.expiresAt),
    packHash(request.fingerprint),
    compact.slice(compact.lastIndexOf('.') + 1),
    input.asset,
    input.version,
    input.licence,
    input.price,
    input.termsVersion,
    packHash(input.termsHash),
    input.reference,
    input.earlierLicences,
    input.pass,
  ]);
  return unpackOrder(packed) === compact ? packed : undefined;
}

/** What the order asks for, without the cost of its JWS. The members are in canonical order. */
export function inputOf([, , , , , , , ...input]: PackedOrder): Order {
  const [asset, version, licence, price, termsVersion, hash, ...optional] = input;
  const [reference = null, earlierLicences = null, pass] = optional;
  const termsHash = unpackHash(hash);
  return {
    asset,
    earlierLicences,
    licence,
    pass,
    price,
    reference,
    termsHash,
    termsVersion,
    version,
  };
}

/** Gives the compact JWS. */
export function unpackOrder(packed: PackedOrder): string {
  const [network, keyId, account, id, expiresAtMs, fingerprint, signature] = packed;
  // Stored signatures cover this very text, so it can never change, even for a later request format.
  const payload = JSON.stringify({
    account,
    action: 'order.place',
    expiresAt: new Date(expiresAtMs).toISOString(),
    fingerprint: unpackHash(fingerprint),
    id,
    input: inputOf(packed),
    network,
    v: 1,
  });
  return `${signingInput('hps-request', keyId, payload)}.${signature}`;
}
