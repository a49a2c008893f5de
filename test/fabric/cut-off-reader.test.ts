import { readFileSync } from 'node:fs';
import { expectEveryEntryOnce } from '../support/cut-off-reader';
import {
  describeFabric,
  NETWORK_TIMEOUT_MS,
  startNetwork,
  type TestNetwork,
} from '../support/fabric';
import { type Serve, startServe } from '../support/serve';

jest.setTimeout(NETWORK_TIMEOUT_MS);

describeFabric('a reader with two gateways on Fabric', () => {
  let network: TestNetwork;
  const serves: Serve[] = [];

  beforeAll(async () => {
    network = await startNetwork();
    for (const sdk of ['fabric-network', 'fabric-gateway']) {
      const args = ['--network', network.dir, '--sdk', sdk, '--rate-limit', 'off'];
      serves.push(await startServe({ args }));
    }
  });

  afterAll(async () => {
    await Promise.all(serves.map((serve) => serve.stop()));
    await network?.remove();
  });

  test('a reader that is cut off again and again while publishing goes on, and whose gateway is killed, gets every entry once', () =>
    expectEveryEntryOnce({
      gateways: serves.map(({ url }) => url),
      adminToken: readFileSync(network.status().tokenFile!, 'utf8').trim(),
      killGateway: () => serves[0]!.kill(),
    }));
});
