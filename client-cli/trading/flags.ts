import { type Command, Option } from 'commander';
import { lazily } from '../shared/flags';

const BUY_HELP = `
It shows the price, terms and embargo, asks, and signs exactly what it showed.
If any of that has changed, nothing is charged. A licence that you already hold
gives its receipt and costs nothing.

--output is checked before any coins are spent. If the download then fails, the
exit status is 1 and the licence stands.

Example, for a script:
  hyperpubsub buy ID --licence editorial --yes --max-price 50 -o front-page.jpg`;

const DOWNLOAD_HELP = `
The file appears only once its SHA-256 has matched the ledger and it has the
present text and embargo, whichever version is saved. One that cannot be changed
gets NAME.xmp beside it. A download that is cut off goes on when it is run again
within a day. The file's name is made safe: .profile becomes _profile.`;

const ORIGINAL = ['--original', 'the bytes as published, without the present text'] as const;

export function defineTrading(program: Command): void {
  program
    .command('buy')
    .description('buy a licence, after seeing its price and terms')
    .addHelpText('after', BUY_HELP)
    .argument('<id>')
    .option('--licence <licence>', 'editorial, commercial or exclusive (or --license)')
    .addOption(new Option('--license <licence>').hideHelp().conflicts('licence'))
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .option('--max-price <coins>', 'refuse if it costs more')
    .option('--reference <text>', 'your own order or story number, for the receipt')
    .option('-o, --output <path>', 'also download it, to this file or folder')
    .option('--force', 'replace the file if it exists')
    .option(...ORIGINAL)
    .action(lazily(async () => (await import('./buy.js')).buy));

  program
    .command('download')
    .description('save a licensed file with its present caption, checked against the ledger')
    .addHelpText('after', DOWNLOAD_HELP)
    .argument('<id>')
    .option('-o, --output <path>', 'a file or folder (default: this folder)')
    .option('--force', 'replace the file if it exists')
    .option(...ORIGINAL)
    .option('--version <number>', 'an earlier version')
    .option('--preview', 'save the watermarked preview, which needs no licence')
    .action(lazily(async () => (await import('./download.js')).download));

  program
    .command('wallet')
    .description('show your coins, refunds that you owe or are owed, and how to buy coins')
    .action(lazily(async () => (await import('./wallet.js')).wallet));

  program
    .command('licences')
    .alias('licenses')
    .description('list the licences that you bought, with any embargo or refund')
    .option('--from <time>', 'issued on or after this day or time')
    .option('--to <time>', 'issued before this day or time')
    .action(lazily(async () => (await import('./wallet.js')).licences));

  program
    .command('receipt')
    .description('show a licence in full, with its terms')
    .argument('<id>', 'of the receipt, as `licences` lists it')
    .option('--certificate <file>', 'on Fabric: also save it, signed by the peers, to a new file')
    .action(lazily(async () => (await import('./wallet.js')).receipt));

  program
    .command('statement')
    .description('list every change of your balance, oldest first')
    .option('--csv', "print the gateway's CSV, byte for byte, once all of it has arrived")
    .option('--from <time>', 'on or after this day or time')
    .option('--to <time>', 'before this day or time')
    .option('--account <name>', "for admins: another account's")
    .action(lazily(async () => (await import('./statement.js')).statement));

  program
    .command('bank')
    .description("show or set the bank account that you are paid to; the admin's receives payments")
    .option('--holder <name>', 'as the bank has it')
    .option('--iban <iban>')
    .option('--bic <bic>', 'few banks need it')
    .option('--password-stdin', 'read the password, which a change needs, from standard input')
    .addOption(new Option('--erase', 'erase the details').conflicts(['holder', 'iban', 'bic']))
    .addOption(
      new Option('--account <name>', "for admins: show another account's").conflicts([
        'holder',
        'iban',
        'bic',
        'erase',
      ]),
    )
    .action(lazily(async () => (await import('./bank-details.js')).bank));

  program
    .command('payout')
    .description('ask for coins to be paid out as money')
    .argument('<amount>', 'in whole coins, which are on hold until an admin answers')
    .action(lazily(async () => (await import('./payouts.js')).request));

  const payouts = program.command('payouts').description('list your payouts, or cancel one');
  payouts
    .command('list', { isDefault: true })
    .description('list the payouts')
    .option('--status <status>', 'pending, paid, rejected or cancelled')
    .action(lazily(async () => (await import('./payouts.js')).list));
  payouts
    .command('cancel')
    .description('take back a pending payout')
    .argument('<id>')
    .action(lazily(async () => (await import('./payouts.js')).cancel));
}
