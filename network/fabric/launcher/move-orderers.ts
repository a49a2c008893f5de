import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { CHANNELS } from '../../../protocol/channels';
import { makePrivateDir, writePrivate, type Orderer } from '../network-folder';
import { nodeMaterial } from './certificates';
import { first, type Launch } from './launch';
import { ordererSpec } from './orderer-process';
import { hasMoved } from './plan';
import { stopProcess } from './processes';

// As much of configtxlator's JSON as is needed here.
interface Config {
  channel_group: {
    groups: {
      Orderer: { values: { ConsensusType: { value: { metadata: { consenters: Consenter[] } } } } };
    };
  };
}
interface Consenter {
  port: number;
  server_tls_cert: string;
}
interface ConfigBlock {
  data: { data: { payload: { data: { config: Config } } }[] };
}

const CONFIG_UPDATE = 2;

/** Tells the Raft cluster of every channel about the orderers that had to take a new port. */
export async function moveOrderers(launch: Launch): Promise<void> {
  const { folder, plan, programs } = launch;
  const reachable = plan.orderers.find((orderer) => !hasMoved(orderer)) ?? first(plan.orderers);
  await Promise.all(
    CHANNELS.map(async (role) => {
      const { channel } = plan.names[role];
      const scratch = folder.path('channels', `${role}.update`);
      makePrivateDir(scratch);
      await launch.until(reachable.name, `take the new addresses for ${channel}`, () =>
        updateConsenters(launch, reachable, channel, scratch),
      );
      rmSync(scratch, { recursive: true });
    }),
  );

  // A running orderer acts on a change of members or certificates, but not of ports alone.
  await Promise.all(plan.orderers.map(({ name }) => stopProcess(folder, name)));
  for (const orderer of plan.orderers) orderer.raftPort = orderer.port;
  folder.writePlan(plan);
  await launch.start(plan.orderers.map((orderer) => ordererSpec(folder, programs, orderer)));
}

/** Succeeds only on finding the ports right, so the call after an update is what confirms it. */
async function updateConsenters(
  launch: Launch,
  orderer: Orderer,
  channel: string,
  scratch: string,
): Promise<void> {
  const file = (name: string): string => join(scratch, name);
  const asAdmin = (...args: string[]): Promise<string> =>
    launch.peerCommand(
      first(launch.plan.peers),
      ['channel', ...args, '--channelID', channel, ...launch.ordererFlags(orderer)],
      'orderers',
    );
  // Through a file, because it cannot write to the kind of stdout that Node.js gives a child.
  const decode = async (type: string, name: string): Promise<unknown> => {
    const files = ['--input', file(name), '--output', file('output.json')];
    await launch.run('configtxlator', ['proto_decode', '--type', type, ...files]);
    return JSON.parse(readFileSync(file('output.json'), 'utf8'));
  };
  const encode = async (type: string, name: string, value: unknown): Promise<void> => {
    writePrivate(file('input.json'), JSON.stringify(value));
    const files = ['--input', file('input.json'), '--output', file(name)];
    await launch.run('configtxlator', ['proto_encode', '--type', type, ...files]);
  };

  await asAdmin('fetch', 'config', file('block'));
  const block = (await decode('common.Block', 'block')) as ConfigBlock;
  const before = first(block.data.data).payload.data.config;
  const after = withCurrentPorts(launch, before);
  if (JSON.stringify(after) === JSON.stringify(before)) return;

  await encode('common.Config', 'before', before);
  await encode('common.Config', 'after', after);
  await launch.run('configtxlator', [
    ...['compute_update', '--channel_id', channel, '--output', file('update')],
    ...['--original', file('before'), '--updated', file('after')],
  ]);
  const header = { channel_header: { channel_id: channel, type: CONFIG_UPDATE } };
  const data = { config_update: await decode('common.ConfigUpdate', 'update') };
  await encode('common.Envelope', 'envelope', { payload: { header, data } });
  await asAdmin('update', '--file', file('envelope'));
  throw new Error('the update was sent but is not in force');
}

function withCurrentPorts({ folder, plan }: Launch, config: Config): Config {
  const changed = structuredClone(config);
  const { consenters } = changed.channel_group.groups.Orderer.values.ConsensusType.value.metadata;
  for (const { name, port } of plan.orderers) {
    const certificate = readFileSync(nodeMaterial(folder, 'orderers', name).tlsCert, 'base64');
    const consenter = consenters.find((each) => each.server_tls_cert === certificate);
    if (consenter) consenter.port = port;
  }
  return changed;
}
