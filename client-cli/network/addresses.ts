import { LOOPBACK } from '../../network/fabric/network-folder';
import { byChannel, type Channel, CHANNELS } from '../../protocol/channels';
import { quoted } from '../../protocol/text';
import { UsageError } from '../shared/exit';
import { valuesByRole } from './connection';

/** A peer does not say which chaincode it is calling, so each of the four has its own address. */
export type Addresses = Record<Channel, string>;

const MAX_PORT = 65_535;
const HOST_AND_PORT = /^([\w.-]+|\[[\da-f:.]+\]):(\d+)$/i;
/** What Fabric's ccaas builder fills in, for each peer, from that peer's environment. */
const TEMPLATE = /\{\{\.\w+\}\}/g;

/** Where peers dial. A host, or in the long form a whole address, may be a template. */
export function dialAddresses(given: string): Addresses {
  return read(given, '--address', (address) => {
    const filled = address.replace(TEMPLATE, 'host');
    return isAddress(filled) || (filled !== address && filled === 'host');
  });
}

/** Where the server listens. Unless told, it takes the packages' ports, on this computer only. */
export function listenAddresses(given: string | undefined, dialled: Addresses): Addresses {
  if (given !== undefined) return read(given, '--listen', isAddress);
  return byChannel((role) => {
    const port = /:(\d+)$/.exec(dialled[role])?.[1];
    if (port !== undefined) return `${LOOPBACK}:${port}`;
    throw new UsageError('These packages leave the ports to each peer, so --listen is needed.');
  });
}

function isAddress(address: string): boolean {
  const port = Number(HOST_AND_PORT.exec(address)?.[2]);
  return port >= 1 && port <= MAX_PORT;
}

function read(given: string, flag: string, isValid: (address: string) => boolean): Addresses {
  const named = given.includes('=')
    ? valuesByRole(given, flag, 'clients=HOST:7060,admin=HOST:7061,…')
    : inARow(given);
  const addresses = byChannel((role) => {
    const address = named[role];
    if (address !== undefined && isValid(address)) return address;
    throw new UsageError(
      `${flag} ${quoted(given)} gives no HOST:PORT for ${role}. Give the first of four ports in a row, or ROLE=HOST:PORT for each of ${CHANNELS.join(', ')}.`,
    );
  });
  if (new Set(Object.values(addresses)).size < CHANNELS.length) {
    throw new UsageError(`${flag} needs four different addresses.`);
  }
  return addresses;
}

function inARow(first: string): Partial<Addresses> {
  const [, host, port] = /^(.+):(\d+)$/.exec(first) ?? [];
  if (host === undefined) return {};
  return byChannel((role) => `${host}:${Number(port) + CHANNELS.indexOf(role)}`);
}
