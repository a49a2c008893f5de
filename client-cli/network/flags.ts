import { type Command, Option } from 'commander';
import { lazily, setting } from '../shared/flags';
import { addConnectionSettings, channelsSetting, DEFAULT_NETWORK_DIR } from './connection-flags';

const UP_HELP = `
A flag that is left out stays as the network has it. --peers, --orderers and
--channels cannot change later, nor --host and --endorsements once another
party has joined. Progress goes to stderr; with --json, as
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
    .description('run Fabric on this computer or several, or deploy to a network that exists')
    .configureHelp({ showGlobalOptions: false });
  defineLocal(network.commandsGroup('A network on this computer:'));
  defineParties(network.commandsGroup('Witnesses, readers and more machines:'));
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
    .addOption(
      setting(
        '--witnesses <number>',
        'to try on this computer, up to 5 (default: 0, or as before)',
      ),
    )
    // Not a setting, since HYPERPUBSUB_HOST is where a gateway listens.
    .option(
      '--host <address>',
      'where nodes listen and others find them (default: 127.0.0.1, or as before)',
    )
    .addOption(channelsSetting())
    .addOption(
      setting('--endorsements <number>', 'peers that must agree (default: 1, or as before)'),
    )
    .addOption(bulkSetting('on, or as before'))
    .addOption(setting('--no-init', 'leave the market unopened, for `network init` or `migrate`'))
    .option('--foreground', 'stay, restart what dies, and stop the nodes on Ctrl-C or SIGTERM')
    .action(lazily(async () => (await import('./local-network.js')).up));
  network
    .command('down')
    .description('stop a network and keep its data')
    .addOption(dirSetting())
    .action(lazily(async () => (await import('./local-network.js')).down));
  network
    .command('status')
    .description('show its processes and parties; the exit status is 1 unless all processes run')
    .addOption(dirSetting())
    .action(lazily(async () => (await import('./local-network.js')).status));
}

function defineParties(network: Command): void {
  const fingerprint = (): Option =>
    new Option(
      '--fingerprint <digits>',
      "the file's, as its sender told you, in place of a question",
    );
  const consents = [
    '[consents...]',
    'the files that witnesses got from this same command',
  ] as const;
  network
    .command('request')
    .description("make this machine's keys, and a request to join a market")
    .addOption(dirSetting())
    .addOption(
      new Option('--as <role>', "operator means more of the operator's own nodes")
        .choices(['witness', 'reader', 'operator'])
        .makeOptionMandatory(),
    )
    .requiredOption('--name <name>', 'of the party or machine, such as press-union')
    .requiredOption('--host <address>', 'where its nodes listen and others find them')
    .option('--peers <number>', 'for the operator (default: 1)')
    .option('--orderers <number>', 'for the operator (default: 1)')
    .action(lazily(async () => (await import('./parties.js')).request));
  network
    .command('admit')
    .description(
      "answer a request, and again once its sender has joined; on a witness's machine, consent",
    )
    .argument('<request>', 'the file from `network request`')
    .argument(...consents)
    .addOption(dirSetting())
    .addOption(fingerprint())
    .action(lazily(async () => (await import('./parties.js')).admit));
  network
    .command('join')
    .description("take the operator's answer, start the nodes and catch up")
    .argument('<welcome>', 'the file from `network admit`')
    .addOption(dirSetting())
    .addOption(fingerprint())
    .action(lazily(async () => (await import('./parties.js')).join));
  network
    .command('remove')
    .description("put a party or machine out for good; on a witness's machine, consent")
    .argument('<name>')
    .argument(...consents)
    .addOption(dirSetting())
    .option('--yes', 'do not ask')
    .action(lazily(async () => (await import('./parties.js')).remove));
  network
    .command('approve')
    .description('as a witness, approve the waiting upgrade if it has the rules of this version')
    .addOption(dirSetting())
    .action(lazily(async () => (await import('./parties.js')).approve));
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
