import type { Command } from 'commander';
import { defineAdmin } from './admin';
import { defineNetwork } from './network';
import { addConnectionSettings, setting } from './settings';
import { lazily } from './shared';

const LOG_LEVELS = ['silent', 'fatal', 'error', 'warn', 'info', 'debug', 'trace'];

export function defineOperation(program: Command): void {
  defineAdmin(program);

  const serve = program
    .command('serve')
    .description('run a gateway, on an embedded ledger or on Fabric')
    .configureHelp({ showGlobalOptions: false })
    .addOption(
      setting(
        '--data <folder>',
        "this gateway's own folder, which holds an embedded ledger",
        './data',
      ),
    )
    .addOption(setting('--port <number>', '0 picks a free one', '8080'))
    .addOption(setting('--host <address>', 'the address to listen on', '127.0.0.1'))
    .addOption(
      setting('--registration <state>', 'of new accounts', 'open').choices(['open', 'closed']),
    )
    .addOption(
      setting('--rate-limit <state>', 'per account and address', 'on').choices(['on', 'off']),
    )
    .addOption(
      setting('--store <place>', 'a folder or S3 URL for files (default: in --network or --data)'),
    )
    .addOption(setting('--backup-store <place>', 'a folder or S3 URL that gets a second copy'))
    .addOption(setting('--store-key <file>', 'encrypt what is stored; `store key` makes the file'))
    .addOption(setting('--quota <size>', 'what each account may store, or off (default: 100TiB)'))
    .addOption(
      setting(
        '--lost-originals <choice>',
        "a new store, or one without the market's originals",
        'refuse',
      ).choices(['refuse', 'accept']),
    )
    .addOption(setting('--log-level <level>', 'logs go to stderr', 'info').choices(LOG_LEVELS))
    .action(lazily(async () => (await import('../commands/serve.js')).serve));
  serve
    .optionsGroup('TLS and proxies:')
    .addOption(setting('--tls-cert <file>', 'serve HTTPS with this certificate chain, in PEM'))
    .addOption(setting('--tls-key <file>', 'its private key'))
    .addOption(setting('--tls-client-ca <file>', 'admit only clients that this CA has certified'))
    .addOption(
      setting('--trust-proxy <hops|addresses>', 'believe the X-Forwarded-* of these proxies'),
    );
  serve
    .optionsGroup('On Fabric:')
    .addOption(setting('--network <folder>', 'a network that `network up` runs'));
  addConnectionSettings(serve, 'a client');

  defineNetwork(program);

  program
    .command('demo')
    .description('watch the whole story on a throw-away market')
    .configureHelp({ showGlobalOptions: false })
    .argument('[folder]', 'your own photos, in place of drawn ones')
    .option('--keep', 'in place of the story, fill a market to click through until Ctrl-C')
    .option('--port <number>', '0 picks a free one', '0')
    .action(lazily(async () => (await import('../demo/demo.js')).demo));
}
