import { randomUUID } from 'node:crypto';
import { type AccountRecord, accounts, toAccount } from '../../chaincode/clients/tables';
import type { Account } from '../../protocol/account';
import { formatToken } from '../../protocol/credentials';
import type { LoginBody } from '../../protocol/http/inputs';
import type { Session } from '../../protocol/http/replies';
import { intent } from '../../protocol/intents';
import { RefusalError, unwrap } from '../../protocol/refusals';
import { generateKey, keyId, type SigningKey } from '../../protocol/signing';
import { signAndCommit } from '../commit/sign-and-commit';
import type { Services } from '../services';
import { unlockLoginKey } from './login-keys';

export async function logIn(services: Services, login: LoginBody): Promise<Session> {
  const account = await services.reader.find(accounts.at(login.name));
  const session = account && (await tryPassword(services, account, login));
  if (session) return session;
  throw new RefusalError('wrong_password', 'The name or the password is wrong.');
}

export async function tryPassword(
  services: Services,
  account: AccountRecord,
  login: LoginBody,
): Promise<Session | undefined> {
  if (account.loginKey === null) return undefined;
  const loginKey = await unlockLoginKey(
    services.store,
    account.name,
    account.loginKey,
    login.password,
  );
  return loginKey && openSession(services, toAccount(account), loginKey, login);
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
  const id = ownKey === undefined ? randomUUID() : `session:${keyId(ownKey)}`;
  const signer = { account: account.name, key: loginKey };
  const opening = intent('session.open', input, { publicKey: input.publicKey });
  const key = unwrap(await signAndCommit(services, signer, opening, id));
  const token = ownKey === undefined ? formatToken({ account: account.name, key: made }) : null;
  return { account, key, token };
}
