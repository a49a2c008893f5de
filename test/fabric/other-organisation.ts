import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { common, peer as protos } from '@hyperledger/fabric-protos';
import { parse, stringify } from 'yaml';
import { subgroup } from '../../network/fabric/channel/config';
import { filled } from '../../network/fabric/channel/message';
import { readPair, rootFiles } from '../../network/fabric/launcher/certificates';
import { addOrganisation, setWitnesses } from '../../network/fabric/launcher/config-edits';
import { updateChannel } from '../../network/fabric/launcher/config-update';
import { Launch } from '../../network/fabric/launcher/launch';
import { peerSpec } from '../../network/fabric/launcher/peer-process';
import { findPrograms } from '../../network/fabric/launcher/programs';
import { LOOPBACK, loopback, NetworkFolder } from '../../network/fabric/network-folder';
import type { TestNetwork } from '../support/fabric';
import { startProcess } from '../support/process';

const MSP_ID = 'OtherMSP';

/**
 * Admits a second organisation to `clients`, and hands it `peer1` with its ledger and chaincode.
 * The connection profile still lists that peer as the market's. Gives the function that stops it.
 */
export function handOverPeer(network: TestNetwork): Promise<() => Promise<void>> {
  return new Launch(new NetworkFolder(network.dir)).during(async (launch) => {
    const { folder, plan } = launch;
    const other = plan.peers[1]!;
    const dir = folder.path('other');
    mkdirSync(dir);
    const spec = { Name: 'other', Domain: 'other', EnableNodeOUs: true, Template: { Count: 1 } };
    writeFileSync(join(dir, 'crypto.yaml'), stringify({ PeerOrgs: [spec] }));
    const generate = 'generate --config crypto.yaml --output .'.split(' ');
    execFileSync(findPrograms().cryptogen, generate, { cwd: dir, stdio: 'pipe' });
    const material = join(dir, 'peerOrganizations/other');

    // The peer keeps its TLS certificate, so only its signature tells whose it is.
    const signing = join(material, 'ca/ca.other-cert.pem');
    const roots = readPair({ ...rootFiles(folder, 'peers'), signing });
    await updateChannel(launch, 'clients', (root) => {
      addOrganisation(root, { name: MSP_ID, roots, address: loopback(other.port) });
      setWitnesses(root, []);
      // So that the peer finds the market's when it comes back as the other organisation's.
      const anchor = filled(new protos.AnchorPeer(), { host: LOOPBACK, port: plan.peers[0]!.port });
      const value = filled(new protos.AnchorPeers(), {
        anchorPeersList: [anchor],
      }).serializeBinary();
      const anchors = subgroup(subgroup(root, 'Application'), 'MarketMSP').getValuesMap();
      anchors.set(
        'AnchorPeers',
        filled(anchors.get('AnchorPeers') ?? new common.ConfigValue(), {
          value,
          modPolicy: 'Admins',
        }),
      );
    });

    const chaincode = ['--channelID', 'clients', '--name', 'clients'];
    const committed = [
      'lifecycle',
      'chaincode',
      'querycommitted',
      ...chaincode,
      '--output',
      'json',
    ];
    const version = await launch.until(other.name, 'learn of the organisation', async () => {
      const definition = JSON.parse(await launch.peerCommand(committed, other));
      if (!(MSP_ID in definition.approvals)) throw new Error('It has not');
      return definition.version;
    });

    await network.kill(other.name);
    const core = parse(readFileSync(folder.nodePath(other.name, 'core.yaml'), 'utf8'));
    core.peer.localMspId = MSP_ID;
    core.peer.mspConfigPath = join(material, 'peers/peer0.other/msp');
    writeFileSync(join(dir, 'core.yaml'), stringify(core));
    const { env } = peerSpec(folder, plan, other);
    const peer = startProcess(findPrograms().peer, ['node', 'start'], {
      env: { ...env, PATH: process.env.PATH, FABRIC_CFG_PATH: dir },
    });
    const stop = async () => void (await peer.stop('SIGKILL'));

    const settings = folder.nodePath('peer1-chaincode', 'settings.json');
    const { endpoints } = JSON.parse(readFileSync(settings, 'utf8'));
    const approval = [
      ...['lifecycle', 'chaincode', 'approveformyorg', ...chaincode, ...launch.ordererFlags()],
      ...['--version', version, '--sequence', '1', '--waitForEvent=false'],
      ...['--package-id', endpoints.clients.packageId],
    ];
    const asOtherAdmin = {
      FABRIC_CFG_PATH: folder.path('client'),
      CORE_PEER_ADDRESS: loopback(other.port),
      CORE_PEER_LOCALMSPID: MSP_ID,
      CORE_PEER_MSPCONFIGPATH: join(material, 'users/Admin@other/msp'),
    };
    try {
      await launch.until(other.name, 'approve', () => launch.run('peer', approval, asOtherAdmin));
    } catch (error) {
      await stop();
      throw error;
    }
    return stop;
  });
}
