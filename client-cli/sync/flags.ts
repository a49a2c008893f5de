import type { Command } from 'commander';
import { withProgram } from '../feeds/flags';
import { lazily } from '../shared/flags';

const SYNC_HELP = `
For an asset whose file is NAME.jpg, the folder gets these, the picture last:
  NAME-ID.licence.json  the receipts, which "verify" checks
  NAME-ID.ninjs.json    its text, as IPTC ninjs
  NAME-ID.xmp           its text again, only if the file cannot be changed
  NAME-ID.jpg           the picture, with its present caption inside

A correction replaces them. If the picture has been taken away or edited, only
the ninjs comes again, unless the seller has replaced the file itself. A kill or
an expiry removes them, and leaves NAME-ID.KILLED.txt or NAME-ID.EXPIRED.txt.
After a kill the ninjs says "canceled". Files that it did not write, or that
have been changed since, are left alone.

--exec and --json get {type, asset, path, files, warning} for each change.
type is delivered, corrected, licensed (a further licence), killed or expired.
path is the picture's, or null if it is not there. A program that fails is run
again, with --follow or by the next run, and the other pictures go on. It has 60
seconds, unless --exec-timeout gives another time. After a crash the last change
can come again.

What it has done is kept in sync/ in the home folder. While the folder is not
mounted, changes wait. Without --follow, it exits with the status of the worst
failure.`;

export function defineSync(program: Command): void {
  const sync = program
    .command('sync')
    .description('keep a folder equal to all that the account has licensed')
    .argument('<folder>', "such as a CMS's hot folder")
    .option('-f, --follow', 'go on, through any outage, until Ctrl-C');
  withProgram(sync, 'change')
    .addHelpText('after', SYNC_HELP)
    .action(lazily(async () => (await import('./sync.js')).sync));
}
