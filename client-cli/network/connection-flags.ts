import type { Command, Option } from 'commander';
import { setting } from '../shared/flags';

export const DEFAULT_NETWORK_DIR = './net';

export function channelsSetting(): Option {
  return setting(
    '--channels <names>',
    'other names than clients, admin, photos and trades, as ROLE=CHANNEL[:CHAINCODE],… such as photos=pics,trades=deals:tradecc',
  );
}

export function addConnectionSettings(command: Command, who: string): Command {
  return command
    .addOption(setting('--connection-profile <file>', 'of a network that someone else runs'))
    .addOption(setting('--identity <folder>', `the MSP folder of ${who} of that network`))
    .addOption(setting('--msp-id <id>', 'the organisation of that identity'))
    .addOption(
      setting('--fabric-tls-cert <file>', 'a TLS client certificate, if peers require one'),
    )
    .addOption(setting('--fabric-tls-key <file>', 'its private key'))
    .addOption(channelsSetting())
    .addOption(
      setting('--sdk <name>', 'the connector (default: fabric-gateway)').choices([
        'fabric-gateway',
        'fabric-network',
      ]),
    )
    .addOption(
      setting('--peer <name|index>', 'use this peer until it fails (default: a random one)'),
    );
}
