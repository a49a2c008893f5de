import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse, stringify } from 'yaml';
import { adminMaterial } from '../../network/fabric/launcher/certificates';
import { Launch } from '../../network/fabric/launcher/launch';
import { peerSpec } from '../../network/fabric/launcher/peer-process';
import { findPrograms } from '../../network/fabric/launcher/programs';
import { LOOPBACK, loopback, NetworkFolder } from '../../network/fabric/network-folder';
import type { TestNetwork } from '../support/fabric';
import type { Json } from '../support/http';
import { startProcess } from '../support/process';

const MSP_ID = 'OtherMSP';

/**
 * Admits a second organisation to `clients`, and hands it `peer1` with its ledger and chaincode.
 * The connection profile still lists that peer as the market's. Gives the function that stops it.
 */
export async function handOverPeer(network: TestNetwork): Promise<() => Promise<void>> {
  const folder = new NetworkFolder(network.dir);
  const launch = new Launch(folder, folder.readPlan(), findPrograms());
  const { peers, orderers } = launch.plan;
  const [own, other] = [peers[0]!, peers[1]!];
  const dir = folder.path('other');
  mkdirSync(dir);
  const tool = (name: keyof typeof launch.programs, line: string) =>
    execFileSync(launch.programs[name], line.split(' '), { cwd: dir, stdio: 'pipe' });
  const write = (name: string, value: Json) =>
    writeFileSync(join(dir, name), JSON.stringify(value));
  const read = (name: string): Json => JSON.parse(readFileSync(join(dir, name), 'utf8'));
  const decode = (type: string, name: string): Json => {
    tool('configtxlator', `proto_decode --type common.${type} --input ${name} --output out.json`);
    return read('out.json');
  };
  const encode = (type: string, name: string, value: Json) => {
    write('in.json', value);
    tool('configtxlator', `proto_encode --type common.${type} --input in.json --output ${name}`);
  };

  const spec = { Name: 'other', Domain: 'other', EnableNodeOUs: true, Template: { Count: 1 } };
  write('crypto.yaml', { PeerOrgs: [spec] });
  tool('cryptogen', 'generate --config crypto.yaml --output .');
  const material = join(dir, 'peerOrganizations/other');
  const policy = { Type: 'Signature', Rule: `OR('${MSP_ID}.member')` };
  const Policies = { Readers: policy, Writers: policy, Admins: policy, Endorsement: policy };
  write('configtx.yaml', {
    Organizations: [{ Name: MSP_ID, ID: MSP_ID, MSPDir: join(material, 'msp'), Policies }],
  });
  const organisation = JSON.parse(String(tool('configtxgen', `-configPath . -printOrg ${MSP_ID}`)));

  const channel = ['--channelID', 'clients', ...launch.ordererFlags(orderers[0]!)];
  await launch.peerCommand(own, ['channel', 'fetch', 'config', join(dir, 'block'), ...channel]);
  const { config } = decode('Block', 'block').data.data[0].payload.data;
  encode('Config', 'before', config);
  const { groups } = config.channel_group.groups.Application;
  const anchor = (port: number) => ({
    mod_policy: 'Admins',
    value: { anchor_peers: [{ host: LOOPBACK, port }] },
  });
  groups[MSP_ID] = organisation;
  groups[MSP_ID].values.AnchorPeers = anchor(other.port);
  groups.MarketMSP.values.AnchorPeers = anchor(own.port);
  // The peer keeps its TLS certificate, so only its signature tells whose it is.
  const tlsRoots = groups.MarketMSP.values.MSP.value.config.tls_root_certs;
  organisation.values.MSP.value.config.tls_root_certs = tlsRoots;
  encode('Config', 'after', config);
  tool(
    'configtxlator',
    'compute_update --channel_id clients --original before --updated after --output update',
  );
  const header = { channel_header: { channel_id: 'clients', type: 2 } };
  const data = { config_update: decode('ConfigUpdate', 'update') };
  encode('Envelope', 'envelope', { payload: { header, data } });
  await launch.peerCommand(own, ['channel', 'update', '--file', join(dir, 'envelope'), ...channel]);

  const lifecycle = async (...args: string[]): Promise<Json> =>
    JSON.parse(await launch.peerCommand(other, ['lifecycle', 'chaincode', ...args]));
  const chaincode = ['--channelID', 'clients', '--name', 'clients'];
  const approved = await lifecycle('queryapproved', ...chaincode, '--output', 'json');
  await launch.until(other.name, 'learn of the organisation', async () => {
    const { approvals } = await lifecycle('querycommitted', ...chaincode, '--output', 'json');
    if (!(MSP_ID in approvals)) throw new Error('It has not');
  });

  await network.kill(other.name);
  const core = parse(readFileSync(folder.nodePath(other.name, 'core.yaml'), 'utf8'));
  core.peer.localMspId = MSP_ID;
  core.peer.mspConfigPath = join(material, 'peers/peer0.other/msp');
  writeFileSync(join(dir, 'core.yaml'), stringify(core));
  const { env } = peerSpec(folder, launch.programs, launch.plan, other);
  const peer = startProcess(launch.programs.peer, ['node', 'start'], {
    env: { ...env, PATH: process.env.PATH, FABRIC_CFG_PATH: dir },
  });
  const stop = async () => void (await peer.stop('SIGKILL'));

  const approval = [
    ...['lifecycle', 'chaincode', 'approveformyorg', '--name', 'clients', ...channel],
    ...['--version', approved.version, '--sequence', '1', '--waitForEvent=false'],
    ...['--signature-policy', "AND('MarketMSP.peer')"],
    ...['--package-id', approved.source.Type.LocalPackage.package_id],
  ];
  const asOtherAdmin = {
    FABRIC_CFG_PATH: folder.path('client'),
    CORE_PEER_ADDRESS: loopback(other.port),
    CORE_PEER_LOCALMSPID: MSP_ID,
    CORE_PEER_MSPCONFIGPATH: join(material, 'users/Admin@other/msp'),
    CORE_PEER_TLS_ROOTCERT_FILE: adminMaterial(folder, 'market').tlsCa,
  };
  try {
    await launch.until(other.name, 'approve', () => launch.run('peer', approval, asOtherAdmin));
  } catch (error) {
    await stop();
    throw error;
  }
  return stop;
}
