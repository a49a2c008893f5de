import type { Command } from 'commander';
import { lazily, repeated } from '../shared/flags';

const FEED_HELP = `
All the criteria that are given must hold. A mistake in a filter exits with 2;
with --json it is invalid_filter, with a position. Without a name, it ends with
the cursor to go on from.

Saved subscriptions:
  An entry is acknowledged once its preview is saved, and stdout has taken it
  or the program has exited with 0. After a crash the last few can come again.
  A pipe takes text before its reader has used it, so use --exec where each
  entry must be confirmed. "subscriptions ack" skips an entry that always fails.
  Logins share one cursor, and each token from "keys create" has its own.

Previews:
  Each is saved whole, as FOLDER/ID-vVERSION.jpg, before its entry is handed on.
  A program finds the path in HYPERPUBSUB_PREVIEW, which is unset for a killed
  asset and for a file with no cover. A preview that cannot be fetched or saved
  holds the feed up, as a failing program does.

Examples:
  hyperpubsub feed --filter 'topic = sport AND goal AND editorial < 100'
  hyperpubsub subscribe desk --topic sport
  hyperpubsub feed desk --follow --previews previews/ --exec ./ingest`;

const DELIVERY_HELP = `
Following:
  --follow reconnects for ever, and moves to the next gateway when one fails or
  is silent for 35 s. Outages are reported on stderr; with --json, as
  {event: "following" | "outage" | "retry", …}. A final refusal exits with 1.
  SIGINT or SIGTERM sends any pending acknowledgement and exits with 0, or
  without --follow with 130; if no gateway takes it, with 3 or 4. A second
  signal, over a second later, exits at once.

Running a program:
  --exec runs it once for each entry, in order, and prints its output in place
  of the entry. Exit status 0 accepts the entry. After a failure the command
  exits with 1, or with --follow tries again, with pauses of up to 10 s. A
  program that does not exist is wrong usage. When the command is stopped, a
  run gets 5 s to finish, then SIGTERM, and after 5 s more SIGKILL.`;

function withCriteria(command: Command): Command {
  return command
    .option('--topic <topics>', 'any of them; repeated or comma-separated', repeated)
    .option('--words <words>', 'all of them must appear')
    .option('--photographer <name>')
    .option('--event <name>')
    .option('--filter <filter>', 'such as "topic = sport AND (goal OR final) AND editorial < 100"');
}

export function withProgram(command: Command, each: string): Command {
  return command
    .option('--exec <program>', `run it for each ${each}, with JSON on standard input and no shell`)
    .option('--exec-arg <argument>', 'an argument for the program; repeated', repeated)
    .option('--exec-timeout <seconds>', 'end a run that takes longer, and count it as failed');
}

/** The options of every command that hands out entries. */
export function withDelivery(command: Command): Command {
  command
    .option('-f, --follow', 'go on as entries come, through any outage, until Ctrl-C')
    .option('--limit <count>', 'stop after this many entries')
    .option(
      '--format <format>',
      'text, or an item a line as json or IPTC ninjs (default: text; with --exec, json)',
    );
  return withProgram(command, 'entry').addHelpText('after', DELIVERY_HELP);
}

export function defineFeeds(program: Command): void {
  const feed = program
    .command('feed')
    .description('read what was published, corrected, withdrawn or killed, oldest first')
    .argument('[name]', 'a saved subscription: read what is new in it, and acknowledge that');
  withCriteria(feed)
    .option('--after <cursor>', 'a cursor from an earlier run, or "latest" (default: 0)')
    .option('--peek', 'with a name: look without acknowledging; it allows --after');
  withDelivery(feed)
    .option('--previews <folder>', 'save previews there, and remove those of killed assets')
    .addHelpText('after', FEED_HELP)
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
    .description('list them, each with a count of what is new; + means that there may be more')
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
