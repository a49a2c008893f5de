import { type AccountRecord, accounts, toAccount } from '../../chaincode/clients/tables';
import type { Account } from '../../protocol/account';
import { formatToken } from '../../protocol/credentials';
import type { LoginBody } from '../../protocol/http/inputs';
import type { Session } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { RefusalError } from '../../protocol/refusals';
import { newRequestId } from '../../protocol/request';
import { generateKey, keyId, type SigningKey } from '../../protocol/signing';
import { perform } from '../requests/perform';
import type { Services } from '../services';
import { unlockLoginKey, unlockNothing } from './login-keys';

export async function logIn(
  services: Services,
  login: LoginBody,
  address: string | undefined,
): Promise<Session> {
  const session = await tryPassword(services, login, address);
  if (session) return session;
  throw new RefusalError('wrong_password', 'The name or the password is wrong.');
}

export async function tryPassword(
  services: Services,
  login: LoginBody,
  address: string | undefined,
): Promise<Session | undefined> {
  const unlocked = await checkPassword(services, login, address);
  return unlocked && openSession(services, toAccount(unlocked.account), unlocked.key, login);
}

/** The one way to learn whether a password is right, so that every guess is counted. */
export function checkPassword(
  { reader, store, passwordGuesses }: Services,
  { name, password }: Pick<LoginBody, 'name' | 'password'>,
  address: string | undefined,
): Promise<{ account: AccountRecord; key: SigningKey } | undefined> {
  return passwordGuesses.check(name, address, async () => {
    const account = await reader.find(accounts.at(name));
    if (!account?.loginKey) return unlockNothing(password);
    const key = await unlockLoginKey(store, account.name, account.loginKey, password);
    return key && { account, key };
  });
}

/**
 * Adds the caller's own key, once however often it is sent, or else makes a token. A token is
 * stored nowhere, so a repeat cannot be given the first one, and gets another.
 */
export async function openSession(
  services: Services,
  account: Account,
  loginKey: SigningKey,
  { publicKey: ownKey, label = 'login', expiresAt }: LoginBody,
): Promise<Session> {
  const made = generateKey();
  const input = { publicKey: ownKey ?? made.publicKey, label, expiresAt: expiresAt ?? null };
  const requestId = ownKey === undefined ? newRequestId() : `session:${keyId(ownKey)}`;
  const caller = { credential: { account: account.name, key: loginKey } };
  const opening = intent('session.open', input, { publicKey: input.publicKey });
  const { body: key } = await perform({ services, caller, requestId }, opening);
  const token = ownKey === undefined ? formatToken({ account: account.name, key: made }) : null;
  return { account, key, token };
}
