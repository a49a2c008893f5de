import { type Command, Option } from 'commander';
import { addConnectionSettings } from '../network/connection-flags';
import { lazily, setting } from '../shared/flags';

const VERIFY_HELP = `
It reads the receipts that "buy", "receipt" and "licences" print with --json,
and those that the web page saves. For a file, the exit status is 1 if nobody
has published it. For receipts, it is 0 only if all are genuine and stand.
With --roots it checks a certificate from "receipt --certificate", offline.`;

export function defineChecking(program: Command): void {
  program
    .command('verify')
    .description("say who published a file's bytes, or whether a receipt is genuine and stands")
    .addHelpText('after', VERIFY_HELP)
    .argument('<file|receipt>', "any file, a JSON file of receipts, - for stdin, or a receipt's id")
    .addOption(
      new Option('--as <kind>', 'what it is, in place of a guess').choices(['file', 'receipt']),
    )
    .addOption(
      new Option('--roots <file>', "the market's roots.pem, to check a certificate by").conflicts(
        'as',
      ),
    )
    .action(lazily(async () => (await import('./verify.js')).verify));

  const audit = program
    .command('audit')
    .description('replay a ledger, running or not, and name the first thing that is wrong')
    .configureHelp({ showGlobalOptions: false })
    .addOption(setting('--data <folder>', 'of an embedded market, or its backup (default: ./data)'))
    .addOption(setting('--network <folder>', 'of a network that `network up` runs'))
    .action(lazily(async () => (await import('./audit.js')).audit));
  addConnectionSettings(audit, 'any member')
    .addOption(new Option('--against <file>', "hold it to an earlier audit's --json report"))
    .option('--originals', 'also read every original, and check it against its hash')
    .addOption(setting('--store <place>', 'for --originals (default: in --data or --network)'))
    .addOption(setting('--backup-store <place>', 'a second store, which is checked too'))
    .addOption(setting('--store-key <file>', 'the key of an encrypted store'))
    .addHelpText('after', '\nWith --json it prints one report. Exit status: 0 sound, 1 not.');
}
