import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { Action, ACTIONS, type InputOf, specOf } from './actions';
import { type Findings } from './findings';
import { labelledHash, shortId } from './hashing';
import { readJws, signJws } from './jws';
import { KIB } from './limits';
import { parse } from './parse';
import { accept, type Outcome, refuse } from './refusals';
import { AccountName, Instant, RequestId, Sha256, ShortId } from './scalars';
import type { SigningKey } from './signing';

const REQUEST_FORMAT = 1;

/** Room for the longest text that an action allows, at three bytes a character, in base64url. */
const MAX_PUBLICATION_BYTES = 128 * KIB;
/** Receipts keep their order, so spaces in its JSON must not be able to pad it out. */
const MAX_OTHER_BYTES = 4 * KIB;

const Envelope = z.strictObject({
  v: z.literal(REQUEST_FORMAT),
  network: ShortId,
  action: Action,
  account: AccountName,
  id: RequestId,
  expiresAt: Instant,
  fingerprint: Sha256,
  input: z.unknown(),
});

export interface RequestBody<A extends Action> {
  network: string;
  action: A;
  account: string;
  /** Chosen by the caller. With the account, it names this request for ever on its channel. */
  id: string;
  expiresAt: string;
  fingerprint: string;
  input: InputOf<A>;
}

/** A request that is well formed. Its signature is still to be checked. */
export interface SignedRequest<A extends Action = Action> extends RequestBody<A> {
  keyId: string;
  compact: string;
  found?: Findings | undefined;
}

export function isAction<A extends Action>(
  request: SignedRequest,
  action: A,
): request is SignedRequest<A> {
  return request.action === action;
}

/**
 * Hashes what the caller asked for, leaving out secrets and whatever is derived for one attempt
 * (salts, new keys, the current version), so that a retry is recognised as one.
 */
export function fingerprint(action: Action, asked: unknown): string {
  return labelledHash('fingerprint', [action, asked]);
}

/** Shorter than a UUID, since a transaction has each request's id five times. */
export function newRequestId(): string {
  return shortId('request', randomUUID());
}

export function signRequest<A extends Action>(
  body: RequestBody<A>,
  key: SigningKey,
): SignedRequest<A> {
  const compact = signJws('hps-request', { v: REQUEST_FORMAT, ...body }, key);
  return { ...body, keyId: key.id, compact };
}

export function readRequest(compact: string, network: string): Outcome<SignedRequest> {
  if (compact.length > MAX_PUBLICATION_BYTES) return tooLarge(MAX_PUBLICATION_BYTES);
  const jws = readJws('hps-request', Envelope, compact);
  if (!jws.ok) return jws;
  const { v, ...body } = jws.value.payload;
  if (!specOf(body.action).carriesText && compact.length > MAX_OTHER_BYTES) {
    return tooLarge(MAX_OTHER_BYTES);
  }
  if (body.network !== network) {
    return refuse(
      'wrong_network',
      `This request was signed for the market ${body.network}, and this one is ${network}.`,
    );
  }
  const input = parse<InputOf<Action>>(ACTIONS[body.action].input, body.input);
  if (!input.ok) return input;
  return accept({ ...body, input: input.value, keyId: jws.value.keyId, compact });
}

function tooLarge(maxBytes: number): Outcome<never> {
  return refuse('too_large', `This signed request is over its limit of ${maxBytes / KIB} KiB.`);
}
