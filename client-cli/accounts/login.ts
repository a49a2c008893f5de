import {
  type Account,
  Client,
  createToken,
  type Me,
  RefusalError,
  type WriteOptions,
} from '../../client';
import { Label, OpenRole } from '../../protocol/account';
import { readToken } from '../../protocol/credentials';
import { LoginBody } from '../../protocol/http/inputs';
import { type RefusalCode, REFUSAL_STATUS, unwrap } from '../../protocol/refusals';
import { argument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { homePath } from '../shared/home';
import { PendingRequest } from '../shared/pending';
import {
  checkProfileIsFree,
  currentProfileName,
  makeCurrent,
  profileNames,
  readProfile,
  requireProfile,
  type SavedProfile,
  saveProfile,
} from '../shared/profiles';
import { chooseGateways, namedProfile, transport } from '../shared/session';
import { note, printResult } from '../terminal/output';
import { askSecret, hasTerminal, readStdin } from '../terminal/prompt';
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

type MarketAccount = Omit<SavedProfile, 'token'>;

export async function register(options: RegisterOptions, name: string): Promise<void> {
  const role = argument(OpenRole, options.role, '--role');
  const label = optional(Label, options.label, '--label') ?? DEFAULT_LABEL;
  const target = await findTarget(options, name);
  const password = await newPassword(options);

  const command = ['register', role, label, password !== undefined];
  const profile = await addOwnKey(options, target, command, 'Registered', (client, request) =>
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
  const target = await findTarget(options, name);
  const password = await (options.passwordStdin ? readStdin() : askSecret('Password: '));

  await addOwnKey(options, target, ['login', label], 'Logged in as', (client, request) =>
    client.login({ password, label }, request),
  );
}

async function saveToken(options: GlobalOptions, name: string): Promise<void> {
  const target = await findTarget(options, name);
  const profile = { ...target, token: await readGivenToken(target) };
  const wanted = namedProfile(options) ?? target.account;
  const isReset =
    (await isExchanging(profile)) ||
    (await checkGivenToken(options, profile)).key.origin === 'reset';
  const saved = await (isReset
    ? exchangeResetToken(options, wanted, profile)
    : saveProfile(wanted, profile));
  const { account } = await identify(options, await requireProfile(saved.name));
  await switchTo(options, target, 'Logged in as', { account, ...saved });
  if (isReset && !options.json)
    note('To log in elsewhere too, set a password: hyperpubsub password');
}

/** Finds the market, and checks that the profile's name is free, before asking for a password. */
async function findTarget(options: GlobalOptions, name: string): Promise<MarketAccount> {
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
  const target = { account, network: (await visitor.health()).network, gateways };
  if (named !== undefined) await checkProfileIsFree(named, target);
  return target;
}

async function newPassword(options: RegisterOptions): Promise<string | undefined> {
  if (!options.passwordStdin && !(options.password && hasTerminal())) return undefined;
  return choosePassword(options, 'Nothing was registered.');
}

/** The new key is on disk at every moment: first with the pending request, then in its profile. */
async function addOwnKey(
  options: GlobalOptions,
  target: MarketAccount,
  command: unknown[],
  done: string,
  send: (client: Client, request: WriteOptions) => Promise<Account>,
): Promise<string> {
  const named = namedProfile(options);
  const pending = new PendingRequest<string>([[target.network, target.account], command]);
  const added = await pending.send(createToken(target.account), async (request, token) => {
    const profile = { ...target, token };
    const account = await send(new Client({ ...profile, ...transport(options) }), request);
    return { account, ...(await saveProfile(named ?? target.account, profile)) };
  });
  await switchTo(options, target, done, added);
  return added.name;
}

async function switchTo(
  options: GlobalOptions,
  target: MarketAccount,
  done: string,
  { account, name, setAside }: { account: Account; name: string; setAside?: string },
): Promise<void> {
  const named = namedProfile(options);
  const previous = await currentProfileName();
  if (named === undefined || previous === undefined) await makeCurrent(name);
  const text = `${done} ${account.name}, ${account.role}, at ${target.gateways.join(', ')}.`;
  printResult(options, { account, profile: name }, { text, style: 'good' });

  if (setAside) note(`The key for the earlier market at this address is now profile ${setAside}.`);
  if (named === undefined && previous !== undefined && previous !== name) {
    note(`Now using profile ${name}. For the one before, add --profile ${previous}.`);
  }
  if (process.env.HYPERPUBSUB_TOKEN) {
    note(`HYPERPUBSUB_TOKEN is set, and is used unless you add --profile ${name}.`);
  }
}

async function readGivenToken(target: MarketAccount): Promise<string> {
  const token = (await (hasTerminal() ? askSecret('Token: ') : readStdin())).trim();
  const owner = unwrap(readToken(token)).account;
  if (owner !== target.account) {
    throw new UsageError(`This token is for ${owner}, not ${target.account}.`);
  }
  return token;
}

/** Checks that a token which someone handed over works, and is safe to save. */
async function checkGivenToken(options: GlobalOptions, given: SavedProfile): Promise<Me> {
  const me = await identify(options, given);
  await refuseToReplaceWorkingKey(options, given);
  return me;
}

function identify(options: GlobalOptions, profile: SavedProfile): Promise<Me> {
  return new Client({ ...profile, ...transport(options) }).me();
}

/** The token may have few scopes, while the saved key may be the only one that has them all. */
async function refuseToReplaceWorkingKey(
  options: GlobalOptions,
  given: SavedProfile,
): Promise<void> {
  const named = namedProfile(options);
  for (const name of named === undefined ? await profileNames() : [named]) {
    const held = await readProfile(name);
    if (held?.account !== given.account || held.network !== given.network) continue;
    if (held.token === given.token) continue;
    try {
      await identify(options, { ...given, token: held.token });
    } catch (error) {
      if (error instanceof RefusalError && keyIsDead(error.code)) continue;
      throw error;
    }
    throw new UsageError(
      `The profile ${name} holds a key of ${given.account} that still works. To keep both, choose a new name with --profile.`,
    );
  }
}

function keyIsDead(code: RefusalCode): boolean {
  return REFUSAL_STATUS[code] === 401;
}
