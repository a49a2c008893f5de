import { type Action, ACTIONS } from '../../protocol/actions';
import type { Answer } from '../../protocol/batch';
import { LIMITS } from '../../protocol/limits';
import { type Outcome, type Refused, refuse } from '../../protocol/refusals';
import type { SignedRequest } from '../../protocol/request';
import { accounts, keys } from '../clients/tables';
import { authenticate, type Proven } from './authenticate';
import { authorise } from './authorise';
import type { ActionHandler, AnyDefinition, Tx } from './definition';
import type { State } from './state';
import type { Ref } from './table';
import { type OutcomeRecord, pipelineTables } from './tables';

function recordsOf(request: SignedRequest): {
  outcome: Ref<OutcomeRecord | string>;
  denial: Ref<OutcomeRecord>;
} {
  const { outcomes, denials } = pipelineTables[ACTIONS[request.action].channel];
  return {
    outcome: outcomes.at(request.account, request.id),
    denial: denials.at(request.account, request.id, request.keyId),
  };
}

/** With `recordReads`, what every request reads, whatever its action. */
export function signerReads(request: SignedRequest): Ref<unknown>[] {
  return [accounts.at(request.account), keys.at(request.account, request.keyId)];
}

export function recordReads(request: SignedRequest): Ref<unknown>[] {
  return Object.values(recordsOf(request));
}

/**
 * Takes one request through authentication, repetition, authorisation and its rule, and records
 * the outcome. Refusals are recorded too: a lost copy of the request may still be ordered later,
 * and having read these keys as absent, it will then conflict. That is what makes a refusal final.
 */
export async function runRequest<A extends Action>(
  definition: AnyDefinition,
  request: SignedRequest<A>,
  handler: ActionHandler<A>,
  tx: Tx,
  proven: Proven,
): Promise<Answer> {
  const { state, now } = tx;
  const key = await state.get(keys.at(request.account, request.keyId));
  // Not recorded, or anybody could use up another account's ids.
  const unproven = proven.has(request) ? undefined : authenticate(request, key);
  if (unproven) return unproven;

  // With no key on the account, this is a registration, and has no claim on its ids until it wins.
  const { outcome: outcomeRef, denial: denialRef } = recordsOf(request);
  const earlier =
    (key && (await readOutcome(definition, state, outcomeRef))) ?? (await state.get(denialRef));
  if (earlier) return repeat(request, earlier);

  const record = (ref: Ref<OutcomeRecord | string>, outcome: Outcome<unknown>): void => {
    const { action, fingerprint, keyId } = request;
    const whole = { action, fingerprint, key: keyId, at: now, outcome };
    state.put(ref, definition.toldElsewhere?.idOf(whole) ?? whole);
  };

  if (key) {
    const account = await state.require(accounts.at(request.account));
    const denied = authorise(account, key, ACTIONS[request.action], now);
    if (denied) {
      record(denialRef, denied);
      return denied;
    }
  }

  const decision = expiry(request, now) ?? (await handler.decide(request, tx));
  if (decision === 'behind' || decision === 'deferred') return decision;
  record(key || decision.ok ? outcomeRef : denialRef, decision);
  return decision;
}

function expiry(request: SignedRequest, now: string): Refused | undefined {
  const remainingMs = Date.parse(request.expiresAt) - Date.parse(now);
  if (remainingMs > LIMITS.longestRequestLifetimeMs) {
    return refuse('invalid_input', 'expiresAt must be within a day. Sign it again with a new id.');
  }
  if (remainingMs > 0) return undefined;
  return refuse(
    'request_expired',
    `This request expired at ${request.expiresAt}. Check your clock, and sign it again with a new id.`,
  );
}

/** What a request gets whose id has been used. */
export function repeat(request: SignedRequest, earlier: OutcomeRecord): Outcome<unknown> {
  if (earlier.action === request.action && earlier.fingerprint === request.fingerprint) {
    return earlier.outcome;
  }
  return refuse(
    'idempotency_conflict',
    `The id ${request.id} was used at ${earlier.at} for a different request. Use a new one.`,
  );
}

export async function readOutcome(
  { toldElsewhere }: AnyDefinition,
  state: State,
  ref: Ref<OutcomeRecord | string>,
): Promise<OutcomeRecord | undefined> {
  const stored = await state.get(ref);
  return typeof stored === 'string' ? toldElsewhere?.recordOf(stored, state) : stored;
}
