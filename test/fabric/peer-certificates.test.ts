import { execFileSync } from 'node:child_process';
import { createHash, createPrivateKey, X509Certificate } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { common, msp, peer } from '@hyperledger/fabric-protos';
import { createSigner } from '../../network/fabric/channel/signer';
import type { Credentials } from '../../network/fabric/connector/identity';
import {
  organisationCheck,
  type ConfigAnswer,
} from '../../network/fabric/connector/own-organisation';

const dir = mkdtempSync(join(tmpdir(), 'hps-organisation-'));
afterAll(() => rmSync(dir, { recursive: true }));
const pem = (name: string) => readFileSync(join(dir, name));

function issue(name: string, issuer: string | null, isAuthority = false): void {
  const line = [
    `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`,
    `-keyout ${name}.key -out ${name} -addext basicConstraints=CA:${isAuthority}`,
    ...(issuer ? [`-CA ${issuer} -CAkey ${issuer}.key`] : []),
  ];
  execFileSync('openssl', line.join(' ').split(' '), { cwd: dir, stdio: 'pipe' });
}

beforeAll(() => {
  issue('root', null, true);
  issue('branch', 'root', true);
  issue('second-root', null, true);
  issue('client', 'root');
  issue('peer', 'root');
  issue('branch-peer', 'branch');
  issue('second-peer', 'second-root');
});

/** The answer of a peer that claims to be of WireMSP, and names all three authorities as its. */
function answerOf(name: string, key = name, question = 'now'): ConfigAnswer {
  const roots = [pem('root'), pem('second-root')];
  const listed = new msp.FabricMSPConfig().setName('WireMSP').setRootCertsList(roots);
  listed.setIntermediateCertsList([pem('branch')]);
  const value = new msp.MSPConfig().setConfig(listed.serializeBinary()).serializeBinary();
  const [channel, application, wire] = [0, 1, 2].map(() => new common.ConfigGroup());
  wire!.getValuesMap().set('MSP', new common.ConfigValue().setValue(value));
  application!.getGroupsMap().set('Wire', wire!);
  channel!.getGroupsMap().set('Application', application!);
  channel!.getGroupsMap().set('Orderer', new common.ConfigGroup());
  const config = new common.Config().setChannelGroup(channel).serializeBinary();
  const action = new peer.ChaincodeAction().setResponse(new peer.Response().setPayload(config));
  const payload = new peer.ProposalResponsePayload()
    .setProposalHash(createHash('sha256').update(question).digest())
    .setExtension$(action.serializeBinary())
    .serializeBinary();
  const identity = new msp.SerializedIdentity().setMspid('WireMSP').setIdBytes(pem(name));
  const endorser = identity.serializeBinary();
  return {
    proposal: new peer.Proposal().setPayload(Buffer.from('now')).serializeBinary(),
    answer: payload,
    endorser,
    signature: createSigner(createPrivateKey(pem(`${key}.key`)))(
      Buffer.concat([payload, endorser]),
    ),
  };
}

function checkOf(ask: () => Promise<ConfigAnswer>, ...cacerts: string[]) {
  const authorities = cacerts.map((name) => new X509Certificate(pem(name)));
  const own = { mspId: 'WireMSP', certificate: String(pem('client')), authorities };
  return organisationCheck('peer0', own as Credentials, ask);
}

test.each([
  ['peer', []],
  ['branch-peer', []],
  ['second-peer', ['second-root']],
])('%s is read with the authorities %j', async (name, cacerts) => {
  await expect(checkOf(async () => answerOf(name), ...cacerts)('a')).resolves.toBeUndefined();
});

test.each([
  ['an authority that only it names', () => answerOf('second-peer'), /cacerts/],
  ["another peer's certificate", () => answerOf('peer', 'second-peer'), /did not sign/],
  ['the answer to an earlier question', () => answerOf('peer', 'peer', 'then'), /did not sign/],
  ['nonsense', () => ({ ...answerOf('peer'), answer: Buffer.of(255) }), /cannot be checked/],
])('a peer that gives %s is not read', async (_, answer, why) => {
  await expect(checkOf(async () => answer(), 'root')('a')).rejects.toThrow(why);
});

test('a peer is asked until it has answered, and not after', async () => {
  const ask = jest
    .fn()
    .mockRejectedValueOnce(new Error('down'))
    .mockResolvedValue(answerOf('peer'));
  const check = checkOf(ask);
  await expect(check('a')).rejects.toThrow('down');
  await check('a');
  await check('b');
  expect(ask).toHaveBeenCalledTimes(2);
});
