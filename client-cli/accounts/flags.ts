import { type Command, Option } from 'commander';
import { lazily, repeated } from '../shared/flags';

export function defineAccounts(program: Command): void {
  program
    .command('register')
    .description('create an account and keep its key here')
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
    .action(lazily(async () => (await import('./keys.js')).create));
  keys
    .command('revoke')
    .description('end a key for good, with all that was got through it')
    .argument('<id>')
    .option('-y, --yes', 'do not ask')
    .action(lazily(async () => (await import('./keys.js')).revoke));
}
