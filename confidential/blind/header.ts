/**
 * A blind publication's header:
 *
 *     "HPBH" 1 | length, metadata as JSON | nonce | S | count | marks | points | signature
 *
 * The publisher's signature covers all before it, and the metadata holds the body's hash.
 */
import { z } from 'zod';
import { RefusalError } from '../../protocol/refusals';
import { AccountName, ShortId, Version } from '../../protocol/scalars';
import { BodyRef, SealingKeys, Signature } from '../../protocol/sealed';
import { Fields, type Format, framed, magicOf, readJson, uint32 } from '../bytes';
import { damaged } from '../errors';
import { type Identity, isSignedBy, SIGNATURE_BYTES } from '../identity';
import { MARK_BYTES } from '../marks';
import { BLIND_LIMITS } from './limits';

export const G1_BYTES = 48;
const G2_BYTES = 96;

const FORMAT: Format = { letters: 'HPBH', version: 1 };
const SIGNED_AS = 'blind header';
const PASS_SIGNED_AS = 'blind pass';

const Metadata = z.object({
  /** It stays the same when the file is encrypted again for a later epoch. */
  id: ShortId,
  epoch: Version,
  publisher: z.object({ name: AccountName, keys: SealingKeys, pass: Signature }),
  body: BodyRef,
});
export type Metadata = z.infer<typeof Metadata>;

/** The marks are sorted, and each has its point at the same place. */
export interface Lock {
  nonce: Buffer;
  S: Buffer;
  marks: Buffer;
  points: Buffer;
}

export type Header = Metadata & Lock;

function passClaim(epoch: number, name: string, { sign, box }: SealingKeys): Buffer {
  return framed(String(epoch), name, sign, box);
}

export function signPass(
  authority: Identity,
  epoch: number,
  { name, keys }: { name: string; keys: SealingKeys },
): string {
  return authority.sign(PASS_SIGNED_AS, passClaim(epoch, name, keys)).toString('base64url');
}

export function signHeader(publisher: Identity, header: Header): Buffer {
  const { nonce, S, marks, points, ...metadata } = header;
  const unsigned = Buffer.concat([
    magicOf(FORMAT),
    framed(JSON.stringify(metadata)),
    nonce,
    S,
    uint32(marks.length / MARK_BYTES),
    marks,
    points,
  ]);
  return Buffer.concat([unsigned, publisher.sign(SIGNED_AS, unsigned)]);
}

/** Checks no signature, for a broker that has it from one that did. */
export function parseHeader(bytes: Buffer, what = 'The header'): Header {
  const fields = new Fields(bytes, what).magic(FORMAT);
  const metadata = readJson(Metadata, fields.framed(), what);
  const [nonce, S, count] = [fields.take(MARK_BYTES), fields.take(G2_BYTES), fields.uint32()];
  if (count > BLIND_LIMITS.tags) throw damaged(what, `it has over ${BLIND_LIMITS.tags} tags`);
  const [marks, points] = [fields.take(count * MARK_BYTES), fields.take(count * G1_BYTES)];
  fields.take(SIGNATURE_BYTES);
  fields.end();
  return { ...metadata, nonce, S, marks, points };
}

/** @throws RefusalError if the authority did not enrol its signer for its epoch. */
export function verifyHeader(bytes: Buffer, authority: SealingKeys, what = 'The header'): Header {
  const header = parseHeader(bytes, what);
  const { name, keys, pass } = header.publisher;
  const [signed, signature] = [
    bytes.subarray(0, -SIGNATURE_BYTES),
    bytes.subarray(-SIGNATURE_BYTES),
  ];
  if (!isSignedBy(keys, SIGNED_AS, signed, signature)) throw damaged(what);
  const claim = passClaim(header.epoch, name, keys);
  if (isSignedBy(authority, PASS_SIGNED_AS, claim, Buffer.from(pass, 'base64url'))) return header;
  const detail = `${what} is refused: the authority has not enrolled its publisher for epoch ${header.epoch}.`;
  throw new RefusalError('role_forbidden', detail);
}
