import { exchange } from './read';
import { Refusal } from './refusal';

type Method = 'POST' | 'PUT' | 'PATCH' | 'DELETE';

const RETRY_PAUSES_MS = [300, 1500];

/** Writes that leave the same state however often they are made. */
const SETS_STATE = /^(PUT|PATCH|DELETE) |^POST \/v1\/(subscriptions|edits\/\w+\/answer)/;

const inFlight = new Map<string, Promise<unknown>>();
const secretKeys = new Map<string, string>();

/** `crypto.randomUUID` exists only over TLS and on loopback. */
export function newIdempotencyKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** The keys of unanswered writes outlive a reload, except where a password would be stored too. */
const keys = {
  get: (write: string): string | undefined =>
    secretKeys.get(write) ?? sessionStorage.getItem(write) ?? undefined,
  set(write: string, key: string): void {
    if (write.includes('"password":')) secretKeys.set(write, key);
    else sessionStorage.setItem(write, key);
  },
  delete(write: string): void {
    secretKeys.delete(write);
    sessionStorage.removeItem(write);
  },
  /** After another change, setting the same thing again is a new wish and not a repeat. */
  forgetSettings(): void {
    for (const write of Object.keys(sessionStorage)) if (SETS_STATE.test(write)) keys.delete(write);
  },
};

/**
 * Changes something, at most once. The same call made while one is in flight joins it, and until
 * the market has answered, every repeat carries the first one's `Idempotency-Key`.
 */
export function write<T>(method: Method, path: string, body?: object): Promise<T> {
  const json = body && JSON.stringify(body);
  const name = `${method} ${path} ${json ?? ''}`;
  let pending = inFlight.get(name);
  if (!pending) {
    pending = send(name, path, { method, body: json }).finally(() => inFlight.delete(name));
    inFlight.set(name, pending);
  }
  return pending as Promise<T>;
}

async function send(name: string, path: string, init: RequestInit): Promise<unknown> {
  const earlier = keys.get(name);
  const key = earlier ?? newIdempotencyKey();
  keys.set(name, key);
  const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };

  for (let attempt = 0; ; attempt++) {
    try {
      const answer = await exchange(path, { ...init, headers });
      keys.delete(name);
      keys.forgetSettings();
      return answer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      // These say nothing of an earlier attempt, which may have been made.
      const isNoAnswer = ['unavailable', 'rate_limited'].includes(error.code);
      const isFirst = attempt === 0 && earlier === undefined;
      if (!error.isUnsettled && (isFirst || !isNoAnswer)) {
        keys.delete(name);
        throw error;
      }
      const pauseMs = RETRY_PAUSES_MS[attempt];
      if (pauseMs === undefined) throw noAnswer();
      await new Promise((resume) => setTimeout(resume, pauseMs));
    }
  }
}

function noAnswer(): Refusal {
  return new Refusal(
    'outcome_unknown',
    'No answer came, so this may or may not have been done. Try again: it will not be done twice.',
  );
}
