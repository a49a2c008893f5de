import { checkName } from '../../chaincode/clients/rules';
import { accounts } from '../../chaincode/clients/tables';
import type { RegistrationBody } from '../../protocol/http/inputs';
import type { Session } from '../../protocol/http/replies';
import { type Intent, intent } from '../../protocol/intents';
import { type Refused, refuse, RefusalError, unwrap } from '../../protocol/refusals';
import { generateKey } from '../../protocol/signing';
import { signAndCommit } from '../commit/sign-and-commit';
import type { Services } from '../services';
import { deleteLoginKey, saveLoginKey } from './login-keys';
import { openSession, tryPassword } from './sessions';

/** Refuses before the ledger is asked, so that a stranger's failures leave nothing in its blocks. */
export async function vetRegistration(
  { reader, registration }: Services,
  name: string,
): Promise<Refused | undefined> {
  if (registration === 'closed') {
    return refuse('registration_closed', 'This gateway takes no new accounts. Ask its operator.');
  }
  return checkName(name, await reader.get(accounts.at(name)));
}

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

  let refused = await vetRegistration(services, name);
  if (!refused) {
    // Stored first: an account whose login key was lost in a crash could never be entered.
    await saveLoginKey(services.store, name, loginKey, password);
    const signer = { account: name, key: loginKey };
    const outcome = await signAndCommit(services, signer, registration, requestId);
    if (outcome.ok) {
      const session = await openSession(services, outcome.value, loginKey, body);
      services.passwordGuesses.welcome(name, address);
      return session;
    }
    await deleteLoginKey(services.store, name, loginKey.id);
    refused = outcome;
  }
  // A repeat of the registration that took the name gets a session, if it knows the password.
  const isRepeat = await tookTheName(services, name, registration, requestId);
  const session = isRepeat ? await tryPassword(services, body, address) : undefined;
  return session ?? unwrap<Session>(refused);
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
