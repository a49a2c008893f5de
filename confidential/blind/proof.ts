/**
 * Shows the evaluator that a request for an entry comes from the mailbox's owner. Otherwise a
 * publisher who heard a mailbox's name could fetch its headers, and read their tags.
 */
import { RefusalError } from '../../protocol/refusals';
import { fingerprintOf, SealingKeys } from '../../protocol/sealed';
import { framed } from '../bytes';
import { type Identity, isSignedBy } from '../identity';
import type { BlindCharter } from './charter';
import { RECIPIENT_HEADER } from './messages';

export const PROOF_HEADER = 'Blind-Proof';
const SIGNED_AS = 'blind reading 1';

/**
 * The claim has no expiry. An eavesdropper who replays it gets only the entry that they saw anyway.
 */
function claimOf({ authority }: BlindCharter, position: number): Buffer {
  return framed(fingerprintOf(authority), String(position));
}

export function headersForEntry(
  charter: BlindCharter,
  owner: Identity,
  position: number,
): Record<string, string> {
  const signature = owner.sign(SIGNED_AS, claimOf(charter, position)).toString('base64url');
  return {
    [RECIPIENT_HEADER]: owner.fingerprint,
    [PROOF_HEADER]: [owner.keys.sign, owner.keys.box, signature].join('.'),
  };
}

export function requireProof(
  charter: BlindCharter,
  { mailbox, position }: { mailbox: string; position: number },
  proof: string,
): void {
  const [sign, box, signature = ''] = proof.split('.');
  const keys = SealingKeys.safeParse({ sign, box }).data;
  const isProven =
    keys !== undefined &&
    fingerprintOf(keys) === mailbox &&
    isSignedBy(keys, SIGNED_AS, claimOf(charter, position), Buffer.from(signature, 'base64url'));
  if (isProven) return;
  const detail = `An entry is given only for a request that its mailbox's key has signed, under this evaluator's charter.`;
  throw new RefusalError('bad_signature', detail);
}
