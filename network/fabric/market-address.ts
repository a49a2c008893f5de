import { dirname } from 'node:path';
import { pipelineTables } from '../../chaincode/runtime/tables';
import { DEFAULT_CHANNEL_NAMES, type ChannelNames } from '../../protocol/channels';
import { SetupError } from '../../protocol/setup-error';
import { formatNames } from '../channel-names';
import { ClockError } from '../clock-error';
import { LedgerError, type Ledger } from '../ledger';
import { checkChaincodes, initMarket, MarketReader, networkIdOf } from '../market';
import { connectFabric, networkConnection } from './connector/connect';
import type { FabricConnection, FabricSdk } from './connector/connect';
import { networkStatus } from './launcher/status';
import { makePrivateDir, type NetworkRole } from './network-folder';

/** Where a market on Fabric is: give `network` or `connection`. */
export interface MarketAddress {
  /** The folder of a network that `network up` made. */
  network?: string | undefined;
  /** A network that someone else runs. */
  connection?: Pick<FabricConnection, 'profile' | 'identity' | 'clientTls'> | undefined;
  /** A network's folder has its own, and these must then agree with them. */
  names?: ChannelNames | undefined;
  sdk?: FabricSdk | undefined;
  /** The peer to use until it fails, by name or index. */
  peer?: string | number | undefined;
}

export interface Opening {
  /** The MSP ids of the organisations that run gateways. By default, the operator's alone. */
  submitters?: string[] | undefined;
  tokenFile: string;
}

export interface OpenedMarket {
  /** The market's id. */
  network: string;
  submitters: string[];
  /** False if an earlier run had done it all. */
  isNew: boolean;
}

export interface Connected {
  ledger: Ledger;
  mspId: string;
  names: ChannelNames;
}

/** Nothing waits on `Init`, so it can sit out a network that cuts its blocks slowly. */
const INIT_DEADLINES = { commitMs: 30_000, orderMs: 10_000 };

const OWN_NETWORK_ADVICE =
  'Check that the peers and chaincode servers are running, and check --channels, --identity and --msp-id. Peers that require mutual TLS need --fabric-tls-cert and --fabric-tls-key.';

/** Connects a gateway. @throws SetupError unless the market is there and open to it. */
export async function connectToMarket(address: MarketAddress): Promise<Ledger> {
  const { ledger, mspId } = await connect(address, 'gateway');
  try {
    await networkIdOf(ledger);
    const submitters = await submittersOf(ledger);
    if (submitters.includes(mspId)) return ledger;
    throw new SetupError(
      `This market takes gateways of ${submitters.join(', ')}, and this identity is of ${mspId}.`,
    );
  } catch (error) {
    await ledger.close();
    throw explained(error, 'Cannot read the market');
  }
}

/** Runs `Init` wherever it has not run yet. */
export function openMarket(address: MarketAddress, opening: Opening): Promise<OpenedMarket> {
  const failure = 'Init did not finish, and is safe to run again';
  return asOperator(address, failure, async ({ ledger, mspId, names }) => {
    const { submitters = [mspId], tokenFile } = opening;
    makePrivateDir(dirname(tokenFile));
    const isNew = await initMarket(ledger, { names, submitters, tokenFile });
    return { network: await networkIdOf(ledger), submitters: await submittersOf(ledger), isNew };
  });
}

/** Runs `work` under the operator's admin identity. `failure` says what a ledger's error means. */
export async function asOperator<T>(
  address: MarketAddress,
  failure: string,
  work: (operator: Connected) => Promise<T>,
): Promise<T> {
  const operator = await connect(address, 'operator', INIT_DEADLINES);
  try {
    return await work(operator);
  } catch (error) {
    throw explained(error, failure);
  } finally {
    await operator.ledger.close();
  }
}

async function connect(
  address: MarketAddress,
  role: NetworkRole,
  deadlines?: FabricConnection['deadlines'],
): Promise<Connected> {
  const { network, sdk, peer } = address;
  const connection = connectionTo(address, role);
  const { identity, names } = connection;
  const advice =
    network === undefined ? OWN_NETWORK_ADVICE : `${upCommand(network)} starts what has stopped.`;
  const ledger = await connectFabric({ ...connection, sdk, peer, deadlines });
  try {
    await checkChaincodes(ledger, names, advice);
    return { ledger, mspId: identity.mspId, names };
  } catch (error) {
    await ledger.close();
    // The advice is about names and processes, and would mislead.
    const { cause } = error as Error;
    throw cause instanceof ClockError ? new SetupError(cause.message, { cause }) : error;
  }
}

export function connectionTo(
  { network: dir, connection, names }: MarketAddress,
  role: NetworkRole,
): FabricConnection & { names: ChannelNames } {
  if (dir === undefined) {
    if (connection === undefined) throw new TypeError('Give a network or a connection');
    return { ...connection, names: names ?? DEFAULT_CHANNEL_NAMES };
  }
  const status = networkStatus(dir);
  if (names !== undefined && formatNames(names) !== formatNames(status.names)) {
    throw new SetupError(`The network in ${dir} has other names. Leave --channels out.`);
  }
  if (status.party?.role === 'reader') {
    throw new SetupError(
      `${dir} is a reader's, which has only the photos channel. This needs all four.`,
    );
  }
  if (status.state === 'stopped') {
    throw new SetupError(`The network in ${dir} is not running. Start it with ${upCommand(dir)}.`);
  }
  return networkConnection(dir, role);
}

function upCommand(dir: string): string {
  return `\`hyperpubsub network up --dir ${dir}\``;
}

async function submittersOf(ledger: Ledger): Promise<string[]> {
  const market = await new MarketReader(ledger).find(pipelineTables.clients.market.at());
  return market?.submitters ?? [];
}

function explained(cause: unknown, what: string): unknown {
  if (!(cause instanceof LedgerError)) return cause;
  return new SetupError(`${what}. Fabric said: ${cause.message}`, { cause });
}
