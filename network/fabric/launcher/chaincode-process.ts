import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { byChannel, CHANNELS, type Channel } from '../../../protocol/channels';
import { chaincodeHash } from '../chaincode/code-hash';
import { type ChaincodePackage, packageChaincode } from '../chaincode/package';
import type { ChaincodeServerSettings } from '../chaincode/settings';
import { loopback, MARKET_MSP_ID } from '../network-folder';
import type { NetworkFolder, Peer, Plan } from '../network-folder';
import { nodeMaterial, rootFiles } from './certificates';
import { chaincodeProcess } from './plan';
import type { ProcessSpec } from './processes';

/** The chaincode of this installation, packaged for one network. */
export interface Release {
  codeHash: string;
  packages: Record<Channel, ChaincodePackage>;
}

const SERVER_MAIN = join(__dirname, '..', 'chaincode', 'main.js');

/** So that what a few batches allocate dies young, and is not copied by the collector. */
export const ROOMY_NURSERY = '--max-semi-space-size=64';

export async function packageRelease(folder: NetworkFolder): Promise<Release> {
  const codeHash = chaincodeHash();
  const rootCert = readFileSync(rootFiles(folder, 'peers').tls, 'utf8');
  const packages = {} as Release['packages'];
  for (const channel of CHANNELS) {
    const connection = { address: `{{.${channel}}}`, rootCert };
    packages[channel] = await packageChaincode(channel, connection, codeHash);
  }
  return { codeHash, packages };
}

export function chaincodeSpec(
  folder: NetworkFolder,
  release: Release,
  plan: Plan,
  peer: Peer,
): ProcessSpec {
  const name = chaincodeProcess(peer);
  const { tlsCert, tlsKey, tlsCa } = nodeMaterial(folder, 'peers', name);
  const settings: ChaincodeServerSettings = {
    endpoints: byChannel((channel) => ({
      address: loopback(peer.chaincodePorts[channel]),
      packageId: release.packages[channel].packageId,
    })),
    operatorMspId: MARKET_MSP_ID,
    tls: { certFile: tlsCert, keyFile: tlsKey, clientCaFile: tlsCa },
    bulk: plan.bulk,
  };
  return {
    name,
    command: process.execPath,
    args: [ROOMY_NURSERY, SERVER_MAIN, folder.nodePath(name, 'settings.json'), release.codeHash],
    env: {},
    files: { 'settings.json': JSON.stringify(settings, null, 2) },
    addresses: Object.values(peer.chaincodePorts).map(loopback),
  };
}
