/** An attempt that the market has not answered, and which it may therefore have carried out. */
export interface Unanswered {
  key: string;
  /** Whether sending the same again now is plainly another try, and not a second wish. */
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

export function findUnanswered(write: string): Unanswered | undefined {
  const json = secret.get(write) ?? sessionStorage.getItem(write);
  if (json === null) return undefined;
  const { key, atMs, answers: then } = JSON.parse(json) as Stored;
  return { key, isRecent: then === answers() && Date.now() - atMs < RECENT_MS };
}

/** It outlives a reload, except where a password would be stored with it. */
export function noteSent(write: string, key: string): void {
  const json = JSON.stringify({ key, atMs: Date.now(), answers: answers() } satisfies Stored);
  if (write.includes('"password":')) secret.set(write, json);
  else sessionStorage.setItem(write, json);
}

export function noteAnswered(write: string): void {
  secret.delete(write);
  sessionStorage.removeItem(write);
  sessionStorage.setItem(ANSWERS, String(answers() + 1));
}
