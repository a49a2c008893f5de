import { existsSync } from 'node:fs';
import { type Channel, CHANNELS } from '../../../protocol/channels';
import { loopback, ordererAddresses, type Orderer, type Peer } from '../network-folder';
import { writePrivate } from '../network-folder';
import { nodeMaterial } from './certificates';
import { genesisFile } from './genesis';
import type { Launch } from './launch';

const REACH = 'reach the orderers, which turn away a party that has been removed';
/** A removed party's handshake fails, which the `peer` program reports as it does an outage. */
const NO_ANSWER =
  'No orderer answers. They are out of reach, or this party has been removed. Still trying';

/** Joins every orderer and peer to the channels that it is not yet in. */
export async function joinChannels(launch: Launch): Promise<void> {
  const { orderers, peers } = launch.plan;
  for (const role of launch.channels) {
    const file = genesisFile(launch.folder, role);
    if (existsSync(file)) continue;
    const fetch = (): ReturnType<Launch['fetchBlock']> => launch.fetchBlock(role, 'oldest');
    const block = await launch.until(undefined, REACH, fetch);
    writePrivate(file, block.serializeBinary());
  }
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
  const addresses = ordererAddresses(launch.plan);
  await Promise.all(
    launch.plan.orderers.map(async ({ name }, index) => {
      for (const role of CHANNELS) {
        await launch.until(name, `find a leader for ${role}`, () =>
          launch.fetchBlock(role, 'newest', addresses[index]),
        );
      }
    }),
  );
}

/** Waits, however long the ledger is, until this machine has what the orderers had at the call. */
export async function catchUp(launch: Launch, report?: (step: string) => void): Promise<void> {
  for (const role of launch.channels) {
    const { channel } = launch.plan.names[role];
    let untried = ordererAddresses(launch.plan).length;
    const newest = await launch.until(undefined, REACH, () =>
      launch.fetchBlock(role, 'newest').catch((error: unknown) => {
        if (--untried === 0) report?.(NO_ANSWER);
        throw error;
      }),
    );
    const reach = (name: string, height: () => Promise<number>): Promise<void> => {
      const check = async (): Promise<void> => {
        if ((await height()) <= (newest.getHeader()?.getNumber() ?? 0)) throw new Error('behind');
      };
      return launch.until(name, `catch up on ${channel}`, check, Infinity);
    };
    for (const link of launch.links) await reach(link.name, () => link.height(channel));
    for (const orderer of launch.plan.orderers) {
      await reach(orderer.name, () => heightOf(launch, orderer, role));
    }
  }
}

export async function heightOf(launch: Launch, orderer: Orderer, role: Channel): Promise<number> {
  const list = ['list', '--channelID', launch.plan.names[role].channel];
  return ((await osnadmin(launch, orderer, list)) as { height: number }).height;
}

async function joinOrderer(launch: Launch, orderer: Orderer): Promise<void> {
  const list = (await osnadmin(launch, orderer, ['list'])) as {
    channels: { name: string }[] | null;
  };
  for (const role of CHANNELS) {
    const name = launch.plan.names[role].channel;
    if (list.channels?.some((joined) => joined.name === name)) continue;
    let block = genesisFile(launch.folder, role);
    if (launch.plan.party) {
      // It follows the orderers that this block names, until it is made one of them.
      block = launch.folder.nodePath(orderer.name, `${role}.block`);
      writePrivate(block, (await launch.fetchBlock(role, 'config')).serializeBinary());
    }
    await osnadmin(launch, orderer, ['join', '--channelID', name, '--config-block', block]);
  }
}

async function joinPeer(launch: Launch, peer: Peer): Promise<void> {
  const joined = (await launch.peerCommand(['channel', 'list'], peer)).split('\n');
  for (const role of launch.channels) {
    if (joined.includes(launch.plan.names[role].channel)) continue;
    const block = genesisFile(launch.folder, role);
    await launch.peerCommand(['channel', 'join', '--blockpath', block], peer);
  }
}

async function osnadmin(launch: Launch, orderer: Orderer, args: string[]): Promise<unknown> {
  const { tlsCa, tlsCert, tlsKey } = nodeMaterial(launch.folder, 'orderers', orderer.name);
  const output = await launch.run('osnadmin', [
    ...['channel', ...args, '--orderer-address', loopback(orderer.adminPort)],
    ...['--ca-file', tlsCa, '--client-cert', tlsCert, '--client-key', tlsKey],
  ]);
  // It prints the HTTP status and body, and exits with 0 whatever they are.
  const body = /^Status: 2\d\d\n(.*)$/s.exec(output)?.[1];
  if (body === undefined) throw new Error(output.trim());
  return JSON.parse(body);
}
