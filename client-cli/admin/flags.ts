import { type Command, Option } from 'commander';
import { defineModeration } from '../rights/flags';
import { lazily, repeated } from '../shared/flags';

const RESET_HELP = `
The new key is made on this computer, and no gateway sees it. The owner gives
the token to "login NAME --token-stdin", which saves a key of her own and ends
the token. To log in elsewhere too, she then runs "password".`;

const MINT_HELP = `
A statement has at most 5 MiB, 20,000 rows, 2,000 payments received and 500
columns. A CSV's delimiter is a comma, semicolon, tab or |, or what a first line
of "sep=" names. What cannot be told from the file is asked once for each layout.
In a terminal the command asks; otherwise it names the option to add.

--json prints {row, account, amount, reference, status, mint, detail} for each
payment. It exits with 1 if any is left to assign, after minting the others.

Forms of --money-in:
  "D/K=K"        rows with K under D/K are money received
  "Uit="         rows that are blank under Uit are
  "Amount=+"     amounts with no minus are
  "Balance=*"    this column marks no direction
  "column 5=in"  a column with no heading is named by its number`;

const RUN_HELP = `
It shows the pending payouts, asks, locks them and writes payouts-RUN.xml (SEPA
pain.001) and payouts-RUN.csv. Send one of the two to the bank. While the run is
open, the command writes the same files again and locks nothing more.`;

export function defineAdmin(program: Command): void {
  const admin = program
    .command('admin')
    .description('look after coins, terms, accounts and pictures');
  defineCoins(admin);
  defineSettings(admin);
  defineAccounts(admin);
  defineModeration(admin);
}

function defineCoins(admin: Command): void {
  admin
    .command('mint')
    .description('credit coins against money received')
    .addHelpText('after', MINT_HELP)
    .argument('[name]')
    .argument('[amount]', 'in whole coins')
    .option('--reference <text>', 'the bank transaction; each one mints once')
    .optionsGroup('From a bank statement, in place of name, amount and reference:')
    .addOption(new Option('--from <file>', 'CSV or CAMT.053').conflicts('reference'))
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .option('--dry-run', 'only show what would be minted')
    .option(
      '--assign <row>',
      'mint a listed payment, as ROW=NAME or ROW=NAME:COINS; repeatable',
      repeated,
    )
    .optionsGroup("Answers about a bank's CSV, which are remembered:")
    .option('--columns <names>', 'headings, as "amount=…" or account, reference, date', repeated)
    .option(
      '--money-in <mark>',
      'what marks money received, as "HEADING=VALUE"; repeatable',
      repeated,
    )
    .addOption(
      new Option('--decimal <mark>', 'how amounts are written').choices(['point', 'comma']),
    )
    .addOption(
      new Option('--dates <order>', 'how 01/02/2027 is read').choices(['day-first', 'month-first']),
    )
    .option('--encoding <name>', 'such as windows-1250')
    .option('--ask-again', 'set aside the remembered answers')
    .action(lazily(async () => (await import('./coins.js')).mint));
  admin
    .command('mints')
    .description('list the mints')
    .option('--reference <text>', 'only the latest mint that carries it')
    .action(lazily(async () => (await import('./coins.js')).mints));
  admin
    .command('reverse')
    .description('take back a mint whose coins are unspent, and free its reference')
    .argument('<mint>', 'such as mint-7')
    .requiredOption('--reason <text>', 'it stays on the ledger')
    .action(lazily(async () => (await import('./coins.js')).reverse));
  admin
    .command('payouts')
    .description("list everybody's payouts")
    .option('--status <status>', 'pending, paid, rejected or cancelled')
    .option('--account <name>')
    .action(lazily(async () => (await import('../trading/payouts.js')).list));
  admin
    .command('payout')
    .description('ask for fees to be paid out, as a payout of the account "platform"')
    .argument('<amount>', 'in whole coins, which are on hold until `admin pay` or `admin reject`')
    .action(lazily(async () => (await import('../trading/payouts.js')).payOutFees));
  admin
    .command('pay')
    .description('mark a payout as paid outside a run, as one of fees is')
    .argument('<payout>')
    .option('--reference <text>', 'the transfer; never bank details, as it stays on the ledger')
    .action(lazily(async () => (await import('../trading/payouts.js')).pay));
  admin
    .command('reject')
    .description('turn a payout down, and return its coins')
    .argument('<payout>')
    .option('--reason <text>', 'it stays on the ledger')
    .action(lazily(async () => (await import('../trading/payouts.js')).reject));

  const run = admin
    .command('run')
    .description('pay all pending payouts with one file for the bank');
  run
    .command('start', { isDefault: true })
    .description(
      "lock the pending payouts and write the bank's file, or write the open run's again",
    )
    .addHelpText('after', RUN_HELP)
    .option('-o, --output <folder>', 'where the files go (default: this folder)')
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .option('--dry-run', 'only show what would be paid')
    .action(lazily(async () => (await import('./run.js')).start));
  run
    .command('paid')
    .description('record that the bank has paid the run')
    .argument('<run>')
    .option(
      '--except <payout>',
      'one that it did not pay, which is pending again; repeatable',
      repeated,
    )
    .option('--reference <text>', 'it stays on the ledger')
    .action(lazily(async () => (await import('./run.js')).paid));
  run
    .command('failed')
    .description('record that the bank has paid none of it, so that its payouts are pending again')
    .argument('<run>')
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .action(lazily(async () => (await import('./run.js')).failed));
  admin
    .command('report')
    .description('money in and out, sales, fees, refunds and coins outstanding')
    .option('--from <time>', 'on or after this day or time')
    .option('--to <time>', 'before this day or time')
    .action(lazily(async () => (await import('./report.js')).report));

  const debts = admin.command('debts').description('see who owes whom for refunds, or pay a debt');
  debts
    .command('list', { isDefault: true })
    .description('list the debts')
    .action(lazily(async () => (await import('./coins.js')).listDebts));
  debts
    .command('pay')
    .description("pay a seller's debt from the fees, which she then owes instead")
    .argument('<receipt>')
    .action(lazily(async () => (await import('./coins.js')).payDebt));
}

