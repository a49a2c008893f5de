import { hash } from 'node:crypto';

export function sha256Hex(data: string | Uint8Array): string {
  return hash('sha256', data);
}

/** JSON with sorted keys, so that equal values hash alike however they were put together. */
export function canonicalJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(canonicalJson).join(',')}]`;
  if (value === null || typeof value !== 'object') return JSON.stringify(value ?? null);
  let members = '';
  for (const name of Object.keys(value).sort()) {
    const member = (value as Record<string, unknown>)[name];
    if (member !== undefined) members += `,${JSON.stringify(name)}:${canonicalJson(member)}`;
  }
  return `{${members.slice(1)}}`;
}

/** The label keeps a hash made for one purpose from standing in for another. */
export function labelledHash(label: string, value: unknown): string {
  return sha256Hex(canonicalJson([label, value]));
}

/** Crockford's base 32: no look-alike letters, and no dash that a shell command would misread. */
const ID_ALPHABET = '0123456789abcdefghjkmnpqrstvwxyz';
export const SHORT_ID_LENGTH = 20;

/** A 100-bit id that every peer derives alike. */
export function shortId(label: string, ...parts: string[]): string {
  const digest = hash('sha256', JSON.stringify([label, ...parts]), 'buffer');
  for (let at = 0; at < SHORT_ID_LENGTH; at++) {
    digest[at] = ID_ALPHABET.charCodeAt(digest.readUInt8(at) & 31);
  }
  return digest.toString('latin1', 0, SHORT_ID_LENGTH);
}
