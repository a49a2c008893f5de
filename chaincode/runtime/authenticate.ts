import { signatureHolds } from '../../protocol/jws';
import { type Refused, refuse } from '../../protocol/refusals';
import { isAction, type SignedRequest } from '../../protocol/request';
import { keyId } from '../../protocol/signing';
import type { KeyRecord } from '../clients/tables';

/**
 * Checks a request's signature against `key`, which is or was the account's. A registration brings
 * its own key. Gateways run this before they submit, since arguments stay in blocks for ever.
 */
export function authenticate(
  request: SignedRequest,
  key: KeyRecord | undefined,
): Refused | 'behind' | undefined {
  const publicKey = isAction(request, 'account.register')
    ? request.input.publicKey
    : key?.publicKey;
  if (publicKey === undefined) return 'behind';
  if (keyId(publicKey) === request.keyId && signatureHolds(request.compact, publicKey)) {
    return undefined;
  }
  return refuse('bad_signature', 'The signature does not match this request and its key.');
}
