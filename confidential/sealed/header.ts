/**
 * An entry's header:
 *
 *     "HPSH" 1 | length, metadata as JSON | nonce | count | labels | wraps | length, memo | signature
 *
 * The signature covers all before it, and the metadata holds the hashes of the body and of the
 * previous header. The memo is the publisher's note to herself.
 */
import { z } from 'zod';
import { sha256Hex } from '../../protocol/hashing';
import { ShortId } from '../../protocol/scalars';
import { Appended, type BlobRef, type Charter, feedId, SealedText } from '../../protocol/sealed';
import { Fields, type Format, framed, magicOf, readJson, uint32 } from '../bytes';
import { damaged } from '../errors';
import { type Identity, isSignedBy, SIGNATURE_BYTES } from '../identity';
import { MARK_BYTES } from '../marks';
import { WRAP_BYTES } from './wraps';

const FORMAT: Format = { letters: 'HPSH', version: 1 };
const SIGNED_AS = 'sealed header';

export const MAX_LETTERS = 500;

const Metadata = Appended.omit({ header: true }).extend({
  letters: z.array(z.strictObject({ to: ShortId, sealed: SealedText })).max(MAX_LETTERS),
});

export type HeaderFields = z.infer<typeof Metadata> & {
  nonce: Buffer;
  labels: Buffer;
  wraps: Buffer;
  memo: Buffer;
};

/** One whose signature holds. */
export type Header = HeaderFields & { bytes: Buffer; ref: BlobRef };

export function signHeader(publisher: Identity, fields: HeaderFields): Header {
  const { nonce, labels, wraps, memo, ...metadata } = fields;
  const unsigned = Buffer.concat([
    magicOf(FORMAT),
    framed(JSON.stringify(metadata)),
    nonce,
    uint32(labels.length / MARK_BYTES),
    labels,
    wraps,
    framed(memo),
  ]);
  return withBytes(fields, Buffer.concat([unsigned, publisher.sign(SIGNED_AS, unsigned)]));
}

/** Checks no signature. That is enough for routing. */
export function parseHeader(bytes: Buffer, what = 'The header'): HeaderFields {
  const fields = new Fields(bytes, what).magic(FORMAT);
  const metadata = readJson(Metadata, fields.framed(), what);
  const nonce = fields.take(MARK_BYTES);
  const count = fields.uint32();
  const labels = fields.take(count * MARK_BYTES);
  const wraps = fields.take(count * WRAP_BYTES);
  const memo = fields.framed();
  fields.take(SIGNATURE_BYTES);
  fields.end();
  return { ...metadata, nonce, labels, wraps, memo };
}

export function verifyHeader(bytes: Buffer, charter: Charter, what = 'The header'): Header {
  new Fields(bytes, what).magic(FORMAT);
  const signed = bytes.subarray(0, -SIGNATURE_BYTES);
  if (!isSignedBy(charter.keys, SIGNED_AS, signed, bytes.subarray(-SIGNATURE_BYTES))) {
    throw damaged(what, `it was altered or cut short, or ${charter.publisher} did not sign it`);
  }
  const fields = parseHeader(bytes, what);
  if (fields.feed !== feedId(charter)) throw damaged(what, 'it belongs to another feed');
  return withBytes(fields, bytes);
}

/** What the ledger keeps of it. */
export function appendedOf({ feed, sequence, previous, ref, body, abstract }: Header): Appended {
  return { feed, sequence, previous, header: ref, body, abstract };
}

function withBytes(fields: HeaderFields, bytes: Buffer): Header {
  return { ...fields, bytes, ref: { sha256: sha256Hex(bytes), bytes: bytes.length } };
}
