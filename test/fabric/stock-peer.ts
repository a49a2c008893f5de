import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findPrograms, MARKET_MSP_ID } from '../../network/fabric';
import { builderDir } from '../../network/fabric/launcher/builder';
import { adminMaterial } from '../../network/fabric/launcher/certificates';
import { run } from '../../network/fabric/launcher/programs';
import { loopback, NetworkFolder } from '../../network/fabric/network-folder';

/** Deploys to a network's first peer as another operator would, with Fabric's `peer` program. */
export class StockPeer {
  private readonly folder: NetworkFolder;

  constructor(dir: string) {
    this.folder = new NetworkFolder(dir);
  }

  /**
   * The launcher's builder ignores the address in a package. This one passes it on as Fabric's
   * ccaas builder does, which is not among the programs that the tests can count on.
   */
  usePackagedAddresses(): void {
    const scripts = {
      build: 'cp "$1/connection.json" "$3/"',
      release: 'mkdir -p "$2/chaincode/server" && cp "$1/connection.json" "$2/chaincode/server/"',
    };
    for (const [name, script] of Object.entries(scripts)) {
      writeFileSync(join(builderDir(this.folder), 'bin', name), `#!/bin/sh\n${script}\n`);
    }
  }

  run(...args: string[]): Promise<string> {
    const { msp, tlsCa } = adminMaterial(this.folder, 'peers');
    const env = {
      FABRIC_CFG_PATH: this.folder.path('client'),
      CORE_PEER_ADDRESS: loopback(this.folder.readPlan().peers[0]!.port),
      CORE_PEER_LOCALMSPID: MARKET_MSP_ID,
      CORE_PEER_MSPCONFIGPATH: msp,
      CORE_PEER_TLS_ROOTCERT_FILE: tlsCa,
    };
    return run(findPrograms().peer, args, { env });
  }

  async deploy(file: string, packageId: string, channel: string, name: string): Promise<void> {
    const { certFile, keyFile } = this.folder.clientTls('operator');
    const definition = [
      ...['-C', channel, '-n', name, '--version', '1', '--sequence', '1'],
      ...['--signature-policy', `OR('${MARKET_MSP_ID}.peer')`],
      ...['--orderer', loopback(this.folder.readPlan().orderers[0]!.port)],
      ...['--tls', '--cafile', adminMaterial(this.folder, 'orderers').tlsCa],
      ...['--clientauth', '--certfile', certFile, '--keyfile', keyFile],
    ];
    const lifecycle = (...args: string[]) => this.run('lifecycle', 'chaincode', ...args);
    await lifecycle('install', file);
    await lifecycle('approveformyorg', ...definition, '--package-id', packageId);
    await lifecycle('commit', ...definition);
  }
}
