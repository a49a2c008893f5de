import type { Command } from 'commander';
import { lazily } from './shared';

/** Adds to `admin`, which must be defined first. */
export function defineStore(program: Command): void {
  program.commands
    .find((command) => command.name() === 'admin')
    ?.command('store')
    .description('look after the object store')
    .command('check')
    .description('verify every stored copy, and repair bad ones from the other store')
    .action(lazily(async () => (await import('../commands/store.js')).check));
}
