import { type Command, Option } from 'commander';
import { lazily, repeated } from '../shared/flags';

const REGISTER_HELP = `
The key is saved as a profile: see "use --help". A password is sent to the
gateway. With --no-password, or with neither a terminal nor --password-stdin,
the account is key-only: no gateway can sign for it, and there is no password to
log in with, so back up its profile.`;

const LOGIN_HELP = `
The key is saved as a profile: see "use --help". --token-stdin checks the token
first. If a saved key of that account still works, name a new profile with
--profile, so that neither key is lost. A token from "admin reset" is exchanged
for a key of your own, which ends the token.`;

const PROFILES_HELP = `
A profile is a private key with its account, market and gateways, kept in the
home folder as profiles/NAME.json with mode 0600. "register" and "login" name it
after the account and switch to it. With --profile they use that name, and
switch only if it is the first.

Another account's key is never replaced. If the name is taken, the new profile
becomes NAME-2, or with --profile the command is refused. If the same address
now serves a new market, the old profile becomes NAME-2 instead. A file from a
newer version of the command is refused.`;

export function defineAccounts(program: Command): void {
  program
    .command('register')
    .description('create an account and keep its key here')
    .addHelpText('after', REGISTER_HELP)
    .argument('<name>')
    .requiredOption('--role <role>', 'photographer or customer')
    .option('--password-stdin', 'read the password from standard input')
    .addOption(
      new Option('--no-password', 'make a key-only account, as without a terminal').conflicts(
        'passwordStdin',
      ),
    )
    .option('--label <text>', "a name for this computer's key; it stays on the ledger")
    .action(lazily(async () => (await import('./login.js')).register));

  program
    .command('login')
    .description('get a key for this computer with a password, or save a token')
    .addHelpText('after', LOGIN_HELP)
    .argument('<name>')
    .option('--password-stdin', 'read the password from standard input')
    .option('--label <text>', "a name for this computer's key; it stays on the ledger")
    .addOption(
      new Option('--token-stdin', 'save a token that you were given, as after a reset').conflicts([
        'passwordStdin',
        'label',
      ]),
    )
    .action(lazily(async () => (await import('./login.js')).login));

  program
    .command('logout')
    .description("end this computer's login; named tokens stay")
    .option('--everywhere', 'end every login of the account')
    .action(lazily(async () => (await import('./keys.js')).logOut));

  program
    .command('password')
    .description('change the password and end the other logins, or set a first one')
    .option('--password-stdin', 'read the present password, if any, and the new one, a line each')
    .action(lazily(async () => (await import('./password.js')).password));

  program
    .command('whoami')
    .description('show the account, key and gateway in use')
    .action(lazily(async () => (await import('./account.js')).whoami));

  program
    .command('use')
    .description('switch to a saved profile, or list them')
    .addHelpText('after', PROFILES_HELP)
    .argument('[profile]')
    .action(lazily(async () => (await import('./account.js')).use));

  program
    .command('profile')
    .description("show an account's public profile, or change your own")
    .argument('[name]')
    .option('--display-name <text>', 'an empty text removes a field')
    .option('--about <text>')
    .option('--location <text>')
    .option('--website <url>')
    .option('--contact <text>')
    .option('--erase', 'remove every field that is not given here')
    .action(lazily(async () => (await import('./account.js')).profile));

  const keys = program.command('keys').description("list, create and revoke the account's keys");
  keys
    .command('list', { isDefault: true })
    .description('list the keys')
    .action(lazily(async () => (await import('./keys.js')).list));
  keys
    .command('create')
    .description('add a key and print its token, once')
    .argument('<label>', 'who or what will use it')
    .requiredOption(
      '--scope <scopes>',
      'read, download, subscribe, buy, publish, payout, keys, admin, monitor or all; repeated or comma-separated',
      repeated,
    )
    .option('--expires <time>', 'with its zone, such as 2027-01-31T18:00+01:00')
    .option('--monthly-limit <coins>', 'the most that it and the keys that it grants may spend')
    .action(lazily(async () => (await import('./keys.js')).create));
  keys
    .command('spending')
    .description('show what each key has spent in a month, and what its limit leaves')
    .option('--month <month>', 'such as 2027-01, in UTC (default: this one)')
    .action(lazily(async () => (await import('./keys.js')).spending));
  keys
    .command('revoke')
    .description('end a key for good, with the keys and password that it granted')
    .argument('<id>')
    .option('-y, --yes', 'do not ask; it asks only on a terminal, if more than this key ends')
    .action(lazily(async () => (await import('./keys.js')).revoke));
}
