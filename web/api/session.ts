import { effect, signal } from '@preact/signals';
import type { Me, Wallet } from '../../protocol/http/replies';
import { exchange, get } from './read';
import { lockout, Refusal } from './refusal';
import { write } from './write';

/** Marks the logins that logging out ends. A token that was pasted in is not the page's to end. */
const LOGIN_LABEL = 'web page login';

/** `undefined` until the gateway has said. */
export const me = signal<Me | null | undefined>(undefined);
export const wallet = signal<Wallet | undefined>(undefined);

/** Tabs share one cookie. One that still showed the old account would spend the new one's coins. */
const otherTabs = new BroadcastChannel('login');
otherTabs.onmessage = () => location.reload();

/** Whether a login ended under an open page, which has then stopped watching for kills. */
export const hasLapsed = signal(false);

/** Logging out revokes the key, and the page's own streams may hear of that before it has left. */
const isLoggingOut = signal(false);

effect(() => {
  if (!lockout.value || isLoggingOut.value || !me.peek()) return;
  hasLapsed.value = true;
  me.value = null;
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

/** A balance that cannot be had is left as it was: the wallet's own view reports that. */
export async function refreshWallet(): Promise<void> {
  wallet.value = await get<Wallet>('/v1/wallet').catch(() => wallet.peek());
}

/** Starts afresh, so that nothing of one account is shown to the next. */
function switched(address: string): Promise<never> {
  otherTabs.postMessage(null);
  location.replace(address);
  return new Promise(() => undefined);
}

const here = (): string =>
  location.pathname === '/signup' ? '/' : location.pathname + location.search;

export async function logIn(name: string, password: string): Promise<void> {
  const body = JSON.stringify({ name, password, label: LOGIN_LABEL, cookieOnly: true });
  await exchange('/v1/sessions', { method: 'POST', body });
  await switched(here());
}

export async function logInWithToken(token: string): Promise<void> {
  if (!/^[!-~]+$/.test(token)) {
    throw new Refusal('unauthenticated', 'This is not a whole token. Copy it again.');
  }
  const headers = { Authorization: `Bearer ${token}` };
  await exchange('/v1/sessions/cookie', { method: 'PUT', headers });
  await switched(here());
}

export async function signUp(name: string, password: string, role: string): Promise<void> {
  await write('POST', '/v1/accounts', {
    name,
    password,
    role,
    label: LOGIN_LABEL,
    cookieOnly: true,
  });
  await switched('/');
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
