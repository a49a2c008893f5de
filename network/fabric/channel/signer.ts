import { sign, verify, type KeyObject } from 'node:crypto';
import { SetupError } from '../../../protocol/setup-error';

/** Signs a whole message, not its digest. */
export type Signer = (message: Uint8Array) => Buffer;

/** Group orders, from FIPS 186-4. */
const CURVE_ORDERS: Partial<Record<string, bigint>> = {
  prime256v1: 0xffffffff00000000ffffffffffffffffbce6faada7179e84f3b9cac2fc632551n,
  secp384r1:
    0xffffffffffffffffffffffffffffffffffffffffffffffffc7634d81f4372ddf581a0db248b0a77aecec196accc52973n,
};

const DER_INTEGER = 0x02;
const DER_SEQUENCE = 0x30;

/** Signs with OpenSSL, which is several times as fast as the SDKs' own JavaScript. */
export function createSigner(key: KeyObject): Signer {
  if (key.asymmetricKeyType === 'ed25519') return (message) => sign(null, message, key);

  const order = CURVE_ORDERS[key.asymmetricKeyDetails?.namedCurve ?? ''];
  if (order === undefined) {
    throw new SetupError('A Fabric identity needs an ECDSA P-256, P-384 or Ed25519 key.');
  }
  return (message) => {
    const pair = sign('sha256', message, { key, dsaEncoding: 'ieee-p1363' }).toString('hex');
    const r = BigInt(`0x${pair.slice(0, pair.length / 2)}`);
    const s = BigInt(`0x${pair.slice(pair.length / 2)}`);
    // (r, s) and (r, order - s) are both valid, and Fabric accepts only the lower.
    const lowS = s > order / 2n ? order - s : s;
    return der(DER_SEQUENCE, Buffer.concat([derInteger(r), derInteger(lowS)]));
  };
}

/** As strict as a peer, so that nobody can turn one valid signature into another. */
export function signatureHolds(
  key: KeyObject,
  message: Uint8Array,
  signature: Uint8Array,
): boolean {
  if (key.asymmetricKeyType === 'ed25519') return verify(null, message, key, signature);
  const order = CURVE_ORDERS[key.asymmetricKeyDetails?.namedCurve ?? ''];
  if (order === undefined || !verify('sha256', message, key, signature)) return false;
  // OpenSSL has checked the encoding: a sequence of `r` and `s`, each behind a tag and a length.
  const bytes = Buffer.from(signature);
  return BigInt(`0x${bytes.toString('hex', 6 + bytes.readUInt8(3))}`) <= order / 2n;
}

function derInteger(value: bigint): Buffer {
  const digits = value.toString(16);
  const bytes = digits.length % 2 === 0 ? digits : `0${digits}`;
  const readsAsNegative = /^[89a-f]/.test(bytes);
  return der(DER_INTEGER, Buffer.from(readsAsNegative ? `00${bytes}` : bytes, 'hex'));
}

/** On these curves every length is below 128, so it takes one byte. */
function der(tag: number, content: Buffer): Buffer {
  return Buffer.concat([Buffer.of(tag, content.length), content]);
}
