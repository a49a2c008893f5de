import { join } from 'node:path';
import { useStreams } from '../support/event-source';
import { describeFabric, NETWORK_TIMEOUT_MS, startNetwork } from '../support/fabric';
import type { TestNetwork } from '../support/fabric';
import { feedProperty } from '../support/feed-property';
import { type Market, marketAt } from '../support/http';
import { liveSuite } from '../support/live-suite';
import { sealedSuite } from '../support/sealed-suite';
import { sealedWaitingSuite } from '../support/sealed-waiting-suite';
import { type Serve, startServe } from '../support/serve';
import { subscriptionSuite } from '../support/subscription-suite';

jest.setTimeout(NETWORK_TIMEOUT_MS);

describeFabric('feeds through two gateways, each with its own peer and connector', () => {
  let network: TestNetwork;
  const serves: Serve[] = [];
  const markets: Market[] = [];
  const at = (index: number) => markets[index % markets.length]!;
  const listen = useStreams();

  beforeAll(async () => {
    network = await startNetwork({ peers: 2 });
    const adminToken = network.adminToken();
    for (const [peer, sdk] of ['fabric-gateway', 'fabric-network'].entries()) {
      const args = ['--network', network.dir, '--sdk', sdk, '--peer', String(peer)];
      serves.push(await startServe({ args: [...args, '--rate-limit', 'off'] }));
      markets.push(await marketAt(serves[peer]!.url, adminToken));
    }
  });

  afterAll(async () => {
    await Promise.all(serves.map((serve) => serve.stop()));
    await network?.remove();
  });

  describe('a live feed', () => liveSuite(at));
  describe('a saved subscription', () => subscriptionSuite(at));
  describe('waiting for a sealed feed', () => sealedWaitingSuite(at));
  describe('the feed', () => feedProperty(at, 4));
  describe('a sealed feed', () =>
    sealedSuite(at, () => ({
      // Every peer's and orderer's blocks, state and log.
      ledger: [network.dir],
      store: [join(network.dir, 'store')],
      gateways: serves.map(({ dataDir }) => dataDir),
      logs: serves.map((serve) => serve.stdout() + serve.stderr()).join(''),
    })));

  describe('last of all', () => {
    test('a gateway that has lost the ledger sends its readers away', async () => {
      const stream = await listen(at(0), at(0).admin, '/v1/feed?after=latest');
      await network.down();
      await stream.ended();
      expect(stream.problem).toMatchObject({ code: 'unavailable' });
    });
  });
});
