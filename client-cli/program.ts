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
import { defineSealed } from './sealed/flags';
import { defineServe } from './serve/flags';
import { defineStore } from './store/flags';
import { withoutCredentials } from './terminal/safe-text';
import { defineTrading } from './trading/flags';

const EPILOGUE = `
Environment:
  HYPERPUBSUB_HOME   where profiles are kept (default: ~/.hyperpubsub)
  HYPERPUBSUB_TOKEN  a token to sign with, in place of a profile
  HYPERPUBSUB_GATEWAY, HYPERPUBSUB_PROFILE, HYPERPUBSUB_TIMEOUT, NO_COLOR
  HYPERPUBSUB_GATEWAY_CA, HYPERPUBSUB_CLIENT_CERT, HYPERPUBSUB_CLIENT_KEY

Exit status:
  0 done   1 refused   2 wrong usage   3 no gateway served and nothing done
  4 outcome unknown: the same command is safe to run again`;

/** To keep `--help` quick, a flags file loads zod, the library and server code only lazily. */
export function createProgram(): Command {
  const program = new Command('hyperpubsub')
    .description('Publish, find and license photos on a HyperPubSub market.')
    .option('--gateway <urls>', 'gateways, comma-separated and tried in order')
    .option('--profile <name>', 'act as this saved profile')
    .option('--token-file <path>', 'sign with the token in this file, such as admin.token')
    .option('--timeout <seconds>', 'leave a gateway that is silent for this long (default: 30)')
    .option('--gateway-ca <file>', "trust this CA for the gateways' certificates")
    .option('--client-cert <file>', 'present this certificate to gateways that ask for one')
    .option('--client-key <file>', 'its private key')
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
  defineTrading(program.commandsGroup('Licences and coins:'));
  defineAdmin(program.commandsGroup('Running a market:'));
  defineServe(program);
  defineNetwork(program);
  defineDemo(program);
  defineBackup(program);
  defineStore(program);
  defineChecking(program.commandsGroup('Checking:'));
  return program.commandsGroup('Help:').helpCommand(true);
}
