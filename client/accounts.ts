import { type Account, type Key, Profile } from '../protocol/account';
import { ACTIONS } from '../protocol/actions';
import { formatToken, readToken } from '../protocol/credentials';
import { PasswordBody } from '../protocol/http/desk-inputs';
import { KeyBody, LoginBody, RegistrationBody } from '../protocol/http/inputs';
import type { PublicAccount, Session, StagedPassword } from '../protocol/http/replies';
import { intent, keyIntent } from '../protocol/intents';
import { RefusalError, unwrap } from '../protocol/refusals';
import { newRequestId } from '../protocol/request';
import { RequestId, TypedAccountName } from '../protocol/scalars';
import { generateKey, seedOf } from '../protocol/signing';
import { checked, type Connection, jsonPost } from './connection';
import { readReply } from './exchange';
import type { KeyGrant, Login, PasswordOptions, Registration, WriteOptions } from './options';

const DEFAULT_LABEL = 'client library';

export async function register(
  connection: Connection,
  { role, password, label = DEFAULT_LABEL }: Registration,
  options: WriteOptions,
): Promise<Account> {
  const { account: name, key } = connection.credential;
  const { publicKey } = key;
  if (password === undefined) {
    return connection.write('account.register', { role, publicKey, label, login: false }, options);
  }
  const body = checked(RegistrationBody, { name, role, password, label, publicKey });
  return (await connection.submitWithPassword<Session>('/v1/accounts', body, options.requestId))
    .account;
}

export async function login(
  connection: Connection,
  { password, label = DEFAULT_LABEL }: Login,
  { requestId }: WriteOptions,
): Promise<Account> {
  const { account: name, key } = connection.credential;
  const body = checked(LoginBody, { name, password, label, publicKey: key.publicKey });
  return (await connection.submitWithPassword<Session>('/v1/sessions', body, requestId)).account;
}

export async function setPassword(
  connection: Connection,
  password: string,
  { requestId = newRequestId(), currentPassword }: PasswordOptions,
): Promise<Account> {
  const body = checked(PasswordBody, { password, currentPassword });
  const headers = { 'idempotency-key': checked(RequestId, requestId, 'requestId') };
  const staged = await connection.withProof({
    request: () => jsonPost('/v1/passwords', body, headers),
    read: readReply<StagedPassword>,
  });
  // A repeat stages another key, and nothing made from a password may reach the ledger,
  // so the fingerprint covers neither.
  const input = checked(ACTIONS['password.set'].input, staged);
  return (await connection.submit(intent('password.set', input, {}), requestId)).reply;
}

export async function setProfile(
  connection: Connection,
  profile: Profile | null,
  { requestId }: WriteOptions,
): Promise<PublicAccount> {
  const staged =
    profile &&
    (await connection.withProof({
      request: () => jsonPost('/v1/profiles', checked(Profile, profile, 'The profile')),
      read: readReply<{ hash: string }>,
    }));
  // The fingerprint stays on the ledger. Unsalted, it would confirm a guess at erased text.
  const salt = seedOf(connection.credential.key).toString('hex');
  const asked = intent('profile.set', { hash: staged?.hash ?? null }, { profile, salt });
  return (await connection.submit(asked, requestId)).reply;
}

export async function addKey(
  connection: Connection,
  { token, ...grant }: KeyGrant,
  { requestId }: WriteOptions,
): Promise<Key> {
  const { account, key } = unwrap(readToken(token));
  const own = connection.credential.account;
  if (account !== own) {
    throw new RefusalError('invalid_input', `This token is for ${account}, not ${own}.`);
  }
  const asked = checked(KeyBody, { ...grant, publicKey: key.publicKey });
  return (await connection.submit(keyIntent(asked, key.publicKey), requestId)).reply;
}

/**
 * Makes a new private key for an account, written as a token. It is good for nothing until
 * `register`, `login` or `addKey` puts its public half on the ledger, so save it before that.
 */
export function createToken(account: string): string {
  const name = checked(TypedAccountName, account, 'The name');
  return formatToken({ account: name, key: generateKey() });
}
