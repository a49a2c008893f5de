import { type Command, Option } from 'commander';
import { lazily } from '../shared/flags';

const REASON = ['--reason <text>', 'it stays on the ledger'] as const;
const YES = ['-y, --yes', 'do not ask; needed without a terminal'] as const;

const reviews = (): Promise<typeof import('./reviews.js')> => import('./reviews.js');
const moderation = (): Promise<typeof import('./moderation.js')> => import('./moderation.js');

export function defineReviews(program: Command): void {
  program
    .command('report')
    .description('ask the admins to look at an asset')
    .argument('<id>')
    .requiredOption(...REASON)
    .action(lazily(async () => (await reviews()).report));

  const group = program.command('reviews').description('follow or decide reports and look-alikes');
  group
    .command('list', { isDefault: true })
    .description("list your own, or for an admin everybody's that are open")
    .option('--all', 'for an admin: also those that are decided')
    .action(lazily(async () => (await reviews()).list));
  group
    .command('show')
    .description('show one; an admin also gets the pictures')
    .argument('<number>')
    .option('-o, --output <folder>', 'for an admin: save previews of both pictures here')
    .action(lazily(async () => (await reviews()).show));
  group
    .command('allow')
    .description('for an admin: publish a look-alike, or let a reported picture stay')
    .argument('<number>')
    .option(...REASON)
    .action(lazily(async () => (await reviews()).allow));
  group
    .command('refuse')
    .description('for an admin: keep a look-alike out, or take a reported picture off sale')
    .argument('<number>')
    .requiredOption(...REASON)
    .action(lazily(async () => (await reviews()).refuse));
}

export function defineModeration(admin: Command): void {
  admin
    .command('assets')
    .description("list all of an account's assets, or withdraw or kill them")
    .argument('<name>')
    .addOption(new Option('--withdraw', 'take them off sale').conflicts('kill'))
    .option('--kill', 'take them down, and refund their licences')
    .option(...REASON)
    .option(...YES)
    .action(lazily(async () => (await moderation()).assets));
  admin
    .command('release')
    .description('let its true owner publish a picture that was taken down')
    .argument('<id>')
    .argument('<name>')
    .action(lazily(async () => (await moderation()).release));
  admin
    .command('redact')
    .description('kill an asset, hide all its text and delete its files')
    .argument('<id>')
    .requiredOption('--reason <text>', 'everybody can read it, so quote nothing')
    .option(...YES)
    .action(lazily(async () => (await moderation()).redact));
}
