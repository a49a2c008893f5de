import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, credentials as transport } from '@grpc/grpc-js';
import { connect, hash } from '@hyperledger/fabric-gateway';
import { openFabricSource } from '../../operator/audit/fabric-source';
import { connectFabric, networkConnection } from '../../network/fabric';
import { FABRIC_SDKS, readLinkSettings } from '../../network/fabric/connector/connect';
import { openLinks as networkLinks } from '../../network/fabric/connector/fabric-network/link';
import { openLinks as gatewayLinks } from '../../network/fabric/connector/gateway-link';
import { METADATA_QUERY } from '../../network/market/check';
import { describeFabric, NETWORK_TIMEOUT_MS, PATIENT, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { until } from '../support/wait';
import { hasAccount, register } from './accounts';
import { handOverPeer } from './other-organisation';

jest.setTimeout(NETWORK_TIMEOUT_MS);

const CLIENTS = { channel: 'clients', chaincode: 'clients' };
const FOREIGN = /peer1 is not read.*it is a peer of OtherMSP/;

describeFabric("a profile that lists another organisation's peer as the gateway's own", () => {
  let network: TestNetwork;
  let stopOther: (() => Promise<void>) | undefined;
  const connection = () => ({ ...networkConnection(network.dir, 'gateway'), deadlines: PATIENT });

  beforeAll(async () => {
    network = await startNetwork({ peers: 2 });
    stopOther = await handOverPeer(network);
  });
  afterAll(async () => {
    await stopOther?.();
    await network?.remove();
  });

  test.each([
    ['fabric-gateway', gatewayLinks],
    ['fabric-network', networkLinks],
  ])('%s takes no height, answer, verdict or event from it', async (_, openLinks) => {
    const links = await openLinks(readLinkSettings(connection()));
    const other = links[1]!;
    try {
      await expect(other.height('clients')).rejects.toThrow(FOREIGN);
      await expect(other.evaluate(CLIENTS, METADATA_QUERY, [])).rejects.toThrow(FOREIGN);
      await expect(other.endorse(CLIENTS, METADATA_QUERY, [])).rejects.toThrow(FOREIGN);
      await expect(other.verdict('clients', 'any', 1000)).rejects.toThrow(FOREIGN);
      const events = other.events(CLIENTS, 0, AbortSignal.timeout(10_000));
      await expect(events[Symbol.asyncIterator]().next()).rejects.toThrow(FOREIGN);
    } finally {
      for (const link of links) link.close();
    }
  });

  test.each(FABRIC_SDKS)('%s works through its own peer, though told to use that', async (sdk) => {
    // An MSP folder need hold no more than the certificate and its key.
    const mspDir = join(network.dir, sdk);
    cpSync(connection().identity.mspDir, mspDir, { recursive: true });
    rmSync(join(mspDir, 'cacerts'), { recursive: true });
    const identity = { mspId: 'MarketMSP', mspDir };
    const ledger = await connectFabric({ ...connection(), identity, sdk, peer: 'peer1' });
    try {
      const events = ledger.events('clients', 'next', new AbortController().signal);
      const event = events[Symbol.asyncIterator]().next();
      const { transaction } = await register(ledger, sdk);
      expect((await event).value).toMatchObject({ transaction });
      expect(await hasAccount(ledger, sdk)).toBe(true);
    } finally {
      await ledger.close();
    }
  });

  test('an audit does not read it', async () => {
    await expect(openFabricSource({ network: network.dir, peer: 'peer1' })).rejects.toThrow(
      'Those that do are: peer0.',
    );
  });

  test('with no other peer, the error says whose it is', async () => {
    const { peers, orderers } = JSON.parse(readFileSync(connection().profile, 'utf8'));
    const profile = join(network.dir, 'foreign.json');
    writeFileSync(profile, JSON.stringify({ peers: { peer1: peers.peer1 }, orderers }));
    const ledger = await connectFabric({ ...connection(), profile });
    await expect(hasAccount(ledger, 'admin').finally(() => ledger.close())).rejects.toThrow(
      FOREIGN,
    );
  });

  test('while its own chaincode is down, a query fails and is not passed on', async () => {
    const { peers, credentials, clientTls } = readLinkSettings(connection());
    const { address, tlsCa, grpcOptions } = peers[0]!;
    const pems = [tlsCa!, clientTls!.key, clientTls!.certificate].map((pem) => Buffer.from(pem));
    const client = new Client(address, transport.createSsl(...pems), grpcOptions);
    const plain = connect({
      client,
      identity: { mspId: credentials.mspId, credentials: Buffer.from(credentials.certificate) },
      hash: hash.none,
      signer: async (message) => credentials.sign(message),
    });
    const contract = plain.getNetwork('clients').getContract('clients');
    const isAnswered = (options = {}) =>
      contract.evaluate(METADATA_QUERY, options).then(Boolean, () => false);
    try {
      await until(() => isAnswered({ endorsingOrganizations: ['OtherMSP'] }));
      await network.kill('peer0-chaincode');
      for (const sdk of FABRIC_SDKS) {
        const ledger = await connectFabric({ ...connection(), sdk, peer: 'peer0' });
        await expect(hasAccount(ledger, 'admin').finally(() => ledger.close())).rejects.toThrow(
          /^peer0: /,
        );
      }
    } finally {
      client.close();
    }
  });
});
