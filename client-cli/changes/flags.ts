import type { Command } from 'commander';
import { withDelivery } from '../feeds/flags';
import { GPS, withText } from '../filing/flags';
import { lazily, repeated } from '../shared/flags';

const REASON = [
  '--reason <text>',
  'for those who hold or follow it; it stays on the ledger',
] as const;
const YES = ['-y, --yes', 'do not ask; needed without a terminal'] as const;
const NOTE = ['--note <text>', 'for the photographer; it stays on the ledger'] as const;
const PROPOSAL = ['--proposal <number>', 'refuse unless this is still the open one'] as const;

const IN_EVENT = ['--in-event <name>', 'in place of ids: all your assets with this event'] as const;
const YES_TO_MANY = [
  '-y, --yes',
  'do not ask; for many assets, needed without a terminal',
] as const;

const MANY_HELP = `
With several ids or --in-event, it shows what it will do to each asset and asks.
It passes over those that need nothing, so it is safe to run again. If one is
refused the rest go on, and it exits with 1.`;

const CORRECT_HELP = `
What is not given stays as it is. If nothing would change, it says so and exits
with 0. --clear takes the names of the text and price flags, and embargo. An
empty price or embargo is wrong usage. With --file, buyers see that file's name
unless --file-name is given.

--replace changes whole words, as typed or in capitals, in the title, caption,
keywords, people, instructions, event and place. It leaves the creator, credit
and copyright alone, and always asks first.
${MANY_HELP}

Examples:
  hyperpubsub correct ID --caption "Borg, not Berg" --reason "Wrong name"
  hyperpubsub correct ID --editorial 40 --clear exclusive,embargo
  hyperpubsub correct ID --file retouched.jpg
  hyperpubsub correct --in-event "Cup final" --replace Berg --with Borg`;

const KILL_HELP = `
It first shows the refunds for the licences that are active so far. One that is
sold while it waits for your answer is refunded too. If some have expired, the
coins shown are an upper bound.
${MANY_HELP}`;

const NOTICES_HELP = `
With --follow or --exec it keeps its place in the home folder, for each program
apart. The next run goes on from there, also with "--after latest", which then
only says where the first run starts. A cursor overrules the saved place.`;

const APPROVE_HELP = `
It signs the number of the proposal that it showed, and is refused if another
has come meanwhile. A script gives --yes --proposal N, with the number that it
read; --yes alone approves whichever is open.`;

export function defineChanges(program: Command): void {
  const correct = program
    .command('correct')
    .description('change the text, prices or file of your assets, as new versions')
    .addHelpText('after', CORRECT_HELP)
    .argument('[ids...]')
    .option(...IN_EVENT)
    .option('--replace <name>', 'a name to change throughout the text')
    .option('--with <name>', 'what it becomes')
    .option(...REASON)
    .option(...YES_TO_MANY)
    .option('--file <path>', 'a new original; the text inside it is not applied')
    .option(...GPS)
    .option('--topic <topics>', 'in place of the old ones; repeated or comma-separated', repeated)
    .option('--embargo <time>', 'no use before, such as 2027-01-31T18:00+01:00')
    .option('--clear <fields>', 'remove text, a price or the embargo: title,exclusive', repeated)
    .optionsGroup('Prices, in whole coins:')
    .option('--editorial <coins>')
    .option('--commercial <coins>')
    .option('--exclusive <coins>')
    .optionsGroup('Text (a list replaces the old one; an empty text clears a field):');
  withText(correct).action(lazily(async () => (await import('./correct.js')).correct));

  program
    .command('withdraw')
    .description('stop selling assets; their licences stand')
    .addHelpText('after', MANY_HELP)
    .argument('[ids...]', "your own, or for an admin anyone's")
    .option(...IN_EVENT)
    .option(...REASON)
    .option(...YES_TO_MANY)
    .action(lazily(async () => (await import('./retract.js')).withdraw));

  program
    .command('relist')
    .description('put a withdrawn asset back on sale')
    .argument('<id>', 'one that you withdrew, or for an admin one that an admin did')
    .action(lazily(async () => (await import('./retract.js')).relist));

  program
    .command('kill')
    .description('forbid all use of assets, for good, and refund their licences')
    .addHelpText('after', KILL_HELP)
    .argument('[ids...]', "your own, or for an admin anyone's")
    .option(...IN_EVENT)
    .requiredOption(...REASON)
    .option(...YES_TO_MANY)
    .action(lazily(async () => (await import('./retract.js')).kill));

  const notices = program
    .command('notices')
    .description("read corrections and kills of what you have licensed, and admins' decisions")
    .addHelpText('after', NOTICES_HELP)
    .option('--after <cursor>', 'a cursor from an earlier run, or "latest" (default: 0)');
  withDelivery(notices).action(lazily(async () => (await import('./notices.js')).notices));

  defineEdits(
    program.command('edits').description("edit a caption with its photographer's permission"),
  );
}

function defineEdits(edits: Command): void {
  edits
    .command('list', { isDefault: true })
    .description('list the rights that you asked for, or were asked for')
    .action(lazily(async () => (await import('./edits.js')).list));
  edits
    .command('show')
    .description('show one, with the present and the proposed caption')
    .argument('<edit>')
    .action(lazily(async () => (await import('./edits.js')).show));
  edits
    .command('ask')
    .description("ask for the right to edit an asset's caption, and print the edit's id")
    .argument('<asset>')
    .option(...NOTE)
    .action(lazily(async () => (await import('./edits.js')).ask));
  edits
    .command('grant')
    .description('let the customer propose captions')
    .argument('<edit>')
    .action(lazily(async () => (await import('./edits.js')).grant));
  edits
    .command('decline')
    .description('refuse the right, or take it back')
    .argument('<edit>')
    .action(lazily(async () => (await import('./edits.js')).decline));
  edits
    .command('propose')
    .description('propose a caption')
    .argument('<edit>')
    .requiredOption('--caption <text>', 'the whole new caption')
    .option(...NOTE)
    .action(lazily(async () => (await import('./edits.js')).propose));
  edits
    .command('approve')
    .description('make the proposed caption a new version, after seeing it')
    .addHelpText('after', APPROVE_HELP)
    .argument('<edit>')
    .option(...YES)
    .option(...PROPOSAL)
    .action(lazily(async () => (await import('./edits.js')).approve));
  edits
    .command('reject')
    .description('turn the proposed caption down')
    .argument('<edit>')
    .option(...PROPOSAL)
    .action(lazily(async () => (await import('./edits.js')).reject));
}
