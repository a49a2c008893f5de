import { Command, CommanderError } from 'commander';
import { withoutCredentials } from '../terminal/safe-text';
import { defineAccounts } from './accounts';
import { defineAssets } from './assets';
import { defineBlind } from './blind';
import { defineChanges } from './changes';
import { defineChecking } from './checking';
import { defineFeeds } from './feeds';
import { defineMoving } from './moving';
import { defineOperation } from './operation';
import { defineSealed } from './sealed';
import { defineStore } from './store';
import { defineTrading } from './trading';

const EPILOGUE = `
Environment:
  HYPERPUBSUB_HOME   where profiles are kept (default: ~/.hyperpubsub)
  HYPERPUBSUB_TOKEN  a token to sign with, in place of a profile
  HYPERPUBSUB_GATEWAY, HYPERPUBSUB_PROFILE, HYPERPUBSUB_TIMEOUT, NO_COLOR
  HYPERPUBSUB_GATEWAY_CA, HYPERPUBSUB_CLIENT_CERT, HYPERPUBSUB_CLIENT_KEY

Exit status:
  0 done   1 refused   2 wrong usage   3 no gateway served and nothing done
  4 outcome unknown: the same command is safe to run again`;

/** Nothing under definitions/ may import zod, the library or server code, except lazily. */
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
    const { version } = require('../../../package.json') as { version: string };
    process.stdout.write(`${version}\n`);
    throw new CommanderError(0, 'commander.version', version);
  });

  defineAccounts(program.commandsGroup('Accounts:'));
  defineAssets(program.commandsGroup('Photos:'));
  defineFeeds(program.commandsGroup('Feeds:'));
  defineSealed(program.commandsGroup('Confidential feeds:'));
  defineBlind(program);
  defineChanges(program.commandsGroup('Corrections and kills:'));
  defineTrading(program.commandsGroup('Licences and coins:'));
  defineOperation(program.commandsGroup('Running a market:'));
  defineMoving(program);
  defineStore(program);
  defineChecking(program.commandsGroup('Checking:'));
  return program.commandsGroup('Help:').helpCommand(true);
}
