import { type Command, Option } from 'commander';
import { withConfidentialListing } from '../filing/flags';
import { lazily } from '../shared/flags';

const OWN = ['<name>', 'your feed'] as const;
const OTHERS = ['<feed>', 'PUBLISHER/NAME, such as pia/scoops'] as const;
const ANY = ['<feed>', 'PUBLISHER/NAME, or the name of your own'] as const;
const OFFLINE = ['--offline', 'keep it on this device until "sealed send"'] as const;
const NOTE = ['--note <text>', 'for the publisher'] as const;
const YES = ['-y, --yes', 'do not ask'] as const;
const FOLLOW = ['-f, --follow', 'go on as entries come, through any outage, until Ctrl-C'] as const;
const SOURCE = [
  '--source <url-or-file>',
  'somebody\'s "sealed serve" or pack, in place of the market',
] as const;
const PASSPHRASE = ['--passphrase-stdin', 'read the passphrase from standard input'] as const;

const publishing = (): Promise<typeof import('./publishing.js')> => import('./publishing.js');
const members = (): Promise<typeof import('./members.js')> => import('./members.js');
const reading = (): Promise<typeof import('./reading.js')> => import('./reading.js');
const passing = (): Promise<typeof import('./passing-on.js')> => import('./passing-on.js');
const scoops = (): Promise<typeof import('./scoops.js')> => import('./scoops.js');
const edits = (): Promise<typeof import('./edits.js')> => import('./edits.js');
const keys = (): Promise<typeof import('./keys.js')> => import('./keys.js');

function withCredential(command: Command, open: string): Command {
  return command
    .option('--filter <filter>', `such as "topic = sport AND goal" (default: ${open})`)
    .option('--from <time>', 'what is published on or after this day or time')
    .option('--to <time>', 'what is published before this day or time');
}

export function defineSealed(program: Command): void {
  const sealed = program
    .command('sealed')
    .description('feeds that only chosen agencies can read, and the operator cannot');
  definePublishing(sealed.commandsGroup('For photographers:'));
  defineReading(sealed.commandsGroup('For agencies:'));
  definePassingOn(sealed.commandsGroup('Without the market:'));
  sealed
    .commandsGroup('For both:')
    .command('report')
    .description('report an open asset, with proof that a sealed picture came first')
    .argument(...ANY)
    .argument('<id>', 'a publication of your own, or one that you have bought')
    .argument('<asset>')
    .requiredOption('--reason <text>', 'it stays on the ledger, unencrypted')
    .action(lazily(async () => (await scoops()).report));
  defineEdits(
    sealed.command('edits').description("edit a caption with the publisher's permission"),
  );
  defineKeys(sealed.command('keys').description('compare, trust, move or replace keys'));
  sealed.helpCommand(true);
}

function definePublishing(sealed: Command): void {
  sealed
    .command('open')
    .description('open a feed; its name is public')
    .argument('<name>')
    .option('--about <text>', 'a public line about it')
    .option(
      '--mode <mode>',
      'srv hides which publications match one filter, rv does not (default: srv)',
    )
    .action(lazily(async () => (await publishing()).open));
  sealed
    .command('members')
    .description('list who has asked to join, and who may read')
    .argument(...OWN)
    .option('--offline', 'as this device last knew it')
    .action(lazily(async () => (await members()).list));
  const grant = sealed
    .command('grant')
    .description('let an account read what it asked for, or what you say instead')
    .argument(...OWN)
    .argument('<account>');
  withCredential(grant, 'as asked')
    .option('--request <id>', 'only if this is still its latest request')
    .option(...YES)
    .option(...OFFLINE)
    .action(lazily(async () => (await members()).grant));
  for (const [verb, description] of [
    ['decline', 'turn a request down'],
    ['revoke', 'let a member read nothing further'],
  ] as const) {
    sealed
      .command(verb)
      .description(description)
      .argument(...OWN)
      .argument('<account>')
      .option(...OFFLINE)
      .action(lazily(async () => (await members())[verb]));
  }
  const publish = sealed
    .command('publish')
    .description('encrypt files for the members whose filters match')
    .argument(...OWN)
    .argument('<paths...>', 'files, or folders with their subfolders')
    .option('--abstract <text>', 'what everybody may read about it, for ever (default: nothing)')
    .option('--again', 'even if the feed has the same bytes, as for members who joined since')
    .option(...OFFLINE);
  withConfidentialListing(publish).action(lazily(async () => (await publishing()).publish));
  sealed
    .command('correct')
    .description("replace a publication's caption, in a new version")
    .argument(...OWN)
    .argument('<id>')
    .requiredOption('--caption <text>', 'the whole new caption')
    .option('--reason <text>', 'for its readers')
    .option(...OFFLINE)
    .action(lazily(async () => (await publishing()).correct));
  sealed
    .command('send')
    .description('give the market what was done off line')
    .argument(...OWN)
    .option('--discard-unsent', 'drop it instead, as when another device has written meanwhile')
    .action(lazily(async () => (await publishing()).send));
}

