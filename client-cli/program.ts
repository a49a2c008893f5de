import { Command, CommanderError } from 'commander';
import { defineAccounts } from './accounts/flags';
import { defineAdmin } from './admin/flags';
import { defineBackup } from './backup/flags';
import { defineBlind } from './blind/flags';
import { defineBrowsing } from './browsing/flags';
import { defineChanges } from './changes/flags';
import { defineChecking } from './checking/flags';
import { defineDemo } from './demo/flags';
import { defineFeeds } from './feeds/flags';
import { defineFiling } from './filing/flags';
import { defineNetwork } from './network/flags';
import { defineReviews } from './rights/flags';
import { defineSealed } from './sealed/flags';
import { defineServe } from './serve/flags';
import { defineStore } from './store/flags';
import { defineSync } from './sync/flags';
import { withoutCredentials } from './terminal/safe-text';
import { defineTrading } from './trading/flags';

const EPILOGUE = `
Add --help to any command for its flags and details.

Output:
  Results go to stdout; questions, advice and errors go to stderr. With --json,
  a failure is {code, detail, …} on stderr, except for an unknown or missing
  flag. Control characters in other people's text are removed or replaced;
  --json escapes them instead, so that programs get the exact text.

Times:
  They are shown in UTC. Give one with its zone, as in 2027-01-31T18:00+01:00.
  --from and --to also take a day, which starts at midnight UTC.

Environment (a flag wins over a variable):
  HYPERPUBSUB_HOME   where profiles are kept (default: ~/.hyperpubsub)
  HYPERPUBSUB_TOKEN  a token to sign with, in place of a profile; it is not sent
  NO_COLOR           turns colour off
  HYPERPUBSUB_GATEWAY, HYPERPUBSUB_PROFILE, HYPERPUBSUB_TIMEOUT,
  HYPERPUBSUB_GATEWAY_CA, HYPERPUBSUB_CLIENT_CERT and HYPERPUBSUB_CLIENT_KEY
  stand for the flags of those names. A profile saves none of the last three.

Exit status:
  0    done
  1    refused by the market or at the prompt, or a file could not be used
  2    wrong usage; nothing was changed
  3    no gateway could be reached or could serve, and this run did nothing
  4    outcome unknown; run the same command again
  130  interrupted

Repeating a command:
  A request's id, and any new private key, is saved in pending/ in the home
  folder until it is answered. So after status 4, a crash or Ctrl-C, the same
  command with the same home takes effect at most once, through any gateway.`;

/** To keep `--help` quick, a flags file loads zod, the library and server code only lazily. */
export function createProgram(): Command {
  const program = new Command('hyperpubsub')
    .description('Publish, find and license photos on a HyperPubSub market.')
    .option(
      '--gateway <urls>',
      "comma-separated and tried in order (default: the profile's, or http://127.0.0.1:8080)",
    )
    .option('--profile <name>', 'act as this saved profile')
    .option('--token-file <path>', 'sign with the token in this file, such as admin.token')
    .option('--timeout <seconds>', 'leave a gateway that is silent for this long (default: 30)')
    .option('--gateway-ca <file>', 'trust only the CAs in this PEM file for https: gateways')
    .option('--client-cert <file>', 'present this certificate to gateways that ask for one')
    .option('--client-key <file>', 'its private key, with no passphrase')
    .option('--json', 'print JSON, a line for each item')
    .option('-V', 'print the version (also: hyperpubsub --version)')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: (text, write) => write(withoutCredentials(text)) })
    .showHelpAfterError('Add --help to see what is allowed.')
    .addHelpText('after', EPILOGUE)
    .exitOverride();

  program.on('option:V', () => {
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- it lies outside dist/
    const { version } = require('../../package.json') as { version: string };
    process.stdout.write(`${version}\n`);
    throw new CommanderError(0, 'commander.version', version);
  });

  defineAccounts(program.commandsGroup('Accounts:'));
  defineFiling(program.commandsGroup('Photos:'));
  defineBrowsing(program);
  defineFeeds(program.commandsGroup('Feeds:'));
  defineSealed(program.commandsGroup('Confidential feeds:'));
  defineBlind(program);
  defineChanges(program.commandsGroup('Corrections and kills:'));
  defineReviews(program);
  defineTrading(program.commandsGroup('Licences and coins:'));
  defineSync(program);
  defineAdmin(program.commandsGroup('Running a market:'));
  defineServe(program);
  defineNetwork(program);
  defineDemo(program);
  defineBackup(program);
  defineStore(program);
  defineChecking(program.commandsGroup('Checking:'));
  return program.commandsGroup('Help:').helpCommand(true);
}
