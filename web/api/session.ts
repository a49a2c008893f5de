import { batch, effect, signal } from '@preact/signals';
import type { Me } from '../../protocol/http/replies';
import { cache } from './cache';
import { exchange, get } from './read';
import { hasLapsed, invalid, lockout, Refusal } from './refusal';
import { write } from './write';

/** Marks the logins that logging out ends. A token that was pasted in is not the page's to end. */
const LOGIN_LABEL = 'web page login';

/** `undefined` until the gateway has said. */
export const me = signal<Me | null | undefined>(undefined);

/** Tabs share one cookie. One that still showed the old account would spend the new one's coins. */
const otherTabs = new BroadcastChannel('login');
otherTabs.onmessage = () => void resume().then((isSame) => isSame || location.reload());

/** Logging out revokes the key, and the page's own streams may hear of that before it has left. */
const isLoggingOut = signal(false);

effect(() => {
  if (!lockout.value || isLoggingOut.value || !me.peek()) return;
  hasLapsed.value = true;
});

/** For views, which are shown only to somebody who is logged in. */
export function myAccount(): Me['account'] {
  if (!me.value) throw new Error('Nobody is logged in');
  return me.value.account;
}

export async function loadSession(): Promise<void> {
  try {
    me.value = await get<Me>('/v1/me');
    lockout.value = undefined;
  } catch (error) {
    if (error !== lockout.peek()) throw error;
    me.value = null;
  }
}

/** Carries on, with all that was typed, if the cookie now holds a login of the account on show. */
async function resume(): Promise<boolean> {
  const shown = me.peek()?.account;
  const now = shown && (await get<Me>('/v1/me').catch(() => undefined));
  if (!now || now.account.name !== shown.name || now.account.createdAt !== shown.createdAt)
    return false;
  batch(() => {
    lockout.value = undefined;
    hasLapsed.value = false;
    me.value = now;
  });
  void cache.invalidateQueries();
  return true;
}

/** Starts afresh for another account, so that nothing of one is shown to the next. */
async function switched(address: string): Promise<void> {
  otherTabs.postMessage(null);
  if (hasLapsed.peek() && (await resume())) return;
  location.replace(address);
  await new Promise(() => undefined);
}

/** The address that was asked for, which signing up carries along as `next`. */
export function wantedAddress(): string {
  if (location.pathname !== '/signup') return location.pathname + location.search;
  const next = new URLSearchParams(location.search).get('next') ?? '';
  // Anything else could lead to another site.
  return /^\/[\w?]/.test(next) ? next : '/';
}

export async function logIn(name: string, password: string): Promise<void> {
  const body = JSON.stringify({ name, password, label: LOGIN_LABEL, cookieOnly: true });
  await exchange('/v1/sessions', { method: 'POST', body });
  await switched(wantedAddress());
}

export async function logInWithToken(token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) {
    throw invalid('token', 'This is not a whole token. Copy it again.');
  }
  const headers = { Authorization: `Bearer ${token}` };
  await exchange('/v1/sessions/cookie', { method: 'PUT', headers }).catch((error: unknown) => {
    const isUnknown = error instanceof Refusal && error.code === 'unauthenticated';
    throw isUnknown
      ? invalid('token', 'This is no token of this market. Copy all of it again.')
      : error;
  });
  await switched(wantedAddress());
}

export async function signUp(name: string, password: string, role: string): Promise<void> {
  await write('POST', '/v1/accounts', {
    name,
    password,
    role,
    label: LOGIN_LABEL,
    cookieOnly: true,
  });
  await switched(wantedAddress());
}

/** Runs `end`, which may revoke the page's own key, and then goes on with `next`. */
async function leaving(end: () => Promise<unknown>, next: () => Promise<void>): Promise<void> {
  isLoggingOut.value = true;
  try {
    await end();
    await next();
  } finally {
    isLoggingOut.value = false;
  }
}

async function forgetCookie(): Promise<void> {
  await exchange('/v1/sessions/cookie', { method: 'DELETE' });
  await switched('/');
}

export function logOut(): Promise<void> {
  const key = me.value?.key;
  const isOwn = key?.origin === 'password' && key.label === LOGIN_LABEL;
  return leaving(async () => isOwn && write('DELETE', `/v1/keys/${key.id}`), forgetCookie);
}

export function logOutEverywhere(): Promise<void> {
  return leaving(() => write('DELETE', '/v1/sessions'), forgetCookie);
}

/** The first password after a reset ends the admin's token, so the page logs in with it. */
export function replaceResetToken(password: string): Promise<void> {
  const { name } = myAccount();
  return leaving(
    () => write('PUT', '/v1/me/password', { password }),
    () => logIn(name, password),
  );
}
