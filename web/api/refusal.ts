import { signal } from '@preact/signals';
import type { Problem } from '../../protocol/http/replies';

/** Why a call did not succeed, in words for the person at the page. */
export class Refusal extends Error {
  constructor(
    /** `unreachable` if no gateway's answer came. */
    readonly code: Problem['code'] | 'unreachable',
    message: string,
    readonly problem?: Problem,
  ) {
    super(message);
  }

  /** Whether a write that ended so may still have taken effect. */
  get isUnsettled(): boolean {
    return ['unreachable', 'outcome_unknown', 'internal'].includes(this.code);
  }
}

export function unreachable(): Refusal {
  return new Refusal('unreachable', 'The market cannot be reached. Check your connection.');
}

/** Set when the gateway says that the login no longer holds. */
export const lockout = signal<Refusal | undefined>(undefined);

const ENDS_LOGIN = ['unauthenticated', 'key_revoked', 'key_expired', 'account_suspended'];

/** A reply that is no problem document came from a proxy, and says nothing of the request's fate. */
export function refusalFrom(body: unknown): Refusal {
  const problem = body as Problem | null | undefined;
  if (typeof problem?.code !== 'string') return unreachable();
  const refusal = new Refusal(problem.code, problem.detail, problem);
  if (ENDS_LOGIN.includes(problem.code)) lockout.value = refusal;
  return refusal;
}

export function messageOf(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  reportError(error);
  return 'The page has failed. Reload it, and try again.';
}
