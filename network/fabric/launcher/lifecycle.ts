import { CHANNELS, type Channel } from '../../../protocol/channels';
import { loopback, MARKET_MSP_ID, type Peer } from '../network-folder';
import { adminMaterial } from './certificates';
import { packageFile, type Release } from './chaincode-process';
import { first, type Launch } from './launch';

export type Deployment = 'unchanged' | 'deployed' | 'upgraded';

interface Definition {
  name: string;
  version: string;
  sequence: number;
}

export async function installChaincode(launch: Launch, release: Release): Promise<void> {
  const installOn = async (peer: Peer): Promise<void> => {
    const { installed_chaincodes: installed = [] } = await query<{
      installed_chaincodes?: { package_id: string }[];
    }>(launch, peer, ['queryinstalled']);
    for (const channel of CHANNELS) {
      if (installed.some((each) => each.package_id === release.packageIds[channel])) continue;
      await lifecycle(launch, peer, ['install', packageFile(launch.folder, channel)]);
    }
  };
  await Promise.all(
    launch.plan.peers.map((peer) =>
      launch.until(peer.name, 'install the chaincode', () => installOn(peer)),
    ),
  );
}

/** Approves and commits a channel's chaincode, unless it is already defined as it should be. */
export function defineChaincode(
  launch: Launch,
  release: Release,
  channel: Channel,
): Promise<Deployment> {
  const { name } = first(launch.plan.peers);
  return launch.until(name, `commit the ${channel} chaincode`, () =>
    define(launch, release, channel),
  );
}

async function define(launch: Launch, release: Release, channel: Channel): Promise<Deployment> {
  const { peers, orderers, names, endorsements } = launch.plan;
  const peer = first(peers);
  const name = names[channel].chaincode;
  const onChannel = ['--channelID', names[channel].channel];
  // Says all that can differ between two definitions, so comparing it is enough.
  const version = `${release.codeHash.slice(0, 16)}-e${endorsements}`;

  const { chaincode_definitions: committed = [] } = await query<{
    chaincode_definitions?: Definition[];
  }>(launch, peer, ['querycommitted', ...onChannel]);
  const current = committed.find((each) => each.name === name);
  if (current?.version === version) return 'unchanged';

  const definition = [
    ...[...onChannel, '--name', name, '--version', version],
    ...['--sequence', `${(current?.sequence ?? 0) + 1}`],
    ...['--signature-policy', endorsementPolicy(endorsements)],
  ];
  // Which package is approved is private data, which a peer has at once only if it endorsed it.
  const { tlsCa } = adminMaterial(launch.folder, 'market');
  const everywhere = [
    ...launch.ordererFlags(first(orderers)),
    ...peers.flatMap(({ port }) => [
      '--peerAddresses',
      loopback(port),
      '--tlsRootCertFiles',
      tlsCa,
    ]),
    ...['--waitForEventTimeout', '15s'],
  ];

  const { approvals } = await query<{ approvals: Record<string, boolean> }>(launch, peer, [
    'checkcommitreadiness',
    ...definition,
  ]);
  if (!approvals[MARKET_MSP_ID]) {
    const approval = [...definition, '--package-id', release.packageIds[channel]];
    await lifecycle(launch, peer, ['approveformyorg', ...approval, ...everywhere]);
  }
  await lifecycle(launch, peer, ['commit', ...definition, ...everywhere]);
  return current ? 'upgraded' : 'deployed';
}

/** One signature cannot count twice, so naming the role twice takes two different peers. */
function endorsementPolicy(endorsements: number): string {
  return `AND(${Array<string>(endorsements).fill(`'${MARKET_MSP_ID}.peer'`).join(', ')})`;
}

function lifecycle(launch: Launch, peer: Peer, args: readonly string[]): Promise<string> {
  return launch.peerCommand(peer, ['lifecycle', 'chaincode', ...args]);
}

async function query<T>(launch: Launch, peer: Peer, args: readonly string[]): Promise<T> {
  return JSON.parse(await lifecycle(launch, peer, [...args, '--output', 'json'])) as T;
}
