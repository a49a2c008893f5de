import type { Request } from 'express';
import { type AccountRecord, accounts, type KeyRecord, keys } from '../../chaincode/clients/tables';
import { authorise, type Permission } from '../../chaincode/runtime/authorise';
import type { MarketReader } from '../../network/market';
import { hasScope, type Role, type Scope } from '../../protocol/account';
import type { Action } from '../../protocol/actions';
import { type Credential, looksLikeToken, readProof, readToken } from '../../protocol/credentials';
import { signatureHolds } from '../../protocol/jws';
import { LIMITS } from '../../protocol/limits';
import { RefusalError, throwIfRefused, unwrap } from '../../protocol/refusals';
import type { RateLimits } from '../http/rate-limits';
import { tokenInCookie } from './cookie';

/** An account, and the key of it that the caller has shown it holds. */
export interface Caller {
  account: AccountRecord;
  key: KeyRecord;
  /** When the proof that showed it expires. */
  provenUntil?: string;
}

/** A caller that handed over a token. The gateway signs with it for this one call. */
export interface Signer extends Caller {
  credential: Credential;
}

export function isSigner(caller: Caller): caller is Signer {
  return 'credential' in caller;
}

/**
 * - `public`: no credential.
 * - `scope`: a token or a proof, whose key the gateway checks. `null` takes any live key.
 * - `signs`: a token, with which the gateway signs that action. The ledger authorises it.
 */
export type Access =
  'public' | { scope: Scope | null; roles?: readonly Role[] } | { signs: Action };

export const ADMINS = { scope: 'admin', roles: ['admin'] } as const;

interface Needs {
  network: string;
  reader: MarketReader;
  recentSigners: { find(account: string, keyId: string): Promise<Caller | undefined> };
  rateLimits: RateLimits;
}

export async function admit(
  services: Needs,
  access: Access,
  req: Request,
): Promise<Caller | Signer | undefined> {
  if (access === 'public') return undefined;
  const authorization = req.get('Authorization');
  const bearer =
    authorization === undefined
      ? tokenInCookie(req, services.network)
      : /^Bearer +(\S+)$/i.exec(authorization)?.[1];
  if (bearer === undefined) {
    throw new RefusalError(
      'unauthenticated',
      'Send a token in the header "Authorization: Bearer …". Registering or logging in gives one.',
    );
  }
  const caller = await (looksLikeToken(bearer)
    ? byToken(services, bearer, access)
    : byProof(services, bearer));
  services.rateLimits.count('account', rateBucket(caller));

  if ('scope' in access) {
    permit(caller, { needs: access.scope ?? undefined });
    if (access.roles) permit(caller, { roles: access.roles });
  } else if (!isSigner(caller)) {
    throw new RefusalError(
      'signature_required',
      'A proof cannot change the ledger. Sign the request and send it to /v1/requests, or use a token.',
    );
  }
  return caller;
}

/** Whether the caller is one of the parties to something, or an admin whose key may act as one. */
export function maySee({ account, key }: Caller, parties: readonly string[]): boolean {
  return (
    parties.includes(account.name) || (account.role === 'admin' && hasScope(key.scopes, 'admin'))
  );
}

export function permit({ account, key }: Caller, permission: Permission): void {
  throwIfRefused(authorise(account, key, permission, new Date().toISOString()));
}

/** A dead key is counted apart, or a leaked token could lock its account out even once revoked. */
export function rateBucket(caller: Caller): string {
  const { account, key } = caller;
  return isDead(caller) ? `${account.name} ${key.id}` : account.name;
}

export function isDead({ account, key }: Caller): boolean {
  return authorise(account, key, {}, new Date().toISOString()) !== undefined;
}

export async function findCaller(
  reader: MarketReader,
  name: string,
  keyId: string,
): Promise<Caller | undefined> {
  return reader.confirmed('clients', async () => {
    const [account, key] = await reader.read([accounts.at(name), keys.at(name, keyId)]);
    return account && key && { account, key };
  });
}

export function unknownKey(): RefusalError {
  return new RefusalError(
    'unauthenticated',
    'This market does not know that key for that account. Check the gateway, or log in again.',
  );
}

async function byToken(
  { reader, recentSigners }: Needs,
  token: string,
  access: Exclude<Access, 'public'>,
): Promise<Signer> {
  const credential = unwrap(readToken(token));
  const { account, key } = credential;
  // Other routes that sign may first store a file or read for the caller. An order does neither.
  const isOrder = 'signs' in access && access.signs === 'order.place';
  const caller = await (isOrder
    ? recentSigners.find(account, key.id)
    : findCaller(reader, account, key.id));
  if (caller?.key.publicKey !== key.publicKey) throw unknownKey();
  return { ...caller, credential };
}

async function byProof({ reader, network }: Needs, compact: string): Promise<Caller> {
  const { payload: proof, keyId } = unwrap(readProof(compact));
  if (proof.network !== network) {
    throw new RefusalError('wrong_network', 'This proof was made for another market.');
  }
  const remainingMs = Date.parse(proof.expiresAt) - Date.now();
  if (remainingMs <= 0 || remainingMs > LIMITS.proofLifetimeMs + LIMITS.clockSkewMs) {
    throw new RefusalError(
      'unauthenticated',
      `A proof must expire within the next ${LIMITS.proofLifetimeMs / 60_000} minutes. Check your clock against /health, and make a new one.`,
    );
  }
  const caller = await findCaller(reader, proof.account, keyId);
  if (!caller) throw unknownKey();
  if (!signatureHolds(compact, caller.key.publicKey)) {
    throw new RefusalError('bad_signature', 'The signature does not match this proof and its key.');
  }
  return { ...caller, provenUntil: proof.expiresAt };
}
