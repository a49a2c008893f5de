import type { Account } from '../../protocol/account';
import type { RegistrationBody } from '../../protocol/http/inputs';
import type { Session } from '../../protocol/http/replies';
import { type Intent, intent } from '../../protocol/intents';
import { REFUSAL_STATUS, RefusalError } from '../../protocol/refusals';
import { generateKey } from '../../protocol/signing';
import { perform } from '../requests/perform';
import type { Services } from '../services';
import { vetRegistration } from './flows';
import { deleteLoginKey, saveLoginKey } from './login-keys';
import { openSession, tryPassword } from './sessions';

export async function register(
  services: Services,
  body: RegistrationBody,
  requestId: string,
  address: string | undefined,
): Promise<Session> {
  const { name, role, password, expiresAt } = body;
  // The session's rule would refuse this too, but only after the account had been made.
  if (expiresAt !== undefined && Date.parse(expiresAt) <= Date.now()) {
    throw new RefusalError('invalid_input', 'expiresAt must be in the future.');
  }
  const loginKey = generateKey();
  const input = { role, publicKey: loginKey.publicKey, label: 'password', login: true };
  const registration = intent('account.register', input, { role });
  const caller = { credential: { account: name, key: loginKey } };

  let account: Account;
  let isStored = false;
  try {
    // Before the flow does, so that a refused stranger costs no password hash and stores nothing.
    await vetRegistration(services, name);
    // Stored first: an account whose login key was lost in a crash could never be entered.
    await saveLoginKey(services.store, name, loginKey, password);
    isStored = true;
    ({ body: account } = await perform({ services, caller, requestId }, registration));
  } catch (error) {
    if (!(error instanceof RefusalError) || REFUSAL_STATUS[error.code] >= 500) throw error;
    if (isStored) await deleteLoginKey(services.store, name, loginKey.id);
    // A repeat of the registration that took the name gets a session, if it knows the password.
    const isRepeat = await tookTheName(services, name, registration, requestId);
    const session = isRepeat ? await tryPassword(services, body, address) : undefined;
    if (session) return session;
    throw error;
  }
  const session = await openSession(services, account, loginKey, body);
  services.passwordGuesses.markFamiliar(name, address);
  return session;
}

async function tookTheName(
  { reader }: Services,
  account: string,
  registration: Intent<'account.register'>,
  requestId: string,
): Promise<boolean> {
  const first = await reader.outcome('clients', { account, id: requestId });
  return first?.outcome.ok === true && first.fingerprint === registration.fingerprint;
}
