import type { PublicAccount } from '../../client';
import { Profile } from '../../protocol/account';
import { TypedAccountName } from '../../protocol/scalars';
import { argument, optional } from '../shared/arguments';
import { UsageError } from '../shared/exit';
import type { GlobalOptions } from '../shared/flags';
import { currentProfileName, makeCurrent, profileNames, requireProfile } from '../shared/profiles';
import { openSession, sendSetting } from '../shared/session';
import { type Field, fields, printTable } from '../terminal/layout';
import { note, printResult } from '../terminal/output';
import { time } from '../terminal/units';

const RESET_ADVICE = 'An admin has seen this token. It ends when you run: hyperpubsub password';

function accountField({ name, role, status, verified }: PublicAccount): Field {
  return status === 'active'
    ? ['Account', `${name}, ${role}${verified ? ', verified' : ''}`, 'strong']
    : ['Account', `${name}, ${role}, ${status}`, 'alarm'];
}

export async function whoami(options: GlobalOptions): Promise<void> {
  const { client, gateways, profile } = await openSession(options);
  const { account, key } = await client.me();
  const lines = fields([
    accountField(account),
    ['Name', account.profile?.displayName],
    ['Key', `${key.id} (${key.label})`],
    ['Scopes', key.scopes.join(', ')],
    ['Expires', key.expiresAt && time(key.expiresAt)],
    ['Reset', key.origin === 'reset' ? RESET_ADVICE : null, 'caution'],
    ['Gateway', gateways.join(', ')],
    ['Profile', profile ?? 'none: a token is in use'],
  ]);
  printResult(options, { account, key, gateways, profile: profile ?? null }, ...lines);
}

interface ProfileRow {
  profile: string;
  current: boolean;
  account: string;
  gateways: string[];
}

async function* savedProfiles(): AsyncGenerator<ProfileRow> {
  const current = await currentProfileName();
  for (const profile of await profileNames()) {
    const { account, gateways } = await requireProfile(profile);
    yield { profile, current: profile === current, account, gateways };
  }
}

export async function use(options: GlobalOptions, profile?: string): Promise<void> {
  if (profile !== undefined) {
    const { account, gateways } = await requireProfile(profile);
    await makeCurrent(profile);
    const row: ProfileRow = { profile, current: true, account, gateways };
    printResult(options, row, `Now acting as ${account} at ${gateways.join(', ')}.`);
    return;
  }
  const count = await printTable(options, savedProfiles(), [
    { head: 'Profile', cell: (row) => (row.current ? `${row.profile} (in use)` : row.profile) },
    { head: 'Account', cell: (row) => row.account },
    { head: 'Gateway', cell: (row) => row.gateways.join(', ') },
  ]);
  if (count === 0) note('No profiles yet. Register or log in.');
}

type ProfileOptions = GlobalOptions & Profile & { erase?: boolean };

function withoutBlanks(profile: Profile): Profile {
  return Object.fromEntries(Object.entries(profile).filter(([, text]) => text !== ''));
}

export async function profile(options: ProfileOptions, name?: string): Promise<void> {
  const changes: Profile = {};
  for (const field of Profile.keyof().options) {
    if (options[field] !== undefined) changes[field] = options[field].trim();
  }
  argument(Profile, withoutBlanks(changes), 'The profile');
  const changing = options.erase === true || Object.keys(changes).length > 0;
  const other = optional(TypedAccountName, name, 'NAME');

  const session = await openSession(options);
  const { client } = session;
  if (changing && other !== undefined && other !== client.name) {
    throw new UsageError(`You are ${client.name}, and can change only your own profile.`);
  }
  const account = changing
    ? await sendSetting(session, ['profile', changes, options.erase], async (request) => {
        const before = options.erase ? null : (await client.account(client.name)).profile;
        const after = withoutBlanks({ ...before, ...changes });
        return client.setProfile(Object.keys(after).length > 0 ? after : null, request);
      })
    : await client.account(other ?? client.name);

  const lines = fields([
    accountField(account),
    ['Name', account.profile?.displayName],
    ['About', account.profile?.about],
    ['Location', account.profile?.location],
    ['Website', account.profile?.website],
    ['Contact', account.profile?.contact],
    ['Joined', time(account.createdAt)],
  ]);
  printResult(options, account, ...lines);
}
