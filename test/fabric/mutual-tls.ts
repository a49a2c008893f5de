import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { connect } from 'node:tls';
import { connectFabric, networkConnection } from '../../network/fabric';
import { FABRIC_SDKS } from '../../network/fabric/connector/connect';
import { readCredentials } from '../../network/fabric/connector/identity';
import { adminMaterial } from '../../network/fabric/launcher/certificates';
import { findPrograms, run } from '../../network/fabric/launcher/programs';
import { LOOPBACK, loopback, NetworkFolder } from '../../network/fabric/network-folder';
import { networkIdOf } from '../../network/market';
import type { TestNetwork } from '../support/fabric';
import { exposedFiles } from '../support/file-modes';

/** For a network that was made under umask 022, and has had nothing published. */
export function mutualTlsTests(network: TestNetwork): void {
  const folder = new NetworkFolder(network.dir);

  /** A gRPC server speaks first, once it has accepted the client. */
  async function isServed(port: number, ca: string, client: { cert?: Buffer; key?: Buffer }) {
    const trust = { ca: readFileSync(ca), servername: 'localhost', ALPNProtocols: ['h2'] };
    const socket = connect({ host: LOOPBACK, port, ...trust, ...client });
    return Promise.race([once(socket, 'data').then(Boolean), once(socket, 'end').then(() => false)])
      .catch(() => false)
      .finally(() => socket.destroy());
  }

  test.each(['peers', 'orderers'] as const)(
    'its %s turn away a client with no TLS certificate of theirs',
    async (kind) => {
      const { port } = folder.readPlan()[kind][0]!;
      const { tlsCa } = adminMaterial(folder, kind);
      const { certFile, keyFile } = folder.clientTls('gateway');
      const gateway = { cert: readFileSync(certFile), key: readFileSync(keyFile) };
      // A sound certificate, from an authority that is not one for TLS.
      const signing = readCredentials(networkConnection(folder.dir, 'gateway').identity);
      const stranger = {
        cert: Buffer.from(signing.certificate),
        key: Buffer.from(signing.privateKey.export({ type: 'pkcs8', format: 'pem' })),
      };

      expect(await isServed(port, tlsCa, gateway)).toBe(true);
      expect(await isServed(port, tlsCa, {})).toBe(false);
      expect(await isServed(port, tlsCa, stranger)).toBe(false);
    },
  );

  test.each(FABRIC_SDKS)('%s reads the market only with a TLS client certificate', async (sdk) => {
    const connection = { ...networkConnection(folder.dir, 'gateway'), sdk };
    const certified = await connectFabric(connection);
    const bare = await connectFabric({ ...connection, clientTls: undefined });
    try {
      await expect(networkIdOf(certified)).resolves.toEqual(expect.any(String));
      await expect(networkIdOf(bare)).rejects.toMatchObject({ failure: 'unavailable' });
    } finally {
      await Promise.all([certified.close(), bare.close()]);
    }
  });

  test('a TLS key that does not fit its certificate is named at once', async () => {
    const clientTls = {
      ...folder.clientTls('gateway'),
      keyFile: folder.clientTls('operator').keyFile,
    };

    await expect(
      connectFabric({ ...networkConnection(folder.dir, 'gateway'), clientTls }),
    ).rejects.toThrow('is not the key of the TLS client certificate');
  });

  test('the peer program reads the feed as documented', async () => {
    const env = {
      FABRIC_CFG_PATH: folder.path('client'),
      CORE_PEER_LOCALMSPID: 'MarketMSP',
      CORE_PEER_MSPCONFIGPATH: folder.identityDir('gateway'),
      CORE_PEER_TLS_ROOTCERT_FILE: adminMaterial(folder, 'peers').tlsCa,
      CORE_PEER_ADDRESS: loopback(folder.readPlan().peers[0]!.port),
    };
    const query = 'chaincode query -C photos -n photos -c {"Args":["Feed","{}"]}'.split(' ');

    expect(JSON.parse(await run(findPrograms().peer, query, { env }))).toMatchObject({ items: [] });
  });

  test('has no file that others could read, under umask 022', () => {
    expect(exposedFiles(network.dir)).toEqual([]);
  });
}