function defineSettings(admin: Command): void {
  admin
    .command('fee')
    .description('show or set the share of each sale that the platform keeps')
    .argument('[fee]', 'a percentage such as 2.5%, or basis points such as 250')
    .action(lazily(async () => (await import('./settings.js')).fee));
  admin
    .command('currency')
    .description('show or set the currency, and what a coin is worth from now on')
    .argument('[code]', 'such as EUR')
    .argument('[value]', 'of one coin, such as 0.10 (default: 1)')
    .option('-y, --yes', 'do not ask; needed without a terminal to change what coins are worth')
    .action(lazily(async () => (await import('./settings.js')).currency));
  admin
    .command('terms')
    .description("show the licence terms, or change one licence's for later orders")
    .argument('[licence]', 'editorial, commercial or exclusive')
    .option('--use <text>', 'what the licence allows')
    .option('--territory <text>')
    .option('--days <days>', 'how long it lasts, or "unlimited"')
    .action(lazily(async () => (await import('./settings.js')).terms));
  admin
    .command('topic')
    .description('manage the topics')
    .command('add')
    .description('add a topic, such as science or sport/football')
    .argument('<name>')
    .action(lazily(async () => (await import('./settings.js')).addTopic));
}

function defineAccounts(admin: Command): void {
  admin
    .command('invite')
    .description('make an account for somebody, and print its token once')
    .addHelpText('after', RESET_HELP)
    .argument('<name>')
    .requiredOption('--role <role>', 'photographer or customer')
    .action(lazily(async () => (await import('./accounts.js')).invite));
  admin
    .command('verify')
    .description('mark an account as being who its name says')
    .argument('<name>')
    .option('--undo', 'take the mark away')
    .action(lazily(async () => (await import('./accounts.js')).verify));
  admin
    .command('suspend')
    .description('stop an account from acting, selling and being paid out')
    .argument('<name>')
    .action(lazily(async () => (await import('./accounts.js')).suspend));
  admin
    .command('unsuspend')
    .description('let a suspended account act again')
    .argument('<name>')
    .action(lazily(async () => (await import('./accounts.js')).unsuspend));
  admin
    .command('reset')
    .description("replace a lost account's keys and password with one token, printed once")
    .addHelpText('after', RESET_HELP)
    .argument('<name>')
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .action(lazily(async () => (await import('./accounts.js')).reset));
}
