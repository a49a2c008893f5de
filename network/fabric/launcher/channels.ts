import { devNull } from 'node:os';
import { CHANNELS } from '../../../protocol/channels';
import { loopback, type Orderer, type Peer } from '../network-folder';
import { adminMaterial } from './certificates';
import { genesisFile } from './genesis';
import { first, type Launch } from './launch';

/** Joins every orderer and peer to the channels that it is not yet in. */
export async function joinChannels(launch: Launch): Promise<void> {
  const { orderers, peers } = launch.plan;
  await Promise.all(
    orderers.map((orderer) =>
      launch.until(orderer.name, 'join the channels', () => joinOrderer(launch, orderer)),
    ),
  );
  await Promise.all(
    peers.map((peer) => launch.until(peer.name, 'join the channels', () => joinPeer(launch, peer))),
  );
}

/** An orderer refuses to deliver blocks while it knows of no Raft leader. */
export async function awaitLeaders(launch: Launch): Promise<void> {
  const { orderers, peers, names } = launch.plan;
  const awaitOn = async (orderer: Orderer): Promise<void> => {
    for (const { channel } of Object.values(names)) {
      const fetch = ['channel', 'fetch', 'newest', devNull, '--channelID', channel];
      await launch.until(orderer.name, `find a leader for ${channel}`, () =>
        launch.peerCommand(first(peers), [...fetch, ...launch.ordererFlags(orderer)]),
      );
    }
  };
  await Promise.all(orderers.map(awaitOn));
}

async function joinOrderer(launch: Launch, orderer: Orderer): Promise<void> {
  const list = (await osnadmin(launch, orderer, ['list'])) as {
    channels: { name: string }[] | null;
  };
  for (const channel of CHANNELS) {
    const name = launch.plan.names[channel].channel;
    if (list.channels?.some((joined) => joined.name === name)) continue;
    const block = genesisFile(launch.folder, channel);
    await osnadmin(launch, orderer, ['join', '--channelID', name, '--config-block', block]);
  }
}

async function joinPeer(launch: Launch, peer: Peer): Promise<void> {
  const joined = (await launch.peerCommand(peer, ['channel', 'list'])).split('\n');
  for (const channel of CHANNELS) {
    if (joined.includes(launch.plan.names[channel].channel)) continue;
    const block = genesisFile(launch.folder, channel);
    await launch.peerCommand(peer, ['channel', 'join', '--blockpath', block]);
  }
}

async function osnadmin(launch: Launch, orderer: Orderer, args: string[]): Promise<unknown> {
  const { tlsCa, tlsCert, tlsKey } = adminMaterial(launch.folder, 'orderers');
  const output = await launch.run('osnadmin', [
    ...['channel', ...args, '--orderer-address', loopback(orderer.adminPort)],
    ...['--ca-file', tlsCa, '--client-cert', tlsCert, '--client-key', tlsKey],
  ]);
  // It prints the HTTP status and body, and exits with 0 whatever they are.
  const body = /^Status: 2\d\d\n(.*)$/s.exec(output)?.[1];
  if (body === undefined) throw new Error(output.trim());
  return JSON.parse(body);
}
