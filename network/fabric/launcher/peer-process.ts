import { readFileSync } from 'node:fs';
import { CHANNELS } from '../../../protocol/channels';
import { EXECUTE_TIMEOUT_MS } from '../../ledger';
import { connectionJson } from '../chaincode/package';
import { addressOf, isOperators, loopback, mspIdOf, ordererAddresses } from '../network-folder';
import type { NetworkFolder, Peer, Plan } from '../network-folder';
import { builderDir, CONNECTIONS_VARIABLE } from './builder';
import { nodeMaterial, rootFiles } from './certificates';
import {
  ANY_LOOPBACK_PORT,
  KEEP_FREED_PAGES,
  QUIET_LOGS,
  SOFTWARE_KEYS,
  toYaml,
} from './config-files';
import type { ProcessSpec } from './processes';
import { findPrograms, peerMajorVersion, type Programs } from './programs';

export function peerSpec(folder: NetworkFolder, plan: Plan, peer: Peer): ProcessSpec {
  const programs = findPrograms();
  const { tlsCa, tlsCert, tlsKey } = nodeMaterial(folder, 'peers', peer.name);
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
    addresses: [addressOf(plan, peer)],
  };
}

function peerConfig(folder: NetworkFolder, programs: Programs, plan: Plan, peer: Peer): object {
  const { msp, tlsCa, tlsCert, tlsKey } = nodeMaterial(folder, 'peers', peer.name);
  const tls = {
    enabled: true,
    cert: { file: tlsCert },
    key: { file: tlsKey },
    clientAuthRequired: true,
    clientRootCAs: { files: [tlsCa] },
  };
  const address = addressOf(plan, peer);
  return {
    peer: {
      id: peer.name,
      networkId: 'hyperpubsub',
      address,
      listenAddress: address,
      chaincodeAddress: ANY_LOOPBACK_PORT,
      chaincodeListenAddress: ANY_LOOPBACK_PORT,
      tls: { ...tls, rootcert: { file: tlsCa } },
      localMspId: mspIdOf(plan),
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
      deliveryclient: deliveryConfig(folder, plan, peer),
      keepalive: {
        // It hangs up on a gateway that pings more often than this.
        minInterval: '5s',
        // By default a peer waits 80 s for blocks from a paused orderer. gRPC pings no more often.
        deliveryClient: { interval: '10s', timeout: '2s' },
      },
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
      executetimeout: `${EXECUTE_TIMEOUT_MS / 1000}s`,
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
 * must collect another's endorsement, since a peer that knows of others also passes proposals on to
 * them, and then waits for one that is paused.
 */
function gossipConfig(plan: Plan, peer: Peer): object {
  const isIntroduced = plan.endorsements > 1 && isOperators(plan.party?.role);
  const others = [
    ...plan.peers.filter((other) => other !== peer).map((other) => addressOf(plan, other)),
    ...plan.elsewhere.peers.map(({ address }) => address),
  ];
  return {
    endpoint: addressOf(plan, peer),
    externalEndpoint: addressOf(plan, peer),
    bootstrap: isIntroduced ? others : [],
    orgLeader: true,
    useLeaderElection: false,
    state: { enabled: false },
    aliveTimeInterval: '2s',
    reconnectInterval: '1s',
    publishStateInfoInterval: '1s',
    requestStateInfoInterval: '2s',
    // The only private data is which package is approved, and a peer needs just its public hash.
    pvtData: { pushAckTimeout: '3s', pullRetryThreshold: '0s', reconciliationEnabled: false },
  };
}

/**
 * A peer takes a channel's blocks from one orderer, and needs 12 s to notice that it hangs. So each
 * of the operator's peers avoids some orderers, and gateways move to one that avoids the hung one.
 * A peer avoids fewer than half, so whenever the orderers have a quorum it has one of them.
 */
export function avoidedOrderers(plan: Plan, peer: Peer): string[] {
  const { party, peers, elsewhere } = plan;
  if (!isOperators(party?.role) || peers.length + elsewhere.peers.length === 1) return [];
  const all = ordererAddresses(plan).sort();
  const count = Math.floor((all.length - 1) / 2);
  const start = (((party?.rank ?? 0) + peers.indexOf(peer)) * count) % all.length;
  return [...all, ...all].slice(start, start + count);
}

function deliveryConfig(folder: NetworkFolder, plan: Plan, peer: Peer): object {
  const caCertsFile = rootFiles(folder, 'orderers').tls;
  const avoided = avoidedOrderers(plan, peer);
  const used = ordererAddresses(plan).filter((address) => !avoided.includes(address));
  const redirected = new Set([...plan.formerAddresses, ...avoided]);
  return {
    blockGossipEnabled: false,
    // By default a peer that has lost the orderers comes to wait an hour between tries.
    reConnectBackoffThreshold: '1s',
    // It picks an orderer at random, so it may well dial the paused one that it has just left.
    connTimeout: '1s',
    addressOverrides: [...redirected]
      .filter((address) => !used.includes(address))
      .map((from, index) => ({ from, to: used[index % used.length], caCertsFile })),
  };
}
