import type { Command } from 'commander';
import { lazily, setting } from '../shared/flags';

const CHECK_HELP = `
The exit status is 1 if a fault remains, or if a store could not be checked.`;

const ENCRYPT_HELP = `
It carries on where it stopped. A damaged copy is named and left as it is, and
the exit status is then 1.`;

/** Adds to `admin`, which must be defined first. */
export function defineStore(program: Command): void {
  program.commands
    .find((command) => command.name() === 'admin')
    ?.command('store')
    .description('look after the object store')
    .command('check')
    .description('verify every stored copy, and repair bad ones from the other store')
    .addHelpText('after', CHECK_HELP)
    .action(lazily(async () => (await import('./check.js')).check));

  const store = program.command('store').description('encrypt the object store');
  store
    .command('key')
    .description('make a key file for --store-key')
    .configureHelp({ showGlobalOptions: false })
    .argument('<file>', 'a new file')
    .action(lazily(async () => (await import('./encryption.js')).key));
  store
    .command('encrypt')
    .description('encrypt what was stored before there was a key; safe to run again')
    .addHelpText('after', ENCRYPT_HELP)
    .configureHelp({ showGlobalOptions: false })
    .addOption(
      setting('--store-key <file>', 'the key that the gateways have').makeOptionMandatory(),
    )
    .addOption(setting('--data <folder>', 'the folder of an embedded market', './data'))
    .addOption(setting('--network <folder>', 'a network that `network up` runs'))
    .addOption(setting('--store <place>', 'a folder or S3 URL (default: in --network or --data)'))
    .addOption(setting('--backup-store <place>', 'the second store, if there is one'))
    .action(lazily(async () => (await import('./encryption.js')).encrypt));
}
