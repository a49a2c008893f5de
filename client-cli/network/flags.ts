import type { Command, Option } from 'commander';
import { lazily, setting } from '../shared/flags';
import { addConnectionSettings, channelsSetting, DEFAULT_NETWORK_DIR } from './connection-flags';

const UP_HELP = `
A flag that is left out stays as the network has it. --peers, --orderers and
--channels cannot change later. Progress goes to stderr; with --json, as
{progress} lines. HYPERPUBSUB_NO_INIT counts when it is set, whatever its value.`;

function dirSetting(): Option {
  return setting('--dir <folder>', 'where the network is kept', DEFAULT_NETWORK_DIR);
}

function packagesSetting(description: string): Option {
  return setting('--packages <folder>', description, './packages');
}

function bulkSetting(fallback: string): Option {
  const description = `bulk state calls, where a peer offers them (default: ${fallback})`;
  return setting('--bulk <state>', description).choices(['on', 'off']);
}

export function defineNetwork(program: Command): void {
  const network = program
    .command('network')
    .description('run Fabric on this computer, or deploy to a network that someone else runs')
    .configureHelp({ showGlobalOptions: false });
  defineLocal(network.commandsGroup('A network on this computer:'));
  defineOwn(network.commandsGroup('A network that someone else runs:'));
  network.commandsGroup('Help:').helpCommand(true);
}

/** What is left out must stay as an existing network has it, so most of these have no default. */
function defineLocal(network: Command): void {
  network
    .command('up')
    .description('start, resume or upgrade a network, and return when it is ready')
    .addHelpText('after', UP_HELP)
    .addOption(dirSetting())
    .addOption(setting('--peers <number>', 'of a new network, up to 32 (default: 6)'))
    .addOption(setting('--orderers <number>', 'of a new network, up to 9 (default: 3)'))
    .addOption(channelsSetting())
    .addOption(
      setting('--endorsements <number>', 'peers that must agree (default: 1, or as before)'),
    )
    .addOption(bulkSetting('on, or as before'))
    .addOption(setting('--no-init', 'leave the market unopened, for `network init`'))
    .action(lazily(async () => (await import('./local-network.js')).up));
  network
    .command('down')
    .description('stop a network and keep its data')
    .addOption(dirSetting())
    .action(lazily(async () => (await import('./local-network.js')).down));
  network
    .command('status')
    .description('list its processes; the exit status is 1 unless all are running')
    .addOption(dirSetting())
    .action(lazily(async () => (await import('./local-network.js')).status));
}

function defineOwn(network: Command): void {
  const addresses = 'HOST:PORT, the first of four ports in a row, or ROLE=HOST:PORT,…';
  network
    .command('package')
    .description('write the four chaincode packages, and print their ids')
    .addOption(packagesSetting('where to write them'))
    .addOption(setting('--address <address>', `what a peer dials: ${addresses}`, '127.0.0.1:7060'))
    .addOption(
      setting(
        '--tls-ca <file>',
        "the CA of the chaincode server's certificate",
      ).makeOptionMandatory(),
    )
    .addOption(setting('--tls-client-cert <file>', 'what a peer shows to the chaincode server'))
    .addOption(setting('--tls-client-key <file>', 'its key, which goes into the packages'))
    .action(lazily(async () => (await import('./own-network.js')).writePackages));

  network
    .command('chaincode')
    .description("serve one peer's four chaincodes, until Ctrl-C")
    .addOption(packagesSetting('what `network package` wrote'))
    .addOption(
      setting('--listen <address>', `${addresses} (default: the packages' ports on 127.0.0.1)`),
    )
    .addOption(
      setting(
        '--operator-msp-id <id>',
        'the organisation whose admin may run Init',
      ).makeOptionMandatory(),
    )
    .addOption(setting('--tls-cert <file>', "the server's certificate").makeOptionMandatory())
    .addOption(setting('--tls-key <file>', 'its key').makeOptionMandatory())
    .addOption(
      setting('--tls-client-ca <file>', 'admit only peers with a certificate from this CA'),
    )
    .addOption(bulkSetting('on'))
    .action(lazily(async () => (await import('./own-network.js')).runChaincode));

  const init = network
    .command('init')
    .description("open the market and write the admin's token, or upgrade it; safe to run again")
    .addOption(
      setting(
        '--dir <folder>',
        `a network that \`network up\` runs (default: ${DEFAULT_NETWORK_DIR})`,
      ),
    );
  addConnectionSettings(init, 'an admin')
    .addOption(
      setting('--submitters <ids>', "the organisations that run gateways (default: the admin's)"),
    )
    .addOption(
      setting(
        '--admin-token <file>',
        'where the token goes (default: admin.token, in --dir or here)',
      ),
    )
    .action(lazily(async () => (await import('./own-network.js')).init));
}
