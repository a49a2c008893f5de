import type { Command } from 'commander';
import { addConnectionSettings, DEFAULT_NETWORK_DIR } from '../network/connection-flags';
import { lazily, setting } from '../shared/flags';

const commands = (): Promise<typeof import('./backup.js')> => import('./backup.js');

function addStorageSettings(command: Command, data: string): Command {
  return command
    .configureHelp({ showGlobalOptions: false })
    .addOption(setting('--data <folder>', data, './data'))
    .addOption(setting('--store <place>', "that market's store (default: in --data)"))
    .addOption(setting('--backup-store <place>', 'its second store, if it has one'))
    .addOption(setting('--store-key <file>', 'opens an encrypted store, and encrypts the copy'))
    .addOption(
      setting(
        '--lost-originals <choice>',
        'whether to go on if originals are missing',
        'refuse',
      ).choices(['refuse', 'accept']),
    );
}

/** Adds to `network` too, which must be defined first. */
export function defineBackup(program: Command): void {
  addStorageSettings(program.command('backup'), 'the folder of the market')
    .description('back up an embedded market, running or not; again, it copies only what is new')
    .argument('<folder>', 'a new folder, or an earlier backup of this market')
    .addOption(
      setting('--read-back <state>', 'check and mend every original in the backup', 'on').choices([
        'on',
        'off',
      ]),
    )
    .action(lazily(async () => (await commands()).backup));

  addStorageSettings(program.command('restore'), 'a new folder for the market')
    .description('make an embedded market from a backup')
    .argument('<folder>', 'the backup')
    .option('--reuse-store', 'write to stores that hold files, which no market uses any more')
    .action(lazily(async () => (await commands()).restore));

  const migrate = addStorageSettings(program.command('migrate'), 'the folder of the stopped market')
    .description('move an embedded market to Fabric; safe to run again')
    .optionsGroup('To:')
    .addOption(setting('--network <folder>', 'a network from `network up --no-init`'))
    .addOption(
      setting(
        '--to-store <place>',
        'for the files (default: they stay in a named --store, or are copied into --network)',
      ),
    )
    .option('--reuse-store', 'write to one that holds other files, which no market uses any more')
    .addOption(
      setting('--submitters <ids>', "the organisations that run gateways (default: the admin's)"),
    )
    .action(lazily(async () => (await commands()).migrate));
  addConnectionSettings(migrate, 'an admin');

  const restored = program.commands
    .find((command) => command.name() === 'network')
    ?.command('restored')
    .helpGroup('A network on this computer:')
    .description('after putting back a backup of a network, skip the cursors that were lost')
    .addOption(
      setting(
        '--dir <folder>',
        `a network that \`network up\` runs (default: ${DEFAULT_NETWORK_DIR})`,
      ),
    )
    .action(lazily(async () => (await commands()).restored));
  if (restored) addConnectionSettings(restored, 'an admin');
}