function defineReading(sealed: Command): void {
  sealed
    .command('feeds')
    .description("list the market's sealed feeds")
    .option('--publisher <name>')
    .action(lazily(async () => (await reading()).feeds));
  const join = sealed
    .command('join')
    .description('ask to read a feed, or for another filter or other dates')
    .argument(...OTHERS);
  withCredential(join, 'everything')
    .option(...NOTE)
    .action(lazily(async () => (await reading()).join));
  sealed
    .command('status')
    .description('show what the publisher has answered')
    .argument(...OTHERS)
    .action(lazily(async () => (await reading()).status));
  sealed
    .command('read')
    .description('decrypt and save what is new')
    .argument(...OTHERS)
    .option('-o, --output <folder>', 'where to save it', '.')
    .option(...FOLLOW)
    .option('--limit <count>', 'stop after this many publications')
    .option(...SOURCE)
    .option('--skip-lost', 'go on past what is lost or damaged, for good')
    .option('--restart', 'read everything again from the start')
    .action(lazily(async () => (await reading()).read));
  sealed
    .command('buy')
    .description('buy a licence for a priced publication, and save its original')
    .argument(...OTHERS)
    .argument('<id>')
    .option('--licence <licence>', 'editorial, commercial or exclusive')
    .addOption(new Option('--license <licence>').hideHelp())
    .option('-y, --yes', 'do not ask; needed without a terminal')
    .option('--max-price <coins>', 'refuse if it costs more')
    .option('--reference <text>', 'for your books; it stays on the ledger, unencrypted')
    .option('-o, --output <folder>', 'where to save it', '.')
    .action(lazily(async () => (await scoops()).buy));
}

function definePassingOn(sealed: Command): void {
  sealed
    .command('serve')
    .description('let members read from this device, until Ctrl-C')
    .argument('<feeds...>', ANY[1])
    .option('--port <port>', 'to listen on', '8090')
    .option('--host <address>', 'to listen on', '127.0.0.1')
    .action(lazily(async () => (await passing()).serve));
  sealed
    .command('pack')
    .description('write what this device has of a feed to a file that members can read')
    .argument(...ANY)
    .argument('<file>')
    .option('--after <entry>', 'only what follows this entry')
    .option('--force', 'replace the file')
    .action(lazily(async () => (await passing()).pack));
  sealed
    .command('mirror')
    .description("copy all of a feed's ciphertext here, to pass on to any member")
    .argument(...ANY)
    .option(...FOLLOW)
    .option(...SOURCE)
    .action(lazily(async () => (await passing()).mirror));
}

function defineEdits(command: Command): void {
  command
    .command('list')
    .description('list the rights that you were asked for, or were given')
    .argument(...ANY)
    .action(lazily(async () => (await edits()).list));
  command
    .command('ask')
    .description("ask for the right to edit a publication's caption")
    .argument(...OTHERS)
    .argument('<id>')
    .option(...NOTE)
    .action(lazily(async () => (await edits()).ask));
  command
    .command('propose')
    .description('propose a caption')
    .argument(...OTHERS)
    .argument('<id>')
    .requiredOption('--caption <text>', 'the whole new caption')
    .option(...NOTE)
    .action(lazily(async () => (await edits()).propose));
  for (const [verb, description] of [
    ['grant', 'let a member propose captions'],
    ['decline', 'refuse the right, or take it back'],
    ['approve', 'make the proposed caption a new version, after seeing it'],
    ['reject', 'turn the proposed caption down'],
  ] as const) {
    const answer = command
      .command(verb)
      .description(description)
      .argument(...OWN)
      .argument('<id>')
      .argument('<account>')
      .action(lazily(async () => (await edits())[verb]));
    if (verb === 'approve') answer.option(...YES);
    if (verb === 'approve' || verb === 'reject') {
      answer.option('--proposal <number>', 'only if this is still the open one');
    }
  }
}

function defineKeys(command: Command): void {
  command
    .command('show', { isDefault: true })
    .description('show your fingerprint, and those that you have pinned')
    .action(lazily(async () => (await keys()).show));
  command
    .command('trust')
    .description('pin a fingerprint that its owner gave you in person or by phone')
    .argument('<account>')
    .argument('<fingerprint...>')
    .action(lazily(async () => (await keys()).trust));
  command
    .command('export')
    .description('write your keys, pins and places to a file, under a passphrase')
    .argument('<file>')
    .option(...PASSPHRASE)
    .action(lazily(async () => (await keys()).exportTo));
  command
    .command('import')
    .description('take them in from another device')
    .argument('<file>')
    .option(...PASSPHRASE)
    .action(lazily(async () => (await keys()).importFrom));
  command
    .command('replace')
    .description('make new keys, if yours are lost or stolen')
    .option(...YES)
    .action(lazily(async () => (await keys()).replace));
}
