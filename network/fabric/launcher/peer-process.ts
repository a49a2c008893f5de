import { readFileSync } from 'node:fs';
import { CHANNELS } from '../../../protocol/channels';
import { connectionJson } from '../chaincode/package';
import { loopback, MARKET_MSP_ID } from '../network-folder';
import type { NetworkFolder, Peer, Plan } from '../network-folder';
import { builderDir, CONNECTIONS_VARIABLE } from './builder';
import { adminMaterial, nodeMaterial } from './certificates';
import {
  ANY_LOOPBACK_PORT,
  KEEP_FREED_PAGES,
  QUIET_LOGS,
  SOFTWARE_KEYS,
  toYaml,
} from './config-files';
import type { ProcessSpec } from './processes';
import { peerMajorVersion, type Programs } from './programs';

export function peerSpec(
  folder: NetworkFolder,
  programs: Programs,
  plan: Plan,
  peer: Peer,
): ProcessSpec {
  const { tlsCa, tlsCert, tlsKey } = nodeMaterial(folder, 'market', peer.name);
  const rootCert = readFileSync(tlsCa, 'utf8');
  const client = { cert: readFileSync(tlsCert, 'utf8'), key: readFileSync(tlsKey, 'utf8') };

  const files: ProcessSpec['files'] = {
    'core.yaml': toYaml(peerConfig(folder, programs, plan, peer)),
  };
  for (const channel of CHANNELS) {
    const address = loopback(peer.chaincodePorts[channel]);
    files[`connections/${channel}.json`] = connectionJson({ address, rootCert, client });
  }
  return {
    name: peer.name,
    command: programs.peer,
    args: ['node', 'start'],
    env: {
      ...QUIET_LOGS,
      ...KEEP_FREED_PAGES,
      FABRIC_CFG_PATH: folder.nodePath(peer.name),
      [CONNECTIONS_VARIABLE]: folder.nodePath(peer.name, 'connections'),
    },
    files,
    // What the builder released holds the chaincode server's address. The peer builds it again.
    caches: ['data/externalbuilder/builds'],
    ports: [peer.port],
  };
}

function peerConfig(folder: NetworkFolder, programs: Programs, plan: Plan, peer: Peer): object {
  const { msp, tlsCa, tlsCert, tlsKey } = nodeMaterial(folder, 'market', peer.name);
  const tls = {
    enabled: true,
    cert: { file: tlsCert },
    key: { file: tlsKey },
    clientAuthRequired: true,
    clientRootCAs: { files: [tlsCa] },
  };
  const address = loopback(peer.port);
  return {
    peer: {
      id: peer.name,
      networkId: 'hyperpubsub',
      address,
      listenAddress: address,
      chaincodeAddress: ANY_LOOPBACK_PORT,
      chaincodeListenAddress: ANY_LOOPBACK_PORT,
      tls: { ...tls, rootcert: { file: tlsCa } },
      localMspId: MARKET_MSP_ID,
      localMspType: 'bccsp',
      mspConfigPath: msp,
      BCCSP: SOFTWARE_KEYS,
      fileSystemPath: folder.nodePath(peer.name, 'data'),
      authentication: { timewindow: '15m' },
      gateway: {
        enabled: true,
        endorsementTimeout: '6s',
        broadcastTimeout: '1s',
        dialTimeout: '1s',
      },
      discovery: { enabled: true },
      gossip: gossipConfig(plan, peer),
      deliveryclient: deliveryConfig(folder, plan),
      // By default a peer waits 80 s for blocks from a paused orderer. gRPC pings no more often.
      keepalive: { deliveryClient: { interval: '10s', timeout: '2s' } },
      handlers: {
        authFilters: authFilters(programs).map((name) => ({ name })),
        decorators: [{ name: 'DefaultDecorator' }],
        endorsers: { escc: { name: 'DefaultEndorsement' } },
        validators: { vscc: { name: 'DefaultValidation' } },
      },
      limits: { concurrency: { endorserService: 2500, deliverService: 2500, gatewayService: 500 } },
    },
    // There is no `vm.endpoint`, so the peer never looks for Docker.
    chaincode: {
      mode: 'net',
      externalBuilders: [
        {
          name: 'hyperpubsub',
          path: builderDir(folder),
          propagateEnvironment: [CONNECTIONS_VARIABLE],
        },
      ],
      installTimeout: '60s',
      startuptimeout: '5s',
      // A chaincode that hangs holds up its callers' channels until this runs out.
      executetimeout: '5s',
      // The Node.js shim exits when it is sent a keep-alive.
      keepalive: 0,
      system: { _lifecycle: 'enable', cscc: 'enable', qscc: 'enable', lscc: 'enable' },
      logging: { level: 'warning', shim: 'warning' },
      runtimeParams: { useWriteBatch: true, useGetMultipleKeys: true },
    },
    ledger: {
      state: { stateDatabase: 'goleveldb', totalQueryLimit: 100_000 },
      history: { enableHistoryDatabase: false },
      snapshots: { rootDir: folder.nodePath(peer.name, 'data', 'snapshots') },
    },
    operations: {
      listenAddress: ANY_LOOPBACK_PORT,
      tls,
    },
    metrics: { provider: 'disabled' },
  };
}

/**
 * A transaction's time is its client's word, and only `TimeWindowCheck` bounds it. That came with
 * Fabric 3, and a peer does not start if it is given a filter that it lacks.
 */
function authFilters(programs: Programs): string[] {
  const filters = ['DefaultAuth', 'ExpirationCheck'];
  return peerMajorVersion(programs) === 2 ? filters : [...filters, 'TimeWindowCheck'];
}

/**
 * Each peer takes its blocks from the orderers. Peers are only introduced to each other when one
 * must collect another's endorsement, since a peer that knows of others also passes queries on to
 * them, and then waits for one that is paused.
 */
function gossipConfig({ peers, endorsements }: Plan, peer: Peer): object {
  const others = endorsements > 1 ? peers.filter((other) => other !== peer) : [];
  return {
    endpoint: loopback(peer.port),
    externalEndpoint: loopback(peer.port),
    bootstrap: others.map((other) => loopback(other.port)),
    orgLeader: true,
    useLeaderElection: false,
    state: { enabled: false },
    aliveTimeInterval: '2s',
    reconnectInterval: '1s',
    publishStateInfoInterval: '1s',
    requestStateInfoInterval: '2s',
    pvtData: { pushAckTimeout: '3s', pullRetryThreshold: '5s', reconciliationEnabled: true },
  };
}

function deliveryConfig(folder: NetworkFolder, { orderers }: Plan): object {
  const caCertsFile = adminMaterial(folder, 'orderers').tlsCa;
  return {
    blockGossipEnabled: false,
    // By default a peer that has lost the orderers comes to wait an hour between tries.
    reConnectBackoffThreshold: '1s',
    // It picks an orderer at random, so it may well dial the paused one that it has just left.
    connTimeout: '1s',
    addressOverrides: orderers
      .filter(({ port, firstPort }) => port !== firstPort)
      .map(({ port, firstPort }) => ({
        from: loopback(firstPort),
        to: loopback(port),
        caCertsFile,
      })),
  };
}
