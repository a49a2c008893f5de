import type { Command } from 'commander';
import { lazily, repeated, TOPIC } from '../shared/flags';

const PUBLISH_HELP = `
In folders it skips hidden files, partial and backup copies, and the files of
systems and photo editors. To sell such a file, name it with --kind file.

Retries pause for 1, 2, 4 and 8 s, and so on up to 30 s. --watch takes a failed
file again when it or its sidecar changes. Ctrl-C finishes the files that are
under way. The exit status is the highest of any file. With --json, stderr has
{file, warning} and {file, code, detail}. A correction cannot change --cover.`;

export const GPS = [
  '--gps <choice>',
  'keep a position in the file (default: remove; remove-signed drops Content Credentials too)',
] as const;
const ENCODING = [
  '--encoding <name>',
  'of text in the file that is not UTF-8, such as windows-1250',
] as const;

export function withText(command: Command): Command {
  return command
    .option('--title <text>')
    .option('--caption <text>')
    .option('--keywords <words>', 'repeated or comma-separated', repeated)
    .option('--creator <text>')
    .option('--credit <text>')
    .option('--copyright <text>')
    .option('--instructions <text>')
    .option('--usage-terms <text>')
    .option('--taken-at <time>', 'such as 2027-01-31 or 2027-01-31T18:00:00+01:00')
    .option('--event <text>')
    .option('--location <text>', 'within the city, such as a stadium')
    .option('--city <text>')
    .option('--state <text>')
    .option('--country <text>')
    .option('--people <names>', 'those shown; repeated or comma-separated', repeated)
    .option('--job-id <text>')
    .option('--digital-source-type <code>', "IPTC's, such as trainedAlgorithmicMedia")
    .option('--file-name <name>', 'the name that buyers see, for a single file');
}

/** The options of a publication that is encrypted here. */
export function withConfidentialListing(command: Command): Command {
  command
    .optionsGroup('Encrypted with the file, and matched against filters:')
    .requiredOption(...TOPIC)
    .option('--kind <kind>', 'photo, or file for anything else (default: photo)')
    .option(...GPS)
    .option(...ENCODING)
    .option('--embargo <time>', 'no use before, such as 2027-01-31T18:00+01:00')
    .option('--editorial <coins>', 'with a price, readers get only a watermarked preview')
    .option('--commercial <coins>')
    .option('--exclusive <coins>');
  return withText(command);
}

export function defineFiling(program: Command): void {
  const publish = program
    .command('publish')
    .description('offer photos or other files for licence')
    .addHelpText('after', PUBLISH_HELP)
    .argument('<paths...>', 'files, or folders with their subfolders')
    .option(...TOPIC)
    .option('--embargo <time>', 'no use before, such as 2027-01-31T18:00+01:00')
    .option('--kind <kind>', 'photo, or file for anything else (default: photo)')
    .option('--cover <picture>', 'with --kind file: the picture to make previews from')
    .option(...GPS)
    .option(...ENCODING)
    .optionsGroup('Folders:')
    .option('--watch', 'go on publishing files as they come, until Ctrl-C')
    .option('--settle <seconds>', 'with --watch: how long a file must stay unchanged (default: 2)')
    .option('--parallel <count>', 'files to send at once, up to 32 (default: 4)')
    .option('--retries <count>', 'for a dropped link (default: 4; with --watch, no end)')
    .optionsGroup('Prices, in whole coins (at least one, or else those of "defaults"):')
    .option('--editorial <coins>', 'news and commentary')
    .option('--commercial <coins>', 'advertising too')
    .option('--exclusive <coins>', 'one buyer, and no sales afterwards')
    .optionsGroup(
      "Text (it wins over a sidecar's and the file's, and stays on the ledger for ever):",
    );
  withText(publish).action(lazily(async () => (await import('./publish.js')).publish));

  program
    .command('defaults')
    .description('show or save the topics, prices and encoding that publish uses when given none')
    .option(...TOPIC)
    .option('--editorial <coins>')
    .option('--commercial <coins>')
    .option('--exclusive <coins>')
    .option(...ENCODING)
    .option('--clear', 'forget what is saved')
    .action(lazily(async () => (await import('./defaults.js')).defaults));

  defineCameras(
    program.command('cameras').description('let cameras and editing programs publish by SFTP'),
  );
}

function defineCameras(cameras: Command): void {
  cameras
    .command('list', { isDefault: true })
    .description('list the logins, with the files that were refused')
    .action(lazily(async () => (await import('./cameras.js')).list));
  cameras
    .command('add')
    .description(
      'make a username and password; topics and prices are by default those of "defaults"',
    )
    .argument('<label>', 'which camera it is for')
    .option(...TOPIC)
    .option('--editorial <coins>')
    .option('--commercial <coins>')
    .option('--exclusive <coins>')
    .option('--event <name>', "for all its pictures, in place of a file's own")
    .option(...GPS)
    .option(...ENCODING)
    .action(lazily(async () => (await import('./cameras.js')).add));
  cameras
    .command('revoke')
    .description('end a login, on every gateway')
    .argument('<username>')
    .action(lazily(async () => (await import('./cameras.js')).revoke));
}
