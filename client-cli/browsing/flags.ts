import type { Command } from 'commander';
import { lazily, TOPIC } from '../shared/flags';

const SEARCH_HELP = `
OR, NOT and a leading minus work as in: goal Borg OR Berg -frame
--taken-from and --taken-to without a zone go by the camera's clock. Withdrawn
assets are found only with --photographer.`;

export function defineBrowsing(program: Command): void {
  program
    .command('search')
    .description('find assets, newest first')
    .addHelpText('after', SEARCH_HELP)
    .argument('[words...]', 'all of them must appear')
    .option(...TOPIC)
    .option('--photographer <name>')
    .option('--from <time>', 'published on or after this day or time')
    .option('--to <time>', 'published before this day or time')
    .option('--taken-from <time>', 'captured on or after this day or time')
    .option('--taken-to <time>', 'captured before this day or time')
    .option('--max-price <coins>', 'some licence costs no more')
    .option('--limit <count>', 'show at most this many', '50')
    .optionsGroup('Details, each compared as a whole:')
    .option('--event <text>')
    .option('--location <text>')
    .option('--city <text>')
    .option('--state <text>')
    .option('--country <text>')
    .option('--person <name>')
    .option('--job <id>')
    .option('--source <type>', 'an IPTC digital source type, or generated')
    .option('--credentials <state>', 'none, intact, trusted, altered or unconfirmed')
    .action(lazily(async () => (await import('./browse.js')).search));

  program
    .command('show')
    .description('show all that is known of an asset')
    .argument('<id>')
    .option('--version <number>', 'an earlier version')
    .option('--versions', 'list every version, with what changed and why')
    .action(lazily(async () => (await import('./browse.js')).show));

  program
    .command('topics')
    .description('list the topics')
    .action(lazily(async () => (await import('./browse.js')).topics));
}

/** Gives `search` its `-frame` with a minus sign, which is no option and means the same in a query. */
export function keepingExcludedWords(program: Command, args: string[]): string[] {
  const start = args.findIndex((arg) => program.commands.some((command) => command.name() === arg));
  if (args[start] !== 'search') return args;
  return args.map((arg, at) => {
    const isValue = /^--(?!json$)[\w-]+$/.test(args[at - 1] ?? '');
    return at > start && !isValue ? arg.replace(/^-(?![hV]?$|-)/, '−') : arg;
  });
}
