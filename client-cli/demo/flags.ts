import type { Command } from 'commander';
import { lazily } from '../shared/flags';

const DEMO_HELP = `
It runs the real commands against a market in a temporary folder, from
registering to a kill and its refund, and checks the results. It exits with 1 if
a step fails, and removes everything, on Ctrl-C too. Your profiles are not
touched. The sample pictures are computer-drawn, and show nothing real.

--keep prints the web page's address on 127.0.0.1, and logins for a customer, a
photographer and the admin. The market opens with 42 pictures, licences,
corrections and payouts, and 30 more pictures arrive, one every 20 s. Ctrl-C
exits with 0, or with 130 while the market is being filled.

Files of your own that are refused are skipped. --keep uses the first 90, and
gives each a topic: three quarters are there at the start (at least 12, at most
60), and the rest arrive later.`;

export function defineDemo(program: Command): void {
  program
    .command('demo')
    .description('watch the whole story on a throw-away market')
    .addHelpText('after', DEMO_HELP)
    .configureHelp({ showGlobalOptions: false })
    .argument('[folder]', 'your own photos, in place of the sample pictures')
    .option('--keep', 'in place of the story, fill a market to click through until Ctrl-C')
    .option('--port <number>', '0 picks a free one', '0')
    .action(lazily(async () => (await import('./demo.js')).demo));
}
