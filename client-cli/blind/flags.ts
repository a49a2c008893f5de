import type { Command } from 'commander';
import { withConfidentialListing } from '../filing/flags';
import { lazily, repeated } from '../shared/flags';

const CHARTER = [
  '--charter <file>',
  "the authority's, the first time and when it changes",
] as const;
const YES = ['-y, --yes', 'do not ask'] as const;

const brokers = (): Promise<typeof import('./brokers.js')> => import('./brokers.js');
const authority = (): Promise<typeof import('./authority.js')> => import('./authority.js');
const epochs = (): Promise<typeof import('./epochs.js')> => import('./epochs.js');
const publishing = (): Promise<typeof import('./publishing.js')> => import('./publishing.js');
const reading = (): Promise<typeof import('./reading.js')> => import('./reading.js');

export function defineBlind(program: Command): void {
  const blind = program
    .command('blind')
    .description('follow a story without telling brokers or publishers what it is');
  definePublishing(blind.commandsGroup('For photographers:'));
  defineReading(blind.commandsGroup('For agencies:'));
  blind.commandsGroup('For operators:');
  blind
    .command('trial')
    .description('run all three brokers here, with an authority, until Ctrl-C')
    .option('--dir <folder>', 'where they keep their keys and data', 'blind')
    .option('--ports <a,b,c>', 'for the three, on loopback (default: 8091,8092,8093)')
    .action(lazily(async () => (await brokers()).trial));
  defineAuthority(blind.command('authority').description('decide who may publish and read'));
  defineBroker(blind.command('broker').description('set up or run one of the three brokers'));
  blind.helpCommand(true);
}

function withRequestFile(command: Command): Command {
  return command
    .option(...CHARTER)
    .option('-o, --output <path>', 'where to write the request (default: NAME.request)')
    .option('--force', 'replace that file, as when an earlier request is still there');
}

function definePublishing(blind: Command): void {
  const apply = blind
    .command('apply')
    .description('make keys, and a request to be enrolled as a publisher')
    .argument('<name>', 'what readers and filters will know you by');
  withRequestFile(apply).action(lazily(async () => (await publishing()).apply));
  const publish = blind
    .command('publish')
    .description('encrypt files for whichever mailboxes match')
    .argument('<name>', 'as you applied')
    .argument('<paths...>', 'files, or folders with their subfolders')
    .option('--contact <text>', 'with a price: how readers reach you to buy the original')
    .option('--again', 'even if you have published the same bytes')
    .option(...CHARTER);
  withConfidentialListing(publish).action(lazily(async () => (await publishing()).publish));
}

function defineReading(blind: Command): void {
  const subscribe = blind
    .command('subscribe')
    .description('make a mailbox, and a request for its filter or for a new one')
    .argument('<name>', 'for this device alone')
    .requiredOption('--filter <filter>', 'such as "topic = sport AND goal"');
  withRequestFile(subscribe).action(lazily(async () => (await reading()).subscribe));
  blind
    .command('read')
    .description('decrypt and save what is new in a mailbox')
    .argument('<name>', 'as you subscribed')
    .option('-o, --output <folder>', 'where to save it', '.')
    .option('-f, --follow', 'go on as entries come, through any outage, until Ctrl-C')
    .option('--limit <count>', 'stop after this many publications')
    .option('--skip-lost', 'go on past what is lost or damaged, for good')
    .option('--restart', 'read everything again from the start')
    .option(...CHARTER)
    .action(lazily(async () => (await reading()).read));
}

function defineAuthority(parent: Command): void {
  const command = (name: string, description: string): Command =>
    parent
      .command(name)
      .description(description)
      .option('--dir <folder>', "the authority's", 'blind/authority');
  command('init', "make keys and a charter from the brokers' cards, or take their new addresses")
    .argument('<cards...>', 'one from each broker')
    .action(lazily(async () => (await authority()).init));
  command('enrol', 'let a publisher publish')
    .argument('<request>', 'the file from "blind apply"')
    .option(...YES)
    .action(lazily(async () => (await authority()).enrol));
  command('expel', 'let a publisher publish no more')
    .argument('<name>')
    .action(lazily(async () => (await authority()).expel));
  command('approve', 'let a mailbox read what its filter matches, after seeing it')
    .argument('<request>', 'the file from "blind subscribe"')
    .requiredOption('--owner <text>', 'who asked, for your own records')
    .option('--to <time>', 'it gets nothing that is published on or after this day or time')
    .option(...YES)
    .action(lazily(async () => (await authority()).approve));
  command('revoke', 'let a mailbox read no more')
    .argument('<mailbox>')
    .action(lazily(async () => (await authority()).revoke));
  command('topics', 'list the topics, or add some')
    .option('--add <topic>', 'repeat it, or use commas', repeated)
    .action(lazily(async () => (await authority()).topics));
  command('epoch', 'put all changes and expiries into effect, with fresh secrets')
    .option('--if-changed', 'do nothing if there are none, as for a timer')
    .option('--restored', 'go on although this folder has come back from a backup')
    .action(lazily(async () => (await epochs()).start));
  command(
    'status',
    'show the epoch and the brokers; the exit status is 3 if one is down or stuck',
  ).action(lazily(async () => (await epochs()).status));
  for (const name of ['publishers', 'mailboxes'] as const) {
    command(name, `list the ${name}`).action(lazily(async () => (await authority())[name]));
  }
}

function defineBroker(parent: Command): void {
  parent
    .command('init')
    .description('make its keys and its card, or give it a new address')
    .argument('<role>', 'matcher, unshuffler or evaluator')
    .argument('<folder>', 'for its keys and data')
    .option('--url <url>', 'where the others reach it (default: loopback, port 8091 to 8093)')
    .action(lazily(async () => (await brokers()).init));
  parent
    .command('run')
    .description('run it until Ctrl-C')
    .argument('<folder>')
    .option(...CHARTER)
    .option('--host <address>', 'to listen on', '127.0.0.1')
    .option('--port <port>', 'to listen on (default: that of its address)')
    .action(lazily(async () => (await brokers()).run));
}
