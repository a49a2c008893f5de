import type { Command } from 'commander';
import { lazily, repeated } from '../shared/flags';

function withCriteria(command: Command): Command {
  return command
    .option('--topic <topics>', 'any of them; repeated or comma-separated', repeated)
    .option('--words <words>', 'all of them must appear')
    .option('--photographer <name>')
    .option('--filter <filter>', 'such as "topic = sport AND (goal OR final) AND editorial < 100"');
}

/** The options of every command that hands out entries. */
export function withDelivery(command: Command): Command {
  return command
    .option('-f, --follow', 'go on as entries come, through any outage, until Ctrl-C')
    .option('--limit <count>', 'stop after this many entries')
    .option('--format <format>', 'text, json, or ninjs for IPTC ninjs: an item a line')
    .option('--exec <program>', 'run it for each entry, with JSON on standard input and no shell')
    .option('--exec-arg <argument>', 'an argument for the program; repeated', repeated)
    .option('--exec-timeout <seconds>', 'end a run that takes longer, and count it as failed');
}

export function defineFeeds(program: Command): void {
  const feed = program
    .command('feed')
    .description('read what was published, corrected, withdrawn or killed, oldest first')
    .argument('[name]', 'a saved subscription: read what is new in it, and acknowledge that');
  withCriteria(feed)
    .option('--after <cursor>', 'a cursor from an earlier run, or "latest" (default: 0)')
    .option('--peek', 'with a name: look without acknowledging');
  withDelivery(feed)
    .option('--previews <folder>', 'save previews there, and remove those of killed assets')
    .action(lazily(async () => (await import('./feed.js')).feed));

  const subscribe = program
    .command('subscribe')
    .description('save a feed under a name, so that any device can carry on reading it')
    .argument('<name>');
  withCriteria(subscribe)
    .option('--after <cursor>', 'where it starts; 0 is the beginning (default: now)')
    .action(lazily(async () => (await import('./subscriptions.js')).subscribe));

  defineSubscriptions(program.command('subscriptions').description('manage saved feeds'));
}

function defineSubscriptions(subscriptions: Command): void {
  subscriptions
    .command('list', { isDefault: true })
    .description('list them, each with a count of what is new')
    .action(lazily(async () => (await import('./subscriptions.js')).list));
  const change = subscriptions
    .command('change')
    .description('change what one asks for; an empty value clears, and its cursor stays')
    .argument('<name>');
  withCriteria(change).action(lazily(async () => (await import('./subscriptions.js')).change));
  subscriptions
    .command('delete')
    .description('delete one, and end the feeds that follow it')
    .argument('<name>')
    .action(lazily(async () => (await import('./subscriptions.js')).remove));
  subscriptions
    .command('ack')
    .description('mark entries as read; this cannot be undone')
    .argument('<name>')
    .argument('<cursor>', 'up to and including this one, or "latest" for all')
    .action(lazily(async () => (await import('./subscriptions.js')).acknowledge));
}
