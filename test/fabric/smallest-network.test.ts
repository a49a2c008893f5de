import { randomUUID } from 'node:crypto';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expectEveryEntryOnce } from '../support/cut-off-reader';
import { describeFabric, NETWORK_TIMEOUT_MS, startNetwork, TestNetwork } from '../support/fabric';
import { describeUnless } from '../support/programs';
import { type Serve, startServe } from '../support/serve';
import { clockTests, whyNoClockCheck } from './clock';
import { mutualTlsTests } from './mutual-tls';

jest.setTimeout(NETWORK_TIMEOUT_MS);

// Suites that need no more than this share it, in this order. Each leaves it running.
describeFabric('a network of one orderer and one peer', () => {
  const network = new TestNetwork(join(tmpdir(), `hps-network-${randomUUID()}`));

  beforeAll(async () => {
    const umask = process.umask(0o022);
    await startNetwork({}, network).finally(() => process.umask(umask));
  });
  afterAll(() => network.remove());

  describe('as the launcher made it', () => mutualTlsTests(network));

  describe('with two gateways', () => {
    const serves: Serve[] = [];
    afterAll(() => Promise.all(serves.map((serve) => serve.stop())));

    test('a reader that is cut off again and again while publishing goes on, and whose gateway is killed, gets every entry once', async () => {
      for (const sdk of ['fabric-network', 'fabric-gateway']) {
        const args = ['--network', network.dir, '--sdk', sdk, '--rate-limit', 'off'];
        serves.push(await startServe({ args }));
      }
      await expectEveryEntryOnce({
        gateways: serves.map(({ url }) => url),
        adminToken: network.adminToken(),
        killGateway: () => serves[0]!.kill(),
      });
    });
  });

  describeUnless(whyNoClockCheck(), 'with a wrong clock', () => clockTests(network));
});
