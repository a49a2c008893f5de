import { signal } from '@preact/signals';
import type { Problem } from '../../protocol/http/replies';
import { inOwnWords } from './wording';

/** Why a call did not succeed, in words for the person at the page. */
export class Refusal extends Error {
  constructor(
    /** `unreachable` if no gateway's answer came. */
    readonly code: Problem['code'] | 'unreachable',
    message: string,
    readonly problem?: Problem,
    /** The name of the control that it is about, and what to say beside that. */
    readonly field?: { name: string; message: string },
  ) {
    super(message);
  }

  /** Whether a write that ended so may still have taken effect. */
  get isUnsettled(): boolean {
    return ['unreachable', 'outcome_unknown', 'internal'].includes(this.code);
  }
}

/** For what the page itself finds wrong with the control of this name. */
export function invalid(name: string, message: string): Refusal {
  return new Refusal('invalid_input', message, undefined, { name, message });
}

export function unreachable(): Refusal {
  return new Refusal('unreachable', 'The market cannot be reached. Check your connection.');
}

/** Set when the gateway says that the login no longer holds. */
export const lockout = signal<Refusal | undefined>(undefined);

/** Whether a login ended under an open page, which has then stopped watching for kills. */
export const hasLapsed = signal(false);

const ENDS_LOGIN = ['unauthenticated', 'key_revoked', 'key_expired', 'account_suspended'];

/** A reply that is no problem document came from a proxy, and says nothing of the request's fate. */
export function refusalFrom(body: unknown): Refusal {
  const problem = body as Problem | null | undefined;
  if (typeof problem?.code !== 'string') return unreachable();
  const { message, field } = inOwnWords(problem);
  const refusal = new Refusal(problem.code, message, problem, field);
  if (ENDS_LOGIN.includes(problem.code)) lockout.value = refusal;
  return refusal;
}

export function messageOf(error: unknown): string {
  if (error instanceof Refusal) return error.message;
  reportError(error);
  return 'The page has failed. Reload it, and try again.';
}
