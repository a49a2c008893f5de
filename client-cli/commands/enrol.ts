import { Label, OpenRole } from '../../protocol/account';
import { LoginBody } from '../../protocol/http/inputs';
import { argument, optional } from '../arguments';
import type { GlobalOptions } from '../definitions/shared';
import { UsageError } from '../exit';
import { homePath } from '../home/files';
import { PendingRequest } from '../home/pending';
import {
  checkProfileIsFree,
  currentProfileName,
  makeCurrent,
  readProfile,
  requireProfile,
  type SavedProfile,
  saveProfile,
} from '../home/profiles';
import { type Account, Client, createToken, type WriteOptions } from '../../client';
import { chooseGateways, namedProfile, transport } from '../session';
import { note, printResult } from '../terminal/output';
import { askSecret, hasTerminal, readStdin } from '../terminal/prompt';
import { identify, readGivenToken, vetGivenToken } from './given-token';
import { choosePassword } from './password';
import { DEFAULT_LABEL, exchangeResetToken, isExchanging } from './reset-token';

interface LoginOptions extends GlobalOptions {
  passwordStdin?: boolean;
  label?: string;
}

interface RegisterOptions extends LoginOptions {
  role: string;
  /** False for `--no-password`. */
  password: boolean;
}

type Place = Omit<SavedProfile, 'token'>;

export async function register(options: RegisterOptions, name: string): Promise<void> {
  const role = argument(OpenRole, options.role, '--role');
  const label = optional(Label, options.label, '--label') ?? DEFAULT_LABEL;
  const place = await findPlace(options, name);
  const password = await newPassword(options);

  const command = ['register', role, label, password !== undefined];
  const profile = await enrol(options, place, command, 'Registered', (client, request) =>
    client.register({ role, password, label }, request),
  );
  if (password !== undefined) return;
  const file = homePath('profiles', `${profile}.json`);
  const text = `This account is key-only: it has no password. Back up its key, in ${file}`;
  note({ text, style: 'caution' });
}

export async function login(
  options: LoginOptions & { tokenStdin?: boolean },
  name: string,
): Promise<void> {
  if (options.tokenStdin) return saveToken(options, name);
  const label = optional(Label, options.label, '--label') ?? DEFAULT_LABEL;
  if (!options.passwordStdin && !hasTerminal()) {
    throw new UsageError('There is no terminal to ask for the password. Use --password-stdin.');
  }
  const place = await findPlace(options, name);
  const password = await (options.passwordStdin ? readStdin() : askSecret('Password: '));

  await enrol(options, place, ['login', label], 'Logged in as', (client, request) =>
    client.login({ password, label }, request),
  );
}

async function saveToken(options: GlobalOptions, name: string): Promise<void> {
  const place = await findPlace(options, name);
  const profile = { ...place, token: await readGivenToken(place) };
  const wanted = namedProfile(options) ?? place.account;
  const isReset =
    (await isExchanging(profile)) || (await vetGivenToken(options, profile)).key.origin === 'reset';
  const saved = await (isReset
    ? exchangeResetToken(options, wanted, profile)
    : saveProfile(wanted, profile));
  const { account } = await identify(options, await requireProfile(saved.name));
  await switchTo(options, place, 'Logged in as', { account, ...saved });
  if (isReset && !options.json)
    note('To log in elsewhere too, set a password: hyperpubsub password');
}

/** Settles which market is meant, and that there is room for its key, before asking anything. */
async function findPlace(options: GlobalOptions, name: string): Promise<Place> {
  const account = argument(LoginBody.shape.name, name, 'NAME');
  const named = namedProfile(options);
  const current = await currentProfileName();
  const known =
    (await readProfile(named ?? account)) ?? (current ? await readProfile(current) : undefined);
  const gateways = chooseGateways(options, known);

  const visitor = new Client({
    gateways,
    token: createToken(account),
    ...transport(options),
  });
  const place = { account, network: (await visitor.health()).network, gateways };
  if (named !== undefined) await checkProfileIsFree(named, place);
  return place;
}

async function newPassword(options: RegisterOptions): Promise<string | undefined> {
  if (!options.passwordStdin && !(options.password && hasTerminal())) return undefined;
  return choosePassword(options, 'Nothing was registered.');
}

/** The new key is on disk at every moment: first with the pending request, then in its profile. */
async function enrol(
  options: GlobalOptions,
  place: Place,
  command: unknown[],
  done: string,
  send: (client: Client, request: WriteOptions) => Promise<Account>,
): Promise<string> {
  const named = namedProfile(options);
  const pending = new PendingRequest<string>([[place.network, place.account], command]);
  const enrolled = await pending.send(createToken(place.account), async (request, token) => {
    const profile = { ...place, token };
    const account = await send(new Client({ ...profile, ...transport(options) }), request);
    return { account, ...(await saveProfile(named ?? place.account, profile)) };
  });
  await switchTo(options, place, done, enrolled);
  return enrolled.name;
}

async function switchTo(
  options: GlobalOptions,
  place: Place,
  done: string,
  { account, name, setAside }: { account: Account; name: string; setAside?: string },
): Promise<void> {
  const named = namedProfile(options);
  const previous = await currentProfileName();
  if (named === undefined || previous === undefined) await makeCurrent(name);
  const text = `${done} ${account.name}, ${account.role}, at ${place.gateways.join(', ')}.`;
  printResult(options, { account, profile: name }, { text, style: 'good' });

  if (setAside) note(`The key for the earlier market at this address is now profile ${setAside}.`);
  if (named === undefined && previous !== undefined && previous !== name) {
    note(`Now using profile ${name}. For the one before, add --profile ${previous}.`);
  }
  if (process.env.HYPERPUBSUB_TOKEN) {
    note(`HYPERPUBSUB_TOKEN is set, and is used unless you add --profile ${name}.`);
  }
}
