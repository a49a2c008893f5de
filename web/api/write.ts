import type { Channel } from '../../protocol/channels';
import type { RequestStatus } from '../../protocol/http/status';
import { answersEarlierAttempt } from '../../protocol/refusals';
import { time } from '../ui/format';
import { refresh } from './cache';
import { type Answer, attempt, get } from './read';
import { Refusal } from './refusal';

/** An attempt that the market has not answered, and which it may therefore have carried out. */
interface Unanswered {
  key: string;
  /** Whether sending the same again now is clearly a retry, and not a new request. */
  isRecent: boolean;
}

interface Stored {
  key: string;
  atMs: number;
  /** How many writes this tab had had answered. */
  answers: number;
}

const RECENT_MS = 2 * 60_000;
const ANSWERS = 'answers';

const secret = new Map<string, string>();

const answers = (): number => Number(sessionStorage.getItem(ANSWERS));

function findUnanswered(write: string): Unanswered | undefined {
  const json = secret.get(write) ?? sessionStorage.getItem(write);
  if (json === null) return undefined;
  const { key, atMs, answers: then } = JSON.parse(json) as Stored;
  return { key, isRecent: then === answers() && Date.now() - atMs < RECENT_MS };
}

/** It outlives a reload, except where a password would be stored with it. */
function noteSent(write: string, key: string): void {
  const json = JSON.stringify({ key, atMs: Date.now(), answers: answers() } satisfies Stored);
  if (write.includes('"password":')) secret.set(write, json);
  else sessionStorage.setItem(write, json);
}

function noteAnswered(write: string): void {
  secret.delete(write);
  sessionStorage.removeItem(write);
  sessionStorage.setItem(ANSWERS, String(answers() + 1));
}

type Method = 'POST' | 'PUT' | 'PATCH' | 'DELETE';

const RETRY_PAUSES_MS = [300, 1500];
const REREAD_MS = 3000;
const RENDER_MS = 50;

/** The writes that move coins, and the channel that knows what became of each. */
const MONEY: Record<string, Channel | undefined> = {
  '/v1/orders': 'trades',
  '/v1/payouts': 'trades',
  '/v1/mints': 'admin',
};

const inFlight = new Map<string, Promise<unknown>>();

/** `crypto.randomUUID` exists only over TLS and on loopback. */
export function newIdempotencyKey(): string {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/**
 * Changes something, at most once. The same call made while one is in flight joins it, and until
 * the market has answered, every repeat carries the first one's `Idempotency-Key`.
 */
export async function write<T>(method: Method, path: string, body?: object): Promise<T> {
  return (await submit<T>(method, path, body)).body;
}

/** As `write`, for a thing that somebody else may have made a moment ago. */
export function create<T>(path: string, body: object): Promise<Answer<T>> {
  return submit('POST', path, body);
}

function submit<T>(method: Method, path: string, body?: object): Promise<Answer<T>> {
  const json = body && JSON.stringify(body);
  const name = `${method} ${path} ${json ?? ''}`;
  let pending = inFlight.get(name);
  if (!pending) {
    const sending = send(name, path, { method, body: json }).finally(() => inFlight.delete(name));
    // A new picture reaches each view by its feed, and a shoot has hundreds.
    pending = path === '/v1/assets' ? sending : refreshAfter(sending, path);
    inFlight.set(name, pending);
  }
  return pending as Promise<Answer<T>>;
}

/** Has the page read the market again, however a write to `path` ends. */
async function refreshAfter<T>(writing: Promise<T>, path: string): Promise<T> {
  const reread = (): Promise<unknown> => {
    const asset = path === '/v1/changes' ? '/v1/assets/' : /^\/v1\/assets\/\w+/.exec(path)?.[0];
    return Promise.all([refresh(), asset && refresh(asset)]);
  };
  try {
    const answer = await writing;
    void reread();
    return answer;
  } catch (error) {
    const rereading = reread();
    // A conflict means that the page was out of date, so it is told beside what is so now.
    if (error instanceof Refusal && [409, 410].includes(error.problem?.status ?? 0)) {
      await Promise.race([rereading, pause(REREAD_MS)]);
      await pause(RENDER_MS);
    }
    throw error;
  }
}

export function pause(ms: number): Promise<void> {
  return new Promise((resume) => setTimeout(resume, ms));
}

async function send(name: string, path: string, init: RequestInit): Promise<Answer<unknown>> {
  const earlier = await earlierKey(name, path);
  const key = earlier ?? newIdempotencyKey();
  noteSent(name, key);
  const headers = { 'Content-Type': 'application/json', 'Idempotency-Key': key };

  for (let failures = 0; ; failures++) {
    try {
      const answer = await attempt(path, { ...init, headers });
      noteAnswered(name);
      return answer;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      const isFirst = failures === 0 && earlier === undefined;
      const { code } = error;
      if (code !== 'unreachable' && (isFirst ? !error.isUnsettled : answersEarlierAttempt(code))) {
        noteAnswered(name);
        throw error;
      }
      // Waiting mends neither, and the key is kept for the next try.
      if (code === 'unauthenticated' || code === 'wrong_password') throw error;
      const pauseMs = RETRY_PAUSES_MS[failures];
      if (pauseMs === undefined) throw noAnswer();
      await pause(pauseMs);
    }
  }
}

/**
 * The key with which to repeat an unanswered attempt. After a while, or after other changes, a repeat
 * might be meant as a second payout, so the market is asked and the caller is told.
 */
async function earlierKey(name: string, path: string): Promise<string | undefined> {
  const earlier = findUnanswered(name);
  if (earlier?.isRecent) return earlier.key;
  const channel = MONEY[path];
  if (!earlier || !channel) return undefined;

  const fate = await get<RequestStatus>(`/v1/requests/${channel}/${earlier.key}`).catch(
    (error: unknown) => {
      if (error instanceof Refusal && error.code === 'not_found') return undefined;
      throw error;
    },
  );
  if (!fate) return earlier.key;
  if (fate.status === 'refused') return undefined;
  noteAnswered(name);
  throw new Refusal(
    'idempotency_conflict',
    `An earlier try at exactly this got no answer, but was carried out on ${time(fate.at)}. Nothing was done now. Ask again only if you want it a second time.`,
  );
}

function noAnswer(): Refusal {
  return new Refusal(
    'outcome_unknown',
    'No answer came, so this may or may not have been done. Try again: it will not be done twice.',
  );
}
