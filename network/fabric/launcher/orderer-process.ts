import { rmSync, statSync } from 'node:fs';
import { CHANNELS } from '../../../protocol/channels';
import { addressOf, loopback, ORDERER_MSP_ID } from '../network-folder';
import type { NetworkFolder, Orderer, Plan } from '../network-folder';
import { nodeMaterial, rootFiles } from './certificates';
import {
  ANY_LOOPBACK_PORT,
  KEEP_FREED_PAGES,
  QUIET_LOGS,
  SOFTWARE_KEYS,
  toYaml,
} from './config-files';
import { genesisFile } from './genesis';
import { changesHost } from './plan';
import { type ProcessSpec, runningProcess } from './processes';
import { findPrograms } from './programs';

/**
 * By default, orderers come to wait two minutes before they dial one that was away. It is not in
 * their file, since early releases of 2.5 refuse a setting there that they do not know.
 */
const QUICK_REDIAL = { ORDERER_GENERAL_BACKOFF_MAXDELAY: '2s' };

export function ordererSpec(folder: NetworkFolder, plan: Plan, orderer: Orderer): ProcessSpec {
  return {
    name: orderer.name,
    command: findPrograms().orderer,
    args: [],
    env: {
      ...QUIET_LOGS,
      ...KEEP_FREED_PAGES,
      ...QUICK_REDIAL,
      FABRIC_CFG_PATH: folder.nodePath(orderer.name),
    },
    files: { 'orderer.yaml': toYaml(ordererConfig(folder, plan, orderer)) },
    addresses: [addressOf(plan, orderer), loopback(orderer.adminPort)],
  };
}

/**
 * An orderer that stops just after it has made a channel's Raft log finds that log empty when it
 * starts again, and then never elects a leader. The logs can go while all the orderers are down and
 * none has a block but the first, since nothing has been ordered.
 */
export function dropUnusedRaftLogs(folder: NetworkFolder, plan: Plan): void {
  const { orderers, names } = plan;
  if (plan.party || plan.elsewhere.orderers.length > 0) return;
  if (orderers.some(({ name }) => runningProcess(folder, name))) return;
  for (const role of CHANNELS) {
    const { channel } = names[role];
    const genesisBytes = statSync(genesisFile(folder, role)).size;
    const isUnused = orderers.every(({ name }) => {
      const blocks = folder.nodePath(name, 'data/ledger/chains', channel, 'blockfile_000000');
      return (statSync(blocks, { throwIfNoEntry: false })?.size ?? 0) <= genesisBytes;
    });
    if (!isUnused) continue;
    for (const { name } of orderers) {
      rmSync(folder.nodePath(name, 'data/wal', channel), { recursive: true, force: true });
    }
  }
}

function ordererConfig(folder: NetworkFolder, plan: Plan, orderer: Orderer): object {
  const { name, port, adminPort } = orderer;
  const { msp, tlsCert, tlsKey, tlsCa } = nodeMaterial(folder, 'orderers', name);
  const tls = { Enabled: true, Certificate: tlsCert, PrivateKey: tlsKey };
  const mutualTls = { ...tls, ClientAuthRequired: true, ClientRootCAs: [tlsCa] };
  const marketCa = rootFiles(folder, 'peers').tls;
  const data = (part: string): string => folder.nodePath(name, 'data', part);
  return {
    General: {
      // While the channels are told of a new host, some name that and some the old one.
      ListenAddress: changesHost(plan, orderer) ? '0.0.0.0' : plan.host,
      ListenPort: port,
      TLS: { ...mutualTls, RootCAs: [tlsCa], ClientRootCAs: [tlsCa, marketCa] },
      // With no listener of its own, Raft shares the one above.
      Cluster: { ClientCertificate: tlsCert, ClientPrivateKey: tlsKey, SendBufferSize: 100 },
      // An orderer hangs up on a peer that pings more often than this.
      Keepalive: { ServerMinInterval: '5s' },
      BootstrapMethod: 'none',
      LocalMSPDir: msp,
      LocalMSPID: ORDERER_MSP_ID,
      BCCSP: SOFTWARE_KEYS,
    },
    FileLedger: { Location: data('ledger') },
    Consensus: { WALDir: data('wal'), SnapDir: data('snapshots') },
    ChannelParticipation: { Enabled: true, MaxRequestBodySize: '1 MB' },
    Admin: { ListenAddress: loopback(adminPort), TLS: mutualTls },
    Operations: { ListenAddress: ANY_LOOPBACK_PORT, TLS: mutualTls },
    Metrics: { Provider: 'disabled' },
  };
}
