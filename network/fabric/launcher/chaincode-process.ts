import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { byChannel, CHANNELS, type Channel } from '../../../protocol/channels';
import { chaincodeHash } from '../chaincode/code-hash';
import { packageChaincode } from '../chaincode/package';
import type { ChaincodeServerSettings } from '../chaincode/settings';
import { loopback, MARKET_MSP_ID, writePrivate } from '../network-folder';
import type { NetworkFolder, Peer, Plan } from '../network-folder';
import { adminMaterial, nodeMaterial } from './certificates';
import { chaincodeProcess } from './plan';
import type { ProcessSpec } from './processes';

/** The chaincode of this installation, packaged for one network. */
export interface Release {
  codeHash: string;
  packageIds: Record<Channel, string>;
}

const SERVER_MAIN = join(__dirname, '..', 'chaincode', 'main.js');

/** So that what a few batches allocate dies young, and is not copied by the collector. */
export const ROOMY_NURSERY = '--max-semi-space-size=64';

export function packageFile(folder: NetworkFolder, channel: Channel): string {
  return folder.path('packages', `${channel}.tar.gz`);
}

export async function writePackages(folder: NetworkFolder): Promise<Release> {
  const release = { codeHash: chaincodeHash(), packageIds: byChannel(() => '') };
  const rootCert = readFileSync(adminMaterial(folder, 'market').tlsCa, 'utf8');
  for (const channel of CHANNELS) {
    const connection = { address: `{{.${channel}}}`, rootCert };
    const { packageId, bytes } = await packageChaincode(channel, connection, release.codeHash);
    writePrivate(packageFile(folder, channel), bytes);
    release.packageIds[channel] = packageId;
  }
  return release;
}

export function chaincodeSpec(
  folder: NetworkFolder,
  release: Release,
  plan: Plan,
  peer: Peer,
): ProcessSpec {
  const name = chaincodeProcess(peer);
  const { tlsCert, tlsKey, tlsCa } = nodeMaterial(folder, 'market', name);
  const settings: ChaincodeServerSettings = {
    endpoints: byChannel((channel) => ({
      address: loopback(peer.chaincodePorts[channel]),
      packageId: release.packageIds[channel],
    })),
    operatorMspId: MARKET_MSP_ID,
    tls: { certFile: tlsCert, keyFile: tlsKey, clientCaFile: tlsCa },
    bulk: plan.bulk,
  };
  return {
    name,
    command: process.execPath,
    args: [ROOMY_NURSERY, SERVER_MAIN, folder.nodePath(name, 'settings.json')],
    env: {},
    files: { 'settings.json': JSON.stringify(settings, null, 2) },
    ports: Object.values(peer.chaincodePorts),
  };
}
