import { existsSync, renameSync } from 'node:fs';
import { CHANNELS, type Channel } from '../../../protocol/channels';
import { MARKET_MSP_ID, ORDERER_MSP_ID, splitAddress, writePrivate } from '../network-folder';
import type { NetworkFolder, Plan } from '../network-folder';
import { nodeMaterial, organisationMsp } from './certificates';
import { toYaml } from './config-files';
import { run, type Programs } from './programs';

const PROFILE = 'Market';

/** Gateways do the batching, so waiting for a block to fill would only add latency. */
export const BATCH_TIMEOUT = '1ms';

export function genesisFile(folder: NetworkFolder, channel: Channel): string {
  return folder.path('channels', `${channel}.block`);
}

/** Makes each channel's first block once: a second would found a different channel. */
export async function ensureGenesisBlocks(
  folder: NetworkFolder,
  plan: Plan,
  programs: Programs,
): Promise<void> {
  const missing = CHANNELS.filter((channel) => !existsSync(genesisFile(folder, channel)));
  if (missing.length === 0) return;

  const config = { Profiles: { [PROFILE]: channelProfile(folder, plan) } };
  writePrivate(folder.path('channels', 'configtx.yaml'), toYaml(config));
  for (const channel of missing) {
    const file = genesisFile(folder, channel);
    await run(programs.configtxgen, [
      ...['-configPath', folder.path('channels'), '-profile', PROFILE],
      ...['-channelID', plan.names[channel].channel, '-outputBlock', `${file}.new`],
    ]);
    renameSync(`${file}.new`, file);
  }
}

function signedBy(mspId: string, ...roles: string[]): object {
  return { Type: 'Signature', Rule: `OR(${roles.map((role) => `'${mspId}.${role}'`).join(', ')})` };
}

const implicit = (Rule: string): object => ({ Type: 'ImplicitMeta', Rule });

const GROUP_POLICIES = {
  Readers: implicit('ANY Readers'),
  Writers: implicit('ANY Writers'),
  Admins: implicit('MAJORITY Admins'),
};

function channelProfile(folder: NetworkFolder, plan: Plan): object {
  return {
    Capabilities: { V2_0: true },
    Policies: GROUP_POLICIES,
    Orderer: orderingService(folder, plan),
    Application: {
      Capabilities: { V2_5: true },
      Policies: {
        ...GROUP_POLICIES,
        Endorsement: implicit('MAJORITY Endorsement'),
        LifecycleEndorsement: implicit('MAJORITY Endorsement'),
      },
      Organizations: [
        {
          Name: MARKET_MSP_ID,
          ID: MARKET_MSP_ID,
          MSPDir: organisationMsp(folder, 'peers'),
          Policies: {
            Readers: signedBy(MARKET_MSP_ID, 'admin', 'peer', 'client'),
            Writers: signedBy(MARKET_MSP_ID, 'admin', 'client'),
            Admins: signedBy(MARKET_MSP_ID, 'admin'),
            Endorsement: signedBy(MARKET_MSP_ID, 'peer'),
          },
        },
      ],
    },
  };
}

function orderingService(folder: NetworkFolder, { orderers }: Plan): object {
  const consenters = orderers.map(({ name, listedAt }) => {
    const { host, port } = splitAddress(listedAt);
    const { tlsCert } = nodeMaterial(folder, 'orderers', name);
    return { Host: host, Port: port, ClientTLSCert: tlsCert, ServerTLSCert: tlsCert };
  });
  return {
    OrdererType: 'etcdraft',
    Capabilities: { V2_0: true },
    Policies: { ...GROUP_POLICIES, BlockValidation: implicit('ANY Writers') },
    BatchTimeout: BATCH_TIMEOUT,
    BatchSize: { MaxMessageCount: 100, AbsoluteMaxBytes: '32 MB', PreferredMaxBytes: '4 MB' },
    EtcdRaft: {
      Consenters: consenters,
      // A lost leader is replaced in one to two seconds; with Fabric's defaults, five to ten.
      Options: {
        TickInterval: '100ms',
        ElectionTick: 10,
        HeartbeatTick: 1,
        MaxInflightBlocks: 5,
        SnapshotIntervalSize: '16 MB',
      },
    },
    Organizations: [
      {
        Name: ORDERER_MSP_ID,
        ID: ORDERER_MSP_ID,
        MSPDir: organisationMsp(folder, 'orderers'),
        OrdererEndpoints: orderers.map(({ listedAt }) => listedAt),
        Policies: {
          Readers: signedBy(ORDERER_MSP_ID, 'member'),
          Writers: signedBy(ORDERER_MSP_ID, 'member'),
          Admins: signedBy(ORDERER_MSP_ID, 'admin'),
        },
      },
    ],
  };
}
