import { signatureHolds, signatureHoldsInPool } from '../../protocol/jws';
import { type Refused, refuse } from '../../protocol/refusals';
import { isAction, type SignedRequest } from '../../protocol/request';
import { keyId } from '../../protocol/signing';
import { type KeyRecord, keys } from '../clients/tables';
import type { State } from './state';

/** Requests that `authenticate` would pass. A key, once added, is never replaced or removed. */
export type Proven = ReadonlySet<SignedRequest>;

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

/** Off the event loop. If it is false, `authenticate` says whether the request is refused, and why. */
export async function provenInPool(request: SignedRequest, key: KeyRecord): Promise<boolean> {
  if (isAction(request, 'account.register') || keyId(key.publicKey) !== request.keyId) return false;
  return signatureHoldsInPool(request.compact, key.publicKey);
}

/**
 * Checks a batch's signatures on other cores. It only saves time: whatever it has not proven, such
 * as a request by a key that the same batch adds, is left to `authenticate`.
 */
export async function checkSignaturesAhead(
  requests: readonly SignedRequest[],
  state: State,
): Promise<Proven> {
  const proven = new Set<SignedRequest>();
  const check = async (request: SignedRequest): Promise<void> => {
    const key = await state.get(keys.at(request.account, request.keyId));
    if (key && (await provenInPool(request, key))) proven.add(request);
  };
  await Promise.allSettled(requests.map(check));
  return proven;
}
