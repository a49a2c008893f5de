import type { Command } from 'commander';
import { addConnectionSettings } from '../network/connection-flags';
import { lazily, setting } from '../shared/flags';

const LOG_LEVELS = ['silent', 'fatal', 'error', 'warn', 'info', 'debug', 'trace'];

const SERVE_HELP = `
It prints its URL, which opens the web page, and logs JSON lines to stderr. With
--json it prints {url, adminTokenFile, stores, sftp}. SIGINT or SIGTERM shuts
it down cleanly; another, over a second later, ends it at once.

The ledger is embedded in --data, which takes one gateway at a time, unless
--network or --connection-profile is given. --connection-profile needs
--identity, --msp-id and --store. The default store is the folder "store" in
--network, or else in --data. Without --trust-proxy, X-Forwarded-* is ignored.`;

export function defineServe(program: Command): void {
  const serve = program
    .command('serve')
    .description('run a gateway, on an embedded ledger or on Fabric')
    .addHelpText('after', SERVE_HELP)
    .configureHelp({ showGlobalOptions: false })
    .addOption(
      setting(
        '--data <folder>',
        "this gateway's own folder, which holds an embedded ledger",
        './data',
      ),
    )
    .addOption(setting('--port <number>', '0 picks a free one', '8080'))
    .addOption(setting('--sftp-port <number>', 'also take pictures from cameras, by SFTP'))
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
    .addOption(setting('--decoder-memory <size>', 'for all decoding together (default: 2GiB)'))
    .addOption(
      setting('--c2pa-trust <file>', 'certificates, in PEM, that vouch for Content Credentials'),
    )
    .addOption(
      setting(
        '--lost-originals <choice>',
        "whether to start on a store that lacks the market's originals",
        'refuse',
      ).choices(['refuse', 'accept']),
    )
    .addOption(setting('--log-level <level>', 'logs go to stderr', 'info').choices(LOG_LEVELS))
    .action(lazily(async () => (await import('./serve.js')).serve));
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
}
