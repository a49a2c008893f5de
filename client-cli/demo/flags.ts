import type { Command } from 'commander';
import { lazily } from '../shared/flags';

export function defineDemo(program: Command): void {
  program
    .command('demo')
    .description('watch the whole story on a throw-away market')
    .configureHelp({ showGlobalOptions: false })
    .argument('[folder]', 'your own photos, in place of the sample pictures')
    .option('--keep', 'in place of the story, fill a market to click through until Ctrl-C')
    .option('--port <number>', '0 picks a free one', '0')
    .action(lazily(async () => (await import('./demo.js')).demo));
}
